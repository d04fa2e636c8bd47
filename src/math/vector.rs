//! Arithmetic on a vector in each lane.

use super::Vec3;
use crate::simd::Real;

pub(crate) type Vector<R> = [R; 3];

#[inline(always)]
pub(crate) fn splat<R: Real>(vector: Vec3) -> Vector<R> {
    [R::splat(vector.x), R::splat(vector.y), R::splat(vector.z)]
}

#[inline(always)]
pub(crate) fn plus<R: Real>(a: Vector<R>, b: Vector<R>) -> Vector<R> {
    [a[0] + b[0], a[1] + b[1], a[2] + b[2]]
}

#[inline(always)]
pub(crate) fn minus<R: Real>(a: Vector<R>, b: Vector<R>) -> Vector<R> {
    [a[0] - b[0], a[1] - b[1], a[2] - b[2]]
}

#[inline(always)]
pub(crate) fn times<R: Real>(vector: Vector<R>, factor: R) -> Vector<R> {
    [vector[0] * factor, vector[1] * factor, vector[2] * factor]
}

#[inline(always)]
pub(crate) fn dot<R: Real>(a: Vector<R>, b: Vector<R>) -> R {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}

#[inline(always)]
pub(crate) fn cross<R: Real>(a: Vector<R>, b: Vector<R>) -> Vector<R> {
    [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]]
}

/// The matrix with these columns, times `vector`.
#[inline(always)]
pub(crate) fn combine<R: Real>([x, y, z]: [Vector<R>; 3], vector: Vector<R>) -> Vector<R> {
    plus(plus(times(x, vector[0]), times(y, vector[1])), times(z, vector[2]))
}

/// Zero for a vector too short to have a direction.
#[inline(always)]
pub(crate) fn inverse_length<R: Real>(vector: Vector<R>) -> R {
    let square = dot(vector, vector);
    R::splat(f32::MIN_POSITIVE).select_less(square, R::splat(1.0) / square.sqrt(), R::splat(0.0))
}
