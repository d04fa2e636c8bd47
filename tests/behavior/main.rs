//! Variables, scripts and trees.

#[path = "../common/allocations.rs"]
mod allocations;
#[path = "../common/mod.rs"]
mod common;

mod blackboard;
mod compile;
mod expr;
mod persist;
mod shared;
mod walk;
