//! The work that both the timed and the counted benchmarks do.

pub mod expr;
pub mod pose;
pub mod scene;
pub mod skin;
pub mod spatial;
pub mod timer;
pub mod tree;
