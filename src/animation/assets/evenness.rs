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
    /// Why a matrix of the skins is visibly no similarity, if one is none.
    pub in_skins: Option<Culprit>,
    /// The same for the rigid parts.
    pub in_parts: Option<Culprit>,
    /// The same for all joints.
    pub in_joints: Option<Culprit>,
}

/// What distorts a joint, and that joint.
pub(crate) type Culprit = (&'static str, usize);

impl Evenness {
    pub fn of_skeleton(skeleton: &Skeleton) -> Self {
        // For each joint: its depth, whether quaternions reach it, and the highest that distorts it.
        let mut lineages: Vec<(u32, bool, Option<Culprit>)> =
            Vec::with_capacity(skeleton.joint_count());
        for (joint, rest) in skeleton.rest_pose().iter().enumerate() {
            let (depth, reaches, above) =
                skeleton.parent(joint).map_or((0, true, None), |it| lineages[it]);
            let of = |scale| skeleton.shear(joint).map_or(unevenness(scale), |_| f32::INFINITY);
            // A mirror along one axis is a similarity too, but its rotation is not the joint's.
            let own = (of(rest.scale.abs()) > INVISIBLE).then_some(("the rest pose", joint));
            lineages.push((
                depth + 1,
                reaches && depth < DEEPEST && of(rest.scale) <= ROUNDING,
                above.or(own),
            ));
        }
        let reaches = Vec::from_iter(lineages.iter().map(|it| it.1));
        let mut binds =
            skeleton.skins().iter().flat_map(|it| it.joints().iter().zip(it.inverse_binds()));
        Self {
            reaches_skins: binds.clone().all(|(&joint, _)| reaches[joint]),
            reaches,
            in_skins: binds.find_map(|(&joint, bind)| {
                lineages[joint]
                    .2
                    .or((!bind.is_similarity(INVISIBLE))
                        .then_some(("an inverse bind matrix", joint)))
            }),
            in_parts: skeleton.parts().iter().find_map(|part| lineages[part.joint()].2),
            in_joints: lineages.iter().find_map(|it| it.2),
        }
    }

    pub fn heap_bytes(&self) -> usize {
        flat(&self.reaches)
    }
}

/// The worst unevenness among a clip's scales, and its joint. Signs count against those at rest, since
/// a blend from one to another passes through uneven scales.
pub(crate) fn of_clip(clip: &Clip, skeleton: &Skeleton) -> (f32, usize) {
    let mut worst = (0.0, 0);
    let mut note = |channel: usize, [x, y, z, _]: [f32; 4]| {
        let (joint, is_scale) = (channel / PER_JOINT, channel % PER_JOINT == SCALE);
        let Some(rest) = skeleton.rest_pose().get(joint).filter(|_| is_scale) else { return };
        let own = unevenness(Vec3::new(x, y, z) * rest.scale.map(f32::signum));
        if own > worst.0 {
            worst = (own, joint);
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
