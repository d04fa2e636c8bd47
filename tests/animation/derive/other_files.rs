//! Clips of one rig, from files that describe it differently.

use phalanx::animation::{Crowd, CrowdError, DeriveError, Player, Retarget, RootMotionOptions};
use proptest::prelude::*;

use super::*;

const NAMES: [&str; 6] = ["hips", "spine", "head", "eye.L", "tail", "tip"];
const PARENTS: [Option<usize>; 6] = [None, Some(0), Some(1), Some(2), Some(0), Some(4)];

/// How one file has the rig.
#[derive(Clone, Copy, Default)]
struct File {
    prefix: &'static str,
    reversed: bool,
    /// Seeds the turns of its rest pose.
    pose: u64,
    /// A node above the hips, with a mesh beside them. Lengths below it make up for its scale.
    armature: Option<Transform>,
}

impl File {
    fn build(self) -> Skeleton {
        let (mut def, random) = (SkeletonDef::new(), &mut Random::new(self.pose));
        let place = |at: usize| if self.reversed { NAMES.len() - 1 - at } else { at };
        let unit = self.armature.map_or(1.0, |armature| armature.scale.x);
        for at in (0..NAMES.len()).map(place) {
            let bone = Vec3::new(0.05 * at as f32, 0.3, 0.0) / unit;
            let rest = Transform::from_translation(bone).with_rotation(any_rotation(random, 1.0));
            let parent = PARENTS[at].map(place).or(self.armature.map(|_| NAMES.len()));
            let joint = JointDef::new(format!("{}{}", self.prefix, NAMES[at]), parent, rest);
            def.add_joint(joint.with_morph_weights(vec![self.pose as f32 / 10.0; at % 3]));
        }
        if let Some(armature) = self.armature {
            let top = def.add_joint(JointDef::new(format!("scene {}", self.pose), None, armature));
            def.add_joint(JointDef::new("mesh", Some(top), Transform::IDENTITY));
        }
        Skeleton::new(def).unwrap()
    }

    fn joint(self, skeleton: &Skeleton, at: usize) -> usize {
        skeleton.find(&format!("{}{}", self.prefix, NAMES[at])).unwrap()
    }

    /// Turns all but the tail, slides the hips and the head, scales the eye and morphs the head.
    fn clip(self, skeleton: &Skeleton, random: &mut Random, options: &BakeOptions) -> Clip {
        let (mut def, times) = (ClipDef::new("move"), any_times(random));
        let joint = |at| self.joint(skeleton, at);
        for at in [0, 1, 2, 3, 5] {
            def.add_track(Track::rotation(
                joint(at),
                &times,
                &times.map(|_| any_rotation(random, 1.0)),
            ));
        }
        for at in [0, 2] {
            let rest = skeleton.rest_pose()[joint(at)].translation;
            let places = times.map(|_| rest + any_vector(random, rest.mag()));
            def.add_track(Track::translation(joint(at), &times, &places));
        }
        def.add_track(Track::scale(
            joint(3),
            &[0.0, 1.0],
            &[Vec3::one(), Vec3::new(1.0, 0.1, 1.0)],
        ));
        def.add_track(Track::morph_weights(joint(2), &[0.0, 1.0], &[0.0, 1.0, 1.0, 0.5]));
        Clip::bake(skeleton, &def, options).unwrap()
    }
}

proptest! {
    #![proptest_config(common::seeded(40))]

    #[test]
    fn each_joint_plays_as_in_the_clips_own_file(seed: u64, packed: bool) {
        let random = &mut Random::new(seed);
        let mut any_file = |pose| {
            let unit = [1.0, 0.01][random.below(2)];
            let armature = any_transform(random).with_scale(Vec3::broadcast(unit));
            let prefix = ["", "mixamorig:", "mixamorig1:", "Hero_", "Rig|Deform "][random.below(5)];
            File { prefix, reversed: random.chance(0.5), pose, armature: random.chance(0.6).then_some(armature) }
        };
        let (from, to) = (any_file(1), any_file(2));
        let (source, target) = (from.build(), to.build());
        let clip = from.clip(&source, random, &BakeOptions::default().with_packed_keys(packed));
        let mut crowd = Crowd::new(to.build());
        let id = crowd.add_clip(clip.clone()).unwrap();
        let units = [from, to].map(|file| file.armature.map_or(1.0, |it| it.scale.x));
        let unit = Transform::IDENTITY.with_scale(Vec3::broadcast(units[1] / units[0])).to_affine();
        for time in [-0.5, 0.1, 0.9, 2.0] {
            let who = crowd.spawn(Affine::IDENTITY, Player::clamped(id).at(time)).unwrap();
            let mut got = vec![Affine::IDENTITY; target.joint_count()];
            crowd.write_joints(who, &mut got).unwrap();
            let morphs = [weights(&source, &clip, time), weights(&target, crowd.clip(id).unwrap(), time)];
            for at in 0..NAMES.len() {
                let (own, twin) = (from.joint(&source, at), to.joint(&target, at));
                assert_same(got[twin], model(&source, &clip, time)[own] * unit, 1e-3);
                common::assert_close(&morphs[1][target.morph_range(twin)], &morphs[0][source.morph_range(own)], 1e-3);
            }
        }
    }
}

#[test]
fn equal_rest_poses_do_not_hide_another_order() {
    let rig = |names: [&str; 2]| {
        let mut def = SkeletonDef::new();
        names
            .into_iter()
            .for_each(|name| _ = def.add_joint(JointDef::new(name, None, Transform::IDENTITY)));
        Skeleton::new(def).unwrap()
    };
    let clip = bake(&rig(["a", "b"]), [Track::translation(0, &[0.0], &[Vec3::one()])]);
    for (names, moved) in [(["b", "a"], 1), (["x", "y"], 0)] {
        let fitted = clip.for_skeleton(&rig(names)).unwrap();
        assert_eq!(pose(&rig(names), &fitted, 0.0)[moved].translation, Vec3::one());
    }
}

#[test]
fn root_motion_is_kept_and_an_additive_clip_stays_a_difference() {
    let (from, to) = (File::default(), File { pose: 5, reversed: true, ..File::default() });
    let (source, target, options) = (from.build(), to.build(), BakeOptions::default());
    let clip = from.clip(&source, &mut Random::new(1), &options);
    let walk = clip.extract_root_motion(&source, &RootMotionOptions::new(0), &options).unwrap();
    assert_eq!(
        walk.for_skeleton(&target).unwrap().root_motion(0.0, 1.0),
        walk.root_motion(0.0, 1.0)
    );

    let additive = clip.additive(&source, &pose(&source, &clip, 0.0), &options).unwrap();
    let at_reference = model(&target, &additive.for_skeleton(&target).unwrap(), 0.0);
    for (got, rest) in at_reference.into_iter().zip(model(&target, &bake(&target, []), 0.0)) {
        assert_same(got, rest, 1e-3);
    }
}

#[test]
fn retargeting_onto_the_same_rig_changes_nothing() {
    let (file, options) = (File::default(), BakeOptions::default());
    let source = file.build();
    let clip = file.clip(&source, &mut Random::new(1), &options);
    let target = File { prefix: "rig:", armature: Some(Transform::IDENTITY), ..file };
    for (to, skeleton) in [(file, file.build()), (target, target.build())] {
        let same = Retarget::by_name(&source, &skeleton).unwrap().clip(&clip, &options).unwrap();
        for at in 0..NAMES.len() {
            let got = model(&skeleton, &same, 0.7)[to.joint(&skeleton, at)];
            assert_same(got, model(&source, &clip, 0.7)[at], 2e-4);
        }
    }
}

#[test]
fn a_clip_of_another_rig_is_refused_with_its_joints() {
    let bone = |length| Transform::from_xyz(0.0, length, 0.0);
    let source = chain(&[bone(1.0); 4]);
    let clip = bake(
        &source,
        (0..4).map(|joint| Track::rotation(joint, &[0.0], &[Quat::from_rotation_x(1.0)])),
    );
    let refusal = |rest: &[Transform]| match Crowd::new(chain(rest)).add_clip(clip.clone()) {
        Err(CrowdError::ForeignClip { cause, .. }) => match *cause {
            DeriveError::PoorFit { missing, different, .. } => {
                [missing.join(" "), different.join(" ")]
            }
            other => panic!("{other}"),
        },
        other => panic!("{other:?}"),
    };
    assert_eq!(refusal(&[bone(1.0); 2]), ["j2 j3", ""]);
    assert_eq!(refusal(&[1.0, 1.0, 2.0, 2.0].map(bone)), ["", "j2 j3"]);
}

#[test]
fn a_name_that_two_clips_share_says_how_to_rename_them() {
    let mut crowd = Crowd::new(chain(&[Transform::IDENTITY]));
    let clip = bake(crowd.skeleton(), []);
    let ids = ["mixamo.com", "run", "mixamo.com"]
        .map(|name| crowd.add_clip(clip.clone().with_name(name)).unwrap());
    assert_eq!(crowd.find_clip("run"), Ok(ids[1]));
    for error in [crowd.find_clip("mixamo.com"), crowd.names().find_clip("mixamo.com")] {
        assert!(error.unwrap_err().to_string().contains("Clip::with_name"));
    }
}
