//! How loose bounds are on a person. `--nocapture` shows the figures.

use phalanx::Executor;
use phalanx::animation::skinning::VertexBuffers;
use phalanx::animation::*;
use phalanx::demo::Humanoid;
use phalanx::math::{Aabb, Affine};

use crate::pose::fixtures::matrices;
use crate::query::crowds::{all_bounds, assert_holds};

/// The bounds of a playback at 60 phases, and the least box that holds all their vertices.
fn bounds_and_skin(humanoid: &Humanoid, playback: impl Fn(f32) -> Playback) -> [Aabb; 2] {
    let (mut crowd, mesh) = (Crowd::new(humanoid.skeleton().clone()), humanoid.mesh());
    for clip in humanoid.clips() {
        crowd.add_clip(clip.clone()).unwrap();
    }
    crowd.enclose_mesh(mesh, 0).unwrap();
    for phase in 0..60 {
        crowd.spawn(Affine::IDENTITY, playback(phase as f32 / 60.0)).unwrap();
    }
    let (mut skin, mut vertices) = (Aabb::EMPTY, mesh.positions().to_vec());
    for palette in matrices(&mut crowd, Matrices::Skin(0)).chunks(crowd.skeleton().joint_count()) {
        mesh.skin(palette, &[], VertexBuffers::new(&mut vertices), &Executor::serial()).unwrap();
        skin = skin.union(Aabb::from_points(vertices.iter().copied()));
    }
    [all_bounds(&mut crowd, Pose::Current, &Executor::serial())[0], skin]
}

#[test]
fn a_persons_bounds_are_near_its_skin() {
    let humanoid = Humanoid::new();
    let at = |clip: usize, phase: f32| {
        Player::looping(ClipId::from_index(clip)).at(phase * humanoid.clips()[clip].duration())
    };
    let check = |name: &str, [bounds, skin]: [Aabb; 2], room: f32| {
        let (size, least) = (bounds.max - bounds.min, skin.max - skin.min);
        println!("{name}: {:.2?} m around {:.2?} m", size.as_array(), least.as_array());
        assert_holds(bounds, skin, name);
        assert!((size - least).component_max() < room, "{name}");
    };
    for (index, clip) in humanoid.clips().iter().enumerate() {
        check(clip.name(), bounds_and_skin(&humanoid, |phase| at(index, phase).into()), 0.2);
    }
    let blend = |phase| Playback::blend(at(1, phase), at(2, phase), 0.5);
    check("walk and run", bounds_and_skin(&humanoid, blend), 2.5);
}
