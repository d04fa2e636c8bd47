//! Skeletons, clips, and crowds that play them.

pub mod skinning;

mod bake;
mod clip;
mod clip_def;
mod skeleton;
mod skeleton_def;

pub use clip::Clip;
pub use clip_def::{BakeOptions, ClipDef, ClipError, Interpolation, Track};
pub use skeleton::{Skeleton, Skin};
pub use skeleton_def::{JointDef, SkeletonDef, SkeletonError, SkinDef};
