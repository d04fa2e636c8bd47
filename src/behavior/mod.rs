//! Behaviour trees, ticked 64 agents at a time.
//!
//! Describe a tree with [`Node`], compile it to a [`Tree`], and tick a population of [`Agents`]
//! through it. Your actions and conditions are one type that implements [`Leaf`], and your data
//! stays in your own [`Columns`].
#![doc = ""]
#![doc = include_str!("../../docs/behavior-trees.md")]

mod agents;
mod block;
mod columns;
pub mod describe;
mod group;
mod leaf;
mod node;
mod state;
mod tree;
mod walk;

pub use agents::{Agents, DespawnError};
pub use block::Block;
pub use columns::Columns;
pub use leaf::{Leaf, Outcome, Status};
pub use node::Node;
pub use tree::{MAX_DEPTH, MAX_NODES, Tree, TreeError};

/// Agents in a block: the bits of a mask.
const BLOCK: usize = 64;
