//! Transforms, on cases worked out by hand.

use std::f32::consts::FRAC_PI_2;

use phalanx::Executor;
use phalanx::math::{Affine, Quat, Transform, Vec3};
use phalanx::scene::{Keep, Local, Scene, SceneError, SceneNode};

use crate::common::assert_close;

fn chain<const N: usize>(locals: [Transform; N]) -> (Scene, [SceneNode; N]) {
    let (mut scene, mut parent) = (Scene::new(), None);
    let nodes = locals.map(|local| *parent.insert(scene.add(parent, local).unwrap()));
    (scene, nodes)
}

#[track_caller]
fn assert_at(scene: &mut Scene, node: SceneNode, want: [f32; 2]) {
    assert_close(scene.world_2d(node).unwrap().0.as_slice(), &want, 1e-4);
    scene.update(&Executor::serial());
    assert_close(scene.world_2d(node).unwrap().0.as_slice(), &want, 1e-4);
}

#[track_caller]
fn assert_same(got: Affine, want: Affine) {
    assert_close(got.rows().as_flattened(), want.rows().as_flattened(), 1e-5);
}

const WIDE: Vec3 = Vec3::new(2.0, 1.0, 1.0);

#[test]
fn a_sword_follows_a_turned_body() {
    let at = Transform::from_2d;
    let (mut scene, [_, _, sword]) =
        chain([at(100.0, 200.0, 0.0), at(0.0, 0.0, 0.5), at(2.0, 0.0, 0.0)]);
    assert_at(&mut scene, sword, [101.7552, 200.9589]);
    assert_close(&[scene.world_2d(sword).unwrap().1], &[0.5], 1e-6);
}

#[test]
fn a_parent_scales_before_it_turns() {
    let (mut scene, [_, child]) = chain([
        Transform::from_2d(0.0, 0.0, FRAC_PI_2).with_scale(WIDE),
        Transform::from_2d(1.0, 0.0, 0.0),
    ]);
    assert_at(&mut scene, child, [0.0, 2.0]);
}

#[test]
fn a_parents_scale_stays_along_its_own_axes() {
    let at = Transform::from_2d;
    let (mut scene, [_, _, grandchild]) =
        chain([Transform::IDENTITY.with_scale(WIDE), at(0.0, 0.0, FRAC_PI_2), at(1.0, 0.0, 0.0)]);
    assert_at(&mut scene, grandchild, [0.0, 1.0]);
}

#[test]
fn keeping_the_world_transform_makes_a_matrix_only_for_shear() {
    let (mut scene, [_, sheared]) =
        chain([Transform::IDENTITY.with_scale(WIDE), Transform::from_2d(1.0, 2.0, 0.7)]);
    let plain = scene.add(None, Transform::from_2d(5.0, 0.0, 1.0)).unwrap();
    let cart = scene.add(None, Transform::from_2d(-3.0, 1.0, 2.0)).unwrap();
    for node in [sheared, plain] {
        let before = scene.world(node).unwrap();
        scene.reparent(node, cart, Keep::World).unwrap();
        scene.update(&Executor::serial());
        assert_same(scene.world(node).unwrap(), before);
        assert_eq!(matches!(scene.local(node), Ok(Local::Matrix(_))), node == sheared);
    }
}

#[test]
fn a_refused_edit_changes_nothing() {
    let flat = Transform::IDENTITY.with_scale(Vec3::new(1.0, 0.0, 1.0));
    let (mut scene, [top, middle, bottom]) =
        chain([Transform::IDENTITY, Transform::IDENTITY, flat]);
    let (other, gone) = (scene.add(None, flat).unwrap(), scene.add(None, flat).unwrap());
    scene.remove(gone).unwrap();
    scene.update(&Executor::serial());
    let refused = scene.reparent(top, bottom, Keep::Local).unwrap_err();
    assert!(
        matches!(refused, SceneError::Cycle { node, parent, .. } if [node, parent] == [top, bottom])
    );
    let refused = scene.reparent(bottom, bottom, Keep::Local).unwrap_err();
    assert!(
        matches!(refused, SceneError::Cycle { node, parent, .. } if [node, parent] == [bottom, bottom])
    );
    let refused = scene.reparent(middle, other, Keep::World).unwrap_err();
    assert!(
        matches!(refused, SceneError::SingularParent { node, parent, .. } if [node, parent] == [middle, other])
    );
    let refused = scene.reparent(middle, gone, Keep::Local);
    assert!(matches!(refused, Err(SceneError::Stale { node, .. }) if node == gone));
    let refused = scene.set_translations(&[top, gone], &[Vec3::one(); 2]);
    assert!(matches!(refused, Err(SceneError::Stale { node, .. }) if node == gone));
    assert!(matches!(scene.set_scales(&[top], &[]), Err(SceneError::Length(_))));
    assert_eq!((scene.parent(top), scene.parent(middle)), (Ok(None), Ok(Some(top))));
    scene.update(&Executor::serial());
    assert_eq!(scene.changed(), []);
}

#[test]
fn a_matrix_keeps_its_shear_when_moved_and_drops_it_when_turned() {
    let sheared = Affine::from_columns(
        Vec3::unit_x() * 2.0,
        Vec3::new(0.6, 0.8, 0.0),
        Vec3::unit_z(),
        Vec3::zero(),
    );
    let mut scene = Scene::new();
    let node = scene.add(None, sheared).unwrap();
    scene.set_translation(node, Vec3::one()).unwrap();
    assert_same(scene.world(node).unwrap(), Affine::from_translation(Vec3::one()) * sheared);
    scene.set_rotation(node, Quat::IDENTITY).unwrap();
    assert_same(
        scene.world(node).unwrap(),
        Transform::from_translation(Vec3::one()).with_scale(WIDE).into(),
    );
}

#[test]
fn the_2d_helper_keeps_depth_and_scale() {
    let (mut scene, [node]) = chain([Transform::from_xyz(0.0, 0.0, 7.0).with_scale(WIDE)]);
    scene.set_2d(node, 1.0, 2.0, 0.3).unwrap();
    let want = Transform::from_xyz(1.0, 2.0, 7.0)
        .with_rotation(Quat::from_rotation_z(0.3))
        .with_scale(WIDE);
    assert_eq!(scene.local(node), Ok(want.into()));
}
