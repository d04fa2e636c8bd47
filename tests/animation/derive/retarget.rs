use std::f32::consts::{FRAC_PI_2, FRAC_PI_4, PI};

use phalanx::animation::{ClipError, DeriveError, Retarget, RootMotionOptions, SkinDef};
use proptest::prelude::*;

use super::rigs::*;
use super::*;

fn convert(retarget: &Retarget<'_>, clip: &Clip) -> Clip {
    retarget.clip(clip, &BakeOptions::default()).unwrap()
}

fn by_name(source: &Skeleton, target: &Skeleton, clip: &Clip) -> Clip {
    convert(&Retarget::by_name(source, target).unwrap(), clip)
}

/// Two metres forwards and a dip of 0.2 in a second, with a turn to the left.
fn stride(skeleton: &Skeleton) -> Clip {
    let hips = skeleton.rest_pose()[HIPS].translation;
    bake(
        skeleton,
        [
            Track::translation(HIPS, &[0.0, 1.0], &[hips, hips + Vec3::new(0.0, -0.2, 2.0)]),
            Track::rotation(HIPS, &[0.0, 1.0], &[Quat::IDENTITY, Quat::from_rotation_y(1.0)]),
        ],
    )
}

#[test]
fn an_a_pose_follows_a_t_pose() {
    let source = Rig::new(MIXAMO).build();
    let target = Rig { droop: FRAC_PI_4, axes: Some(1), ..Rig::new(RIGIFY) }.build();
    let bend = [Quat::IDENTITY, Quat::from_rotation_y(-FRAC_PI_2)];
    let clip = bake(&source, [Track::rotation(UPPER_ARM + 1, &[-1.0, 1.0], &bend)]);
    let clip = by_name(&source, &target, &clip);
    assert_eq!((clip.name(), clip.start(), clip.end()), ("move", -1.0, 1.0));
    let hand = |time| model(&target, &clip, time)[UPPER_ARM + 2].translation();
    assert_near(hand(-1.0), Vec3::new(0.8, 1.45, 0.0), 2e-4);
    assert_near(hand(1.0), Vec3::new(0.5, 1.45, 0.3), 2e-4);
}

#[test]
fn travel_and_root_motion_scale_with_the_legs_and_turn_with_the_target() {
    let (source, options) = (Rig::new(MIXAMO).build(), BakeOptions::default());
    let armature = Transform::from_rotation(Quat::from_rotation_y(PI));
    let target = Rig { leg: 0.4, armature, ..Rig::new(RIGIFY) }.build();
    let whole = by_name(&source, &target, &stride(&source));
    let hips = model(&target, &whole, 1.0)[HIPS];
    assert_near(hips.translation(), Vec3::new(0.0, 0.45, -1.0), 2e-4);

    let root = RootMotionOptions::new(HIPS);
    let on_the_spot = stride(&source).extract_root_motion(&source, &root, &options).unwrap();
    let on_the_spot = by_name(&source, &target, &on_the_spot);
    let moved = on_the_spot.root_motion(0.0, 1.0);
    assert_near(moved.translation, Vec3::new(0.0, 0.0, -1.0), 2e-4);
    assert_same(
        moved.to_transform().to_affine() * model(&target, &on_the_spot, 1.0)[HIPS],
        hips,
        5e-4,
    );
}

/// The heights of the joints of a long-legged target, when its short-legged source lies on its back with the hips' joint at `height`.
/// The source's legs slope down by `slope` radians. Both have their ankles at 0.1 when they stand.
fn lying(height: f32, slope: f32) -> Vec<f32> {
    let source = Rig { leg: 0.3, skinned: true, ..Rig::new(MIXAMO) }.build();
    let target = Rig { leg: 0.9, axes: Some(3), ..Rig::new(RIGIFY) }.build();
    let turn = |joint, angle| Track::rotation(joint, &[0.0], &[Quat::from_rotation_x(angle)]);
    let place = Track::translation(HIPS, &[0.0], &[Vec3::new(0.0, height, 0.0)]);
    let legs = [UPPER_LEG, UPPER_LEG + PER_SIDE].map(|leg| turn(leg, slope));
    let clip = bake(&source, [place, turn(HIPS, -FRAC_PI_2)].into_iter().chain(legs));
    let played = model(&target, &by_name(&source, &target, &clip), 0.0);
    played.iter().map(|joint| joint.translation().y).collect()
}

#[test]
fn a_corpse_with_longer_legs_than_its_source_lies_on_the_floor() {
    let lowest = |heights: &[f32]| heights[HIPS..].iter().copied().fold(f32::INFINITY, f32::min);
    // The source's ankles are at 0.04. Only the legs need to rise.
    let heels_down = lying(0.15, 0.375);
    assert!((heels_down[HIPS] - 0.25).abs() < 1e-3, "{heels_down:?}");
    assert!((lowest(&heels_down) - 0.054).abs() < 1e-3, "{heels_down:?}");

    let flat = lying(0.04, 0.0);
    assert!((flat[HIPS] - 0.054).abs() < 1e-3 && lowest(&flat) > 0.053, "{flat:?}");
}

#[test]
fn a_swimmer_stays_below_the_floor_in_proportion() {
    let heights = lying(-0.2, 0.0);
    for joint in [HIPS, UPPER_ARM + 2, UPPER_LEG + 2] {
        assert!((heights[joint] + 0.6).abs() < 1e-3, "{heights:?}");
    }
}

#[test]
fn a_long_foot_on_tiptoe_bends_its_knee_forwards_and_stays_out_of_the_floor() {
    let source = Rig { leg: 0.9, skinned: true, ..Rig::new(MIXAMO) }.build();
    let pointed = Quat::from_rotation_x(0.9);
    let foot = pointed * Vec3::new(0.0, -0.08, 0.12);
    let raised = -foot.y - 0.08;
    let clip = bake(
        &source,
        [
            Track::translation(HIPS, &[0.0], &[Vec3::new(0.0, 1.05 + raised, 0.0)]),
            Track::rotation(UPPER_LEG + 2, &[0.0], &[pointed]),
        ],
    );
    for heading in [0.0, FRAC_PI_2, PI].map(Quat::from_rotation_y) {
        let armature = Transform::from_rotation(heading);
        let target = Rig { leg: 0.3, armature, axes: Some(5), ..Rig::new(RIGIFY) }.build();
        let played = model(&target, &by_name(&source, &target, &clip), 0.0);
        let [socket, knee, ankle, toe] =
            [0, 1, 2, 3].map(|it| heading.inverse() * played[UPPER_LEG + it].translation());
        assert!((socket.y - (0.4 + raised / 3.0)).abs() < 1e-3, "{socket:?}");
        assert!(toe.y.abs() < 1e-3 && knee.z > 0.04, "{knee:?} {toe:?}");
        assert_near(toe - ankle, foot, 1e-3);
    }
}

#[test]
fn a_long_arm_bends_at_the_floor_and_does_not_lift_the_body() {
    let source = Rig { leg: 0.9, skinned: true, ..Rig::new(MIXAMO) }.build();
    let target = Rig { leg: 0.25, axes: Some(5), ..Rig::new(RIGIFY) }.build();
    // It bows until its back is level, and lets an arm hang.
    let turn = |joint, turn| Track::rotation(joint, &[0.0], &[turn]);
    let bow = turn(HIPS + 1, Quat::from_rotation_x(FRAC_PI_2));
    let clip = bake(&source, [bow, turn(UPPER_ARM, Quat::from_rotation_y(-FRAC_PI_2))]);
    let all = Retarget::by_name(&source, &target).unwrap();
    let mut handless = all.pairs().to_vec();
    handless.retain(|pair| pair.1 != UPPER_ARM + 2);
    for retarget in [Retarget::with_map(&source, &target, handless).unwrap(), all] {
        let played = model(&target, &convert(&retarget, &clip), 0.0);
        for (joint, height) in [(UPPER_ARM + 2, 0.0), (UPPER_LEG + 2, 0.1), (UPPER_ARM, 0.55)] {
            let place = played[joint].translation();
            assert!(
                (place.y - height).abs() < 1e-3,
                "joint {joint} of {} pairs: {place:?}",
                retarget.pairs().len()
            );
        }
    }
}

#[test]
fn in_any_pose_a_joint_is_above_the_floor_if_its_source_is() {
    let mut random = Random::new(7);
    for [from, to] in [[0.3, 0.9], [0.9, 0.3], [0.8, 0.7]] {
        let source = Rig { leg: from, skinned: true, ..Rig::new(MIXAMO) }.build();
        let target = Rig { leg: to, axes: Some(3), ..Rig::new(RIGIFY) }.build();
        let retarget = Retarget::by_name(&source, &target).unwrap();
        for step in 0..60 {
            let hips = Vec3::new(0.0, step as f32 / 50.0, 0.0);
            let turn = |joint| Track::rotation(joint, &[0.0], &[any_rotation(&mut random, 1.5)]);
            let place = Track::translation(HIPS, &[0.0], &[hips]);
            let clip = bake(&source, (HIPS..JOINTS).map(turn).chain([place]));
            let given = model(&source, &clip, 0.0);
            let played = model(&target, &convert(&retarget, &clip), 0.0);
            for joint in HIPS..JOINTS {
                let [given, played] = [&given, &played].map(|it| it[joint].translation().y);
                assert!(given < 0.0 || played > -2e-3, "joint {joint} in pose {step}: {played}");
            }
        }
    }
}

#[test]
fn joints_in_between_pass_on_turns_and_morph_weights_are_kept() {
    let bone = Transform::from_xyz(0.0, 1.0, 0.0);
    let (source, target) = (chain(&[bone; 4]), chain(&[bone; 3]));
    let bend = |joint| Track::rotation(joint, &[0.0], &[Quat::from_rotation_z(FRAC_PI_4)]);
    let blink = Track::morph_weights(3, &[0.0, 1.0, 1.0], &[[0.0; 3], [0.0; 3], [1.0; 3]].concat());
    let clip = bake(&source, [bend(1), bend(2), blink]);
    let clip =
        convert(&Retarget::with_map(&source, &target, [(0, 0), (2, 1), (3, 2)]).unwrap(), &clip);
    assert_near(model(&target, &clip, 0.0)[2].translation(), Vec3::new(-1.0, 2.0, 0.0), 2e-4);
    assert_eq!(weights(&target, &clip, 0.999)[5..7], [0.25, 0.0]);
    assert_eq!(weights(&target, &clip, 1.0)[5..7], [0.25, 1.0]);
}

#[test]
fn feet_that_hang_from_the_root_stay_on_their_legs() {
    let (source, joined) = (Rig::new(MIXAMO).build(), Rig::new(RIGIFY).build());
    let loose = Rig { rehung: &[(12, 0), (20, 0)], ..Rig::new(RIGIFY) }.build();
    let kick =
        bake(&source, [Track::rotation(UPPER_LEG, &[0.0], &[Quat::from_rotation_x(-FRAC_PI_2)])]);
    let kick = by_name(&source, &loose, &kick);
    for (skeleton, kick) in [(&loose, &kick), (&joined, &by_name(&loose, &joined, &kick))] {
        let foot = model(skeleton, kick, 0.0)[UPPER_LEG + 2];
        assert_near(foot.translation(), Vec3::new(0.1, 0.9, 0.8), 2e-4);
    }
}

#[test]
fn limbs_that_hang_from_elsewhere_move_as_those_of_a_plain_rig() {
    const NUMBERED: Spelling = Spelling(
        ["L", "R"],
        "DEF-spine DEF-spine.001 DEF-spine.003 DEF-spine.004 DEF-spine.006 DEF-shoulder.* \
         DEF-upper_arm.* DEF-forearm.* DEF-hand.* DEF-thigh.* DEF-shin.* DEF-foot.* DEF-toe.*",
    );
    let (source, random) = (Rig { leg: 0.9, ..Rig::new(MIXAMO) }.build(), &mut Random::new(1));
    let mut turn =
        |joint| Track::rotation(joint, &[0.0, 1.0], &[Quat::IDENTITY, any_rotation(random, 1.0)]);
    let clip = bake(&source, (1..JOINTS).map(&mut turn));
    let plain = Rig::new(MIXAMO).build();
    let wanted = model(&plain, &by_name(&source, &plain, &clip), 1.0);
    let from_armature = &[(4, 0), (6, 0), (7, 0), (10, 0), (14, 0), (15, 0), (18, 0)];
    let as_in_biped = &[(6, 4), (14, 4), (10, 2), (18, 2)];
    for (spelling, rehung) in
        [(NUMBERED, &from_armature[..]), (RIGIFY, &from_armature[1..]), (MIXAMO, as_in_biped)]
    {
        let target = Rig { rehung, ..Rig::new(spelling) }.build();
        let played = by_name(&source, &target, &clip);
        let back = model(&source, &by_name(&target, &source, &played), 1.0);
        for (joint, got) in model(&target, &played, 1.0).into_iter().enumerate() {
            assert_same(got, wanted[joint], 1e-3);
            assert_same(back[joint], model(&source, &clip, 1.0)[joint], 2e-3);
        }
    }
}

#[test]
fn a_joint_that_is_no_part_of_a_body_slides_in_proportion() {
    let bones = |length| chain(&[Transform::from_xyz(0.0, length, 0.0); 3]);
    let (source, target) = (bones(1.0), bones(2.0));
    let clip = bake(&source, [Track::translation(2, &[0.0], &[Vec3::new(0.5, 1.0, 0.0)])]);
    let paw = model(&target, &by_name(&source, &target, &clip), 0.0)[2];
    assert_near(paw.translation(), Vec3::new(1.0, 6.0, 0.0), 2e-4);
}

#[test]
fn a_character_that_rests_in_mid_stride_is_measured_as_it_was_bound() {
    let (source, bound) = (Rig { leg: 0.9, ..Rig::new(MIXAMO) }.build(), Rig::new(RIGIFY).build());
    let binds = model(&bound, &bake(&bound, []), 0.0).into_iter().map(|it| it.inverse().unwrap());
    let mut def = SkeletonDef::new();
    for (joint, &rest) in bound.rest_pose().iter().enumerate() {
        let turn = if [2, UPPER_LEG, UPPER_LEG + 2].contains(&joint) { 0.6 } else { 0.0 };
        let rest = rest.with_rotation(Quat::from_rotation_x(turn));
        def.add_joint(JointDef::new(&bound.names()[joint], bound.parent(joint), rest));
    }
    // It has weights, but hangs beside the hips.
    let handle =
        def.add_joint(JointDef::new("handle", Some(0), Transform::from_xyz(0.0, 0.95, 0.1)));
    let binds = Vec::from_iter(binds.chain([Affine::IDENTITY]));
    def.add_skin(SkinDef::new("", 0..=handle).with_inverse_binds(binds));
    let striding = Skeleton::new(def).unwrap();
    let [wanted, got] =
        [&bound, &striding].map(|it| model(it, &by_name(&source, it, &stride(&source)), 1.0));
    (0..JOINTS).for_each(|joint| assert_same(got[joint], wanted[joint], 1e-3));
    assert_near(
        got[handle].translation(),
        got[HIPS].transform_point(Vec3::new(0.0, 0.0, 0.1)),
        1e-3,
    );
}

#[test]
fn a_given_pose_and_facing_replace_the_guesses() {
    let (source, target) = (Rig::new(MIXAMO).build(), Rig::new(RIGIFY).build());
    let nod = bake(&source, [Track::rotation(5, &[0.0], &[Quat::from_rotation_x(0.5)])]);
    let retarget = Retarget::by_name(&source, &target).unwrap();
    let from_nod = retarget.clone().with_source_pose(&pose(&source, &nod, 0.0)).unwrap();
    let level = model(&target, &convert(&from_nod, &nod), 0.0)[5];
    assert_same(level, Transform::from_xyz(0.0, 1.6, 0.0).into(), 2e-4);

    let sideways = retarget.with_facing(Quat::from_rotation_y(FRAC_PI_2));
    let hips = model(&target, &convert(&sideways, &stride(&source)), 1.0)[HIPS];
    assert_near(hips.translation(), Vec3::new(2.0, 0.75, 0.0), 2e-4);
}

#[test]
fn bad_input_is_refused() {
    let (source, options) = (Rig::new(MIXAMO).build(), BakeOptions::default());
    let armature = Transform::from_rotation(Quat::from_rotation_x(FRAC_PI_2));
    let target = Rig { armature, ..Rig::new(RIGIFY) }.build();
    let retarget = Retarget::by_name(&source, &target).unwrap();
    let refusal = |clip: &Clip, options| retarget.clip(clip, options).unwrap_err();
    assert!(matches!(refusal(&stride(&target), &options), DeriveError::WrongSkeleton { .. }));
    let root = RootMotionOptions::new(HIPS);
    let walk = stride(&source).extract_root_motion(&source, &root, &options).unwrap();
    assert!(matches!(refusal(&walk, &options), DeriveError::TiltedRootMotion { .. }));
    let tiny = options.clone().with_max_bytes(100);
    assert!(matches!(refusal(&walk, &tiny), DeriveError::Bake(ClipError::TooLarge { .. })));
    assert!(matches!(retarget.clone().with_source_pose(&[]), Err(DeriveError::Length(_))));
}

proptest! {
    #![proptest_config(common::seeded(24))]

    #[test]
    fn limbs_point_as_the_sources_do(seed: u64, quarters in 0..4, z_up: bool, nameless: bool) {
        let random = &mut Random::new(seed);
        let mut any_rig = |spelling, turn, unit| {
            let armature = Transform::from_rotation(turn).with_scale(Vec3::broadcast(unit));
            let (leg, droop) = (random.real(0.5, 1.1), random.real(0.0, 1.2));
            Rig { armature, leg, droop, axes: Some(random.bits()), ..Rig::new(spelling) }.build()
        };
        let tilt = Quat::from_rotation_x(if z_up { FRAC_PI_2 } else { 0.0 });
        let heading = Quat::from_rotation_y([0.0, FRAC_PI_2, PI, 0.6][quarters as usize]);
        let source = any_rig(MIXAMO, tilt, 100.0);
        let target = any_rig(if nameless { NAMELESS } else { RIGIFY }, heading, 1.0);
        let times = any_times(random);
        let turns = |joint| Track::rotation(joint, &times, &times.map(|_| any_rotation(random, 1.0)));
        // In the air, where the floor bends no limb.
        let aloft = Track::translation(HIPS, &[0.0], &[Vec3::new(0.0, 3.0, 0.0)]);
        let clip = bake(&source, (1..JOINTS).map(turns).chain([aloft]));
        let played = by_name(&source, &target, &clip);

        for time in times.into_iter().chain([times[3].next_down(), 0.5, 1.9]) {
            let (from, to) = (model(&source, &clip, time), model(&target, &played, time));
            for left in [UPPER_ARM, UPPER_ARM + 1, UPPER_LEG, UPPER_LEG + 1] {
                for bone in [left, left + PER_SIDE] {
                    let want = heading * tilt.inverse() * direction(&from, bone, bone + 1);
                    assert_near(direction(&to, bone, bone + 1), want, 5e-3);
                }
            }
        }
    }
}
