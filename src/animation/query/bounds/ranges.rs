//! The values that a clip gives to each joint, whenever that is.

use super::volume::point;
use crate::animation::assets::clip::channel::{PER_JOINT, ROTATION, TRANSLATION};
use crate::animation::assets::{Clip, Skeleton};
use crate::math::{Aabb, Transform, Vec3};
use crate::simd::{Portable, Quad};

/// One joint's local transforms in a clip, and at rest.
#[derive(Clone, Copy, Debug)]
pub(super) struct Range {
    pub joint: usize,
    pub translations: Aabb,
    pub scales: Aabb,
    /// Whether its axes ever differ from those at rest.
    pub turns: bool,
    /// Whether its scale ever differs among the axes, by more than a mirror that it has at rest.
    pub distorts: bool,
}

impl Range {
    pub fn at_rest(skeleton: &Skeleton, joint: usize) -> Self {
        let Transform { translation, scale, .. } = skeleton.rest_pose()[joint];
        let distorts = is_uneven(scale.abs()) || skeleton.shear(joint).is_some();
        Self {
            joint,
            translations: point(translation),
            scales: point(scale),
            turns: false,
            distorts,
        }
    }

    /// For the joints that a clip moves, in their order.
    pub fn of_clip(skeleton: &Skeleton, clip: &Clip) -> Vec<Self> {
        let mut ranges = vec![None; skeleton.joint_count()];
        let mut add = |channel: usize, [x, y, z, _]: Quad| {
            let (joint, value) = (channel / PER_JOINT, Vec3::new(x, y, z));
            let range = ranges[joint].get_or_insert_with(|| Self::at_rest(skeleton, joint));
            match channel % PER_JOINT {
                ROTATION => range.turns = true,
                TRANSLATION => range.translations = range.translations.union(point(value)),
                _ => {
                    range.turns = true;
                    range.scales = range.scales.union(point(value));
                    range.distorts |=
                        is_uneven(value * skeleton.rest_pose()[joint].scale.map(f32::signum));
                }
            }
        };
        clip.joints.constants.iter().for_each(|&(channel, value)| add(channel as usize, value));
        for group in &clip.joints.groups {
            // Just before a step, a channel has the earlier of its two values.
            for time in group.timeline.times().iter().flat_map(|&time| [time.next_down(), time]) {
                group.span(time).sample::<Portable>(&mut add);
            }
        }
        ranges.into_iter().flatten().collect()
    }
}

/// Exporters' rounding noise does not count.
fn is_uneven(scale: Vec3) -> bool {
    scale.component_max() - scale.component_min() > 1e-4 * scale.abs().component_max()
}
