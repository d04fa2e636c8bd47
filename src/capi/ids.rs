//! Ids
//!
//! All are passed by value, and all zero bits are null. The id of a variable, or of what is added to a
//! model, stands for its name: in any model or kind it means the one of that name, or is stale.

use super::*;
use crate::Handle;
use crate::animation::{
    ClipId, EventId, HitBoxId, Id, IkId, JointSetId, LayerId, ParameterId, PartId, SocketId,
};
use crate::world::KindId;

/// Kinds of character, with their timers and scenes, at a fixed step.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable)]
pub struct PhxWorld {
    pub id: u64,
}

/// A skeleton, with its clips and all else that is defined on it.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
pub struct PhxModel {
    pub id: u64,
}

/// Behaviour trees as they were read. Each kind compiles them for itself.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
pub struct PhxTree {
    pub id: u64,
}

/// A node of a kind's compiled tree.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
pub struct PhxTreeNode {
    pub id: u64,
}

/// A node of one of a world's scenes.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
pub struct PhxSceneNode {
    pub id: u64,
}

/// A timer of one world.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
pub struct PhxTimer {
    pub id: u64,
}

/// A character of one world. It stays valid across a save and a restore.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
pub struct PhxCharacter {
    /// Its index in every column and buffer of its kind, for life.
    pub row: u32,
    pub generation: u32,
}

/// Characters of one world that share a model and a tree.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
pub struct PhxKind {
    pub id: u32,
}

/// A clip or a blend space. You may also write 1 for a model's or kind's first, 2 for its second, and so on.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
pub struct PhxClip {
    pub id: u32,
}

/// A layer. Null stands for the base layer, which every model has.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
pub struct PhxLayer {
    pub id: u32,
}

/// A parameter of blend spaces.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
pub struct PhxParameter {
    pub id: u32,
}

/// The events of one name in any clips, such as footsteps.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
pub struct PhxEventId {
    pub id: u32,
}

/// An IK chain.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
pub struct PhxIk {
    pub id: u32,
}

/// A joint and an offset from it.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
pub struct PhxSocket {
    pub id: u32,
}

/// Something rigid that moves with one joint, such as a helmet.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
pub struct PhxPart {
    pub id: u32,
}

/// A sphere or capsule on a joint.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
pub struct PhxHitBox {
    pub id: u32,
}

/// The joints that a level of detail animates. Null stands for all.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
pub struct PhxJointSet {
    pub id: u32,
}

/// A variable of a blackboard. Calls on its column take that of `kind`, and calls on a character that of
/// the character's kind.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
pub struct PhxVariable {
    pub kind: PhxKind,
    pub id: u32,
}

/// Set in the hash of every name.
const IS_NAME: u32 = 1 << 31;

/// Converts ids whose number is the hash of a name. `$index` is what any other number means.
macro_rules! named {
    ($($c:ident $rust:ident $(, $name:literal, $index:expr)?;)+) => {$(
        impl From<$rust> for $c {
            fn from(id: $rust) -> Self {
                Self { id: id.name_hash() }
            }
        }

        $(impl $c {
            #[inline]
            pub(super) fn get(self) -> Result<$rust> {
                if self.id & IS_NAME != 0 {
                    return Ok($rust::new(usize::MAX, self.id));
                }
                let index: fn(usize) -> Option<usize> = $index;
                index(self.id as usize).map($rust::from_index).ok_or_else(|| stale($name, self.id.into()))
            }
        })?
    )+};
}

named! {
    PhxClip ClipId, "clip", |number| number.checked_sub(1);
    PhxLayer LayerId, "layer", |number| (number == 0).then_some(0);
    PhxJointSet JointSetId, "joint set", |number| (number == 0).then_some(0);
    PhxParameter ParameterId, "parameter", |_| None;
    PhxIk IkId, "chain", |_| None;
    PhxSocket SocketId, "socket", |_| None;
    PhxPart PartId, "part", |_| None;
    PhxEventId EventId;
    PhxHitBox HitBoxId;
}

impl From<KindId> for PhxKind {
    fn from(id: KindId) -> Self {
        Self { id: id.index() as u32 + 1 }
    }
}

impl PhxKind {
    pub(super) fn get(self) -> Result<KindId> {
        let index = u8::try_from(self.id.wrapping_sub(1));
        index.map(KindId::from_index).map_err(|_| stale("kind", self.id.into()))
    }
}

impl PhxCharacter {
    #[inline]
    pub(super) fn get(self) -> Handle {
        cast(self)
    }
}
