//! Humanoids of any spelling, build, stance and joint axes.

use phalanx::animation::SkinDef;

use super::*;

pub const HIPS: usize = 1;
/// Joints of the left side. Each has its twin [`PER_SIDE`] later.
pub const UPPER_ARM: usize = 7;
pub const UPPER_LEG: usize = 10;
pub const PER_SIDE: usize = 8;
pub const JOINTS: usize = 22;

/// Five joints of the trunk, then eight of a side with `*` for that side's label.
#[derive(Clone, Copy)]
pub struct Spelling(pub [&'static str; 2], pub &'static str);

pub const MIXAMO: Spelling = Spelling(
    ["Left", "Right"],
    "Hips Spine Spine1 Neck Head *Shoulder *Arm *ForeArm *Hand *UpLeg *Leg *Foot *ToeBase",
);
pub const RIGIFY: Spelling = Spelling(
    ["L", "R"],
    "DEF-spine DEF-spine.001 DEF-spine.002 DEF-neck DEF-head DEF-shoulder.* DEF-upper_arm.* \
     DEF-forearm.* DEF-hand.* DEF-thigh.* DEF-shin.* DEF-foot.* DEF-toe.*",
);
pub const NAMELESS: Spelling = Spelling(["", ""], "* * * * * * * * * * * * *");

#[derive(Clone, Copy)]
pub struct Rig {
    pub prefix: &'static str,
    pub spelling: Spelling,
    /// Joint 0, which holds the units and the facing.
    pub armature: Transform,
    /// From the hip to the ankle, which is 0.1 above the ground.
    pub leg: f32,
    /// Radians by which the arms hang below a T-pose.
    pub droop: f32,
    /// Seeds a rotation for each joint's own axes.
    pub axes: Option<u64>,
    /// Joints that hang from another than their usual parent, each with that one.
    pub rehung: &'static [(usize, usize)],
    /// Without a skin it is a capture.
    pub skinned: bool,
}

impl Rig {
    pub fn new(spelling: Spelling) -> Self {
        let armature = Transform::IDENTITY;
        Self {
            prefix: "",
            spelling,
            armature,
            leg: 0.8,
            droop: 0.0,
            axes: None,
            rehung: &[],
            skinned: false,
        }
    }

    pub fn build(self) -> Skeleton {
        let Spelling(sides, names) = self.spelling;
        let names: Vec<_> = names.split(' ').collect();
        let hip = self.leg + 0.1;
        let mut joints = vec![(String::new(), 0, Vec3::zero())];
        for (at, height) in [0.05, 0.2, 0.4, 0.6, 0.7].into_iter().enumerate() {
            joints.push((names[at].replace('*', ""), at, Vec3::new(0.0, hip + height, 0.0)));
        }
        let (shoulder, socket) = (Vec3::new(0.2, hip + 0.55, 0.0), Vec3::new(0.1, hip, 0.0));
        let arm = Quat::from_rotation_z(-self.droop) * Vec3::new(0.3, 0.0, 0.0);
        let shin = Vec3::new(0.0, -self.leg / 2.0, 0.0);
        let upper =
            [shoulder - Vec3::new(0.15, 0.0, 0.0), shoulder, shoulder + arm, shoulder + arm * 2.0];
        let lower = [socket, socket + shin, socket + shin * 2.0, Vec3::new(0.1, 0.02, 0.12)];
        for (side, sign) in sides.into_iter().zip([1.0, -1.0]) {
            for (at, place) in upper.into_iter().chain(lower).enumerate() {
                let parent = match at {
                    0 => 3,
                    4 => HIPS,
                    _ => joints.len() - 1,
                };
                joints.push((
                    names[5 + at].replace('*', side),
                    parent,
                    place * Vec3::new(sign, 1.0, 1.0),
                ));
            }
        }

        self.rehung.iter().for_each(|&(joint, parent)| joints[joint].1 = parent);

        let mut def = SkeletonDef::new();
        def.add_joint(JointDef::new("", None, self.armature));
        let (mut random, mut axes) = (self.axes.map(Random::new), vec![Quat::IDENTITY]);
        for (name, parent, place) in &joints[1..] {
            let own = random.as_mut().map_or(Quat::IDENTITY, |random| any_rotation(random, 3.0));
            let back = axes[*parent].inverse();
            let rest = Transform::from_translation(back * (*place - joints[*parent].2));
            let name = format!("{}{name}", self.prefix);
            def.add_joint(JointDef::new(name, Some(*parent), rest.with_rotation(back * own)));
            axes.push(own);
        }
        if self.skinned {
            def.add_skin(SkinDef::new("", HIPS..JOINTS));
        }
        Skeleton::new(def).unwrap()
    }
}

/// The direction from one joint to another.
pub fn direction(model: &[Affine], from: usize, to: usize) -> Vec3 {
    (model[to].translation() - model[from].translation()).normalized()
}
