//! What the solvers share.

use crate::math::formula::{Matrix, multiply};
use crate::math::vector::{Vector, combine, cross, dot, minus, plus, times};
use crate::simd::Real;

/// The columns of a matrix, but for its translation.
pub(super) type Basis<R> = [Vector<R>; 3];

#[inline(always)]
pub(super) fn column<R: Real>(matrix: &Matrix<R>, column: usize) -> Vector<R> {
    [matrix[0][column], matrix[1][column], matrix[2][column]]
}

#[inline(always)]
pub(super) fn basis<R: Real>(matrix: &Matrix<R>) -> Basis<R> {
    [column(matrix, 0), column(matrix, 1), column(matrix, 2)]
}

#[inline(always)]
pub(super) fn compose<R: Real>(left: Basis<R>, right: Basis<R>) -> Basis<R> {
    [combine(left, right[0]), combine(left, right[1]), combine(left, right[2])]
}

#[inline(always)]
pub(super) fn transpose<R: Real>([x, y, z]: Basis<R>) -> Basis<R> {
    [[x[0], y[0], z[0]], [x[1], y[1], z[1]], [x[2], y[2], z[2]]]
}

/// Not finite if the basis is flat.
#[inline(always)]
pub(super) fn inverse<R: Real>([x, y, z]: Basis<R>) -> Basis<R> {
    let first = cross(y, z);
    let scale = R::splat(1.0) / dot(x, first);
    transpose([times(first, scale), times(cross(z, x), scale), times(cross(x, y), scale)])
}

/// `matrix` times the local matrices of some joints.
#[inline(always)]
pub(super) fn descend<R: Real>(
    matrix: &Matrix<R>,
    joints: &[usize],
    locals: &[Matrix<R>],
) -> Matrix<R> {
    let mut matrix = *matrix;
    for &joint in joints {
        matrix = multiply(&matrix, &locals[joint]);
    }
    matrix
}

/// From a point in a parent's space to one in the world, in the parent's space. It is zero where
/// they differ only by rounding, which would give a random direction.
#[inline(always)]
pub(super) fn towards<R: Real>(parent: &Matrix<R>, from: Vector<R>, to: Vector<R>) -> Vector<R> {
    let offset = minus(to, plus(combine(basis(parent), from), column(parent, 3)));
    let noise = R::splat(1e-12) * (dot(to, to) + R::splat(1.0));
    let real = noise.select_less(dot(offset, offset), R::splat(1.0), R::splat(0.0));
    combine(inverse(basis(parent)), times(offset, real))
}

#[inline(always)]
pub(super) fn unit<R: Real>(vector: Vector<R>) -> Vector<R> {
    times(vector, R::splat(1.0) / dot(vector, vector).sqrt())
}

/// `otherwise` if the vector is shorter than 1e-4, in units where 1 is usual.
#[inline(always)]
pub(super) fn unit_or<R: Real>(vector: Vector<R>, otherwise: Vector<R>) -> Vector<R> {
    select(R::splat(1e-8), dot(vector, vector), unit(vector), otherwise)
}

/// `then` where `low < high`.
#[inline(always)]
pub(super) fn select<R: Real>(low: R, high: R, then: Vector<R>, otherwise: Vector<R>) -> Vector<R> {
    [
        low.select_less(high, then[0], otherwise[0]),
        low.select_less(high, then[1], otherwise[1]),
        low.select_less(high, then[2], otherwise[2]),
    ]
}

/// The part of a vector that is at right angles to a unit one.
#[inline(always)]
pub(super) fn across<R: Real>(vector: Vector<R>, axis: Vector<R>) -> Vector<R> {
    minus(vector, times(axis, dot(vector, axis)))
}

#[inline(always)]
pub(super) fn at_least<R: Real>(value: R, least: R) -> R {
    value.select_less(least, least, value)
}

/// Gives some joints new bases, in the lanes that have weight and where all of those are finite.
#[inline(always)]
pub(super) fn commit<R: Real>(locals: &mut [Matrix<R>], changes: &[(usize, Basis<R>)], weight: R) {
    let zero = R::splat(0.0);
    let mut sum = zero;
    for &(_, [x, y, z]) in changes {
        let [a, b, c] = plus(plus(x, y), z);
        sum = sum + (a + b + c);
    }
    // Infinity times zero is NaN, which fails the comparison.
    let go = weight + sum * zero;
    for &(joint, new) in changes {
        for row in 0..3 {
            for column in 0..3 {
                let element = &mut locals[joint][row][column];
                *element = zero.select_less(go, new[column][row], *element);
            }
        }
    }
}
