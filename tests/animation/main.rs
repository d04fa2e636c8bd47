//! Skeletons and crowds, through the public API.

#[path = "../common/allocations.rs"]
mod allocations;
#[path = "../common/mod.rs"]
mod common;
mod crowd;
mod fixtures;
mod kernel;
mod skeleton;
