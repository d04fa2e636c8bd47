//! The built-in character and crowd. They use the public API alone, and are there to be copied.

mod activity;
mod guards;
mod humanoid;
mod tree_bench;

pub use guards::{DemoError, Guards, Stage};
pub use humanoid::Humanoid;
pub use tree_bench::{BenchTree, TreeBench};
