//! One character at a time, in `f64`, as the documentation describes it.

mod actor;
mod clock;
pub mod ik;
pub mod math;
mod pose;

pub use actor::{Actor, Fired};
