//! The rotations that a clip gives each joint, as a range of quaternions.
//!
//! Two clips whose ranges are never half a turn apart can always be blended along the shorter arc.

use super::clip::channel::{PER_JOINT, ROTATION};
use super::{Clip, Skeleton};
use crate::heap::flat;
use crate::math::formula::dot;
use crate::simd::Quad;

/// For each joint that a clip turns, ascending.
#[derive(Clone, Debug, Default)]
pub(crate) struct Swing(Vec<(usize, Range)>);

/// A box of quaternions, whose center is in the hemisphere of the rest rotation.
#[derive(Clone, Copy, Debug)]
struct Range {
    min: Quad,
    max: Quad,
}

impl Range {
    fn at(rotation: Quad) -> Self {
        Self { min: rotation, max: rotation }
    }

    fn union(self, other: Self) -> Self {
        let min = [0, 1, 2, 3].map(|i| self.min[i].min(other.min[i]));
        Self { min, max: [0, 1, 2, 3].map(|i| self.max[i].max(other.max[i])) }
    }

    fn towards(self, rest: Quad) -> Self {
        let opposite = Self { min: self.max.map(|it| -it), max: self.min.map(|it| -it) };
        if dot(&self.min, &rest) + dot(&self.max, &rest) < 0.0 { opposite } else { self }
    }

    /// No two quaternions of the boxes have a lower dot product.
    fn least_dot(self, other: Self) -> f32 {
        let least = |i: usize| {
            let ends =
                [self.min[i], self.max[i]].map(|it| (it * other.min[i]).min(it * other.max[i]));
            ends[0].min(ends[1])
        };
        (0..4).map(least).sum()
    }
}

impl Swing {
    pub fn of_clip(clip: &Clip) -> Self {
        let constants = clip.joints.constants.iter();
        let mut ranges =
            Vec::from_iter(constants.map(|&(at, value)| (at as usize, Range::at(value))));
        for group in &clip.joints.groups {
            let is_rotation =
                |&at: &u32| group.channels[at as usize] as usize % PER_JOINT == ROTATION;
            let picks = Vec::from_iter((0..group.channels.len() as u32).filter(is_rotation));
            let first = ranges.len();
            let times = group.timeline.times();
            // Just before a step, a channel has the earlier of its two values.
            let steps =
                times.windows(2).filter(|pair| pair[0] == pair[1]).map(|it| it[0].next_down());
            for time in times.iter().copied().chain(steps) {
                let mut next = first..;
                group.span(time).sample_picks(&picks, &mut |channel, value| match next
                    .next()
                    .and_then(|at| ranges.get_mut(at))
                {
                    Some((_, range)) => *range = range.union(Range::at(value)),
                    None => ranges.push((channel, Range::at(value))),
                });
            }
        }
        ranges.retain(|(channel, _)| channel % PER_JOINT == ROTATION);
        ranges.sort_unstable_by_key(|&(channel, _)| channel);
        let of_joint = |&(channel, range): &(usize, Range)| {
            (channel / PER_JOINT, range.towards(rest(&clip.skeleton, channel / PER_JOINT)))
        };
        Self(ranges.iter().map(of_joint).collect())
    }

    /// Holds every blend of some clips.
    pub fn of_blend(skeleton: &Skeleton, members: &[&Self]) -> Self {
        let mut joints = Vec::from_iter(members.iter().flat_map(|swing| swing.joints()));
        joints.sort_unstable();
        joints.dedup();
        let range = |joint| members.iter().map(|it| it.range(skeleton, joint)).reduce(Range::union);
        Self(joints.into_iter().filter_map(|joint| Some((joint, range(joint)?))).collect())
    }

    /// The joints at which this and another may be half a turn apart. Some may come twice.
    pub fn opposed<'a>(
        &'a self,
        other: &'a Self,
        skeleton: &'a Skeleton,
    ) -> impl Iterator<Item = usize> + 'a {
        /// Covers rounding.
        const MARGIN: f32 = 1e-3;
        self.joints().chain(other.joints()).filter(move |&joint| {
            self.range(skeleton, joint).least_dot(other.range(skeleton, joint)) <= MARGIN
        })
    }

    fn joints(&self) -> impl Iterator<Item = usize> {
        self.0.iter().map(|&(joint, _)| joint)
    }

    fn range(&self, skeleton: &Skeleton, joint: usize) -> Range {
        let found = self.0.binary_search_by_key(&joint, |&(joint, _)| joint);
        found.map_or_else(|_| Range::at(rest(skeleton, joint)), |at| self.0[at].1)
    }

    pub fn heap_bytes(&self) -> usize {
        flat(&self.0)
    }
}

/// The rest pose's, which turns no joint.
pub(crate) static AT_REST: Swing = Swing(Vec::new());

fn rest(skeleton: &Skeleton, joint: usize) -> Quad {
    skeleton.rest_pose()[joint].rotation.to_array()
}

impl Clip {
    /// One joint's rotation at a time within the clip. Its sign is continuous over the clip.
    pub(crate) fn rotation(&self, joint: usize, time: f32) -> Quad {
        let channel = (joint * PER_JOINT + ROTATION) as u32;
        for group in &self.joints.groups {
            if let Ok(at) = group.channels.binary_search(&channel) {
                let mut rotation = [0.0; 4];
                group.span(time).sample_picks(&[at as u32], &mut |_, value| rotation = value);
                return rotation;
            }
        }
        let constant = self.joints.constants.iter().find(|&&(own, _)| own == channel);
        constant.map_or_else(|| rest(&self.skeleton, joint), |&(_, value)| value)
    }
}
