//! The modules that the others rest on.

#[path = "../common/allocations.rs"]
mod allocations;
#[path = "../common/mod.rs"]
mod common;

mod basics;
mod layout;
mod scene;
mod snapshot;
mod spatial;
mod timer;
