//! Whether a rig only turns, moves and scales evenly, so that quaternions can stand for its matrices.

use super::clip::channel::{PER_JOINT, SCALE};
use super::{Clip, Skeleton};
use crate::heap::flat;
use crate::math::Vec3;

/// An unevenness that is an exporter's rounding, as a part of the scale.
pub(crate) const ROUNDING: f32 = 1e-5;
/// One that cannot be seen.
pub(crate) const INVISIBLE: f32 = 1e-3;
/// The product of this many blended rotations is still far from underflowing.
const DEEPEST: u32 = 48;

/// What is known of a skeleton at rest.
#[derive(Clone, Debug)]
pub(crate) struct Evenness {
    /// For each joint, whether quaternions can be multiplied down to it.
    pub reaches: Vec<bool>,
    /// Whether that holds for all the joints of the skins.
    pub reaches_skins: bool,
    /// A joint of a skin whose matrix is visibly no similarity, if there is one.
    pub in_skins: Option<usize>,
    /// The same among those that carry rigid parts.
    pub in_parts: Option<usize>,
    /// The same among all.
    pub in_joints: Option<usize>,
}

impl Evenness {
    pub fn of_skeleton(skeleton: &Skeleton) -> Self {
        // For each joint, its depth and the worst unevenness of its lineage.
        let mut lineages: Vec<(u32, f32)> = Vec::with_capacity(skeleton.joint_count());
        for (joint, rest) in skeleton.rest_pose().iter().enumerate() {
            let (depth, above) = skeleton.parent(joint).map_or((0, 0.0), |it| lineages[it]);
            let own = skeleton.shear(joint).map_or(unevenness(rest.scale), |_| f32::INFINITY);
            lineages.push((depth + 1, own.max(above)));
        }
        let reaches =
            Vec::from_iter(lineages.iter().map(|&(depth, it)| depth <= DEEPEST && it <= ROUNDING));
        let shows = |&joint: &usize| lineages[joint].1 > INVISIBLE;
        let binds =
            skeleton.skins().iter().flat_map(|it| it.joints().iter().zip(it.inverse_binds()));
        let mut uneven = binds.clone().filter(|it| shows(it.0) || !it.1.is_similarity(INVISIBLE));
        Self {
            reaches_skins: binds.clone().all(|(&joint, _)| reaches[joint]),
            reaches,
            in_skins: uneven.next().map(|(&joint, _)| joint),
            in_parts: skeleton.parts().iter().map(|part| part.joint()).find(shows),
            in_joints: (0..lineages.len()).find(shows),
        }
    }

    pub fn heap_bytes(&self) -> usize {
        flat(&self.reaches)
    }
}

/// The worst unevenness among a clip's scales, and its joint.
pub(super) fn of_clip(clip: &Clip) -> (f32, usize) {
    let mut worst = (0.0, 0);
    let mut note = |channel: usize, [x, y, z, _]: [f32; 4]| {
        let own = unevenness(Vec3::new(x, y, z));
        if channel % PER_JOINT == SCALE && own > worst.0 {
            worst = (own, channel / PER_JOINT);
        }
    };
    clip.joints.constants.iter().for_each(|&(channel, value)| note(channel as usize, value));
    clip.joints.groups.iter().for_each(|group| group.each_key_of(SCALE, |_, at, it| note(at, it)));
    worst
}

/// How much a scale's components differ, as a part of the largest.
fn unevenness(scale: Vec3) -> f32 {
    let spread = scale.component_max() - scale.component_min();
    if spread == 0.0 { 0.0 } else { spread / scale.abs().component_max() }
}
