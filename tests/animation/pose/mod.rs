//! Skeletons and crowds, through the public API.

mod crowd;
pub mod fixtures;
mod kernel;
mod similarity;
mod skeleton;
