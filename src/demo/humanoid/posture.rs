//! One moment of a clip in an animator's terms, and the joint rotations that it stands for.
//!
//! Angles are radians. Limbs are described as on the left, and mirrored for the right.

use super::rig::{ANKLE_HEIGHT, BALL, FINGERS, HEEL, HIPS, SHIN, SOCKET, Side, THIGH};
use crate::math::{Quat, Vec3};

/// A forward lean, a turn to the left and a tilt to the right.
#[derive(Clone, Copy)]
pub(super) struct Bend {
    pub lean: f32,
    pub turn: f32,
    pub tilt: f32,
}

#[derive(Clone, Copy)]
pub(super) struct Arm {
    /// Forwards from hanging.
    pub swing: f32,
    /// Away from the body.
    pub spread: f32,
    /// Of the upper arm about itself, which brings a bent forearm across the body.
    pub inward: f32,
    pub elbow: f32,
    /// Of the forearm about itself, which turns the palm backwards.
    pub wrist: f32,
}

#[derive(Clone, Copy)]
pub(super) struct Foot {
    /// The point of the sole below the ankle, were the foot flat.
    pub place: Vec3,
    /// Raises the heel about the ball of the foot, or if negative the toes about the heel.
    pub roll: f32,
    /// Points the toes away from the other foot.
    pub splay: f32,
}

pub(super) struct Posture {
    /// How far the hips are from their place at rest.
    pub shift: Vec3,
    pub hips: Bend,
    /// Relative to the hips, and shared among the joints of the back.
    pub back: Bend,
    /// Relative to the ground, since people keep their gaze steady.
    pub head: Bend,
    /// Left, then right.
    pub arms: [Arm; 2],
    pub feet: [Foot; 2],
    /// From 0 for flat hands to 1 for fists.
    pub grip: f32,
}

impl Posture {
    /// The same joints in the same order for every posture.
    pub fn rotations(&self) -> Vec<(String, Quat)> {
        let (hips, vertebra) = (self.hips.rotation(1.0), self.back.rotation(1.0 / 3.0));
        let gaze = (hips * vertebra * vertebra * vertebra).inverse() * self.head.rotation(1.0);
        let half_gaze = Quat::IDENTITY.slerp(gaze, 0.5);
        let names = ["hips", "spine", "chest", "upper_chest", "neck", "head"].map(String::from);
        let trunk = [hips, vertebra, vertebra, vertebra, half_gaze, half_gaze];
        let mut all: Vec<_> = names.into_iter().zip(trunk).collect();
        for side in Side::BOTH {
            let mut add = |part: &str, left| all.push((side.name(part), side.rotation(left)));
            let (arm, foot) = (self.arms[side as usize], self.feet[side as usize]);
            let leg = foot.reach(side.vector(HIPS + self.shift), side.rotation(hips));
            for (part, rotation) in arm.rotations().into_iter().chain(leg) {
                add(part, rotation);
            }
            for (index, finger) in FINGERS.iter().enumerate() {
                // The thumb folds across the palm, and the others into it.
                let (axis, fist) = match index {
                    0 => (Vec3::new(0.8, 0.0, -1.0), 0.8),
                    _ => (-Vec3::unit_z(), 1.45),
                };
                let curl = Quat::from_axis_angle(axis, fist * self.grip);
                let rotations = [Quat::from_rotation_x(-finger.splay) * curl, curl, curl];
                for (bone, rotation) in finger.bones.iter().zip(rotations) {
                    add(&format!("{}_{bone}", finger.name), rotation);
                }
            }
        }
        all
    }
}

impl Bend {
    fn rotation(self, share: f32) -> Quat {
        Quat::from_rotation_y(self.turn * share)
            * Quat::from_rotation_x(self.lean * share)
            * Quat::from_rotation_z(self.tilt * share)
    }
}

impl Arm {
    fn rotations(self) -> [(&'static str, Quat); 5] {
        // The collarbone follows the arm a little of the way.
        let shoulder =
            Quat::from_rotation_y(-0.12 * self.swing) * Quat::from_rotation_z(0.2 * self.spread);
        let upper = Quat::from_rotation_x(-self.swing)
            * Quat::from_rotation_z(self.spread)
            * Quat::from_rotation_y(-self.inward);
        [
            ("shoulder", shoulder),
            ("upper_arm", shoulder.inverse() * upper),
            ("lower_arm", Quat::from_rotation_x(-self.elbow)),
            ("lower_arm_twist", Quat::from_rotation_y(-self.wrist / 2.0)),
            ("hand", Quat::from_rotation_y(-self.wrist)),
        ]
    }
}

impl Foot {
    /// Bends the leg so that the foot is where it should be, wherever the hips are.
    fn reach(self, hips_position: Vec3, hips: Quat) -> [(&'static str, Quat); 4] {
        let (splay, roll) = (Quat::from_rotation_y(self.splay), Quat::from_rotation_x(self.roll));
        let pivot = if self.roll > 0.0 { BALL } else { HEEL };
        let ankle = self.place + Vec3::unit_y() * ANKLE_HEIGHT + splay * (pivot - roll * pivot);
        let span = ankle - (hips_position + hips * SOCKET);

        // The law of cosines gives the triangle of thigh, shin and span.
        let length = span.mag().min(0.999 * (THIGH + SHIN));
        let corner =
            |a: f32, b: f32, far: f32| libm::acosf((a * a + b * b - far * far) / (2.0 * a * b));
        let (at_hip, at_ankle) = (corner(THIGH, length, SHIN), corner(SHIN, length, THIGH));
        let aim = Quat::from_rotation_between(-Vec3::unit_y(), span);
        let thigh = aim * splay * Quat::from_rotation_x(-at_hip);
        let knee = Quat::from_rotation_x(at_hip + at_ankle);

        // The toes lie on the ground until the foot has cleared it.
        let grounded = (1.0 - self.place.y / 0.08).max(0.0);
        [
            ("upper_leg", hips.inverse() * thigh),
            ("lower_leg", knee),
            ("foot", (thigh * knee).inverse() * splay * roll),
            ("toes", Quat::from_rotation_x(-self.roll.max(0.0) * grounded)),
        ]
    }
}
