//! What joins trees to animation.
//!
#![cfg_attr(all(feature = "demo", feature = "xml"), doc = include_str!("../../docs/animation-nodes.md"))]

mod columns;
mod nodes;

pub use columns::HasCharacters;
pub use nodes::AnimationNode;
