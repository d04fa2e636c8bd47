//! The rotations that a clip gives each joint, as a range of quaternions.
//!
//! Two clips whose ranges are never half a turn apart can always be blended along the shorter arc.

use std::f32::consts::FRAC_PI_2;

use super::clip::channel::{PER_JOINT, ROTATION};
use super::{Clip, Skeleton};
use crate::heap::flat;
use crate::math::formula::dot;
use crate::simd::Quad;

/// For each joint that a clip turns, ascending.
#[derive(Clone, Debug, Default)]
pub(crate) struct Swing(Vec<(usize, Range)>);

/// Quaternions, held by a box and by a cone. Each is the tighter for some joints.
#[derive(Clone, Copy, Debug)]
struct Range {
    /// The box's center is in the hemisphere of the rest rotation, and is on the cone's axis.
    min: Quad,
    max: Quad,
    /// From that axis to the cone's side, in radians.
    spread: f32,
}

impl Range {
    fn at(rotation: Quad) -> Self {
        Self { min: rotation, max: rotation, spread: 0.0 }
    }

    /// Its cone is still to be widened.
    fn box_with(self, other: Self) -> Self {
        let min = [0, 1, 2, 3].map(|i| self.min[i].min(other.min[i]));
        Self { min, max: [0, 1, 2, 3].map(|i| self.max[i].max(other.max[i])), spread: 0.0 }
    }

    fn axis(self) -> Quad {
        [0, 1, 2, 3].map(|i| self.min[i] + self.max[i])
    }

    /// No quaternion of `other` is at a greater angle to this one's axis.
    fn angle_to(self, other: Self) -> f32 {
        libm::acosf(cosine(self.axis(), other.axis())) + other.spread
    }

    fn towards(self, rest: Quad) -> Self {
        let opposite = Self { min: self.max.map(|it| -it), max: self.min.map(|it| -it), ..self };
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
            let first = ranges.len();
            group.each_key_of(ROTATION, |place, channel, value| {
                match ranges.get_mut(first + place) {
                    Some((_, range)) => *range = range.box_with(Range::at(value)),
                    None => ranges.push((channel, Range::at(value))),
                }
            });
            let mut cosines = vec![1f32; ranges.len() - first];
            group.each_key_of(ROTATION, |place, _, value| {
                cosines[place] = cosines[place].min(cosine(ranges[first + place].1.axis(), value));
            });
            for ((_, range), cosine) in ranges[first..].iter_mut().zip(cosines) {
                range.spread = libm::acosf(cosine);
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
        let range = |joint| {
            let ranges = members.iter().map(|it| it.range(skeleton, joint));
            let all = ranges.clone().reduce(Range::box_with)?;
            Some(Range { spread: ranges.map(|it| all.angle_to(it)).fold(0.0, f32::max), ..all })
        };
        Self(joints.into_iter().filter_map(|joint| Some((joint, range(joint)?))).collect())
    }

    /// The joints at which this and another may be half a turn apart.
    pub fn opposed<'a>(
        &'a self,
        other: &'a Self,
        skeleton: &'a Skeleton,
    ) -> impl Iterator<Item = usize> + 'a {
        /// It covers rounding, in a dot product and in radians.
        const MARGIN: f32 = 5e-3;
        let only_other = other.joints().filter(|&joint| self.find(joint).is_none());
        self.joints().chain(only_other).filter(move |&joint| {
            let (own, other) = (self.range(skeleton, joint), other.range(skeleton, joint));
            own.least_dot(other) <= MARGIN && own.angle_to(other) + own.spread >= FRAC_PI_2 - MARGIN
        })
    }

    fn find(&self, joint: usize) -> Option<Range> {
        self.0.binary_search_by_key(&joint, |&(joint, _)| joint).ok().map(|at| self.0[at].1)
    }

    fn joints(&self) -> impl Iterator<Item = usize> {
        self.0.iter().map(|&(joint, _)| joint)
    }

    fn range(&self, skeleton: &Skeleton, joint: usize) -> Range {
        self.find(joint).unwrap_or_else(|| Range::at(rest(skeleton, joint)))
    }

    pub fn heap_bytes(&self) -> usize {
        flat(&self.0)
    }
}

/// The rest pose's, which turns no joint.
pub(crate) static AT_REST: Swing = Swing(Vec::new());

/// Of the angle between two quaternions. It is -1 if one is zero.
fn cosine(a: Quad, b: Quad) -> f32 {
    let cosine = dot(&a, &b) / (dot(&a, &a) * dot(&b, &b)).sqrt();
    if cosine > -1.0 { cosine.min(1.0) } else { -1.0 }
}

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
