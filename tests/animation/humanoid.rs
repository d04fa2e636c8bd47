//! The generated character.

use crate::common;
use std::sync::LazyLock;

use crate::common::assert_close;
use bytemuck::cast_slice;
use phalanx::Executor;
use phalanx::animation::Clip;
use phalanx::animation::skinning::VertexBuffers;
use phalanx::demo::Humanoid;
use phalanx::math::{Affine, Transform, Vec3};

static HUMANOID: LazyLock<Humanoid> = LazyLock::new(Humanoid::new);

fn key_times(clip: &Clip) -> impl Iterator<Item = f32> {
    (0..=(clip.duration() * 30.0).round() as u32).map(|key| key as f32 / 30.0)
}

fn local_pose(clip: &Clip, time: f32) -> Vec<Transform> {
    let mut pose = HUMANOID.skeleton().rest_pose().to_vec();
    clip.sample(time, &mut pose).unwrap();
    pose
}

fn model_pose(clip: &Clip, time: f32) -> Vec<Affine> {
    let mut model = vec![Affine::IDENTITY; HUMANOID.skeleton().joint_count()];
    HUMANOID.skeleton().local_to_model(&local_pose(clip, time), &mut model).unwrap();
    model
}

fn place(joint: &str, clip: &Clip, time: f32) -> Vec3 {
    model_pose(clip, time)[HUMANOID.skeleton().find(joint).unwrap()].translation()
}

fn vertices(clip: &Clip, time: f32) -> Vec<Vec3> {
    let model = model_pose(clip, time);
    let mut palette = model.clone();
    HUMANOID.skeleton().skins()[0].write_palette(&model, &mut palette).unwrap();
    let mut positions = HUMANOID.mesh().positions().to_vec();
    let out = VertexBuffers::new(&mut positions);
    HUMANOID.mesh().skin(&palette, &[], out, &Executor::serial()).unwrap();
    positions
}

fn heights(positions: &[Vec3]) -> [f32; 2] {
    [f32::min, f32::max].map(|pick| positions.iter().map(|p| p.y).reduce(pick).unwrap())
}

#[test]
fn it_has_60_joints_in_one_skin_and_stands_on_the_ground_facing_z() {
    let skeleton = HUMANOID.skeleton();
    assert_eq!(skeleton.joint_count(), 60);
    assert_eq!(skeleton.skins()[0].joints(), Vec::from_iter(0..60));
    assert_close(&heights(HUMANOID.mesh().positions()), &[0.0, 1.8], 1e-3);
    let toes = place("left_toes", &HUMANOID.clips()[0], 0.0);
    assert!(toes.x > 0.1 && toes.z > 0.1, "{toes:?}");
}

#[test]
fn every_clip_ends_as_it_starts_and_moves_24_joints() {
    let names: Vec<_> = HUMANOID.clips().iter().map(|clip| clip.name()).collect();
    assert_eq!(names, ["idle", "walk", "run", "attack"]);
    for clip in HUMANOID.clips() {
        let [start, end] = [0.0, clip.end()].map(|time| model_pose(clip, time));
        assert_close(cast_slice(&end), cast_slice(&start), 2e-4);
        let poses: Vec<_> = key_times(clip).map(|time| local_pose(clip, time)).collect();
        let moving = (0..60).filter(|&joint| poses.iter().any(|p| p[joint] != poses[0][joint]));
        // Toes that stay on the ground do not bend.
        assert!((22..=24).contains(&moving.count()), "{}", clip.name());
    }
}

#[test]
fn feet_neither_sink_nor_hover() {
    for clip in HUMANOID.clips() {
        let flight = if clip.name() == "run" { 0.15 } else { 0.01 };
        for time in key_times(clip).take(33) {
            let [lowest, _] = heights(&vertices(clip, time));
            assert!((-0.01..flight).contains(&lowest), "{} at {time}: {lowest}", clip.name());
        }
    }
}

#[test]
fn a_planted_foot_moves_back_at_the_stated_speed() {
    for (clip, speed, keys) in [(1, Humanoid::WALK_SPEED, 4..19), (2, Humanoid::RUN_SPEED, 2..7)] {
        let toes = |key: i32| place("left_toes", &HUMANOID.clips()[clip], key as f32 / 30.0);
        for key in keys {
            let step = toes(key + 1) - toes(key);
            assert_close(step.as_slice(), &[0.0, 0.0, -speed / 30.0], 1e-3);
        }
    }
}

#[test]
fn the_mesh_is_closed_and_faces_outwards() {
    let mesh = HUMANOID.mesh();
    assert!((1_400..1_700).contains(&mesh.vertex_count()));
    let edges = HUMANOID.triangles().iter().flat_map(|&[a, b, c]| [(a, b), (b, c), (c, a)]);
    let edges: std::collections::BTreeSet<_> = edges.collect();
    assert_eq!(edges.len(), 3 * HUMANOID.triangles().len());
    assert!(edges.iter().all(|&(from, to)| edges.contains(&(to, from))));

    let corners = HUMANOID.triangles().iter().map(|t| t.map(|at| mesh.positions()[at as usize]));
    let litres: f32 = corners.map(|[a, b, c]| a.dot(b.cross(c)) * 1000.0 / 6.0).sum();
    assert!((60.0..90.0).contains(&litres), "{litres}");
    for (normal, tangent) in mesh.normals().iter().zip(mesh.tangents()) {
        let tangent = tangent.xyz();
        assert_close(&[normal.mag(), tangent.mag(), normal.dot(tangent)], &[1.0, 1.0, 0.0], 1e-5);
    }
}

#[test]
fn it_has_the_same_bits_on_every_platform() {
    let mesh = HUMANOID.mesh();
    let mut floats: Vec<f32> = [cast_slice(mesh.normals()), cast_slice(mesh.tangents())].concat();
    for clip in HUMANOID.clips() {
        floats.extend(cast_slice::<_, f32>(&vertices(clip, 0.4)));
    }
    let mix = |hash: u64, bits| (hash ^ u64::from(bits)).wrapping_mul(0x100_0000_01b3);
    assert_eq!(common::bits(&floats).into_iter().fold(0, mix), 0x5f07_426c_461d_fe8d);
}

#[test]
fn the_travelling_clips_have_the_same_poses_and_carry_their_speed() {
    let speeds = [Humanoid::WALK_SPEED, Humanoid::RUN_SPEED];
    let pairs = HUMANOID.travelling_clips().into_iter().zip(&HUMANOID.clips()[1..]);
    for ((travelling, in_place), speed) in pairs.zip(speeds) {
        let motion = travelling.root_motion(0.0, 0.5);
        assert!((motion.translation - Vec3::unit_z() * speed * 0.5).mag() < 1e-4, "{motion:?}");
        for time in [0.0, 0.21, 0.6] {
            let apart = place("left_toes", &travelling, time) - place("left_toes", in_place, time);
            assert!(apart.mag() < 1e-3, "{} at {time}", in_place.name());
        }
    }
}

#[test]
fn the_aim_holds_the_right_hand_out_in_front() {
    let hand = place("right_hand", &HUMANOID.aim_clip(), 0.0);
    assert!(hand.z > 0.5 && (1.25..1.5).contains(&hand.y), "{hand:?}");
}
