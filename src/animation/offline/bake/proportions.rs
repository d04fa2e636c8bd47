//! Measuring a skeleton's proportions.

use super::curve::MAX_SHRINK;
use super::value::Value;
use crate::animation::assets::Skeleton;
use crate::animation::assets::proportions::{Joint, Proportions, Stretch};
use crate::math::Affine;

/// Products along a chain are kept between this and its inverse, so that none is infinite.
pub(super) const MAX_FACTOR: f64 = 1e50;

/// What is above a root.
const MODEL_SPACE: Joint = Joint { subtree: 0..0, stretch: Stretch::NONE, depth: 0.0, reach: 0.0 };

impl Proportions {
    pub(super) fn of(skeleton: &Skeleton) -> Self {
        let count = skeleton.joint_count();
        let mut joints = vec![MODEL_SPACE; count + 1];
        let parent = |joint: usize| skeleton.parent(joint).unwrap_or(count);
        let mut members = vec![1; count + 1];
        for joint in (0..count).rev() {
            members[parent(joint)] += members[joint];
        }
        let mut bones = Vec::with_capacity(count);
        for (joint, rest) in skeleton.rest_pose().iter().enumerate() {
            // A subtree grows as the children are met, and so gives each its place.
            let above = &mut joints[parent(joint)];
            let place = above.subtree.end;
            above.subtree.end += members[joint];
            let own = Stretch::of_scales(&[Value::in_lanes(0, rest.scale.as_slice())]);
            let shear = skeleton.shear(joint).map_or(Stretch::NONE, Stretch::of_matrix);
            let bone =
                Value::in_lanes(0, rest.translation.as_slice()).length() * above.stretch.gain;
            let (stretch, depth) = (above.stretch.then(own).then(shear), above.depth + bone);
            joints[joint] = Joint { subtree: place..place + 1, stretch, depth, reach: 0.0 };
            bones.push(bone);
        }
        for joint in (0..count).rev() {
            let reach = bones[joint] + joints[joint].reach;
            joints[parent(joint)].reach = joints[parent(joint)].reach.max(reach);
        }
        Self { joints, size: size(skeleton) }
    }

    /// `None` is the parent of a root.
    pub(super) fn joint(&self, joint: impl Into<Option<usize>>) -> &Joint {
        &self.joints[joint.into().unwrap_or(self.joints.len() - 1)]
    }
}

impl Stretch {
    pub(super) const NONE: Self = Self { gain: 1.0, skew: 1.0 };

    /// Of any scale within the hull of these.
    pub(super) fn of_scales(scales: &[Value]) -> Self {
        let (low, high) = Value::bounds(scales);
        let gain = low.largest().max(high.largest());
        let uniform = scales.iter().all(|&Value([x, y, z, _])| x == y && y == z);
        let flattens = (0..3).any(|axis| low.0[axis] < 0.0 && high.0[axis] > 0.0);
        let ratio = |scale: &Value| {
            let Value([x, y, z, _]) = scale.abs();
            if scale.largest() == 0.0 { 1.0 } else { scale.largest() / x.min(y).min(z) }
        };
        let skew = scales.iter().map(ratio).fold(1.0, f64::max);
        Self::new(gain, if flattens && !uniform { MAX_SHRINK } else { skew })
    }

    fn of_matrix(matrix: &Affine) -> Self {
        // Gershgorin's bound on the largest eigenvalue of the matrix times its transpose.
        let gain = |matrix: &Affine| {
            let rows = matrix.rows().map(|row| Value::in_lanes(0, &row[..3]));
            let sums = rows.map(|a| rows.iter().map(|&b| a.dot(b).abs()).sum());
            sums.into_iter().fold(0.0, f64::max).sqrt()
        };
        let skew = matrix.inverse().map_or(MAX_SHRINK, |inverse| gain(matrix) * gain(&inverse));
        Self::new(gain(matrix), skew)
    }

    /// Of the product of two matrices.
    pub(super) fn then(self, other: Self) -> Self {
        Self::new(self.gain * other.gain, self.skew * other.skew)
    }

    /// What `rest` must be multiplied by to cover this.
    pub(super) fn beyond(self, rest: Self) -> Self {
        Self::new(self.gain / rest.gain, self.skew / rest.skew)
    }

    fn new(gain: f64, skew: f64) -> Self {
        let gain = if gain == 0.0 { 1.0 } else { gain.clamp(1.0 / MAX_FACTOR, MAX_FACTOR) };
        Self { gain, skew: skew.clamp(1.0, MAX_SHRINK) }
    }
}

/// Skinned joints come first, so that a far camera or light does not make a character large.
fn size(skeleton: &Skeleton) -> Option<f64> {
    /// A box is a point if it is within this part of a unit, or of its distance from the origin.
    const NOISE: f64 = 1e-6;
    let model = skeleton.rest_model_pose();
    let longest_side = |joints: &mut dyn Iterator<Item = &Affine>| {
        let place = |joint: &Affine| Value::in_lanes(0, joint.translation().as_slice());
        let places: Vec<_> = joints.filter(|joint| joint.is_finite()).map(place).collect();
        let (low, high) = (!places.is_empty()).then(|| Value::bounds(&places))?;
        Some((high - low).largest()).filter(|&side| side > NOISE * high.largest().max(1.0))
    };
    let skinned = skeleton.skins().iter().flat_map(|skin| skin.joints());
    longest_side(&mut skinned.map(|&joint| &model[joint]))
        .or_else(|| longest_side(&mut model.iter()))
}
