#![doc = include_str!("../README.md")]

pub mod animation;
pub mod behavior;
pub mod blackboard;
#[cfg(feature = "capi")]
#[doc(hidden)]
pub mod capi;
pub mod controller;
#[cfg(feature = "demo")]
pub mod demo;
pub mod expr;
pub mod formats;
#[cfg(feature = "inspector")]
pub mod inspector;
pub mod lanes;
pub mod math;
pub mod navigation;
#[cfg(feature = "project")]
pub mod project;
pub mod scene;
pub mod snapshot;
pub mod spatial;
pub mod timer;
pub mod world;

mod error;
mod executor;
mod hash;
mod heap;
mod pool;
mod rows;
mod simd;
mod suggest;

pub use error::LengthError;
pub use executor::{Executor, JobSystem};
pub use hash::StateHasher;
pub use rows::{Handle, HasSpawned, Rows, StaleHandle};
pub use simd::{Backend, BackendError};
pub use suggest::Suggestion;

/// The pages of the manual that no module includes, so that their examples are tested too.
#[cfg(all(doctest, feature = "cli"))]
mod manual {
    #[doc = include_str!("../docs/animation.md")]
    mod animation {}
    #[doc = include_str!("../docs/compact-clips.md")]
    mod compact_clips {}
    #[doc = include_str!("../docs/hit-boxes.md")]
    mod hit_boxes {}
    #[doc = include_str!("../docs/model-files.md")]
    mod model_files {}
    #[doc = include_str!("../docs/recipes.md")]
    mod recipes {}
    #[doc = include_str!("../docs/retargeting.md")]
    mod retargeting {}
    #[doc = include_str!("../docs/skinning.md")]
    mod skinning {}
    #[doc = include_str!("../docs/tutorial.md")]
    mod tutorial {}
}
