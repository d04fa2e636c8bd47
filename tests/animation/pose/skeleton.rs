//! Building skeletons.

use phalanx::animation::*;
use phalanx::math::{Affine, Quat, Transform, Vec3};

use crate::common::assert_close;
use crate::pose::fixtures::matrices;

/// Joint `i` is named `ji` and stands one metre from its parent.
fn def(parents: &[Option<usize>]) -> SkeletonDef {
    let mut def = SkeletonDef::new();
    for (index, &parent) in parents.iter().enumerate() {
        def.add_joint(JointDef::new(
            format!("j{index}"),
            parent,
            Transform::from_xyz(1.0, 0.0, 0.0),
        ));
    }
    def
}

fn refusal(def: SkeletonDef) -> String {
    Skeleton::new(def).unwrap_err().to_string()
}

#[test]
fn joints_given_parents_first_keep_their_indices() {
    let skeleton = Skeleton::new(def(&[None, None, Some(0), Some(1), Some(0)])).unwrap();
    assert_eq!(skeleton.source_indices(), [0, 1, 2, 3, 4]);
}

#[test]
fn joints_in_another_order_are_sorted_and_can_be_found() {
    let skeleton = Skeleton::new(def(&[Some(2), None, Some(3), None])).unwrap();
    assert_eq!(skeleton.source_indices(), [3, 2, 0, 1]);
    assert_eq!([0, 1, 2, 3].map(|joint| skeleton.parent(joint)), [None, Some(0), Some(1), None]);
    assert_eq!((skeleton.joint_of_source(0), skeleton.find("j0")), (Some(2), Some(2)));
    assert_eq!((skeleton.joint_of_source(4), skeleton.find("j4")), (None, None));
}

#[test]
fn a_bad_joint_is_named() {
    assert_eq!(refusal(def(&[Some(0)])), "joint 0 `j0` is its own ancestor");
    assert_eq!(refusal(def(&[Some(1), Some(2), Some(1)])), "joint 1 `j1` is its own ancestor");
    assert_eq!(
        refusal(def(&[None, Some(2)])),
        "joint 1 `j1` has parent 2, but there are only 2 joints"
    );
    let mut lost = def(&[None]);
    lost.add_joint(JointDef::new("lost", None, Transform::from_xyz(f32::NAN, 0.0, 0.0)));
    assert_eq!(refusal(lost), "joint 1 `lost` has a rest value that is NaN or beyond 1e18 in size");
}

#[test]
fn a_bad_skin_is_named() {
    let with_skin = |skin| {
        let mut def = def(&[None]);
        def.add_joint(JointDef::new("flat", None, Transform::IDENTITY.with_scale(Vec3::zero())));
        def.add_skin(skin);
        refusal(def)
    };
    assert_eq!(
        with_skin(SkinDef::new("", [2])),
        "skin 0 uses joint 2, but there are only 2 joints"
    );
    assert_eq!(
        with_skin(SkinDef::new("", [0]).with_inverse_binds([])),
        "skin 0 has 1 joints, but 0 inverse binds"
    );
    assert!(
        with_skin(SkinDef::new("", [1]))
            .starts_with("the rest pose of joint 1 `flat` has no inverse")
    );
    let far = Affine::from_translation(Vec3::broadcast(f32::INFINITY));
    assert!(with_skin(SkinDef::new("", [0]).with_inverse_binds([far])).contains("joint 0 `j0`"));
    assert!(
        with_skin(SkinDef::new("", vec![0; Skeleton::MAX_JOINTS + 1])).contains("the limit is")
    );
}

#[test]
fn a_rest_matrix_survives_shear_mirroring_and_flattening() {
    let (x, y, z) = (Vec3::unit_x(), Vec3::unit_y(), Vec3::unit_z());
    let (o, slanted) = (Vec3::zero(), Vec3::new(0.3, -0.5, 0.4));
    let axes = [x, y, -z, x + y, z * 2.0, slanted, o];
    let choices = (0..axes.len()).flat_map(|i| (0..axes.len()).map(move |j| (i, j)));
    for [x, y, z] in choices.flat_map(|(i, j)| axes.map(|z| [axes[i], axes[j], z])) {
        let rest = Affine::from_columns(x, y, z, Vec3::new(1.0, 2.0, 3.0));
        let mut def = SkeletonDef::new();
        def.add_joint(JointDef::from_matrix("", None, rest));
        let mut crowd = Crowd::new(Skeleton::new(def).unwrap());
        crowd.spawn(Affine::IDENTITY, Playback::REST).unwrap();
        let posed = matrices(&mut crowd, Matrices::Joints)[0];
        assert_close(posed.rows().as_flattened(), rest.rows().as_flattened(), 3e-6);
    }
}

#[test]
fn a_very_deep_chain_given_backwards_is_posed() {
    const DEPTH: usize = 30_000;
    let parents: Vec<_> = (1..=DEPTH).map(|parent| (parent < DEPTH).then_some(parent)).collect();
    let mut def = def(&parents);
    def.add_skin(SkinDef::new("tip", [0]).with_inverse_binds([Affine::IDENTITY]));
    let mut crowd = Crowd::new(Skeleton::new(def).unwrap());
    crowd.spawn(Affine::IDENTITY, Playback::REST).unwrap();
    assert_eq!(matrices(&mut crowd, Matrices::Skin(0))[0].translation().x, DEPTH as f32);
}

#[test]
fn an_exporters_near_zeros_become_zero_but_a_tiny_scale_stays() {
    let turn = |x: f32, dust: f32| Quat::from_xyzw(x, dust, -dust, (1.0 - x * x).sqrt());
    let build = |dust: f32, packs: bool| {
        let mut rest = Transform::from_xyz(1.0, dust, 0.0);
        (rest.rotation, rest.scale) = (turn(0.6, dust), Vec3::new(1.0, 1.0, 1e-14));
        let bind = [[1.0, dust, 0.0, 2.0], [0.0, 1.0, 0.0, dust], [0.0, 0.0, 1e-14, 1e-15]];
        let mut def = SkeletonDef::new();
        def.add_joint(JointDef::new("root", None, rest));
        def.add_skin(SkinDef::new("skin", [0]).with_inverse_binds([Affine::from_rows(bind)]));
        let skeleton = Skeleton::new(def).unwrap();

        let mut clip = ClipDef::new("nod");
        clip.add_track(Track::rotation(0, &[0.0, 1.0], &[turn(0.0, dust), turn(0.1, -dust)]));
        clip.add_track(Track::translation(0, &[0.0], &[Vec3::new(dust, 3.0, 0.0)]));
        let options = BakeOptions::default().with_packed_keys(packs);
        let mut pose = [Transform::IDENTITY];
        Clip::bake(&skeleton, &clip, &options).unwrap().sample(0.25, &mut pose).unwrap();
        (skeleton.rest_pose()[0], skeleton.skins()[0].inverse_binds()[0], pose[0])
    };
    for packs in [false, true] {
        let (rest, bind, pose) = build(5e-22, packs);
        assert_eq!((rest, bind, pose), build(0.0, packs));
        assert_eq!((rest.scale.z, bind.rows()[2]), (1e-14, [0.0, 0.0, 1e-14, 1e-15]));
    }
}
