//! Arithmetic on several agents at once, for nodes of yours.
//!
#![doc = include_str!("../../docs/lanes.md")]

mod floats;
mod group;
mod roots;
mod vectors;

pub use floats::{Flags, Floats};
pub use group::Group;
pub use roots::Roots;
pub use vectors::Vectors;

use crate::simd::Lanes;

/// How many lanes a back end has: 4, 8 or 16. Code that is generic over it gives the same bits at each.
#[allow(private_bounds, reason = "it is sealed, and has nothing to call")]
pub trait Width: Lanes {}

impl<L: Lanes> Width for L {}
