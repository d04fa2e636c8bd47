//! Overriding and additive layers, with masks.

use std::f32::consts::FRAC_PI_2;

use phalanx::animation::*;
use phalanx::math::{Quat, Transform, Vec3};

use crate::playback::stage::{Stage, assert_alike, assert_near, bake, slide};

#[test]
fn an_overriding_layer_shows_by_its_mask_its_weight_and_its_fade() {
    let mut stage = Stage::chain(&[[0.0; 3]; 4]);
    let [low, high] = [1.0, 9.0].map(|x| stage.add((0..4).map(|joint| slide(joint, x, x, 1.0))));
    let mask = JointMask::NONE.with_joint(3, 0.1).with_branch(1, 1.0).with_joint(2, 0.5);
    let layer = stage.crowd.add_layer(&LayerDef::overriding("arms").with_mask(mask)).unwrap();
    let places = |stage: &mut Stage| [0, 1, 2, 3].map(|joint| stage.place(joint).x);
    stage.play(Player::looping(low));
    assert_eq!(places(&mut stage), [1.0, 2.0, 3.0, 4.0]);
    stage.hero().play(layer, Player::looping(high)).unwrap();
    assert_eq!(places(&mut stage), [1.0, 10.0, 15.0, 24.0]);
    stage.hero().set_layer_weight(layer, 0.0, 2.0).unwrap();
    stage.hero().fade_out(layer, 2.0).unwrap();
    assert_eq!(places(stage.step(1.0)), [1.0, 4.0, 6.0, 9.0]);
    assert_eq!(places(stage.step(1.0)), [1.0, 2.0, 3.0, 4.0]);
}

#[test]
fn an_overriding_layer_brings_what_its_clip_leaves_alone_to_rest() {
    let mut stage = Stage::point();
    let (base, nothing) = (stage.hold(4.0), stage.add([]));
    let layer = stage.crowd.add_layer(&LayerDef::overriding("still")).unwrap();
    stage.play(base);
    stage.hero().cross_fade(layer, Player::looping(nothing), 1.0).unwrap();
    stage.step(0.25).assert_x(3.0);
}

fn pose(x: f32, rotation: Quat, scale: f32) -> [Track; 4] {
    [
        slide(0, x, x, 1.0),
        Track::rotation(0, &[0.0], &[rotation]),
        Track::scale(0, &[0.0], &[Vec3::broadcast(scale)]),
        Track::morph_weights(0, &[0.0], &[x]),
    ]
}

#[test]
fn an_additive_layer_adds_its_difference_from_rest_in_the_joints_own_space() {
    let mut stage = Stage::chain(&[[1.0, 0.0, 0.0]]);
    let base = stage.add(pose(2.0, Quat::from_rotation_y(FRAC_PI_2), 2.0));
    let lean = stage.add(pose(5.0, Quat::from_rotation_x(FRAC_PI_2), 3.0));
    let layer = stage.crowd.add_layer(&LayerDef::additive("lean")).unwrap();
    stage.play(Player::looping(base));
    stage.hero().play(layer, Player::looping(lean)).unwrap();
    stage.hero().set_layer_weight(layer, 0.5, 0.0).unwrap();
    let [x, y, _, place] = stage.joint(0).columns();
    assert_near(place, [4.0, 0.0, 0.0]);
    assert_near(x, [0.0, 0.0, -4.0]);
    assert_near(y, [8f32.sqrt(), 8f32.sqrt(), 0.0]);
    let mut morph = [0.0];
    stage.crowd.write_morph_weights(&mut morph).unwrap();
    assert_eq!(morph, [4.5]);
}

#[test]
fn an_additive_clip_on_its_reference_pose_gives_the_clip_again() {
    let mut stage = Stage::chain(&[[1.0, 0.0, 0.0]]);
    let skeleton = stage.crowd.skeleton().clone();
    let (stand, aim) = (Quat::from_rotation_z(2.0), Quat::from_rotation_x(-1.0));
    let reference = Transform::from_xyz(2.0, 0.0, 0.0).with_rotation(stand);
    let clip = bake(&skeleton, pose(7.0, aim, 3.0));
    let additive = clip.additive(&skeleton, &[reference], &BakeOptions::default()).unwrap();
    let (base, additive) = (stage.add(pose(2.0, stand, 1.0)), stage.crowd.add_clip(additive));
    let layer = stage.crowd.add_layer(&LayerDef::additive("aim")).unwrap();
    stage.play(Player::looping(base));
    stage.hero().play(layer, Player::looping(additive.unwrap())).unwrap();
    let want = Transform::from_xyz(7.0, 0.0, 0.0).with_rotation(aim).with_scale(Vec3::one() * 3.0);
    assert_alike(stage.joint(0), want.into());
}

#[test]
fn later_layers_lie_above_earlier_ones() {
    let mut stage = Stage::point();
    let defs = [LayerDef::additive("a"), LayerDef::overriding("b"), LayerDef::additive("c")];
    for (def, x) in defs.iter().zip([2.0, 10.0, 100.0]) {
        let (layer, player) = (stage.crowd.add_layer(def).unwrap(), stage.hold(x));
        stage.hero().play(layer, player).unwrap();
        stage.hero().set_layer_weight(layer, 0.5, 0.0).unwrap();
    }
    stage.assert_x(55.5);
}
