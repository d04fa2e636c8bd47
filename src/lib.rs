#![doc = include_str!("../README.md")]

pub mod animation;
pub mod behavior;
#[cfg(feature = "demo")]
pub mod demo;
#[cfg(any(feature = "gltf", feature = "bvh"))]
pub mod formats;
pub mod math;

mod error;
mod executor;
mod hash;
mod rows;
mod simd;

pub use error::LengthError;
pub use executor::Executor;
pub use hash::StateHasher;
pub use rows::{Handle, Rows, StaleHandle};
pub use simd::{Backend, BackendError};
