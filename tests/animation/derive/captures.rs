//! BVH text drives the built-in character.

use std::f32::consts::FRAC_PI_2;

use phalanx::animation::Retarget;
use phalanx::demo::Humanoid;
use phalanx::formats::Model;

use super::rigs::*;
use super::*;

/// Legs of 80 cm below hips that rest at `rest` and are keyed at `keyed`. In the second frame they
/// are 160 cm on, and the left thigh is level.
fn capture(rest: f32, keyed: f32) -> Model {
    let leg = |side: &str, x: f32| {
        format!(
            "JOINT {side}UpLeg {{ OFFSET {x} 0 0 CHANNELS 1 Xrotation
             JOINT {side}Leg {{ OFFSET 0 -40 0 CHANNELS 1 Xrotation
             JOINT {side}Foot {{ OFFSET 0 -40 0 CHANNELS 1 Xrotation
             JOINT {side}Toe {{ OFFSET 0 -8 12 CHANNELS 1 Xrotation End Site {{ OFFSET 0 0 5 }} }} }} }} }}"
        )
    };
    let (left, right) = (leg("Left", 10.0), leg("Right", -10.0));
    let text = format!(
        "HIERARCHY ROOT Hips {{ OFFSET 0 {rest} 0 CHANNELS 2 Yposition Zposition {left} {right} }}
         MOTION Frames: 2 Frame Time: 1
         {keyed} 0 0 0 0 0 0 0 0 0
         {keyed} 160 -90 90 0 0 0 0 0 0"
    );
    Model::from_bytes(text.replace('{', "\n{\n").replace('}', "\n}\n").as_bytes()).unwrap()
}

#[test]
fn a_capture_walks_on_the_ground_wherever_its_rest_pose_is() {
    let humanoid = Humanoid::new();
    let target = humanoid.skeleton();
    let [thigh, shin, foot] =
        ["left_upper_leg", "left_lower_leg", "left_foot"].map(|name| target.find(name).unwrap());
    let rest = model(target, &bake(target, []), 0.0);
    let leg = (rest[thigh].translation() - rest[foot].translation()).mag();
    for (rest_height, keyed) in [(88.0, 0.0), (0.0, 88.0), (88.0, 88.0), (0.0, 95.0)] {
        let capture = capture(rest_height, keyed);
        let retarget = Retarget::by_name(capture.skeleton(), target).unwrap();
        assert!(retarget.unmatched_source().is_empty());
        let clip = retarget.clip(&capture.clips()[0], &BakeOptions::default()).unwrap();
        let (first, last) = (model(target, &clip, 0.0), model(target, &clip, 1.0));
        assert_near(first[foot].translation(), rest[foot].translation(), 1e-3);
        let travel = last[thigh].translation() - first[thigh].translation();
        assert_near(travel, Vec3::new(0.0, 0.0, 2.0 * leg), 1e-3);
        assert_near(direction(&last, thigh, shin), Vec3::unit_z(), 1e-3);
    }
}

/// How a system writes a capture.
#[derive(Clone, Copy, Default)]
struct System {
    /// Every joint's axes are turned so that its bone lies along X at rest.
    bones_along_x: bool,
    /// Of the frames, and not of the rest pose.
    world: Quat,
    no_toes: bool,
}

/// A skeleton with no turns at rest, as in BVH, and a clip whose frames are `poses` of the plain rig.
fn record(system: System, poses: &[Vec<Affine>]) -> (Skeleton, Clip) {
    let rig = Rig::new(MIXAMO).build();
    let rest = model(&rig, &bake(&rig, []), 0.0);
    let child = |joint| (0..JOINTS).find(|&it| rig.parent(it) == Some(joint));
    let axes = |joint: usize| {
        let (from, to) =
            child(joint).map_or((rig.parent(joint).unwrap_or(0), joint), |it| (joint, it));
        let along_x = Quat::from_rotation_between(Vec3::unit_x(), direction(&rest, from, to));
        Transform::from_rotation(if system.bones_along_x { along_x } else { Quat::IDENTITY })
            .to_affine()
    };
    let is_kept = |&joint: &usize| !(system.no_toes && rig.names()[joint].contains("Toe"));
    let kept = Vec::from_iter((1..JOINTS).filter(is_kept));
    let (mut def, mut tracks) = (SkeletonDef::new(), Vec::new());
    let times = Vec::from_iter((0..poses.len()).map(|frame| frame as f32));
    for (index, &joint) in kept.iter().enumerate() {
        let parent = kept.iter().position(|&it| Some(it) == rig.parent(joint));
        let local = |pose: &Vec<Affine>| {
            let above = parent.map(|it| (pose[kept[it]] * axes(kept[it])).inverse().unwrap());
            let above = above.unwrap_or(Transform::from_rotation(system.world).into());
            (above * pose[joint] * axes(joint)).to_transform().unwrap()
        };
        let offset = parent.map_or(Vec3::zero(), |_| local(&rest).translation);
        def.add_joint(JointDef::new(
            &rig.names()[joint],
            parent,
            Transform::from_translation(offset),
        ));
        let keys = poses.iter().map(local);
        tracks.push(Track::rotation(
            index,
            &times,
            &Vec::from_iter(keys.clone().map(|it| it.rotation)),
        ));
        tracks.push(Track::translation(
            index,
            &times,
            &Vec::from_iter(keys.map(|it| it.translation)),
        ));
    }
    let skeleton = Skeleton::new(def).unwrap();
    let clip = bake(&skeleton, tracks);
    (skeleton, clip)
}

/// The plain rig with some joints turned, and its hips at a place.
fn posed(hips: Vec3, turns: &[(usize, Quat)]) -> Vec<Affine> {
    let rig = Rig::new(MIXAMO).build();
    let turns = turns.iter().map(|&(joint, turn)| Track::rotation(joint, &[0.0], &[turn]));
    model(&rig, &bake(&rig, turns.chain([Track::translation(HIPS, &[0.0], &[hips])])), 0.0)
}

fn assert_plays(system: System, poses: &[Vec<Affine>]) {
    let ((source, clip), target) =
        (record(system, poses), Rig { axes: Some(1), ..Rig::new(RIGIFY) }.build());
    let played =
        Retarget::by_name(&source, &target).unwrap().clip(&clip, &BakeOptions::default()).unwrap();
    let rest = model(&target, &bake(&target, []), 0.0);
    for (frame, wanted) in poses.iter().enumerate() {
        for (joint, got) in model(&target, &played, frame as f32).into_iter().enumerate().skip(1) {
            assert_near(got.translation(), wanted[joint].translation(), 0.01);
            let turn = got * rest[joint].inverse().unwrap();
            assert_near(turn.columns()[2], wanted[joint].columns()[2], 0.05);
        }
    }
}

#[test]
fn a_capture_is_upright_and_on_the_floor_however_it_is_written() {
    let (pitch, yaw) = (Quat::from_rotation_x, Quat::from_rotation_y);
    let poses = [
        posed(Vec3::new(0.0, 0.95, 0.0), &[]),
        posed(Vec3::new(0.0, 0.95, 1.0), &[(UPPER_LEG, pitch(-1.0)), (UPPER_LEG + 1, pitch(1.0))]),
        posed(
            Vec3::new(1.0, 1.45, 2.0),
            &[(HIPS, yaw(2.0)), (2, pitch(0.4)), (UPPER_ARM + 1, yaw(-1.0))],
        ),
    ];
    for bones_along_x in [false, true] {
        for world in [Quat::IDENTITY, pitch(FRAC_PI_2)] {
            for no_toes in [false, true] {
                assert_plays(System { bones_along_x, world, no_toes }, &poses);
            }
        }
    }
}

#[test]
fn an_actor_who_lies_on_the_floor_is_not_stood_up() {
    for turn in [FRAC_PI_2, -FRAC_PI_2] {
        let lying = posed(Vec3::new(0.0, 0.15, 0.0), &[(HIPS, Quat::from_rotation_x(turn))]);
        let (source, clip) = record(System::default(), &[lying]);
        let target = Rig::new(RIGIFY).build();
        let played =
            Retarget::by_name(&source, &target).unwrap().clip(&clip, &BakeOptions::default());
        assert!(
            model(&target, &played.unwrap(), 0.0).iter().all(|it| it.translation().y.abs() < 0.3)
        );
    }
}

#[test]
fn an_actor_who_falls_starts_upright_and_ends_on_the_floor() {
    for world in [Quat::IDENTITY, Quat::from_rotation_x(FRAC_PI_2)] {
        for way in [1.0, -1.0] {
            let turns = [(HIPS, Quat::from_rotation_x(way * FRAC_PI_2))];
            let mut poses = vec![posed(Vec3::new(0.0, 0.15, 0.95 * way), &turns); 4];
            poses[0] = posed(Vec3::new(0.0, 0.95, -0.1 * way), &[]);
            let (source, clip) = record(System { world, ..System::default() }, &poses);
            let target = Rig::new(RIGIFY).build();
            let retarget = Retarget::by_name(&source, &target).unwrap();
            let played = retarget.clip(&clip, &BakeOptions::default()).unwrap();
            let head = |time| model(&target, &played, time)[HIPS + 4].translation().y;
            assert!(head(0.0) > 1.5 && head(3.0) < 0.4, "{world:?} {way}");
        }
    }
}

#[test]
fn a_lone_spine_joint_tips_the_whole_trunk() {
    let humanoid = Humanoid::new();
    let text = "HIERARCHY ROOT Hips { JOINT Chest { OFFSET 0 10 0 CHANNELS 1 Xrotation
                JOINT Neck { OFFSET 0 45 0 JOINT Head { OFFSET 0 10 0 } } } }
                MOTION Frames: 1 Frame Time: 1\n60";
    let (capture, target) = (Model::from_bytes(text.as_bytes()).unwrap(), humanoid.skeleton());
    let retarget = Retarget::by_name(capture.skeleton(), target).unwrap();
    let chest = retarget.pairs()[1].1;
    assert_eq!(target.parent(chest), target.find("hips"));
}
