//! One ray against one hit box.
//!
//! The ray is taken into the joint's space, where the shape is round whatever the joint's scale.
//! Its direction is not normalised there, so distances stay those of the world. All is in `f64`, for
//! long shots at small things.

use crate::animation::assets::HitBox;
use crate::math::{Affine, Vec3};
use crate::spatial::Ray;

type Vector = [f64; 3];

/// The distances along a line at which it enters and leaves a convex solid.
type Span = (f64, f64);

const EVERYWHERE: Span = (f64::NEG_INFINITY, f64::INFINITY);

impl HitBox {
    /// Where a finite ray enters it, whatever the ray's length. `joint` is in world space.
    #[inline]
    pub(super) fn entry(&self, joint: &Affine, ray: &Ray) -> Option<f32> {
        let [x, y, z, translation] = joint.columns().map(wide);
        let (origin, direction) =
            (along(wide(ray.origin()), translation, -1.0), wide(ray.direction()));
        let ([from, to], radius) = (self.ends().map(wide), f64::from(self.radius()));

        // Most hit boxes are nowhere near. No vector grows by more than the root of `size`.
        let size = dot(x, x) + dot(y, y) + dot(z, z);
        let axis = along(to, from, -1.0);
        let [a, b, c] = along(from, axis, 0.5);
        let from_middle = along(along(along(origin, x, -a), y, -b), z, -c);
        let (aside, reach) = (cross(from_middle, direction), 0.5 * dot(axis, axis).sqrt() + radius);
        if dot(aside, aside) > reach * reach * size {
            return None;
        }

        let adjugate = [cross(y, z), cross(z, x), cross(x, y)];
        let determinant = dot(x, adjugate[0]);
        if !has_volume(determinant, size, adjugate) {
            return None;
        }
        let local = |vector: Vector| adjugate.map(|row| dot(row, vector) / determinant);
        let (origin, direction) = (along(local(origin), from, -1.0), local(direction));
        let parts = [
            ball(origin, direction, radius),
            ball(along(origin, axis, -1.0), direction, radius),
            cylinder(origin, direction, axis, radius),
        ];
        let ahead = parts.into_iter().flatten().filter(|&(_, leaves)| leaves >= 0.0);
        let enters = ahead.map(|(enters, _)| enters).reduce(f64::min)?;
        Some(if enters > 0.0 { enters as f32 } else { 0.0 })
    }
}

/// Whether a matrix is finite, and its thinnest side is more than the rounding of its widest.
fn has_volume(determinant: f64, size: f64, adjugate: [Vector; 3]) -> bool {
    const FLAT: f64 = 1e-6;
    let faces: f64 = adjugate.iter().map(|&row| dot(row, row)).sum();
    determinant * determinant > FLAT * FLAT * faces * size
}

/// The ball is about zero.
fn ball(origin: Vector, direction: Vector, radius: f64) -> Option<Span> {
    let speed = dot(direction, direction);
    if speed == 0.0 {
        return (dot(origin, origin) <= radius * radius).then_some(EVERYWHERE);
    }
    let middle = -dot(origin, direction) / speed;
    let nearest = along(origin, direction, middle);
    let half = ((radius * radius - dot(nearest, nearest)) / speed).sqrt();
    (half >= 0.0).then_some((middle - half, middle + half))
}

/// The cylinder runs from zero to `axis`.
fn cylinder(origin: Vector, direction: Vector, axis: Vector, radius: f64) -> Option<Span> {
    let square = Some(dot(axis, axis)).filter(|&square| square > 0.0)?;
    let (height, climb) = (dot(origin, axis) / square, dot(direction, axis) / square);
    let tube = ball(along(origin, axis, -height), along(direction, axis, -climb), radius)?;
    let (low, high) = if climb == 0.0 {
        (0.0..=1.0).contains(&height).then_some(EVERYWHERE)?
    } else {
        (-height / climb, (1.0 - height) / climb)
    };
    let (enters, leaves) = (tube.0.max(low.min(high)), tube.1.min(low.max(high)));
    (enters <= leaves).then_some((enters, leaves))
}

#[inline]
fn wide(vector: Vec3) -> Vector {
    [vector.x.into(), vector.y.into(), vector.z.into()]
}

#[inline]
fn along(from: Vector, step: Vector, times: f64) -> Vector {
    [from[0] + step[0] * times, from[1] + step[1] * times, from[2] + step[2] * times]
}

#[inline]
fn dot(a: Vector, b: Vector) -> f64 {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}

#[inline]
fn cross(a: Vector, b: Vector) -> Vector {
    [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]]
}
