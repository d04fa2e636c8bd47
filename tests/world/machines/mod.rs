//! State machines.

mod known;
mod oracle;

use phalanx::Executor;
use phalanx::animation::*;
use phalanx::blackboard::Blackboard;
use phalanx::controller::*;
use phalanx::math::{Affine, Transform, Vec3};

const DT: f32 = 0.125;

/// The clips `a` and `b` last a second and `c` two. `line` blends the first two by `pace`.
fn crowd() -> Crowd {
    let mut def = SkeletonDef::new();
    def.add_joint(JointDef::new("root", None, Transform::IDENTITY));
    def.skin_all_joints();
    let mut crowd = Crowd::new(Skeleton::new(def).unwrap());
    let [a, b, _] = [("a", 1.0), ("b", 1.0), ("c", 2.0)].map(|(name, seconds)| {
        let mut def = ClipDef::new(name);
        def.add_track(Track::translation(0, &[0.0, seconds], &[Vec3::zero(), Vec3::unit_x()]));
        let clip = Clip::bake(crowd.skeleton(), &def, &BakeOptions::default()).unwrap();
        crowd.add_clip(clip).unwrap()
    });
    crowd.add_blend_space(&BlendSpaceDef::line("line", "pace", [(0.0, a), (1.0, b)])).unwrap();
    crowd.add_layer(&LayerDef::overriding("upper")).unwrap();
    crowd
}

/// It has the numbers `x` and `y`.
fn board() -> Blackboard {
    let mut board = Blackboard::new();
    ["x", "y"].into_iter().for_each(|name| _ = board.add(name, 0f32).unwrap());
    board
}
