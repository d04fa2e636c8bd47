//! Local poses as weighted sums.

use std::array::from_fn;

use phalanx::animation::{Clip, Skeleton};
use phalanx::math::Transform;

use super::math::*;

#[derive(Clone, Copy, Default)]
pub struct Local {
    place: Vector,
    turn: Quaternion,
    scale: Vector,
    /// No joint of the cast has more than one.
    pub morph: f64,
}

/// A clip at a phase, or the rest pose.
pub fn sample(skeleton: &Skeleton, moment: Option<(&Clip, f64)>) -> Vec<Local> {
    let mut pose = skeleton.rest_pose().to_vec();
    let mut morphs = skeleton.rest_morph_weights().to_vec();
    if let Some((clip, phase)) = moment {
        clip.sample(phase as f32 * clip.duration(), &mut pose).unwrap();
        clip.sample_morph_weights(phase as f32 * clip.duration(), &mut morphs).unwrap();
    }
    let local = |(joint, transform): (usize, Transform)| Local {
        place: wide(transform.translation),
        turn: wide(transform.rotation.to_array()),
        scale: wide(transform.scale),
        morph: morphs[skeleton.morph_range(joint)].iter().sum::<f32>().into(),
    };
    pose.into_iter().enumerate().map(local).collect()
}

/// Some of the weights are above 0.
pub fn mean(poses: &[(Vec<Local>, f64)], rest: &[Local]) -> Vec<Local> {
    let total: f64 = poses.iter().map(|(_, weight)| weight).sum();
    let joint = |joint: usize| {
        let mut sum = Local::default();
        for (pose, weight) in poses {
            let (local, share) = (pose[joint], weight / total);
            sum.place = add(sum.place, local.place, share);
            sum.turn =
                add(sum.turn, local.turn, share * dot(local.turn, rest[joint].turn).signum());
            sum.scale = add(sum.scale, local.scale, share);
            sum.morph += local.morph * share;
        }
        Local { turn: unit(sum.turn), ..sum }
    };
    (0..rest.len()).map(joint).collect()
}

impl Local {
    pub fn towards(self, other: Self, share: f64) -> Self {
        Self {
            place: mix(self.place, other.place, share),
            turn: nlerp(self.turn, other.turn, share),
            scale: mix(self.scale, other.scale, share),
            morph: self.morph + (other.morph - self.morph) * share,
        }
    }

    /// Adds the difference from `rest` to `other`.
    pub fn plus(self, rest: Self, other: Self) -> Self {
        Self {
            place: add(self.place, minus(other.place, rest.place), 1.0),
            turn: product(self.turn, product(conjugate(rest.turn), other.turn)),
            scale: from_fn(|i| self.scale[i] * other.scale[i] / rest.scale[i]),
            morph: self.morph + other.morph - rest.morph,
        }
    }

    pub fn matrix(self) -> Matrix {
        compose(self.place, self.turn, self.scale)
    }
}
