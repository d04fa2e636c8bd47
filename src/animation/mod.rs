//! Skeletons, clips, and crowds that play them.
//!
//! A [`Skeleton`] and its [`Clip`]s are built once and shared. A [`Crowd`] plays them on any
//! number of characters and writes their skinning matrices. For one character, the stages can
//! also be called alone: [`Clip::sample`], [`blend`], [`Skeleton::local_to_model`] and
//! [`Skin::write_palette`].
//!
#![doc = include_str!("../../docs/playback.md")]
#![cfg_attr(feature = "demo", doc = include_str!("../../docs/locomotion.md"))]
#![doc = include_str!("../../docs/ik.md")]
#![doc = include_str!("../../docs/detail.md")]

pub mod skinning;

mod assets;
mod crowd;
mod offline;
mod playback;
mod pose;
mod query;
mod view;

#[cfg(feature = "capi")]
pub(crate) use assets::ids::Id;
pub use assets::{
    BakeOptions, BlendSpaceDef, Clip, ClipDef, ClipError, ClipId, CrowdError, DeriveError,
    Deviation, EventId, Goal, HitBox, HitBoxId, IkDef, IkId, Interpolation, JointDef, JointMask,
    JointSetId, LayerDef, LayerId, LocomotionDef, Motion, Movement, ParameterId, Part, PartId,
    Skeleton, SkeletonDef, SkeletonError, Skin, SkinDef, SocketId, Track, Wrap, blend,
};
#[cfg(feature = "project")]
pub(crate) use assets::{
    locomotion::Cycle,
    stored::{StoredClip, StoredCycle, StoredSkeleton},
};
pub(crate) use crowd::{Budget, SavedCrowd};
pub use crowd::{Crowd, CrowdNames, Pose};
#[cfg(models)]
pub(crate) use offline::Conversion;
pub use offline::{Gait, Retarget, RootMotionOptions};
pub use playback::{Character, Characters, ClipEvent, Playback, Player, RootMotion};
pub use pose::{Layout, Matrices, PaletteOptions, Placement, Space};
pub use query::CharacterHit;
pub use view::{Camera, Detail, DetailPolicy, Instance, Instances, SharedPoses, SharingOptions};
