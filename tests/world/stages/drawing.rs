//! A draw finds sockets while it poses. Its two stages, run apart, are the oracle.

use std::sync::Arc;
use std::time::Duration;

use phalanx::animation::*;
use phalanx::demo::{Humanoid, Skirmish};
use phalanx::math::{Affine, Quat, Random, Transform, Vec3};
use phalanx::scene::SceneNode;
use phalanx::world::{KindDef, Stage, World, WorldOptions};
use phalanx::{Executor, Handle};

use crate::common::{backends, bits, pool};
use crate::stages::arena::{self, Assets};

/// Every palette, and every drawn node that is visible.
fn picture<N>(world: &World<N>) -> Vec<u32> {
    let scene = world.scene(Pose::Drawn);
    let nodes: Vec<Affine> = scene.visible().map(|node| scene.world(node).unwrap()).collect();
    let palettes = world.kinds().iter().map(|kind| kind.palettes());
    palettes.chain([bytemuck::cast_slice(&nodes)]).flat_map(bits).collect()
}

fn draw_apart<N: phalanx::world::WorldNode>(world: &mut World<N>, executor: &Executor) {
    world.run_stage(Stage::Poses, executor).unwrap();
    world.run_stage(Stage::DrawnSockets, executor).unwrap();
}

#[test]
fn a_game_looks_the_same_with_spawns_riders_ik_and_skipped_frames() {
    for (seed, executor) in (1..).zip(backends()) {
        let mut twins = [(); 2].map(|()| (arena::world(Assets::default()), Random::new(seed)));
        for frame in 0..200 {
            for (world, random) in &mut twins {
                (0..3).for_each(|_| arena::meddle(world, random, 20));
                for _ in 0..world.steps_due(Duration::from_millis(70)) {
                    world.simulate(&executor).unwrap();
                }
                if frame % 50 > 20 {
                    world.interpolate(&executor).unwrap();
                }
            }
            let [(together, _), (apart, _)] = &mut twins;
            together.draw(&executor).unwrap();
            draw_apart(apart, &executor);
            assert_eq!(picture(together), picture(apart), "frame {frame}");
        }
        let [together, apart] = twins.map(|(world, _)| world.memory().animation);
        assert!(together > apart, "no socket was carried");
    }
}

#[test]
fn a_crowd_that_threads_share_looks_the_same() {
    let mut skirmish = Skirmish::new(&(&Humanoid::new()).into(), WorldOptions::default()).unwrap();
    skirmish.muster(1100, 1).unwrap();
    let mut apart = skirmish.clone();
    for executor in [Executor::rayon(), Executor::rayon(), Executor::serial()] {
        pool(3).install(|| skirmish.step(&executor)).unwrap();
        apart.simulate(&Executor::serial()).unwrap();
        draw_apart(apart.world_mut(), &Executor::serial());
        assert!(picture(skirmish.world()) == picture(apart.world()));
    }
}

const SOCKETS: usize = 70;

/// A chain of six joints that all turn, whose skin lacks the last two, with sockets all along it.
fn snakes(options: PaletteOptions) -> (World, Vec<Handle>, JointSetId) {
    let mut def = SkeletonDef::new();
    let mut clip = ClipDef::new("coil");
    for joint in 0..6usize {
        let rest = Transform::from_xyz(0.0, 0.5, 0.0);
        def.add_joint(JointDef::new(format!("{joint}"), joint.checked_sub(1), rest));
        let turns = [Quat::IDENTITY, Quat::from_rotation_z(0.2 + 0.1 * joint as f32)];
        clip.add_track(Track::rotation(joint, &[0.0, 1.0], &turns));
    }
    def.add_skin(SkinDef::new("skin", [3, 0, 1, 2]));
    let skeleton = Arc::new(Skeleton::new(def).unwrap());
    let mut crowd = Crowd::new(skeleton.clone());
    let clip = Clip::bake(&skeleton, &clip, &BakeOptions::default()).unwrap();
    let clip = crowd.add_clip(clip).unwrap();
    for socket in 0..SOCKETS {
        let offset = Affine::from_translation(Vec3::unit_x() * (socket / 6) as f32);
        crowd.add_socket(&format!("{socket}"), socket % 6, offset).unwrap();
    }
    let head = crowd.add_joint_set(&JointMask::ALL.with_branch(2, 0.0)).unwrap();

    let mut world = World::new(WorldOptions::default(), ()).unwrap();
    let kind = world.add_kind(KindDef::new("snake", crowd).with_palettes(options)).unwrap();
    let spawn = |at: f32| {
        let (root, playing) = (Transform::from_xyz(at, 0.0, 1.0), Player::looping(clip).at(at));
        world.spawn(kind, 0, root, playing).unwrap()
    };
    let characters = (0..20).map(|index| 0.04 * index as f32).map(spawn).collect();
    (world, characters, head)
}

#[test]
fn any_sockets_look_the_same_with_any_palettes_and_detail() {
    let plain = PaletteOptions::default();
    for options in [
        plain,
        plain.with_placement(Placement::Packed),
        plain.with_matrices(Matrices::Joints).with_layout(Layout::ColumnMajor4x4),
        plain.with_space(Space::Model),
    ] {
        let (mut world, characters, head) = snakes(options);
        let (executor, mut random) = (Executor::serial(), Random::new(5));
        let mut worn: Vec<SceneNode> = Vec::new();
        for round in 0..14 {
            worn.drain(..).for_each(|node| world.scene_mut(Pose::Drawn).remove(node).unwrap());
            let sockets = [round % 6, random.below(SOCKETS), SOCKETS - 1].map(SocketId::from_index);
            for &character in &characters {
                let joints = [JointSetId::ALL, head][random.below(2)];
                let detail = Detail::every(random.below(4) as u8).with_joints(joints);
                let crowd = world.kind_mut(character).unwrap().crowd_mut();
                crowd.set_detail(character, detail).unwrap();
                worn.extend(sockets.map(|it| world.attach(character, it, Pose::Drawn).unwrap()));
            }
            for _ in 0..3 {
                world.simulate(&executor).unwrap();
                let mut apart = world.clone();
                world.draw(&executor).unwrap();
                draw_apart(&mut apart, &executor);
                assert_eq!(picture(&world), picture(&apart), "{options:?} in round {round}");
            }
        }
    }
}

#[test]
fn a_change_between_the_two_stages_moves_the_attachment() {
    let (mut world, characters, _) = snakes(PaletteOptions::default());
    let executor = Executor::serial();
    let socket = SocketId::from_index(0);
    let hats = characters.iter().map(|&it| world.attach(it, socket, Pose::Drawn).unwrap());
    let hats: Vec<_> = hats.collect();
    arena::steps(&mut world, 3);
    world.run_stage(Stage::Poses, &executor).unwrap();
    world.character(characters[0]).unwrap().set_root(Transform::from_xyz(9.0, 0.0, 0.0));
    world.run_stage(Stage::DrawnSockets, &executor).unwrap();
    let hat = world.scene(Pose::Drawn).world(hats[0]).unwrap();
    assert_eq!(hat.translation(), Vec3::new(9.0, 0.5, 0.0));
}
