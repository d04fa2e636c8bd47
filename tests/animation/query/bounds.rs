//! Bounds against posed joints and skinned vertices.

use phalanx::Executor;
use phalanx::animation::skinning::{Mesh, MeshDef, MorphTarget, VertexBuffers};
use phalanx::animation::*;
use phalanx::math::{Aabb, Affine, Random, Vec3};

use crate::common::effort;
use crate::common::same_everywhere;
use crate::pose::fixtures::{self, vector};
use crate::query::crowds::*;

#[test]
fn bounds_hold_joints_and_hit_boxes_in_both_poses() {
    let executor = &Executor::serial();
    for seed in 0..effort(60) {
        let (mut crowd, mut drawn) = (crowd(seed, 50), Vec::new());
        for frame in 0..6 {
            crowd.advance(0.13, executor).unwrap();
            let (joints, shown_before) = (current(&crowd), drawn.clone());
            let now = all_bounds(&mut crowd, Pose::Current, executor);
            let before = all_bounds(&mut crowd, Pose::Drawn, executor);
            draw(&mut crowd, &mut drawn);
            let after = all_bounds(&mut crowd, Pose::Drawn, executor);
            for row in 0..now.len() {
                let Some(handle) = crowd.rows().handle(row) else {
                    assert_eq!([now[row], after[row]], [Aabb::EMPTY; 2]);
                    continue;
                };
                let (case, interval) =
                    ((seed, frame, row), crowd.detail(handle).unwrap().interval());
                assert_holds(now[row], exact_bounds(&crowd, &joints, row), case);
                let shown = exact_bounds(&crowd, if interval == 0 { &joints } else { &drawn }, row);
                assert_holds(before[row], shown, case);
                assert_holds(after[row], shown, case);
                if interval > 1 && frame > 0 {
                    assert_holds(before[row], exact_bounds(&crowd, &shown_before, row), case);
                }
                assert_eq!(crowd.bounds(handle, Pose::Drawn), Ok(after[row]));
            }
        }
    }
}

/// With these seeds, a fade is kept on its arc at a joint that the sampled clips leave at rest.
#[test]
fn bounds_do_not_depend_on_who_was_posed_before() {
    let executor = &Executor::serial();
    for seed in [10, 30] {
        let mut crowd = crowd(seed, 50);
        for frame in 0..6 {
            crowd.advance(0.13, executor).unwrap();
            draw(&mut crowd, &mut Vec::new());
            let all = all_bounds(&mut crowd, Pose::Current, executor);
            for handle in handles(&crowd) {
                let alone = crowd.clone().bounds(handle, Pose::Current).unwrap();
                let others = [all[handle.row()], crowd.bounds(handle, Pose::Current).unwrap()];
                assert_eq!(others, [alone; 2], "{:?}", (seed, frame, handle));
            }
        }
    }
}

#[test]
fn a_clips_box_holds_it_between_keys_and_far_from_the_origin() {
    for seed in 0..30 {
        let (mut crowd, random) = (crowd(seed, 0), &mut Random::new(seed));
        for _ in 0..300 {
            let player = Player::clamped(ClipId::from_index(random.below(fixtures::CLIPS)));
            let root = Affine::from_translation(Vec3::broadcast([0.0, 3e4][random.below(2)]));
            crowd.spawn(root, player.at(random.real(0.0, 1.5))).unwrap();
        }
        let joints = current(&crowd);
        for (row, bounds) in (0..).zip(all_bounds(&mut crowd, Pose::Current, &Executor::serial())) {
            assert_holds(bounds, exact_bounds(&crowd, &joints, row), (seed, row));
        }
    }
}

#[test]
fn bounds_hold_an_enclosed_mesh_at_any_morph_weights() {
    let executor = &Executor::serial();
    for seed in 0..20 {
        let (mut crowd, random) = (crowd(seed, 30), &mut Random::new(seed));
        let skeleton = crowd.skeleton().clone();
        let (skin, count) = (&skeleton.skins()[0], skeleton.joint_count());
        if skin.joints().is_empty() {
            continue;
        }
        let [positions, a, b] = [(); 3].map(|()| [(); 6].map(|()| vector(random, -1.0, 1.0)));
        let slots = [(); 12].map(|()| random.below(skin.joints().len()) as u32);
        let def = MeshDef::new(positions)
            .with_influences(2, slots, [(); 12].map(|()| random.real(0.01, 1.0)))
            .with_morph_target(MorphTarget::new().with_positions(a))
            .with_morph_target(MorphTarget::new().with_positions(b));
        let mesh = Mesh::new(def).unwrap();
        // What was measured without the mesh must not be used with it.
        all_bounds(&mut crowd, Pose::Current, executor);
        crowd.enclose_mesh(&mesh, 0).unwrap();
        crowd.advance(0.3, executor).unwrap();
        let (joints, bounds) = (current(&crowd), all_bounds(&mut crowd, Pose::Current, executor));
        for row in handles(&crowd).into_iter().map(|handle| handle.row()) {
            let mut palette = vec![Affine::IDENTITY; skin.joints().len()];
            skin.write_palette(&joints[row * count..][..count], &mut palette).unwrap();
            let (mut skinned, weights) =
                (positions, [(); 2].map(|()| random.below(3) as f32 / 2.0));
            mesh.skin(&palette, &weights, VertexBuffers::new(&mut skinned), executor).unwrap();
            assert_holds(bounds[row], Aabb::from_points(skinned), (seed, row));
        }
    }
}

#[test]
fn bounds_have_the_same_bits_everywhere() {
    let crowd = crowd(3, 5000);
    same_everywhere(|executor| {
        let bounds = all_bounds(&mut crowd.clone(), Pose::Drawn, executor);
        crate::common::bits(bytemuck::cast_slice(&bounds))
    });
}
