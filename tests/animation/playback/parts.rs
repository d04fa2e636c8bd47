//! Rigid parts in palettes, bounds and snapshots.

use phalanx::animation::*;
use phalanx::math::{Aabb, Affine, Quat, Transform, Vec3};
use phalanx::snapshot::{Persist, Snapshot};

use crate::common::same_everywhere;
use crate::playback::stage::{assert_alike, bake};

/// More parts than one word has bits. The last is a lance that reaches 3 m from a hand which swings.
fn lancers(count: usize) -> (Crowd, Vec<phalanx::Handle>) {
    let mut def = SkeletonDef::new();
    def.add_joint(JointDef::new("hand", Some(1), Transform::from_xyz(1.0, 0.0, 0.0)));
    def.add_joint(JointDef::new("body", None, Transform::IDENTITY));
    def.add_skin(SkinDef::new("skin", [1]));
    (0..39).for_each(|at| {
        _ = def.add_part(Part::new(
            format!("stud {at}"),
            1,
            Aabb::around(Vec3::zero(), Vec3::zero()),
        ))
    });
    def.add_part(Part::new("lance", 0, Aabb::new(Vec3::zero(), Vec3::new(0.0, 0.0, 3.0))));
    let mut crowd = Crowd::new(Skeleton::new(def).unwrap());
    let swing = Track::rotation(1, &[0.0, 1.0], &[0.0, 2.0].map(Quat::from_rotation_x));
    let swing = Player::looping(crowd.add_clip(bake(crowd.skeleton(), [swing])).unwrap());
    let spawn = |at: usize| {
        let playing = swing.at(at as f32 / count as f32);
        let playback = if at.is_multiple_of(2) {
            playing.into()
        } else {
            Playback::blend(playing, swing, 0.3)
        };
        crowd.spawn(Transform::from_xyz(at as f32, 0.0, 0.0), playback).unwrap()
    };
    let all = (0..count).map(spawn).collect();
    (crowd, all)
}

#[test]
fn a_palette_has_the_skins_and_then_the_parts_that_are_worn() {
    let (mut crowd, all) = lancers(37);
    let lance = crowd.find_part("lance").unwrap();
    all.iter()
        .step_by(3)
        .for_each(|&who| crowd.character(who).unwrap().wear(lance, false).unwrap());
    let (mut bytes, mut restored) = (Vec::new(), lancers(2).0);
    Snapshot::write(&mut bytes, |out| crowd.save(out));
    restored.restore(Snapshot::open(&bytes).unwrap().root()).unwrap();

    let options = PaletteOptions::default().with_matrices(Matrices::SkinsAndParts);
    let palettes = same_everywhere(|executor| {
        let mut palettes = vec![Affine::IDENTITY; 37 * 41];
        restored
            .clone()
            .write_palettes(&options, bytemuck::cast_slice_mut(&mut palettes), executor)
            .unwrap();
        palettes
    });
    for (who, palette) in all.into_iter().zip(palettes.chunks(41)) {
        let mut joints = [Affine::IDENTITY; 2];
        crowd.write_joints(who, &mut joints).unwrap();
        palette[..40].iter().for_each(|&matrix| assert_alike(matrix, joints[0]));
        assert_eq!(restored.wears(who, lance), Ok(who.row() % 3 != 0));
        match who.row() % 3 {
            0 => assert_eq!(palette[40].columns()[..3], [Vec3::zero(); 3]),
            _ => assert_alike(palette[40], joints[1]),
        }
    }
}

#[test]
fn bounds_hold_the_parts() {
    let (crowd, all) = lancers(20);
    for who in all {
        let mut joints = [Affine::IDENTITY; 2];
        crowd.write_joints(who, &mut joints).unwrap();
        let (tip, bounds) = (
            joints[1].transform_point(Vec3::unit_z() * 3.0),
            crowd.bounds(who, Pose::Current).unwrap(),
        );
        assert!(
            (0..3).all(|axis| (bounds.min[axis]..=bounds.max[axis]).contains(&tip[axis])),
            "{tip:?} {bounds:?}"
        );
    }
}
