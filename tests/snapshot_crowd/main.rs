//! Crowds in snapshots, and rays against their past.

#[path = "../common/allocations.rs"]
mod allocations;

mod cast;
mod round_trip;
