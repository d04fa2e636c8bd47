//! Worlds, and the nodes that drive animation.

#[path = "../common/allocations.rs"]
mod allocations;
#[path = "../common/mod.rs"]
mod common;

#[cfg(feature = "project")]
mod baked;
mod determinism;
mod float_mode;
mod gate;
mod kinds;
mod lanes;
mod machines;
mod navigation;
mod nodes;
mod shapes;
mod stages;
