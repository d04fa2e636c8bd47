//! Blending two local poses.

use crate::LengthError;
use crate::math::{Quat, Transform, formula};
use crate::simd::StandardFloats;
use crate::simd::{Real, lerp};

/// Moves `pose` towards `other`: not at all when `weight` is 0, all the way when it is 1.
/// Rotations take the shorter way. Does not allocate.
///
/// # Errors
/// The two poses differ in length.
pub fn blend(pose: &mut [Transform], other: &[Transform], weight: f32) -> Result<(), LengthError> {
    let _floats = StandardFloats::enter();
    LengthError::exactly("other", pose.len(), other.len())?;
    let weight = unit_weight(weight);
    for (joint, other) in pose.iter_mut().zip(other) {
        let [from, to] = [joint.rotation, other.rotation].map(|turn| turn.normalized().to_array());
        joint.rotation = Quat::from(blend_rotations(&from, &to, weight)).normalized();
        joint.translation += (other.translation - joint.translation) * weight;
        joint.scale += (other.scale - joint.scale) * weight;
    }
    Ok(())
}

/// Clamps to 0..=1; NaN becomes 0.
#[inline]
pub(crate) fn unit_weight(weight: f32) -> f32 {
    if weight > 0.0 { weight.min(1.0) } else { 0.0 }
}

/// A straight line along the shorter way, not normalised. Exactly `from` when `weight` is 0 or the
/// two are equal.
///
/// Rotations sampled between keys are a little short, and the longer would pull harder. One Newton
/// step evens the two lengths without a square root.
#[inline(always)]
pub(crate) fn blend_rotations<R: Real>(from: &[R; 4], to: &[R; 4], weight: R) -> [R; 4] {
    blend_rotations_at(formula::dot(from, from), from, to, weight)
}

/// The same where `from` is a blend already, of rotations whose length has this `square`.
#[inline(always)]
pub(crate) fn blend_rotations_at<R: Real>(
    square: R,
    from: &[R; 4],
    to: &[R; 4],
    weight: R,
) -> [R; 4] {
    let shortfall = square - formula::dot(to, to);
    let even = (R::splat(1.0) + R::splat(0.5) * shortfall).flip_sign(formula::dot(from, to));
    blend_vectors(from, &[to[0] * even, to[1] * even, to[2] * even, to[3] * even], weight)
}

#[inline(always)]
pub(crate) fn blend_vectors<R: Real>(from: &[R; 4], to: &[R; 4], weight: R) -> [R; 4] {
    [
        lerp(from[0], to[0], weight),
        lerp(from[1], to[1], weight),
        lerp(from[2], to[2], weight),
        lerp(from[3], to[3], weight),
    ]
}
