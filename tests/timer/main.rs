//! The timing wheel and its clock.

#[path = "../common/allocations.rs"]
mod allocations;
mod clock;
#[path = "../common/mod.rs"]
mod common;
mod known;
mod random;
