//! A T-pose for a capture whose rest pose is no posture.
//!
//! Its bones give each joint's long axis. What they do not give, such as which way a knee bends and
//! where a sole is, is read from the frames.

use super::body::Limb;
use super::figure::Figure;
use super::travel::{midpoint, nearest_axis};
use crate::animation::offline::derive::rotation_of;
use crate::math::{Affine, Quat, Transform, Vec3};

/// Matrices in model space, with Y up and facing +Z. `up` is that of the frames.
pub(super) fn pose(figure: &Figure<'_>, frames: &[Vec<Affine>], up: Vec3) -> Option<Vec<Affine>> {
    let (skeleton, body) = (figure.skeleton, &figure.body);
    let sockets = [body.legs[0].upper?, body.legs[1].upper?];
    let reader = Reader { figure, frames, sockets, chest: body.head.or(body.chest())? };

    // Each joint's turn from rest in model space, where it is not just the usual one on its parent.
    let mut turns = vec![None; figure.rest.len()];
    skeleton.lineage(body.hips?).for_each(|above| turns[above] = Some(Quat::IDENTITY));
    reader.stand_trunk(&mut turns);
    for (side, outwards) in [Vec3::unit_x(), -Vec3::unit_x()].into_iter().enumerate() {
        reader.stretch(body.arms[side], outwards, 1.0, &mut turns);
        reader.stretch(body.legs[side], -Vec3::unit_y(), -1.0, &mut turns);
        if let Some(foot) = body.legs[side].end {
            turns[foot] = reader.flatten(foot, body.toes[side], up);
        }
    }
    let mut straight = vec![false; turns.len()];
    let knuckles = body.fingers.iter().flatten().flat_map(|finger| finger.bones.iter().skip(1));
    knuckles.for_each(|&joint| straight[joint] = true);

    let mut moves: Vec<Transform> = Vec::with_capacity(turns.len());
    for (joint, turn) in turns.into_iter().enumerate() {
        let (parent, at_rest) = (skeleton.parent(joint), figure.rest[joint].translation());
        let above = parent.map_or(Transform::IDENTITY, |parent| moves[parent]);
        let usual = parent
            .filter(|_| !straight[joint] && turn.is_none())
            .map(|it| reader.usual_turn(it, joint));
        let rotation = turn.unwrap_or(above.rotation * usual.unwrap_or(Quat::IDENTITY));
        let place = above.translation + above.rotation * at_rest;
        moves.push(Transform::from_translation(place - rotation * at_rest).with_rotation(rotation));
    }
    Some(moves.into_iter().zip(&figure.rest).map(|(by, &rest)| by.to_affine() * rest).collect())
}

struct Reader<'a> {
    figure: &'a Figure<'a>,
    frames: &'a [Vec<Affine>],
    /// The upper legs.
    sockets: [usize; 2],
    /// The top of the trunk.
    chest: usize,
}

impl Reader<'_> {
    /// From rest, in model space.
    fn turn(&self, joint: usize, frame: &[Affine]) -> Quat {
        rotation_of(frame[joint]) * rotation_of(self.figure.rest[joint]).inverse()
    }

    /// The sum over the frames of a vector as a joint sees it, which is with that turned to rest.
    fn seen_from(&self, joint: usize, vector: impl Fn(&[Affine]) -> Vec3) -> Vec3 {
        self.frames.iter().map(|frame| self.turn(joint, frame).inverse() * vector(frame)).sum()
    }

    /// A joint's mean turn on its parent.
    fn usual_turn(&self, parent: usize, joint: usize) -> Quat {
        let sum = self.frames.iter().fold([0.0; 4], |sum, frame| {
            let turn = self.turn(parent, frame).inverse() * self.turn(joint, frame);
            let turn = if turn.dot(sum.into()) < 0.0 { -turn } else { turn }.to_array();
            std::array::from_fn(|at| sum[at] + turn[at])
        });
        Quat::from(sum).normalized()
    }

    fn left(&self, frame: &[Affine]) -> Vec3 {
        direction(frame, self.sockets[1], self.sockets[0])
    }

    fn rise(&self, frame: &[Affine]) -> Vec3 {
        unit(frame[self.chest].translation() - midpoint(frame, self.sockets))
    }

    fn forward(&self, frame: &[Affine]) -> Vec3 {
        unit(self.left(frame).cross(self.rise(frame)))
    }

    /// Points each bone of the trunk up. The hips and the head have no one bone, and go by the trunk.
    fn stand_trunk(&self, turns: &mut [Option<Quat>]) {
        let trunk = &self.figure.body.chains()[0];
        for (at, &joint) in trunk.iter().enumerate() {
            let next = trunk.get(at + 1).filter(|_| at > 0);
            let bone =
                next.map(|&next| self.seen_from(joint, |frame| direction(frame, joint, next)));
            let bone = bone.filter(|bone| bone.mag_sq() > 0.0);
            let rise = bone.unwrap_or_else(|| self.seen_from(joint, |frame| self.rise(frame)));
            let left = self.seen_from(joint, |frame| self.left(frame));
            turns[joint] =
                turn_between([snapped(rise), snapped(left)], [Vec3::unit_y(), Vec3::unit_x()]);
        }
    }

    /// Straightens a limb along `way`, so that it bends forwards, or backwards for a `bend` of -1.
    fn stretch(&self, limb: Limb, way: Vec3, bend: f32, turns: &mut [Option<Quat>]) {
        /// A little of the usual bend decides for a limb that stays straight.
        const HINT: f32 = 0.05;
        let Limb { upper: Some(upper), lower: Some(lower), end: Some(end) } = limb else { return };
        let hinge = |frame: &[Affine]| {
            let below = direction(frame, lower, end) + self.forward(frame) * (bend * HINT);
            direction(frame, upper, lower).cross(below)
        };
        for (joint, next) in [(upper, lower), (lower, end)] {
            let bone = self.seen_from(joint, |frame| direction(frame, joint, next));
            let stretched = [way, way.cross(Vec3::unit_z() * bend)];
            turns[joint] = turn_between([bone, self.seen_from(joint, hinge)], stretched);
        }
    }

    /// Lays a foot flat. It is so in the frames where its ankle is lowest.
    fn flatten(&self, foot: usize, toe: Option<usize>, up: Vec3) -> Option<Quat> {
        let mut planted = Vec::from_iter(self.frames);
        let height = |frame: &[Affine]| frame[foot].translation().dot(up);
        planted.sort_by(|a, b| height(a).total_cmp(&height(b)));
        planted.truncate(planted.len().div_ceil(3));
        let above = planted.iter().map(|frame| self.turn(foot, frame).inverse() * up).sum();
        let ahead = self.seen_from(foot, |frame| match toe {
            Some(toe) => direction(frame, foot, toe),
            None => self.forward(frame),
        });
        turn_between([above, ahead], [Vec3::unit_y(), Vec3::unit_z()])
    }
}

/// Zero stays zero.
fn unit(vector: Vec3) -> Vec3 {
    if vector.mag_sq() > 0.0 { vector.normalized() } else { vector }
}

/// Zero for a bone whose length is only rounding.
fn direction(frame: &[Affine], from: usize, to: usize) -> Vec3 {
    let [from, to] = [from, to].map(|joint| frame[joint].translation());
    if (to - from).mag() > 1e-5 * from.mag() { unit(to - from) } else { Vec3::zero() }
}

/// The axis that a direction is within about 35 degrees of, if there is one. Such a rig's joints
/// have their axes along the body's, which the frames show only on average.
fn snapped(direction: Vec3) -> Vec3 {
    let axis = nearest_axis(direction);
    if axis.dot(unit(direction)) > 0.82 { axis } else { direction }
}

/// The turn that takes the first vector of one pair along that of the other, and the second into
/// its plane. `None` if a pair spans no plane.
fn turn_between(from: [Vec3; 2], to: [Vec3; 2]) -> Option<Quat> {
    let [from, to] = [from, to].map(|[first, second]| {
        let (x, z) = (unit(first), unit(first.cross(second)));
        (z.mag_sq() > 0.0).then(|| Quat::from_basis(x, z.cross(x), z))
    });
    Some((to? * from?.inverse()).normalized())
}
