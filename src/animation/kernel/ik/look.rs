//! Look-at IK: from the top of a chain down, each joint takes its share of the turn that is left.

use super::Goals;
use super::geometry::*;
use crate::animation::ik::Chain;
use crate::math::formula::{Matrix, multiply, rigid_matrix};
use crate::math::vector::{Vector, combine, cross, dot, inverse_length, splat, times};
use crate::simd::Real;

/// A unit quaternion: its axis part, and its w.
type Turn<R> = (Vector<R>, R);

#[inline(always)]
pub(super) fn turn<R: Real>(
    chain: &Chain,
    limits: &[(f32, f32)],
    goals: &Goals<R>,
    roots: &Matrix<R>,
    locals: &mut [Matrix<R>],
) {
    // The parent is as it would be at full weight, so that the weight scales the whole turn.
    let (mut parent, mut reached) = (*roots, 0);
    for (done, (&link, &limit)) in chain.links.iter().zip(limits).enumerate() {
        parent = descend(&parent, &chain.lineage[reached..link], locals);
        let joint = chain.lineage[link];
        let mut local = locals[joint];
        let eye = descend(&local, &chain.lineage[link + 1..], locals);
        let forward = unit(combine(basis(&eye), splat(chain.direction)));
        let wanted = towards(&parent, column(&eye, 3), goals.target);
        let whole = between(forward, times(wanted, inverse_length(wanted)));
        let own = limited(part(whole, R::splat(1.0 / (limits.len() - done) as f32)), limit);

        let weighted = compose(matrix(part(own, goals.weight)), basis(&local));
        commit(locals, &[(joint, weighted)], goals.weight);
        let [x, y, z] = compose(matrix(own), basis(&local));
        for row in 0..3 {
            local[row] = [x[row], y[row], z[row], local[row][3]];
        }
        (parent, reached) = (multiply(&parent, &local), link + 1);
    }
}

/// The shortest turn between unit vectors; none if `to` is zero. Opposite ones get a half turn about
/// the axis nearest to Y.
#[inline(always)]
fn between<R: Real>(from: Vector<R>, to: Vector<R>) -> Turn<R> {
    let (zero, one) = (R::splat(0.0), R::splat(1.0));
    let (w, opposite) = (one + dot(from, to), R::splat(1e-6));
    let upright = unit_or(across([zero, one, zero], from), [one, zero, zero]);
    normalized(select(w, opposite, upright, cross(from, to)), at_least(w, zero))
}

#[inline(always)]
fn normalized<R: Real>(axis: Vector<R>, w: R) -> Turn<R> {
    let scale = R::splat(1.0) / (dot(axis, axis) + w * w).sqrt();
    (times(axis, scale), w * scale)
}

/// A straight line from no turn, which is exact at 0, a half and 1.
#[inline(always)]
fn part<R: Real>((axis, w): Turn<R>, share: R) -> Turn<R> {
    normalized(times(axis, share), R::splat(1.0) + (w - R::splat(1.0)) * share)
}

#[inline(always)]
fn limited<R: Real>((axis, w): Turn<R>, (sin, cos): (f32, f32)) -> Turn<R> {
    let (most, cos) = (times(axis, inverse_length(axis) * R::splat(sin)), R::splat(cos));
    (select(w, cos, most, axis), at_least(w, cos))
}

#[inline(always)]
fn matrix<R: Real>(([x, y, z], w): Turn<R>) -> Basis<R> {
    basis(&rigid_matrix(&[x, y, z, w], &[R::splat(0.0); 4]))
}
