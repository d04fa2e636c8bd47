//! The model as both peers get it, with all the work left out that the played clips do not need.

use std::sync::Arc;

use glam::{Affine3A, Vec3A, Vec4};
use phalanx::animation::{Clip, Skeleton};
use phalanx::math::Affine;

use super::keys::{CHANNELS, Keys, is_same};
use crate::Result;

/// The joints of the first skin, and their ancestors.
pub struct Rig {
    /// A parent comes before its children.
    pub parents: Vec<Option<usize>>,
    /// The joint and the inverse bind behind each matrix of a palette.
    pub skin: Vec<(usize, Affine3A)>,
    pub clips: Vec<Keys>,
    /// How far the farthest joint is from the origin at rest, and at least 1.
    pub size: f32,
}

impl Rig {
    pub fn new(skeleton: &Skeleton, clips: &[Arc<Clip>]) -> Result<Self> {
        let skin = &skeleton.skins()[0];
        let lineage = |&joint: &usize| std::iter::successors(Some(joint), |&j| skeleton.parent(j));
        let mut joints: Vec<usize> = skin.joints().iter().flat_map(lineage).collect();
        joints.sort_unstable();
        joints.dedup();
        let renumber = |joint: usize| joints.partition_point(|&other| other < joint);

        let rest = skeleton.rest_model_pose();
        let reaches = joints.iter().map(|&joint| to_glam(&rest[joint]).translation.length());
        let clips = clips.iter().map(|clip| Keys::new(skeleton, &joints, clip));
        Ok(Self {
            parents: joints.iter().map(|&joint| skeleton.parent(joint).map(renumber)).collect(),
            skin: (skin.joints().iter().zip(skin.inverse_binds()))
                .map(|(&joint, inverse_bind)| (renumber(joint), to_glam(inverse_bind)))
                .collect(),
            clips: clips.collect::<Result<_>>()?,
            size: reaches.fold(1.0, f32::max),
        })
    }

    /// A joint's channels at the start of the first clip.
    pub fn start(&self, joint: usize) -> [Vec4; CHANNELS] {
        std::array::from_fn(|channel| self.clips[0].tracks[CHANNELS * joint + channel][0])
    }

    /// Whether a channel moves in a clip, or differs between the clips.
    pub fn varies(&self, channel: usize) -> bool {
        let start = self.clips[0].tracks[channel][0];
        (self.clips.iter())
            .any(|clip| !matches!(clip.tracks[channel][..], [only] if is_same(only, start)))
    }

    /// Whether any channel of a joint does.
    pub fn is_animated(&self, joint: usize) -> bool {
        (0..CHANNELS).any(|channel| self.varies(CHANNELS * joint + channel))
    }
}

fn to_glam(matrix: &Affine) -> Affine3A {
    let [x, y, z, translation] = matrix.columns().map(|column| Vec3A::from(*column.as_array()));
    Affine3A::from_cols(x, y, z, translation)
}
