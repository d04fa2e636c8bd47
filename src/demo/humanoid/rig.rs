//! The humanoid's joints. Limbs run down their own -Y, and a left palm faces its own -X.

use crate::animation::{JointDef, Skeleton, SkeletonDef};
use crate::math::{Quat, Transform, Vec3};

/// Where the hips rest. All lengths are metres.
pub(super) const HIPS: Vec3 = Vec3::new(0.0, 0.98, 0.0);
/// From the hips to the top of the left leg.
pub(super) const SOCKET: Vec3 = Vec3::new(0.09, -0.05, 0.0);
pub(super) const THIGH: f32 = 0.43;
pub(super) const SHIN: f32 = 0.42;
pub(super) const ANKLE_HEIGHT: f32 = HIPS.y + SOCKET.y - THIGH - SHIN;
/// From the ankle to the ball of the foot.
pub(super) const BALL: Vec3 = Vec3::new(0.0, -0.06, 0.13);
/// From the ankle to the back of the sole.
pub(super) const HEEL: Vec3 = Vec3::new(0.0, -ANKLE_HEIGHT, -0.06);
pub(super) const UPPER_ARM: f32 = 0.29;
pub(super) const LOWER_ARM: f32 = 0.26;

/// A finger of the left hand.
pub(super) struct Finger {
    pub name: &'static str,
    pub bones: [&'static str; 3],
    /// From the wrist to its first joint.
    pub base: Vec3,
    /// Radians from straight down towards the front.
    pub splay: f32,
    pub bone_length: f32,
}

pub(super) const FINGERS: [Finger; 5] = {
    const fn finger(name: &'static str, y: f32, z: f32, bone_length: f32) -> Finger {
        let bones = ["proximal", "intermediate", "distal"];
        Finger { name, bones, base: Vec3::new(0.0, y, z), splay: z * 2.0, bone_length }
    }
    let (bones, base) = (["metacarpal", "proximal", "distal"], Vec3::new(-0.008, -0.025, 0.02));
    [
        Finger { name: "thumb", bones, base, splay: 0.7, bone_length: 0.032 },
        finger("index", -0.092, 0.031, 0.028),
        finger("middle", -0.095, 0.0105, 0.031),
        finger("ring", -0.092, -0.0105, 0.028),
        finger("little", -0.087, -0.031, 0.023),
    ]
};

/// The right side is the left one seen in a mirror.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Side {
    Left,
    Right,
}

impl Side {
    pub const BOTH: [Self; 2] = [Self::Left, Self::Right];

    pub fn name(self, part: &str) -> String {
        format!("{}_{part}", if self == Self::Left { "left" } else { "right" })
    }

    pub fn vector(self, left: Vec3) -> Vec3 {
        if self == Self::Left { left } else { Vec3::new(-left.x, left.y, left.z) }
    }

    pub fn rotation(self, left: Quat) -> Quat {
        if self == Self::Left { left } else { Quat::from_xyzw(left.x, -left.y, -left.z, left.w) }
    }
}

pub(super) fn joint(skeleton: &Skeleton, name: &str) -> usize {
    skeleton.find(name).expect("the rig has every joint that its clips and body name")
}

/// Rests in an A-pose.
pub(super) fn skeleton() -> Skeleton {
    let mut def = SkeletonDef::new();
    let mut add = |name, parent, y, z| {
        def.add_joint(JointDef::new(name, parent, Transform::from_xyz(0.0, y, z)))
    };
    let root = add("root", None, 0.0, 0.0);
    let hips = add("hips", Some(root), HIPS.y, HIPS.z);
    let spine = add("spine", Some(hips), 0.09, 0.0);
    let chest = add("chest", Some(spine), 0.12, 0.0);
    let upper_chest = add("upper_chest", Some(chest), 0.13, 0.0);
    let neck = add("neck", Some(upper_chest), 0.19, -0.015);
    let head = add("head", Some(neck), 0.1, 0.015);
    add("jaw", Some(head), 0.02, 0.02);
    for side in Side::BOTH {
        let mut limbs = Limbs { def: &mut def, side };
        limbs.add("eye", head, Vec3::new(0.033, 0.08, 0.085), Quat::IDENTITY);
        limbs.add_arm(upper_chest);
        limbs.add_leg(hips);
    }
    def.skin_all_joints();
    Skeleton::new(def).expect("every parent is added before its children")
}

/// Adds joints to one side, given as they are on the left.
struct Limbs<'a> {
    def: &'a mut SkeletonDef,
    side: Side,
}

impl Limbs<'_> {
    fn add(&mut self, part: &str, parent: usize, offset: Vec3, rotation: Quat) -> usize {
        let rest = Transform::from_translation(self.side.vector(offset))
            .with_rotation(self.side.rotation(rotation));
        self.def.add_joint(JointDef::new(self.side.name(part), Some(parent), rest))
    }

    fn add_below(&mut self, part: &str, parent: usize, length: f32) -> usize {
        self.add(part, parent, Vec3::new(0.0, -length, 0.0), Quat::IDENTITY)
    }

    fn add_arm(&mut self, chest: usize) {
        let shoulder = self.add("shoulder", chest, Vec3::new(0.03, 0.14, 0.0), Quat::IDENTITY);
        let (socket, spread) = (Vec3::new(0.155, -0.035, -0.01), Quat::from_rotation_z(0.6));
        let upper = self.add("upper_arm", shoulder, socket, spread);
        let lower = self.add_below("lower_arm", upper, UPPER_ARM);
        self.add_below("lower_arm_twist", lower, LOWER_ARM / 2.0);
        let hand = self.add_below("hand", lower, LOWER_ARM);
        for Finger { name, bones, base, splay, bone_length } in FINGERS {
            let [first, second, third] = bones.map(|bone| format!("{name}_{bone}"));
            let first = self.add(&first, hand, base, Quat::from_rotation_x(-splay));
            let second = self.add_below(&second, first, bone_length);
            self.add_below(&third, second, bone_length);
        }
    }

    fn add_leg(&mut self, hips: usize) {
        let upper = self.add("upper_leg", hips, SOCKET, Quat::IDENTITY);
        let lower = self.add_below("lower_leg", upper, THIGH);
        let foot = self.add_below("foot", lower, SHIN);
        let toes = self.add("toes", foot, BALL, Quat::IDENTITY);
        self.add("toes_end", toes, Vec3::new(0.0, 0.0, 0.07), Quat::IDENTITY);
    }
}
