//! Two-bone IK: the triangle of the two bones and the line to the target has one shape.

use super::Goals;
use super::geometry::*;
use crate::animation::assets::ik::Chain;
use crate::math::formula::Matrix;
use crate::math::vector::{Vector, combine, cross, dot, minus, plus, splat, times};
use crate::simd::Real;

/// The sine of the angle from which a limb counts as bent, and shows its own plane.
const BENT: f32 = 0.2;

#[inline(always)]
pub(super) fn reach<R: Real>(
    chain: &Chain,
    holds_end: bool,
    goals: &Goals<R>,
    roots: &Matrix<R>,
    locals: &mut [Matrix<R>],
) {
    let (lineage, [first, second, third]) = (&chain.lineage, [0, 1, 2].map(|i| chain.links[i]));
    let parent = descend(roots, &lineage[..first], locals);
    // All that follows is in that parent's space.
    let upper = locals[lineage[first]];
    let above_middle = descend(&upper, &lineage[first + 1..second], locals);
    let middle = descend(&above_middle, &lineage[second..=second], locals);
    let above_end = descend(&middle, &lineage[second + 1..third], locals);
    let end = descend(&above_end, &lineage[third..], locals);

    let origin = column(&upper, 3);
    let bones = [minus(column(&middle, 3), origin), minus(column(&end, 3), column(&middle, 3))];
    let bend = combine(basis(&upper), splat(chain.direction));
    let (target, pole) =
        (towards(&parent, origin, goals.target), towards(&parent, origin, goals.pole));
    let [upper_turn, lower_turn] = turns(bones, bend, target, pole, goals);

    let held = compose(inverse(compose(lower_turn, basis(&above_end))), basis(&end));
    let below = inverse(compose(upper_turn, basis(&above_middle)));
    let changes = [
        (lineage[first], compose(upper_turn, basis(&upper))),
        (lineage[second], compose(below, compose(lower_turn, basis(&middle)))),
        (lineage[third], held),
    ];
    commit(locals, &changes[..if holds_end { 3 } else { 2 }], goals.weight);
}

/// The rotation of each bone. `target` and `pole` are seen from the start of the first.
#[inline(always)]
fn turns<R: Real>(
    [upper, lower]: [Vector<R>; 2],
    bend: Vector<R>,
    target: Vector<R>,
    pole: Vector<R>,
    goals: &Goals<R>,
) -> [Basis<R>; 2] {
    let (zero, one) = (R::splat(0.0), R::splat(1.0));
    // From here on, lengths are parts of the whole limb's.
    let (upper_length, lower_length) = (dot(upper, upper).sqrt(), dot(lower, lower).sqrt());
    let per_limb = one / (upper_length + lower_length);
    let (a, b) = (upper_length * per_limb, lower_length * per_limb);
    let animated = times(plus(upper, lower), per_limb);
    let (upper, lower) = (unit(upper), unit(lower));

    // The side that the middle joint points to. `bend` settles it unless the limb is well bent, either
    // that way or sideways. The sum is never zero, so the side never jumps.
    let (side, bend) = (across(times(lower, R::splat(-1.0)), upper), unit(across(bend, upper)));
    let sideways = dot(side, cross(upper, bend));
    let bent = dot(side, bend) + at_least(sideways, zero - sideways);
    let side = unit(plus(side, times(bend, at_least(R::splat(BENT) - bent, zero))));
    let normal = cross(upper, side);

    let reach = plus(animated, times(minus(times(target, per_limb), animated), goals.weight));
    let line = unit_or(reach, unit_or(animated, upper));
    let folded = at_least(at_least(a - b, b - a), R::splat(1e-4));
    let distance = at_least(dot(reach, reach).sqrt(), folded);
    let distance = distance.select_less(one, distance, one);

    let free = unit_or(across(normal, line), cross(line, side));
    let poled = unit_or(cross(line, times(pole, per_limb)), free);
    let new_normal = unit_or(plus(free, times(minus(poled, free), goals.pole_weight)), poled);

    let along = ((a - b) + distance * distance) / (distance + distance);
    // Heron's formula is exactly 0 for a limb that is stretched or folded, which so does not tremble.
    let area = (one - distance * distance) * (distance - (a - b)) * (distance + (a - b));
    let out = times(cross(new_normal, line), at_least(area, zero).sqrt() / (distance + distance));
    let new_upper = unit(plus(times(line, along), out));
    let new_lower = unit(minus(times(line, distance - along), out));
    [
        rotation((upper, normal), (new_upper, new_normal)),
        rotation((lower, unit(across(normal, lower))), (new_lower, new_normal)),
    ]
}

/// The rotation that takes one pair of perpendicular unit vectors to another.
#[inline(always)]
fn rotation<R: Real>(from: (Vector<R>, Vector<R>), to: (Vector<R>, Vector<R>)) -> Basis<R> {
    compose([to.0, to.1, cross(to.0, to.1)], transpose([from.0, from.1, cross(from.0, from.1)]))
}
