//! Behaviour trees, through the public API.

#[path = "../common/allocations.rs"]
mod allocations;
#[path = "../common/mod.rs"]
mod common;

mod limits;
mod masks;
mod nodes;
mod oracle;
mod population;
mod random;
mod scripted;
