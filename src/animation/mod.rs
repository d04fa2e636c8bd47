//! Skeletons, clips, and crowds that play them.
//!
//! A [`Skeleton`] and its [`Clip`]s are built once and shared. A [`Crowd`] plays them on any
//! number of characters and writes their skinning matrices. For one character, the stages can
//! also be called alone: [`Clip::sample`], [`blend`], [`Skeleton::local_to_model`] and
//! [`Skin::write_palette`].
//!
#![doc = include_str!("../../docs/playback.md")]
#![doc = include_str!("../../docs/ik.md")]
#![doc = include_str!("../../docs/detail.md")]

pub mod skinning;

mod bake;
mod blend;
mod blend_space;
mod bounds;
mod clip;
mod clip_def;
#[cfg(models)]
mod conversion;
mod crowd;
mod derive;
mod dust;
mod fingerprint;
mod heap;
mod hit_box;
mod ids;
mod ik;
mod kernel;
mod layer;
mod library;
mod mask;
mod motion;
mod names;
mod palette;
mod playback;
mod player;
mod ramp;
mod reel;
mod skeleton;
mod skeleton_def;
mod states;
mod strided;
mod sweep;
mod timeline;

pub use blend::blend;
pub use blend_space::BlendSpaceDef;
pub use clip::Clip;
pub use clip_def::*;
#[cfg(models)]
pub(crate) use conversion::Conversion;
pub use crowd::{
    Character, Characters, ClipEvent, Crowd, CrowdError, CrowdNames, Detail, Pose, RootMotion,
};
pub use derive::{DeriveError, Retarget, RootMotionOptions};
pub use hit_box::{CharacterHit, HitBox};
pub use ids::{ClipId, EventId, HitBoxId, IkId, JointSetId, LayerId, ParameterId, SocketId};
pub use ik::{Goal, IkDef};
pub use layer::LayerDef;
pub use mask::JointMask;
pub use motion::Motion;
pub use palette::{Layout, Matrices, PaletteOptions, Placement, Space};
pub use playback::Playback;
pub use player::{Player, Wrap};
pub use skeleton::{Skeleton, Skin};
pub use skeleton_def::{JointDef, SkeletonDef, SkeletonError, SkinDef};
