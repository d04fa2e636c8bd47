//! Snapshots, what is saved in them, and the host's job system.

#[path = "../common/allocations.rs"]
mod allocations;
#[path = "../common/mod.rs"]
mod common;
mod compare;
mod container;
mod forge;
mod jobs;
mod rows;
mod scenes;
mod timers;
