//! What never changes: skeletons, clips, blend spaces, layers and chains, and the set of them that a
//! crowd shares.

pub(super) mod blend;
pub(super) mod blend_space;
pub(super) mod clip;
pub(super) mod clip_def;
mod define;
mod derive_error;
mod error;
pub(super) mod evenness;
pub(super) mod extent;
pub(super) mod fingerprint;
mod hit_box;
pub(super) mod ids;
pub(super) mod ik;
pub(super) mod layer;
pub(crate) mod locomotion;
mod mask;
pub(super) mod motion;
mod movement;
pub(super) mod names;
pub(super) mod persist;
pub(super) mod proportions;
pub(super) mod set;
pub(super) mod skeleton;
mod skeleton_def;
#[cfg(feature = "project")]
pub(super) mod stored;
pub(super) mod swing;
pub(super) mod timeline;
pub(super) mod tiny;
pub(super) mod track_group;

pub use blend::blend;
pub use blend_space::BlendSpaceDef;
pub use clip::Clip;
pub use clip_def::{BakeOptions, ClipDef, ClipError, Deviation, Interpolation, Track};
pub use derive_error::DeriveError;
pub use error::CrowdError;
pub use extent::Wrap;
pub use hit_box::HitBox;
pub use ids::{
    ClipId, EventId, HitBoxId, IkId, JointSetId, LayerId, ParameterId, PartId, SocketId,
};
pub use ik::{Goal, IkDef};
pub use layer::LayerDef;
pub use locomotion::LocomotionDef;
pub use mask::JointMask;
pub use motion::Motion;
pub use movement::Movement;
pub use skeleton::{Skeleton, Skin};
pub use skeleton_def::{JointDef, Part, SkeletonDef, SkeletonError, SkinDef};
