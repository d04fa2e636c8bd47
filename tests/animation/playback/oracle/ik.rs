//! IK by angles, on world matrices that are scaled evenly.

use phalanx::animation::Skeleton;

use super::math::*;

/// Turns a joint and its descendants about it.
fn turn(skeleton: &Skeleton, worlds: &mut [Matrix], joint: usize, by: Quaternion) {
    let pivot = worlds[joint][3];
    let turn = compose(minus(pivot, rotate(by, pivot)), by, [1.0; 3]);
    for (other, world) in worlds.iter_mut().enumerate() {
        if std::iter::successors(Some(other), |&it| skeleton.parent(it)).any(|it| it == joint) {
            *world = multiply(turn, *world);
        }
    }
}

fn across(vector: Vector, axis: Vector) -> Vector {
    add(vector, unit(axis), -dot(vector, unit(axis)))
}

/// For a limb that the animation has bent well, and its own way.
pub fn two_bone(
    skeleton: &Skeleton,
    worlds: &mut [Matrix],
    (joints @ [first, middle, last], holds_end): ([usize; 3], bool),
    (target, pole, weight): (Vector, Option<Vector>, f64),
) {
    let ([start, bend, end], animated_end) = (joints.map(|joint| worlds[joint][3]), worlds[last]);
    let (upper, lower) = (minus(bend, start), minus(end, bend));
    let (a, b, hinge) = (length(upper), length(lower), unit(cross(upper, lower)));
    let line = minus(mix(end, target, weight), start);

    let distance = length(line).clamp((a - b).abs(), a + b);
    let cosine = (distance * distance - a * a - b * b) / (2.0 * a * b);
    let flexion = libm::acos(cosine.clamp(-1.0, 1.0));
    turn(skeleton, worlds, middle, about(hinge, flexion - angle(upper, lower)));

    let reach = minus(worlds[last][3], start);
    let swing = about(cross(reach, line), angle(reach, line));
    turn(skeleton, worlds, first, swing);

    let nearest = unit(across(hinge, line));
    let poled = pole.map_or(nearest, |pole| unit(cross(minus(pole, start), line)));
    let (from, to) = (rotate(swing, hinge), mix(nearest, poled, weight));
    let twist = libm::atan2(dot(cross(from, to), unit(line)), dot(from, to));
    turn(skeleton, worlds, first, about(line, twist));
    if holds_end {
        worlds[last][..3].copy_from_slice(&animated_end[..3]);
    }
}

/// `forward` is in the last joint's space, and `up` in the world's.
pub fn look_at(
    skeleton: &Skeleton,
    worlds: &mut [Matrix],
    (chain, forward): (&[(usize, f32)], Vector),
    (target, up): (Vector, Vector),
) {
    for (done, &(joint, limit)) in chain.iter().enumerate() {
        let eye = worlds[chain[chain.len() - 1].0];
        let (gaze, wanted) = (unit(direction(eye, forward)), unit(minus(target, eye[3])));
        let part = |axis, angle, share| {
            2.0 * libm::acos(nlerp([0.0, 0.0, 0.0, 1.0], about(axis, angle), share)[3].min(1.0))
        };
        let [from, to] = [gaze, wanted].map(|way| across(way, up));
        let sureness = (400.0 * dot(from, from).min(dot(to, to))).min(1.0);
        let (around, share) = (cross(from, to), 1.0 / (chain.len() - done) as f64);
        let yaw = part(around, angle(from, to), sureness);
        let unyawed = rotate(about(around, -yaw), wanted);
        let hinge = cross(gaze, unyawed);
        let [mut yaw, mut pitch] =
            [part(around, yaw, share), part(hinge, angle(gaze, unyawed), share)];

        let (whole, limit) =
            (libm::acos(libm::cos(yaw / 2.0) * libm::cos(pitch / 2.0)), f64::from(limit) / 2.0);
        if whole > limit {
            pitch = 2.0 * libm::asin(libm::sin(pitch / 2.0) * libm::sin(limit) / libm::sin(whole));
            yaw = 2.0 * libm::acos((libm::cos(limit) / libm::cos(pitch / 2.0)).min(1.0));
        }
        turn(skeleton, worlds, joint, product(about(around, yaw), about(hinge, pitch)));
    }
}
