//! What cameras decide: culling, instances, shared poses and buffers that take turns.

mod buffers;
mod culling;
mod shared;

use phalanx::animation::*;
use phalanx::demo::Humanoid;
use phalanx::math::{Affine, Random, Transform, Vec3};
use phalanx::{Executor, Handle};

const STEP: f32 = 1.0 / 60.0;

/// Humanoids who can play `idle`, `walk`, `run`, `attack`, a line `move` by `speed`, and a plane `strafe`.
fn humanoids() -> Crowd {
    let model = Humanoid::new();
    let mut crowd = Crowd::new(model.skeleton().clone());
    let [idle, walk, run, attack] =
        [0, 1, 2, 3].map(|at| crowd.add_clip(model.clips()[at].clone()).unwrap());
    crowd
        .add_blend_space(&BlendSpaceDef::line(
            "move",
            "speed",
            [(0.0, idle), (1.0, walk), (3.0, run)],
        ))
        .unwrap();
    let corners = [([0.0, 0.0], idle), ([2.0, 0.0], walk), ([2.0, 2.0], run), ([0.0, 2.0], attack)];
    crowd
        .add_blend_space(&BlendSpaceDef::plane(
            "strafe",
            ["speed", "side"],
            corners.map(|(at, clip)| (at.into(), clip)),
        ))
        .unwrap();
    crowd
        .add_socket("hand", model.skeleton().find("right_hand").unwrap(), Affine::IDENTITY)
        .unwrap();
    crowd
}

fn spawn(crowd: &mut Crowd, x: f32, clip: &str) -> Handle {
    let player = Player::looping(crowd.find_clip(clip).unwrap());
    crowd.spawn(Transform::from_xyz(x, 0.0, 0.0), player).unwrap()
}

fn cull(crowd: &mut Crowd, eye: f32, policy: &DetailPolicy) -> Vec<Vec<Handle>> {
    let cameras = [Camera::all_around(Vec3::unit_x() * eye)];
    crowd.cull(&cameras, policy, &PaletteOptions::default(), &Executor::serial()).unwrap();
    crowd.instances().iter().map(|level| level.characters().to_vec()).collect()
}

fn near_and_far(reach: f32) -> DetailPolicy {
    DetailPolicy::new().with_level(reach, Detail::FULL).with_level(f32::INFINITY, Detail::SHARED)
}
