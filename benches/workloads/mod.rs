//! The work that both the timed and the counted benchmarks do.

pub mod expr;
pub mod pose;
#[allow(dead_code, reason = "the counted benchmarks and the peers each use a part")]
pub mod scene;
pub mod skin;
pub mod spatial;
pub mod timer;
pub mod tree;
