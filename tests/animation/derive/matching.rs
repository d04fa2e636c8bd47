use phalanx::animation::{DeriveError, Retarget};

use super::rigs::*;
use super::*;

fn named(names: &[&str]) -> Skeleton {
    let mut def = SkeletonDef::new();
    for (joint, &name) in names.iter().enumerate() {
        def.add_joint(JointDef::new(
            name,
            joint.checked_sub(1),
            Transform::from_xyz(0.0, 1.0, 0.0),
        ));
    }
    Skeleton::new(def).unwrap()
}

#[test]
fn the_usual_spellings_of_a_humanoid_all_match() {
    let (words, letters) = (["left", "right"], ["l", "r"]);
    let spellings = [
        ("mixamorig:", MIXAMO),
        ("Hero_", MIXAMO),
        ("", RIGIFY),
        ("", NAMELESS),
        (
            "",
            Spelling(
                ["LEFT", "RIGHT"],
                "HIPS SPINE CHEST NECK HEAD *SHOULDER *ARM *FOREARM *HAND *UPLEG *LEG *FOOT *TOEBASE",
            ),
        ),
        (
            "",
            Spelling(
                letters,
                "pelvis spine_01 spine_02 neck_01 head clavicle_* upperarm_* lowerarm_* hand_* thigh_* calf_* foot_* ball_*",
            ),
        ),
        (
            "",
            Spelling(
                letters,
                "hips spine chest neck head shoulder.* upperarm.* lowerarm.* wrist.* upperleg.* lowerleg.* foot.* toes.*",
            ),
        ),
        (
            "",
            Spelling(
                letters,
                "hip abdomen chest neck head *Collar *Shldr *ForeArm *Hand *Thigh *Shin *Foot *Toe",
            ),
        ),
        (
            "",
            Spelling(
                letters,
                "root lowerback thorax neck head *clavicle *humerus *radius *wrist *femur *tibia *foot *toes",
            ),
        ),
        (
            "",
            Spelling(
                words,
                "hips spine chest neck head *_shoulder *_upper_arm *_lower_arm *_hand *_upper_leg *_lower_leg *_foot *_toes",
            ),
        ),
        (
            "",
            Spelling(
                words,
                "pelvis spine1 spine2 neck head *_collar *_shoulder *_elbow *_wrist *_hip *_knee *_ankle *_foot",
            ),
        ),
        (
            "Bip01 ",
            Spelling(
                ["L ", "R "],
                "Pelvis Spine Spine1 Neck Head *Clavicle *UpperArm *Forearm *Hand *Thigh *Calf *Foot *Toe0",
            ),
        ),
    ];
    let rigs = spellings.map(|(prefix, spelling)| Rig { prefix, ..Rig::new(spelling) }.build());
    let twins: Vec<_> = (1..JOINTS).map(|joint| (joint, joint)).collect();
    for (source, target) in rigs.iter().flat_map(|a| rigs.iter().map(move |b| (a, b))) {
        let retarget = Retarget::by_name(source, target).unwrap();
        assert_eq!(retarget.pairs(), twins, "{:?} to {:?}", source.names(), target.names());
    }
}

#[test]
fn other_joints_match_whatever_their_prefix_and_case() {
    let source =
        named(&["rig:Stem", "rig:Leaf_L", "rig:Leaf_R", "rig:Bud01", "rig:thorn", "", "rig:花"]);
    let target = named(&["pot", "STEM", "RightLeaf", "leaf.l", "bud1", "", "花"]);
    let retarget = Retarget::by_name(&source, &target).unwrap();
    assert_eq!(retarget.pairs(), [(0, 1), (1, 3), (2, 2), (3, 4), (6, 6)]);
    assert_eq!(retarget.unmatched_source(), [4, 5]);
    assert_eq!(retarget.unmatched_target(), [0, 5]);
}

#[test]
fn a_short_spine_is_spread_over_a_long_one() {
    let source = named(&["Hips", "Spine", "Spine1", "Neck", "Head"]);
    let target = named(&["Hips", "Spine", "Spine1", "Spine2", "Neck", "Head"]);
    let retarget = Retarget::by_name(&source, &target).unwrap();
    assert_eq!(retarget.pairs(), [(0, 0), (1, 1), (2, 3), (3, 4), (4, 5)]);
}

#[test]
fn fingers_match_bone_by_bone() {
    let source = named(&["LeftArm", "LeftForeArm", "LeftHand", "LeftHandPinky1", "LeftHandPinky2"]);
    for [palm, first, second] in [
        ["left_little_metacarpal", "left_little_proximal", "left_little_intermediate"],
        ["palm.04.L", "f_pinky.01.L", "f_pinky.02.L"],
        ["metacarpal4.L", "finger5-1.L", "finger5-2.L"],
        ["LeftInHandPinky", "LeftHandPinky1", "LeftHandPinky2"],
        ["pinky_metacarpal_l", "pinky_01_l", "pinky_02_l"],
        ["CC_Base_L_HandTwist", "CC_Base_L_Pinky1", "CC_Base_L_Pinky2"],
        ["Bip001 L Finger0", "Bip001 L Finger4", "Bip001 L Finger41"],
    ] {
        let target = named(&["upper_arm.L", "forearm.L", "hand.L", palm, first, second]);
        assert_eq!(Retarget::by_name(&source, &target).unwrap().pairs()[3..], [(3, 4), (4, 5)]);
    }
}

#[test]
fn metacarpals_match_each_other_and_no_knuckle() {
    let hand = |joints: [&str; 4]| {
        named(&[["LeftArm", "LeftForeArm", "LeftHand"].as_slice(), &joints].concat())
    };
    let source = hand(["LeftHandIndex", "LeftHandIndex1", "LeftHandIndex2", "LeftHandIndex3"]);
    let pairs = |joints| Retarget::by_name(&source, &hand(joints)).unwrap().pairs()[3..].to_vec();
    let with_palm = ["palm.01.L", "f_index.01.L", "f_index.02.L", "f_index.03.L"];
    assert_eq!(pairs(with_palm), [(3, 3), (4, 4), (5, 5), (6, 6)]);
    assert_eq!(
        pairs(["index_01_l", "index_02_l", "index_03_l", "index_04_l"]),
        [(4, 3), (5, 4), (6, 5)]
    );
}

#[test]
fn human_bones_take_the_place_of_names() {
    let mut def = SkeletonDef::new();
    for (joint, bone) in ["leftUpperArm", "leftLowerArm", "leftHand"].into_iter().enumerate() {
        let name = ["RightLeg", "肘", "LeftArm"][joint];
        def.add_joint(
            JointDef::new(name, joint.checked_sub(1), Transform::IDENTITY).with_human_bone(bone),
        );
    }
    let (source, target) =
        (named(&["LeftArm", "LeftForeArm", "LeftHand"]), Skeleton::new(def).unwrap());
    assert_eq!(Retarget::by_name(&source, &target).unwrap().pairs(), [(0, 0), (1, 1), (2, 2)]);
}

#[test]
fn a_match_too_poor_to_move_the_target_is_refused() {
    let fox = named(&["root", "a", "b", "c", "d", "e", "tail"]);
    let wolf = named(&["root", "p", "q", "r2", "s", "t", "tail"]);
    let refused = Retarget::by_name(&fox, &wolf).unwrap_err();
    assert!(
        matches!(&refused, DeriveError::PoorMatch { matched, .. } if *matched == ["root", "tail"])
    );
    assert!(refused.to_string().contains("`p`, `q`"), "{refused}");
}

#[test]
fn bad_maps_are_refused() {
    let (source, target) = (named(&["a", "b"]), named(&["x", "y", "z"]));
    let refusal = |map: &[_]| Retarget::with_map(&source, &target, map.to_vec()).unwrap_err();
    assert_eq!(Retarget::by_name(&source, &target).unwrap_err(), DeriveError::NoMatch);
    assert_eq!(Retarget::by_name(&named(&[]), &target).unwrap_err(), DeriveError::NoMatch);
    assert_eq!(refusal(&[]), DeriveError::NoMatch);
    let refused = refusal(&[(2, 0)]);
    assert!(matches!(refused, DeriveError::UnknownJoint { joint: 2, count: 2, .. }));
    let refused = refusal(&[(0, 1), (1, 1)]);
    assert!(matches!(refused, DeriveError::MappedTwice { joint: 1, name, .. } if name == "y"));
}

/// Its names say nothing of its limbs. `lean` is how far its paws are before its shoulders.
fn quadruped(lean: f32) -> Skeleton {
    let mut def = SkeletonDef::new();
    let mut chain = |name: &str, mut parent, steps: &[[f32; 3]]| {
        for (at, &step) in steps.iter().enumerate() {
            let name = if steps.len() > 1 { format!("{name}{at}") } else { name.into() };
            let rest = Transform::from_translation(step.into());
            parent = Some(def.add_joint(JointDef::new(name, parent, rest)));
        }
        parent
    };
    let hips = chain("hips", None, &[[0.0, 0.9, 0.0]]);
    let chest = chain("back", hips, &[[0.0, 0.02, 0.4]; 2]);
    let neck = chain("nape", chest, &[[0.0, 0.2, 0.3]; 2]);
    chain("head", neck, &[[0.0, 0.1, 0.1]]);
    for (name, parent, x) in
        [("a", hips, 0.1), ("d", hips, -0.1), ("e", chest, 0.1), ("g", chest, -0.1)]
    {
        chain(name, parent, &[[x, -0.3, lean / 3.0]; 3]);
    }
    Skeleton::new(def).unwrap()
}

#[test]
fn an_animal_is_not_taken_for_a_humanoid_and_keeps_its_stance() {
    let (source, target) = (quadruped(0.0), quadruped(0.6));
    let retarget = Retarget::by_name(&source, &target).unwrap();
    assert_eq!(retarget.pairs(), Vec::from_iter((0..source.joint_count()).map(|it| (it, it))));
    let standing = retarget.clip(&bake(&source, []), &BakeOptions::default()).unwrap();
    let rest = model(&target, &bake(&target, []), 0.0);
    std::iter::zip(model(&target, &standing, 0.0), rest).for_each(|(a, b)| assert_same(a, b, 1e-3));
}

#[test]
fn keys_that_only_repeat_the_rest_pose_do_not_make_another_build_fit() {
    let (source, target) = (quadruped(0.0), quadruped(0.6));
    let rests = (0..).zip(source.rest_pose());
    let keyed = rests.map(|(joint, rest)| Track::translation(joint, &[0.0], &[rest.translation]));
    let refused = bake(&source, keyed).for_skeleton(&target).unwrap_err();
    assert!(matches!(refused, DeriveError::PoorFit { .. }));
}

#[test]
fn twist_joints_and_controls_follow_the_bones_that_they_lie_on() {
    let plain = Rig::new(MIXAMO).build();
    let mut def = SkeletonDef::new();
    for (joint, (name, &rest)) in plain.names().iter().zip(plain.rest_pose()).enumerate() {
        def.add_joint(JointDef::new(name, plain.parent(joint), rest));
    }
    let mut add = |name, parent, place| {
        def.add_joint(JointDef::new(name, Some(parent), Transform::from_translation(place)))
    };
    let hand = model(&plain, &bake(&plain, []), 0.0)[UPPER_ARM + 2].translation();
    let twist = add("DEF-LeftForeTwist", UPPER_ARM, Vec3::new(0.45, 0.0, 0.0));
    let controls = add("DEF-controls", 0, Vec3::zero());
    let handle = add("DEF-handle", controls, hand);
    let target = Skeleton::new(def).unwrap();
    let bend =
        bake(&plain, [Track::rotation(UPPER_ARM + 1, &[0.0], &[Quat::from_rotation_y(-1.5)])]);
    let retarget = Retarget::by_name(&plain, &target).unwrap().with_facing(Quat::IDENTITY);
    let bent = model(&target, &retarget.clip(&bend, &BakeOptions::default()).unwrap(), 0.0);
    let [elbow, hand] = [1, 2].map(|step| bent[UPPER_ARM + step].translation());
    assert_near(bent[twist].translation(), (elbow + hand) / 2.0, 1e-3);
    assert_near(bent[handle].translation(), hand, 1e-3);
}
