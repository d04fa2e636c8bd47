//! The built-in character and crowd. They use the public API alone, and are there to be copied.

mod duty;
mod guards;
mod humanoid;

pub use guards::{Guards, Stage};
pub use humanoid::Humanoid;
