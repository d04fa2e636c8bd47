//! Running behaviour trees, through the public API.

#![cfg(feature = "demo")]

#[path = "../common/allocations.rs"]
mod allocations;
#[path = "../common/mod.rs"]
mod common;

mod aborts;
mod agreement;
mod game_nodes;
mod generator;
mod lifecycle;
mod limits;
mod masks;
mod nodes;
mod oracle;
mod probes;
mod rig;
mod version3;
