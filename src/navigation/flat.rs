//! Arithmetic on places seen from above. The `y` of such a vector is the world's Z.

use crate::math::{Vec2, Vec3};

#[inline(always)]
pub(super) fn flat(point: Vec3) -> Vec2 {
    Vec2::new(point.x, point.z)
}

#[inline(always)]
pub(super) fn raised(place: Vec2, height: f32) -> Vec3 {
    Vec3::new(place.x, height, place.y)
}

/// Unfused, whatever the build's flags.
#[inline(always)]
pub(super) fn dot(a: Vec2, b: Vec2) -> f32 {
    a.x * b.x + a.y * b.y
}

#[inline(always)]
pub(super) fn cross(a: Vec2, b: Vec2) -> f32 {
    a.x * b.y - a.y * b.x
}

#[inline(always)]
pub(super) fn length(way: Vec2) -> f32 {
    dot(way, way).sqrt()
}

/// With the difference in height.
#[inline(always)]
pub(super) fn distance(a: Vec3, b: Vec3) -> f32 {
    let way = b - a;
    (dot(flat(way), flat(way)) + way.y * way.y).sqrt()
}

/// The same vector, or one of length `most` if it is longer.
#[inline(always)]
pub(super) fn shortened(way: Vec2, most: f32) -> Vec2 {
    let own = length(way);
    if own > most { way * (most / own) } else { way }
}

#[inline(always)]
pub(super) fn is_finite(point: Vec3) -> bool {
    point.as_array().iter().all(|part| part.is_finite())
}

/// Rounds down, within 2^21 either way; NaN gives the least. It needs no call into the C library on any target.
#[inline(always)]
pub(super) fn floor(value: f32) -> i32 {
    const LIMIT: f32 = (1 << 21) as f32;
    // Adding it leaves the nearest integer in the low bits.
    const ROUNDER: f32 = 12_582_912.0;
    let value = if value > -LIMIT { value } else { -LIMIT };
    let value = if value < LIMIT { value } else { LIMIT };
    let nearest = value + ROUNDER;
    nearest.to_bits() as i32 - ROUNDER.to_bits() as i32 - i32::from(nearest - ROUNDER > value)
}

#[inline(always)]
pub(super) fn ceil(value: f32) -> i32 {
    -floor(-value)
}
