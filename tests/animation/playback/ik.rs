//! Two-bone IK, look-at and overridden joints.

use std::f32::consts::{FRAC_PI_2, PI};

use phalanx::animation::*;
use phalanx::math::{Affine, Quat, Transform, Vec3};

use crate::playback::stage::{Stage, assert_alike, assert_near};

const KNEE: usize = 2;
const ANKLE: usize = 4;

/// A straight leg down from the origin: a thigh of 3 and a shin of 4, each with a twist joint.
fn leg(def: fn(&'static str, [usize; 3], Vec3) -> IkDef) -> Stage {
    let mut stage = Stage::chain(&[0.0, -1.0, -2.0, -2.0, -2.0].map(|y| [0.0, y, 0.0]));
    stage.crowd.add_ik(&def("leg", [0, KNEE, ANKLE], Vec3::unit_z())).unwrap();
    stage
}

fn aim(stage: &mut Stage, goal: Goal) {
    stage.hero().set_goal(IkId::from_index(0), goal).unwrap();
}

fn at(x: f32, y: f32, z: f32) -> Goal {
    Goal::at(Vec3::new(x, y, z))
}

#[track_caller]
fn assert_leg(stage: &mut Stage, knee: [f32; 3], ankle: [f32; 3]) {
    assert_near(stage.place(KNEE), knee);
    assert_near(stage.place(ANKLE), ankle);
}

#[test]
fn a_straight_limb_bends_its_own_way_or_towards_the_pole() {
    let mut stage = leg(IkDef::two_bone);
    let goal = at(0.0, -5.0, 0.0);
    aim(&mut stage, goal);
    assert_leg(&mut stage, [0.0, -1.8, 2.4], [0.0, -5.0, 0.0]);
    for (pole, knee) in [
        ([9.0, 3.0, 0.0], [2.4, -1.8, 0.0]),
        ([0.0, 0.0, -1.0], [0.0, -1.8, -2.4]),
        // On the line, and on the hip, a pole says nothing.
        ([0.0, -2.0, 0.0], [0.0, -1.8, 2.4]),
        ([0.0, 0.0, 0.0], [0.0, -1.8, 2.4]),
    ] {
        aim(&mut stage, goal.with_pole(pole.into()));
        assert_leg(&mut stage, knee, [0.0, -5.0, 0.0]);
    }
}

#[test]
fn out_of_reach_a_limb_points_at_the_target_and_too_near_it_folds() {
    let mut stage = leg(IkDef::two_bone);
    for far in [7.0, 100.0, 1e15] {
        aim(&mut stage, at(far, 0.0, 0.0));
        assert_leg(&mut stage, [3.0, 0.0, 0.0], [7.0, 0.0, 0.0]);
    }
    aim(&mut stage, at(0.0, 9.0, 0.0));
    assert_leg(&mut stage, [0.0, 3.0, 0.0], [0.0, 7.0, 0.0]);
    for near in [-0.5, 0.0] {
        aim(&mut stage, at(0.0, near, 0.0));
        assert_leg(&mut stage, [0.0, 3.0, 0.0], [0.0, -1.0, 0.0]);
    }
}

#[test]
fn a_foot_keeps_its_orientation_and_a_hand_turns_with_the_limb() {
    let (mut foot, mut hand) = (leg(IkDef::leg), leg(IkDef::two_bone));
    aim(&mut foot, at(0.0, -5.0, 0.0));
    aim(&mut hand, at(0.0, -5.0, 0.0));
    assert_alike(foot.joint(ANKLE), Affine::from_translation(Vec3::new(0.0, -5.0, 0.0)));
    assert_near(hand.joint(ANKLE).columns()[1], [0.0, 0.8, 0.6]);
}

#[test]
fn a_goals_weight_takes_the_end_part_of_the_way_and_fades() {
    let mut stage = leg(IkDef::two_bone);
    aim(&mut stage, at(0.0, -3.0, 0.0).with_weight(0.5).with_fade(2.0));
    assert_near(stage.place(ANKLE), [0.0, -7.0, 0.0]);
    assert_near(stage.step(1.0).place(ANKLE), [0.0, -6.0, 0.0]);
    assert_near(stage.step(5.0).place(ANKLE), [0.0, -5.0, 0.0]);
    stage.hero().release_goal(IkId::from_index(0), 1.0).unwrap();
    assert_near(stage.step(0.5).place(ANKLE), [0.0, -6.0, 0.0]);
}

#[test]
fn a_goal_that_fades_in_does_not_pop_a_limb_that_is_bent_sideways() {
    for knee in [Quat::from_rotation_x(1.0), Quat::from_rotation_z(1.0)] {
        let mut stage = leg(IkDef::two_bone);
        let clip = stage.add([Track::rotation(KNEE, &[0.0], &[knee])]);
        stage.play(Player::looping(clip));
        let animated = [0, KNEE, ANKLE].map(|joint| (joint, stage.joint(joint)));
        aim(&mut stage, at(1.0, -3.0, 2.0).with_pole(Vec3::unit_x()).with_weight(1e-5));
        animated.into_iter().for_each(|(joint, want)| assert_alike(stage.joint(joint), want));
    }
}

#[test]
fn a_limb_reaches_under_a_scaled_mirrored_or_stretched_root() {
    for scale in [[0.01; 3], [-2.0, 2.0, 2.0], [1.0, 3.0, -0.5]] {
        let mut stage = leg(IkDef::two_bone);
        let root = Transform::from_xyz(1.0, 2.0, 3.0).with_rotation(Quat::from_rotation_z(1.0));
        let root = root.with_scale(scale.into()).to_affine();
        let world = |x, y, z| root.transform_point(Vec3::new(x, y, z));
        stage.hero().set_root(root);
        aim(&mut stage, Goal::at(world(0.0, -5.0, 0.0)).with_pole(world(1.0, 0.0, 0.0)));
        assert_leg(&mut stage, world(2.4, -1.8, 0.0).into(), world(0.0, -5.0, 0.0).into());
    }
}

/// A neck and a head on the Y axis, which look along Z.
fn head(limits: [f32; 2]) -> Stage {
    let mut stage = Stage::chain(&[[0.0; 3], [0.0, 1.0, 0.0], [0.0, 1.0, 0.0]]);
    let look = IkDef::look_at("look", [0, 2].into_iter().zip(limits), Vec3::unit_z());
    stage.crowd.add_ik(&look).unwrap();
    stage
}

#[track_caller]
fn assert_headings(stage: &mut Stage, degrees: [f32; 2]) {
    for (joint, degrees) in [0, 2].into_iter().zip(degrees) {
        let (sin, cos) = libm::sincosf(degrees.to_radians());
        assert_near(stage.joint(joint).columns()[2], [sin, 0.0, cos]);
    }
}

#[test]
fn a_head_stays_level_whatever_its_limits() {
    for (around, pitch) in [(80_f32, -30_f32), (170.0, -15.0), (-179.0, 40.0), (30.0, 60.0)] {
        let way = Quat::from_rotation_y(around.to_radians())
            * (Quat::from_rotation_x(-pitch.to_radians()) * Vec3::unit_z());
        for limit in [PI, 0.5, 0.1] {
            let mut stage = head([limit; 2]);
            aim(&mut stage, Goal::at(way * 1e5));
            let [ears, _, face, _] = stage.joint(2).columns();
            assert!(ears.y.abs() < 1e-4, "it rolls by {} at {around}", ears.y);
            assert!((0.0..=1.001).contains(&(face.y / way.y)), "its pitch is {}", face.y);
            assert!(limit < PI || face.dot(way) > 0.9999);
        }
    }
}

#[test]
fn a_look_is_shared_along_its_chain_within_the_limits() {
    for (limits, weight, headings) in [
        ([180.0, 180.0], 1.0, [45.0, 90.0]),
        ([180.0, 180.0], 0.5, [22.5, 45.0]),
        ([10.0, 180.0], 1.0, [10.0, 90.0]),
        ([10.0, 30.0], 1.0, [10.0, 40.0]),
        ([0.0, f32::NAN], 1.0, [0.0, 0.0]),
    ] {
        let mut stage = head(limits.map(f32::to_radians));
        aim(&mut stage, at(5.0, 2.0, 0.0).with_weight(weight));
        assert_headings(&mut stage, headings);
    }
}

#[test]
fn a_look_turns_about_y_for_a_target_behind_and_not_at_all_for_one_on_the_joint() {
    let mut stage = head([PI; 2]);
    aim(&mut stage, at(0.0, 2.0, -5.0));
    assert_headings(&mut stage, [90.0, 180.0]);
    aim(&mut stage, at(0.0, 2.0, 0.0));
    assert_headings(&mut stage, [0.0, 0.0]);
}

#[test]
fn any_finite_goal_gives_a_rigid_pose_and_others_are_refused() {
    for mut stage in [leg(IkDef::leg), head([1.0; 2])] {
        for size in [0.0, 1e-30, 1e-6, 1e10, 1e19, 1e30, f32::MAX] {
            aim(&mut stage, at(size, -size, size).with_pole(Vec3::new(0.0, size, size)));
            for joint in 0..3 {
                let [x, y, z, _] = stage.joint(joint).columns();
                assert_near(x.cross(y), z);
                assert_near(Vec3::new(x.mag(), y.mag(), z.mag()), [1.0; 3]);
            }
        }
        assert!(stage.hero().set_goal(IkId::from_index(0), at(f32::NAN, 0.0, 0.0)).is_err());
    }
}

#[test]
fn an_overridden_joint_goes_where_it_is_put_after_ik_and_its_descendants_follow() {
    let mut stage = leg(IkDef::two_bone);
    let turned = Quat::from_rotation_z(FRAC_PI_2);
    let world = Transform::from_xyz(2.0, -3.0, 0.0).with_rotation(turned);
    stage.crowd.override_joint(stage.hero, KNEE, world, 0.5).unwrap();
    assert_leg(&mut stage, [1.0, -3.0, 0.0], [1.0 + 8f32.sqrt(), -3.0 - 8f32.sqrt(), 0.0]);
    aim(&mut stage, at(0.0, -5.0, 0.0));
    stage.crowd.override_joint(stage.hero, KNEE, world, 1.0).unwrap();
    assert_leg(&mut stage, [2.0, -3.0, 0.0], [6.0, -3.0, 0.0]);
    stage.crowd.override_joint(stage.hero, KNEE, world, 0.0).unwrap();
    assert_leg(&mut stage, [0.0, -1.8, 2.4], [0.0, -5.0, 0.0]);
}

#[test]
fn chains_that_cannot_be_solved_are_refused() {
    let mut stage = leg(IkDef::leg);
    for def in [
        IkDef::two_bone("upside down", [ANKLE, KNEE, 0], Vec3::unit_z()),
        IkDef::two_bone("twice", [0, 0, KNEE], Vec3::unit_z()),
        IkDef::two_bone("along the bone", [0, KNEE, ANKLE], Vec3::unit_y()),
        IkDef::look_at("no way", [(0, 1.0)], Vec3::zero()),
        IkDef::look_at("not a number", [(0, 1.0)], Vec3::broadcast(f32::NAN)),
        IkDef::look_at("empty", [], Vec3::unit_z()),
    ] {
        assert!(matches!(stage.crowd.add_ik(&def), Err(CrowdError::BadIk { .. })), "{def:?}");
    }
}
