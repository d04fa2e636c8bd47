//! Hit boxes and bounds, through the public API.

mod bounds;
mod crowds;
#[cfg(feature = "demo")]
mod humanoid;
mod known;
mod rays;
