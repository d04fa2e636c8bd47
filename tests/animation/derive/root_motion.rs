use std::f32::consts::{FRAC_PI_2, PI, TAU};

use phalanx::animation::{DeriveError, Motion, RootMotionOptions};
use proptest::prelude::*;

use super::*;

fn extract(skeleton: &Skeleton, clip: &Clip, root: RootMotionOptions) -> Clip {
    clip.extract_root_motion(skeleton, &root, &BakeOptions::default()).unwrap()
}

/// Hips and a head.
fn body() -> Skeleton {
    chain(&[Transform::from_xyz(0.0, 1.0, 0.0), Transform::from_xyz(0.0, 0.7, 0.0)])
}

/// One second of the hips' transform.
fn acted(skeleton: &Skeleton, act: impl Fn(f32) -> Transform) -> Clip {
    let times: Vec<_> = (0..=60).map(|key| key as f32 / 60.0).collect();
    let (places, rotations): (Vec<_>, Vec<_>) =
        times.iter().map(|&time| act(time)).map(|key| (key.translation, key.rotation)).unzip();
    bake(skeleton, [Track::translation(0, &times, &places), Track::rotation(0, &times, &rotations)])
}

#[test]
fn a_walk_far_from_the_origin_is_forwards_for_the_walker() {
    let skeleton = body();
    let east = Quat::from_rotation_y(FRAC_PI_2);
    let walk =
        acted(&skeleton, |t| Transform::from_xyz(40.0 + 2.0 * t, 0.9, -7.0).with_rotation(east));
    assert_eq!(walk.root_motion(0.0, 1.0), Motion::NONE);
    let walk = extract(&skeleton, &walk, RootMotionOptions::new(0));
    assert_eq!((walk.name(), walk.start(), walk.end()), ("move", 0.0, 1.0));
    assert_near(walk.root_motion(0.25, 0.75).translation, Vec3::new(0.0, 0.0, 1.0), 1e-4);
    assert_near(walk.root_motion(9.0, f32::NAN).translation, Vec3::new(0.0, 0.0, -2.0), 1e-4);
    let standing = Transform::from_xyz(0.0, 0.9, 0.0);
    assert_same(model(&skeleton, &walk, 0.4)[0], standing.into(), 1e-4);
}

#[test]
fn each_part_can_be_left_in() {
    let skeleton = body();
    let turned = |t: f32| Transform::from_rotation(Quat::from_rotation_y(t));
    let climb = acted(&skeleton, |t| Transform {
        translation: Vec3::new(t, 1.0 + 2.0 * t, 0.0),
        ..turned(t)
    });
    let only_height =
        RootMotionOptions::new(0).with_ground(false).with_turn(false).with_height(true);
    let climb = extract(&skeleton, &climb, only_height);
    let motion = climb.root_motion(0.0, 1.0);
    assert_near(motion.translation, Vec3::new(0.0, 2.0, 0.0), 1e-4);
    assert_eq!(motion.turn, 0.0);
    let left = Transform { translation: Vec3::new(1.0, 1.0, 0.0), ..turned(1.0) };
    assert_same(model(&skeleton, &climb, 1.0)[0], left.into(), 5e-4);
}

#[test]
fn whole_turns_are_kept_also_when_lying_down() {
    let skeleton = body();
    for lean in [0.0, FRAC_PI_2] {
        let lean = Quat::from_rotation_x(lean);
        let spin = acted(&skeleton, |t| {
            Transform::from_rotation(Quat::from_rotation_y(-2.5 * TAU * t) * lean)
        });
        let spin = extract(&skeleton, &spin, RootMotionOptions::new(0));
        assert!((spin.root_motion(0.0, 1.0).turn + 5.0 * PI).abs() < 1e-3);
        assert_same(model(&skeleton, &spin, 0.37)[0], Transform::from_rotation(lean).into(), 1e-3);
    }
}

#[test]
fn a_crooked_somersault_is_no_pirouette() {
    let skeleton = body();
    let flip = acted(&skeleton, |t| {
        Transform::from_rotation(Quat::from_rotation_z(0.05) * Quat::from_rotation_x(TAU * t))
    });
    let flip = extract(&skeleton, &flip, RootMotionOptions::new(0));
    for step in 0..=100 {
        let turn = flip.root_motion(0.0, step as f32 / 100.0).turn;
        assert!(turn.abs() < 0.1, "{turn} at step {step}");
    }
}

#[test]
fn a_single_pose_is_brought_to_the_origin() {
    let skeleton = body();
    let clip = bake(&skeleton, [Track::translation(0, &[0.0], &[Vec3::new(3.0, 1.0, 4.0)])]);
    let clip = extract(&skeleton, &clip, RootMotionOptions::new(0));
    assert_eq!(clip.root_motion(0.0, 1.0), Motion::NONE);
    assert_near(model(&skeleton, &clip, 0.0)[0].translation(), Vec3::unit_y(), 1e-4);
}

#[test]
fn bad_input_is_refused() {
    let refusal = |skeleton: &Skeleton, clip: &Clip, joint| {
        let root = RootMotionOptions::new(joint);
        clip.extract_root_motion(skeleton, &root, &BakeOptions::default()).unwrap_err()
    };
    let (skeleton, still) = (body(), bake(&body(), []));
    let refused = refusal(&skeleton, &still, 2);
    assert!(matches!(refused, DeriveError::UnknownJoint { joint: 2, count: 2, .. }));
    let once = extract(&skeleton, &still, RootMotionOptions::new(0));
    assert!(matches!(refusal(&skeleton, &once, 0), DeriveError::HasRootMotion { .. }));
    for width in [0.0, 2.0] {
        let above = Transform::IDENTITY.with_scale(Vec3::new(width, 1.0, 1.0));
        let skeleton = chain(&[above, Transform::IDENTITY]);
        assert!(matches!(refusal(&skeleton, &still, 0), DeriveError::WrongSkeleton { .. }));
        let turn = bake(&skeleton, [Track::rotation(1, &[0.0], &[Quat::from_rotation_y(1.0)])]);
        assert!(matches!(refusal(&skeleton, &turn, 1), DeriveError::Distorted { joint: 1, .. }));
    }
}

proptest! {
    #![proptest_config(common::seeded(48))]

    #[test]
    fn motion_and_pose_together_are_the_clip_again(seed: u64, parts: [bool; 3], mirrored: bool) {
        let random = &mut Random::new(seed);
        let centimetres = Vec3::new(if mirrored { -0.01 } else { 0.01 }, 0.01, 0.01);
        let mut rest = [(); 4].map(|()| any_transform(random));
        rest[0].scale = centimetres;
        rest[1..].iter_mut().for_each(|joint| joint.translation *= 100.0);
        let skeleton = chain(&rest);
        let mut tracks = Vec::new();
        for joint in usize::from(random.chance(0.5))..3 {
            let (times, size) = (any_times(random), if joint == 0 { 2.0 } else { 100.0 });
            tracks.push(Track::rotation(joint, &times, &times.map(|_| any_rotation(random, 3.0))));
            tracks.push(Track::translation(joint, &times, &times.map(|_| any_vector(random, size))));
        }
        let old = bake(&skeleton, tracks);
        let [ground, height, turn] = parts;
        let root = RootMotionOptions::new(1).with_ground(ground).with_height(height).with_turn(turn);
        let new = extract(&skeleton, &old, root);

        let start = model(&skeleton, &old, -0.5)[1] * model(&skeleton, &new, -0.5)[1].inverse().unwrap();
        for time in [(); 60].map(|()| random.real(-0.5, 2.0)) {
            let moved = start * new.root_motion(-0.5, time).to_transform().to_affine();
            let (got, want) = (model(&skeleton, &new, time), model(&skeleton, &old, time));
            for joint in 1..4 {
                assert_same(moved * got[joint], want[joint], 5e-4);
            }
        }
    }
}

#[test]
fn a_foot_that_hangs_from_the_root_stays_with_the_body_and_a_prop_with_the_character() {
    let mut def = SkeletonDef::new();
    let mut add = |name, parent, y| {
        def.add_joint(JointDef::new(name, parent, Transform::from_xyz(0.0, y, 0.0)))
    };
    let root = Some(add("root", None, 0.0));
    let hips = add("body", root, 1.0);
    let (_, paw, shadow) =
        (add("top", Some(hips), 0.7), add("paw", root, 0.1), add("shadow", root, 0.0));
    let skeleton = Skeleton::new(def).unwrap();
    let stride = |joint, y, z| {
        Track::translation(joint, &[0.0, 1.0], &[Vec3::new(0.0, y, 0.0), Vec3::new(0.0, y, z)])
    };
    let walk = bake(&skeleton, [stride(hips, 1.0, 4.0), stride(paw, 0.1, 4.5)]);
    let end = model(&skeleton, &extract(&skeleton, &walk, RootMotionOptions::new(hips)), 1.0);
    assert_near(end[paw].translation(), Vec3::new(0.0, 0.1, 0.5), 1e-3);
    assert_near(end[shadow].translation(), Vec3::zero(), 1e-3);
    // A lone marker takes nothing with it.
    let end = model(&skeleton, &extract(&skeleton, &walk, RootMotionOptions::new(paw)), 1.0);
    assert_near(end[hips].translation(), Vec3::new(0.0, 1.0, 4.0), 1e-3);
}
