//! What instanced drawing needs of each character.

use bytemuck::{Pod, Zeroable};

use super::Detail;
use crate::Handle;
use crate::heap::flat;
use crate::math::Affine;

/// One character's 64 bytes for a vertex or storage buffer.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Instance {
    /// Where it is drawn in this frame. A palette in world space has this in it already.
    pub root: Affine,
    /// With a palette of its own: how many strides into the output that is, and three zeros.
    ///
    /// With shared poses: four [samples](Instance::samples). Each has a frame in bits 8 to 23, the way to
    /// the next frame in 256ths in bits 0 to 7, and a weight in 255ths in bits 24 to 31.
    pub words: [u32; 4],
}

impl Instance {
    /// For shared poses: each sample's frame, its way from there to the next frame, and its weight. The
    /// weights sum to 1, and any that are 0 come last.
    pub fn samples(&self) -> [(usize, f32, f32); 4] {
        self.words.map(|word| {
            let [way, low, high, weight] = word.to_le_bytes();
            (
                u16::from_le_bytes([low, high]).into(),
                f32::from(way) / 256.0,
                f32::from(weight) / 255.0,
            )
        })
    }
}

/// The characters at one level of a [`DetailPolicy`](super::DetailPolicy), by row.
#[derive(Clone, Debug, Default)]
pub struct Instances {
    pub(crate) detail: Detail,
    pub(crate) characters: Vec<Handle>,
    /// It may be longer than `characters`.
    pub(crate) records: Vec<Instance>,
    pub(crate) removed_parts: Vec<u32>,
}

impl Instances {
    /// The level's.
    pub fn detail(&self) -> Detail {
        self.detail
    }

    /// Who they are.
    pub fn characters(&self) -> &[Handle] {
        &self.characters
    }

    /// One for each of those.
    pub fn records(&self) -> &[Instance] {
        &self.records[..self.characters.len()]
    }

    /// At a shared level, a word for each 32 rigid parts of each character: bit `part % 32` of its word
    /// `part / 32` is set if it does not [wear](crate::animation::Character::wear) that. At other levels
    /// it is empty, since a palette has such parts shrunk.
    pub fn removed_parts(&self) -> &[u32] {
        &self.removed_parts
    }

    pub(crate) fn clear(&mut self) {
        self.characters.clear();
        self.removed_parts.clear();
    }

    pub(crate) fn heap_bytes(&self) -> usize {
        flat(&self.characters) + flat(&self.records) + flat(&self.removed_parts)
    }
}
