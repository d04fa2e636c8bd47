//! Rays against the hit boxes of a crowd.

mod broad;
mod caster;
mod narrow;

pub(crate) use self::caster::{Caster, Targets};
use crate::Handle;
use crate::animation::assets::HitBoxId;

/// Where a ray first meets a crowd.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct CharacterHit {
    /// Who is hit.
    pub character: Handle,
    /// In which hit box.
    pub hit_box: HitBoxId,
    /// That hit box's joint.
    pub joint: usize,
    /// From the ray's origin, in world space; 0 if that is inside the hit box.
    pub distance: f32,
}
