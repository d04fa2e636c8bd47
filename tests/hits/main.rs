//! Hit boxes and bounds, through the public API.

#[path = "../common/allocations.rs"]
mod allocations;
mod bounds;
#[path = "../common/mod.rs"]
mod common;
mod crowds;
#[path = "../animation/fixtures.rs"]
#[allow(dead_code, reason = "this crate uses a part")]
mod fixtures;
#[cfg(feature = "demo")]
mod humanoid;
mod known;
mod rays;
