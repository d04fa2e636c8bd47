//! The built-in character and skirmish. They use the public API alone, and are there to be copied.

mod error;
mod guess;
mod humanoid;
mod skirmish;
mod tree_bench;

pub use error::DemoError;
pub use guess::{guess_clip, guess_spine};
pub use humanoid::Humanoid;
pub use skirmish::{Drill, Skirmish, SkirmishNode, Soldier, Steer};
pub use tree_bench::{BenchTree, TreeBench};
