//! From `ufbx`'s numbers to ours.

use crate::math::{Affine, Quat, Transform, Vec3};

/// `ufbx` computes in `f64` with the platform's sine and cosine, so its last bits differ between
/// machines. Rounding to `f32` hides that except near zero, so this also rounds to steps of 2^-30.
pub(super) fn float(value: f64) -> f32 {
    const STEPS: f64 = (1 << 30) as f64;
    ((value * STEPS).round() / STEPS) as f32 + 0.0
}

pub(super) fn vector(ufbx::Vec3 { x, y, z }: ufbx::Vec3) -> Vec3 {
    Vec3::from([x, y, z].map(float))
}

pub(super) fn rotation(ufbx::Quat { x, y, z, w }: ufbx::Quat) -> Quat {
    Quat::from([x, y, z, w].map(float))
}

pub(super) fn transform(local: &ufbx::Transform) -> Transform {
    Transform {
        translation: vector(local.translation),
        rotation: rotation(local.rotation),
        scale: vector(local.scale),
    }
}

pub(super) fn matrix(m: &ufbx::Matrix) -> Affine {
    let rows =
        [[m.m00, m.m01, m.m02, m.m03], [m.m10, m.m11, m.m12, m.m13], [m.m20, m.m21, m.m22, m.m23]];
    Affine::from_rows(rows.map(|row| row.map(float)))
}
