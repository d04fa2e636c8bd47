//! The built-in character and crowd.

mod humanoid;

pub use humanoid::Humanoid;
