//! Crowds in snapshots, and rays against their past.

#[path = "../common/allocations.rs"]
mod allocations;
#[path = "../common/mod.rs"]
mod common;

mod assets;
mod cast;
mod damage;
mod history;
mod round_trip;
