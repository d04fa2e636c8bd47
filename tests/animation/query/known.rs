//! Cases worked out by hand, on [`arm`].

use phalanx::Executor;
use phalanx::animation::skinning::{Mesh, MeshDef};
use phalanx::animation::*;
use phalanx::math::{Aabb, Affine, Quat, Transform, Vec3};
use phalanx::spatial::Ray;

use crate::common::assert_close;
use crate::query::crowds::{arm, assert_holds};

const FIRST: Player = Player::clamped(ClipId::from_index(0));
const SECOND: Player = Player::clamped(ClipId::from_index(1));

/// A ball of 0.25 on the hand, and a capsule of 0.1 along the arm.
fn armed(swings: &[[f32; 2]]) -> Crowd {
    let mut crowd = arm(swings);
    crowd.add_hit_box(HitBox::sphere(1, Vec3::zero(), 0.25)).unwrap();
    crowd.add_hit_box(HitBox::capsule(0, Vec3::zero(), Vec3::unit_x(), 0.1)).unwrap();
    crowd
}

fn down_from(x: f32, z: f32) -> Ray {
    Ray::new(Vec3::new(x, 10.0, z), -Vec3::unit_y())
}

#[track_caller]
fn assert_hits(crowd: &mut Crowd, ray: Ray, joint: usize, distance: f32) {
    let hit = crowd.cast_ray(&ray).unwrap();
    assert_eq!((hit.joint, hit.hit_box.index()), (joint, 1 - joint));
    assert_close(&[hit.distance], &[distance], 1e-4);
}

#[track_caller]
fn assert_snug(bounds: Aabb, min: [f32; 3], max: [f32; 3], room: f32) {
    assert_holds(bounds, Aabb::new(min.into(), max.into()), "snug");
    assert_close(bytemuck::cast_slice(&[bounds]), &[min, max].concat(), room);
}

#[test]
fn rays_meet_sides_caps_and_insides() {
    let mut crowd = armed(&[]);
    crowd.spawn(Affine::IDENTITY, Playback::REST).unwrap();
    assert_hits(&mut crowd, down_from(1.0, 0.15), 1, 9.0 - 0.2);
    assert_hits(&mut crowd, down_from(0.5, 0.06), 0, 9.0 - 0.08);
    assert_hits(&mut crowd, down_from(-0.08, 0.0), 0, 9.0 - 0.06);
    assert_hits(&mut crowd, Ray::new(Vec3::new(-2.0, 1.0, 0.0), Vec3::unit_x()), 0, 1.9);
    assert_hits(&mut crowd, Ray::new(Vec3::new(0.5, 1.0, 0.0), Vec3::unit_x()), 0, 0.0);
    assert_hits(&mut crowd, Ray::new(Vec3::new(1.2, 1.0, 0.0), Vec3::zero()), 1, 0.0);
    assert_hits(&mut crowd, down_from(1.0, 0.0).with_length(8.75), 1, 8.75);
    for miss in [
        down_from(0.5, 0.11),
        down_from(1.0, 0.0).with_length(8.74),
        down_from(1.0, 0.0).with_length(f32::NAN),
        down_from(1.0, 0.0).ignoring(0),
        down_from(f32::NAN, 0.0),
        Ray::new(Vec3::new(0.5, 1.2, 0.0), Vec3::unit_y()),
        Ray::new(Vec3::new(0.5, 1.2, 0.0), Vec3::zero()),
    ] {
        assert_eq!(crowd.cast_ray(&miss), None, "{miss:?}");
    }
}

#[test]
fn hit_boxes_stretch_and_mirror_with_the_root() {
    let mut crowd = armed(&[]);
    let root = Transform::IDENTITY.with_scale(Vec3::new(-2.0, 4.0, 1.0));
    crowd.spawn(root, Playback::REST).unwrap();
    // The hand is an ellipsoid at (-2, 4, 0), with half axes of 0.5, 1 and 0.25.
    assert_hits(&mut crowd, down_from(-2.0, 0.0), 1, 5.0);
    assert_hits(&mut crowd, down_from(-2.3, 0.0), 1, 6.0 - 0.8);
    assert_eq!(crowd.cast_ray(&down_from(-2.0, 0.26)), None);
}

#[test]
fn rays_meet_the_current_pose_at_every_level_of_detail() {
    let mut crowd = armed(&[[0.0, 90.0]]);
    let shoulder_only = crowd.add_joint_set(&JointMask::NONE).unwrap();
    let character = crowd.spawn(Affine::IDENTITY, FIRST).unwrap();
    for detail in [Detail::HIDDEN, Detail::every(9).with_joints(shoulder_only)] {
        crowd.character(character).unwrap().seek(LayerId::BASE, 0.0).unwrap();
        crowd.set_detail(character, detail).unwrap();
        crowd.advance(1.0, &Executor::serial()).unwrap();
        assert_hits(&mut crowd, down_from(0.0, 0.0), 1, 7.75);
    }
}

#[test]
fn ties_go_to_the_lowest_row_and_box_and_flat_or_nan_characters_are_passed() {
    let mut crowd = armed(&[]);
    crowd.add_hit_box(crowd.hit_boxes()[0]).unwrap();
    let turned = Transform::from_rotation(Quat::from_rotation_x(0.3));
    let flat = turned.with_scale(Vec3::new(1.0, 2.0, 0.0)).to_affine() * turned.to_affine();
    for root in [Affine::from_rows([[f32::NAN; 4]; 3]), Affine::from_rows([[0.0; 4]; 3]), flat] {
        crowd.spawn(root, Playback::REST).unwrap();
        let ragdoll = crowd.spawn(root, Playback::REST).unwrap();
        crowd.override_joint(ragdoll, 1, Affine::IDENTITY, 1.0).unwrap();
    }
    crowd.despawn(crowd.rows().handle(5).unwrap()).unwrap();
    let hand = flat.transform_point(Vec3::new(1.0, 1.0, 0.0));
    assert_eq!(crowd.cast_ray(&Ray::new(hand + Vec3::unit_z(), -Vec3::unit_z())), None);

    let twins = [(); 20].map(|()| crowd.spawn(Affine::IDENTITY, Playback::REST).unwrap());
    let rays: Vec<_> = (0..20).map(|row| down_from(1.0, 0.0).ignoring(row)).collect();
    let mut hits = [None; 20];
    crowd.cast_rays(&rays, &mut hits, &Executor::serial()).unwrap();
    for (ignored, hit) in hits.map(Option::unwrap).into_iter().enumerate() {
        let first = twins[usize::from(ignored == twins[0].row())];
        assert_eq!((hit.character, hit.hit_box.index(), hit.distance), (first, 0, 8.75));
    }
}

#[test]
fn one_clips_box_is_what_it_sweeps_and_follows_the_root() {
    let mut crowd = arm(&[[-30.0, 30.0]]);
    let character = crowd.spawn(Affine::IDENTITY, FIRST).unwrap();
    let bounds = crowd.bounds(character, Pose::Current).unwrap();
    assert_snug(bounds, [0.0, 0.5, 0.0], [1.0, 1.5, 0.0], 0.03);

    crowd.set_bounds_margin(0.5).unwrap();
    let root = Transform::from_xyz(10.0, 0.0, 0.0).with_scale(Vec3::new(-2.0, 1.0, 1.0));
    crowd.character(character).unwrap().set_root(root);
    let bounds = crowd.bounds(character, Pose::Current).unwrap();
    assert_snug(bounds, [7.0, 0.0, -0.5], [11.0, 2.0, 0.5], 0.06);
}

#[test]
fn a_blend_that_leaves_both_clips_boxes_gets_the_ball_of_its_bones() {
    // Either clip has the hand at x = 0.17, and their blend has it at x = 1.
    let mut crowd = arm(&[[80.0, 80.0], [-80.0, -80.0]]);
    let alone = crowd.spawn(Affine::IDENTITY, FIRST).unwrap();
    let blended = crowd.spawn(Affine::IDENTITY, Playback::blend(FIRST, SECOND, 0.5)).unwrap();
    assert!(crowd.bounds(alone, Pose::Current).unwrap().max.x < 0.18);
    let bounds = crowd.bounds(blended, Pose::Current).unwrap();
    assert_snug(bounds, [-1.0, 0.0, -1.0], [1.0, 2.0, 1.0], 0.01);
}

#[test]
fn additive_layers_add_up_and_late_definitions_count() {
    let mut crowd = arm(&[[0.0, 0.0]]);
    let character = crowd.spawn(Affine::IDENTITY, FIRST).unwrap();
    crowd.bounds(character, Pose::Current).unwrap();
    let mut grow = ClipDef::new("grow");
    grow.add_track(Track::translation(0, &[0.0], &[Vec3::new(1.0, 1.0, 0.0)]));
    grow.add_track(Track::scale(0, &[0.0], &[Vec3::broadcast(2.0)]));
    grow.add_track(Track::translation(1, &[0.0], &[Vec3::new(1.5, 0.0, 0.0)]));
    crowd.add_clip(Clip::bake(crowd.skeleton(), &grow, &BakeOptions::default()).unwrap()).unwrap();
    crowd.bounds(character, Pose::Current).unwrap();
    let layer = crowd.add_layer(&LayerDef::additive("more")).unwrap();
    for layer in [LayerId::BASE, layer] {
        crowd.character(character).unwrap().play(layer, SECOND).unwrap();
    }
    // The shoulder is at x = 2 with a scale of 4, and the hand 2 of its units further.
    let bounds = crowd.bounds(character, Pose::Current).unwrap();
    assert_snug(bounds, [-8.0, -7.0, -8.0], [10.0, 9.0, 8.0], 0.02);
}

#[test]
fn a_ragdoll_is_bounded_and_hit_where_it_lies() {
    let mut crowd = armed(&[]);
    let character = crowd.spawn(Affine::IDENTITY, Playback::REST).unwrap();
    crowd.override_joint(character, 0, Transform::from_xyz(50.0, 0.0, 0.0), 1.0).unwrap();
    let bounds = crowd.bounds(character, Pose::Current).unwrap();
    assert_snug(bounds, [49.9, -0.25, -0.25], [51.25, 0.25, 0.25], 1e-3);
    assert_hits(&mut crowd, down_from(51.0, 0.0), 1, 9.75);
}

#[test]
fn bad_input_is_refused_and_changes_nothing() {
    let mut crowd = arm(&[]);
    let character = crowd.spawn(Affine::IDENTITY, Playback::REST).unwrap();
    let before = crowd.bounds(character, Pose::Current);
    let mesh = Mesh::new(MeshDef::new([Vec3::one()]).with_influences(1, [2], [1.0])).unwrap();
    let errors = [
        crowd.add_hit_box(HitBox::sphere(2, Vec3::zero(), 1.0)).unwrap_err(),
        crowd.add_hit_box(HitBox::sphere(0, Vec3::broadcast(f32::NAN), 1.0)).unwrap_err(),
        crowd.add_hit_box(HitBox::sphere(0, Vec3::zero(), -1.0)).unwrap_err(),
        crowd.set_bounds_margin(f32::INFINITY).unwrap_err(),
        crowd.enclose_mesh(&mesh, 1).unwrap_err(),
    ];
    let messages = [
        "there is no joint 2; the count is 2",
        "the hit box's place is not finite",
        "the hit box's radius is -1, but must be finite and not negative",
        "the margin is inf, but must be finite and not negative",
        "there is no skin 1; the count is 1",
    ];
    assert_eq!(errors.map(|error| error.to_string()), messages);
    assert!(matches!(crowd.enclose_mesh(&mesh, 0), Err(CrowdError::Length(_))));
    assert!(crowd.write_bounds(Pose::Current, &mut [], &Executor::serial()).is_err());
    assert!(crowd.cast_rays(&[], &mut [None], &Executor::serial()).is_err());
    assert_eq!(crowd.bounds(character, Pose::Current), before);
    assert_eq!(crowd.cast_ray(&down_from(0.0, 0.0)), None);
    crowd.despawn(character).unwrap();
    assert!(crowd.bounds(character, Pose::Current).is_err());
}
