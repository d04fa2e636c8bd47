//! Sockets.

use std::f32::consts::FRAC_PI_2;

use phalanx::Executor;
use phalanx::animation::*;
use phalanx::math::{Affine, Quat, Transform, Vec3};

use crate::playback::stage::{Stage, assert_near, slide};

#[test]
fn a_socket_is_the_root_then_the_joint_then_the_offset() {
    let mut stage = Stage::chain(&[[0.0, 1.0, 0.0], [2.0, 0.0, 0.0]]);
    let raise = stage.add([Track::rotation(0, &[0.0], &[Quat::from_rotation_z(FRAC_PI_2)])]);
    let grip = stage.crowd.add_socket("grip", 1, Transform::from_xyz(0.5, 0.0, 1.0)).unwrap();
    stage.play(Player::looping(raise));
    stage.hero().set_root(Transform::from_xyz(10.0, 0.0, 0.0));
    assert_near(stage.crowd.socket(grip, stage.hero).unwrap().translation(), [10.0, 3.5, 1.0]);
    stage.crowd.despawn(stage.hero).unwrap();
    assert!(matches!(stage.crowd.socket(grip, stage.hero), Err(CrowdError::Stale(_))));
}

#[test]
fn the_current_pose_ignores_the_level_of_detail_and_the_drawn_one_follows_it() {
    let mut stage = Stage::chain(&[[0.0; 3]; 2]);
    let clip = stage.add([slide(0, 0.0, 9.0, 9.0), slide(1, 100.0, 100.0, 9.0)]);
    let tip = stage.crowd.add_socket("tip", 1, Affine::IDENTITY).unwrap();
    let few = stage.crowd.add_joint_set(&JointMask::NONE).unwrap();
    for (detail, drawn) in [
        (Detail::FULL, 103.0),
        (Detail::HIDDEN, 103.0),
        (Detail::FULL.with_joints(few), 3.0),
        (Detail::every(100), 101.0),
        (Detail::every(100).with_joints(few), 1.0),
    ] {
        stage.play(Player::clamped(clip));
        stage.crowd.set_detail(stage.hero, detail).unwrap();
        stage.step(1.0).joint(0);
        stage.step(2.0).joint(0);
        for (pose, x) in [(Pose::Current, 103.0), (Pose::Drawn, drawn)] {
            let mut world = [Affine::IDENTITY];
            stage.crowd.write_sockets(tip, pose, &mut world, &Executor::serial()).unwrap();
            assert_near(world[0].translation(), [x, 0.0, 0.0]);
        }
    }
}

#[test]
fn sockets_and_poses_follow_late_definitions_on_a_long_skeleton() {
    let mut stage = Stage::chain(&[[1.0, 0.0, 0.0]; 130]);
    let tip = stage.crowd.add_socket("tip", 129, Affine::IDENTITY).unwrap();
    let assert_tip = |stage: &mut Stage, want: [f32; 3]| {
        assert_near(stage.place(129), want);
        assert_near(stage.crowd.socket(tip, stage.hero).unwrap().translation(), want);
    };
    assert_tip(&mut stage, [130.0, 0.0, 0.0]);
    let clip = stage.add((0..130).map(|joint| slide(joint, 2.0, 2.0, 1.0)));
    for (def, first, x) in
        [(LayerDef::overriding("a"), 60, 200.0), (LayerDef::additive("b"), 127, 203.0)]
    {
        let def = def.with_mask(JointMask::NONE.with_branch(first, 1.0));
        let layer = stage.crowd.add_layer(&def).unwrap();
        stage.hero().play(layer, Player::looping(clip)).unwrap();
        assert_tip(&mut stage, [x, 0.0, 0.0]);
    }
    let limb = stage.crowd.add_ik(&IkDef::leg("limb", [62, 64, 66], Vec3::unit_z())).unwrap();
    // Its end, at x = 74, goes back by 3 and up by 1.
    stage.hero().set_goal(limb, Goal::at(Vec3::new(71.0, 1.0, 0.0))).unwrap();
    assert_tip(&mut stage, [200.0, 1.0, 0.0]);
    stage.crowd.override_joint(stage.hero, 128, Affine::IDENTITY, 1.0).unwrap();
    assert_tip(&mut stage, [3.0, 0.0, 0.0]);
    let few = stage.crowd.add_joint_set(&JointMask::NONE.with_joint(66, 1.0)).unwrap();
    stage.crowd.set_detail(stage.hero, Detail::FULL.with_joints(few)).unwrap();
    // An overridden joint is drawn at every level of detail.
    assert_near(stage.place(129), [3.0, 0.0, 0.0]);
    stage.crowd.clear_overrides(stage.hero).unwrap();
    assert_near(stage.place(129), [134.0, 1.0, 0.0]);
}
