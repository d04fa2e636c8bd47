//! Look-at IK: from the top of a chain down, each joint takes its share of the turn that is left.
//!
//! That turn is a yaw about the character's up axis and then a pitch, so a level head stays level.

use super::Goals;
use super::geometry::*;
use crate::animation::assets::ik::Chain;
use crate::math::Vec3;
use crate::math::formula::{Matrix, multiply, rigid_matrix};
use crate::math::vector::{Vector, combine, cross, dot, inverse_length, plus, splat, times};
use crate::simd::Real;

/// A unit quaternion: its axis part, and its w.
type Turn<R> = (Vector<R>, R);

#[inline(always)]
pub(super) fn turn<R: Real>(
    chain: &Chain,
    limits: &[(f32, f32)],
    up: Vec3,
    goals: &Goals<R>,
    roots: &Matrix<R>,
    locals: &mut [Matrix<R>],
) {
    let up = combine(basis(roots), splat(up));
    // The parent is as it would be at full weight, so that the weight scales the whole turn.
    let (mut parent, mut reached) = (*roots, 0);
    for (done, (&link, &limit)) in chain.links.iter().zip(limits).enumerate() {
        parent = descend(&parent, &chain.lineage[reached..link], locals);
        let joint = chain.lineage[link];
        let mut local = locals[joint];
        let eye = descend(&local, &chain.lineage[link + 1..], locals);
        let forward = unit(combine(basis(&eye), splat(chain.direction)));
        let wanted = towards(&parent, column(&eye, 3), goals.target);
        let wanted = times(wanted, inverse_length(wanted));
        let up = unit(combine(inverse(basis(&parent)), up));
        let share = R::splat(1.0 / (limits.len() - done) as f32);
        let [yaw, pitch] = yaw_and_pitch(forward, wanted, up);
        let [yaw, pitch] = limited([part(yaw, share), part(pitch, share)], limit);
        let own = product(yaw, pitch);

        let weighted = product(part(yaw, goals.weight), part(pitch, goals.weight));
        let weighted = compose(matrix(weighted), basis(&local));
        commit(locals, &[(joint, weighted)], goals.weight);
        let [x, y, z] = compose(matrix(own), basis(&local));
        for row in 0..3 {
            local[row] = [x[row], y[row], z[row], local[row][3]];
        }
        (parent, reached) = (multiply(&parent, &local), link + 1);
    }
}

/// A pitch and the yaw about `up` after it, which together take one unit vector to another. Both are
/// none if `to` is zero.
#[inline(always)]
fn yaw_and_pitch<R: Real>(from: Vector<R>, to: Vector<R>, up: Vector<R>) -> [Turn<R>; 2] {
    /// Within about 3 degrees of the vertical a heading means less and less, so the yaw fades out.
    const STEEPNESS: f32 = 400.0;
    let (zero, one) = (R::splat(0.0), R::splat(1.0));
    let (level_from, level_to) = (across(from, up), across(to, up));
    let squares = [dot(level_from, level_from), dot(level_to, level_to)];
    let sureness = at_most(at_most(squares[0], squares[1]) * R::splat(STEEPNESS), one);
    let headings = [unit_or(level_from, [zero; 3]), unit_or(level_to, [zero; 3])];
    let (axis, w) = part(between(headings[0], headings[1], up), sureness);
    let unyawed = combine(transpose(matrix((axis, w))), to);
    let sideways =
        unit_or(cross(up, from), unit_or(cross([one, zero, zero], from), [zero, zero, one]));
    [(axis, w), between(from, unyawed, sideways)]
}

/// The shortest turn between unit vectors; none if one is zero. Opposite ones get a half turn about
/// `otherwise`.
#[inline(always)]
fn between<R: Real>(from: Vector<R>, to: Vector<R>, otherwise: Vector<R>) -> Turn<R> {
    let (w, opposite) = (R::splat(1.0) + dot(from, to), R::splat(1e-6));
    normalized(select(w, opposite, otherwise, cross(from, to)), at_least(w, R::splat(0.0)))
}

/// `second` after `first`.
#[inline(always)]
fn product<R: Real>(second: Turn<R>, first: Turn<R>) -> Turn<R> {
    let axis =
        plus(plus(times(first.0, second.1), times(second.0, first.1)), cross(second.0, first.0));
    (axis, second.1 * first.1 - dot(second.0, first.0))
}

#[inline(always)]
fn at_most<R: Real>(value: R, most: R) -> R {
    value.select_less(most, value, most)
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

/// Shrinks a yaw and a pitch until together they are within the angle whose half has this sine and
/// cosine. The pitch shrinks in proportion, and the yaw gets what that leaves.
#[inline(always)]
fn limited<R: Real>([yaw, pitch]: [Turn<R>; 2], (sin, cos): (f32, f32)) -> [Turn<R>; 2] {
    let (zero, one) = (R::splat(0.0), R::splat(1.0));
    // The two axes are at right angles, so this is the w of their product.
    let w = yaw.1 * pitch.1;
    let whole =
        at_least(dot(pitch.0, pitch.0) + dot(yaw.0, yaw.0) * pitch.1 * pitch.1, R::splat(1e-30));
    let axis = times(pitch.0, at_most(R::splat(sin) / whole.sqrt(), one));
    let pitch_w = at_least(one - dot(axis, axis), zero).sqrt();
    let left = at_least(R::splat(sin * sin) - dot(axis, axis), zero).sqrt()
        / at_least(pitch_w, R::splat(1e-15));
    let most = times(yaw.0, inverse_length(yaw.0) * at_most(left, one));
    let most_w = at_least(one - dot(most, most), zero).sqrt();
    let cos = R::splat(cos);
    [
        (select(w, cos, most, yaw.0), w.select_less(cos, most_w, yaw.1)),
        (select(w, cos, axis, pitch.0), w.select_less(cos, pitch_w, pitch.1)),
    ]
}

#[inline(always)]
fn matrix<R: Real>(([x, y, z], w): Turn<R>) -> Basis<R> {
    basis(&rigid_matrix(&[x, y, z, w], &[R::splat(0.0); 4]))
}
