//! Skeletons, clips, and crowds that play them.
//!
//! A [`Skeleton`] and its [`Clip`]s are built once and shared. A [`Crowd`] plays them on any
//! number of characters and writes their skinning matrices. For one character, the stages can
//! also be called alone: [`Clip::sample`], [`blend`], [`Skeleton::local_to_model`] and
//! [`Skin::write_palette`].

pub mod skinning;

mod bake;
mod blend;
mod clip;
mod clip_def;
mod crowd;
mod derive;
mod kernel;
mod motion;
mod palette;
mod playback;
mod skeleton;
mod skeleton_def;
mod timeline;

pub use blend::blend;
pub use clip::Clip;
pub use clip_def::*;
pub use crowd::{Crowd, CrowdError};
pub use derive::{DeriveError, RootMotionOptions};
pub use motion::Motion;
pub use palette::{Layout, Matrices, PaletteOptions, Space};
pub use playback::{ClipId, Playback, Player, Wrap};
pub use skeleton::{Skeleton, Skin};
pub use skeleton_def::{JointDef, SkeletonDef, SkeletonError, SkinDef};
