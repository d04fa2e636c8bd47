//! The hash of a crowd whose gate closes, which every machine must give. `.ci/extended` runs this on others too.

use phalanx::animation::{Crowd, LocomotionDef, Movement, Player};
use phalanx::demo::Humanoid;
use phalanx::math::{Affine, Random, Vec3};
use phalanx::navigation::{Body, Link, Obstacle, Order};
use phalanx::world::{KindDef, World, WorldOptions};
use phalanx::{Backend, Executor, Handle};

use crate::shapes::Shapes;

const HASH: u64 = 0x8361_0638_22d5_85d2;
const CLOSES: u64 = 150;
const STEPS: u64 = 600;

/// A yard with a wall along x = 12, which has a gateway, a gap and a ladder; and beyond it a ramp up to a terrace.
fn castle() -> World {
    static WORLD: std::sync::LazyLock<World> = std::sync::LazyLock::new(|| {
        let humanoid = Humanoid::new();
        let mut crowd = Crowd::new(humanoid.skeleton().clone());
        let clips = [0, 1, 2].map(|it| crowd.add_clip(humanoid.clips()[it].clone()).unwrap());
        crowd.add_locomotion(&LocomotionDef::new("move", clips)).unwrap();
        crowd.set_movement(Movement::new(Body::default())).unwrap();
        let mut world = World::new(WorldOptions::default(), ()).unwrap();
        world.add_kind(KindDef::new("soldier", crowd)).unwrap();

        let (across, wall) = ([0.0, 20.0], [12.0, 13.0]);
        let ground = Shapes::default().floor([0.0, 16.0], across, 0.0);
        let ground = ground.ramp([16.0, 20.0], across, [0.0, 1.3]).floor([20.0, 28.0], across, 1.3);
        let mut level = ground.block(wall, [0.0, 6.0], 1.5).block(wall, [9.0, 17.0], 1.5).level();
        let ladder = Link::new(Vec3::new(11.0, 0.0, 1.5), Vec3::new(14.0, 0.0, 1.5));
        level.add_link(ladder.with_cost(3.0)).unwrap();
        world.set_level(Some(level));
        world
    });
    WORLD.clone()
}

fn soldiers(world: &World) -> Vec<Handle> {
    world.kinds()[0].rows().handles().collect()
}

fn mustered() -> World {
    let (mut world, mut random) = (castle(), Random::new(1));
    let (kind, moving) = (world.find_kind("soldier").unwrap(), world.find_clip("move").unwrap());
    for index in 0..70u8 {
        let place = Vec3::new(1.0 + f32::from(index / 10), 0.0, 3.0 + f32::from(index % 10));
        let root = Affine::from_translation(place);
        let soldier = world.spawn(kind, 0, root, Player::looping(moving)).unwrap();
        let body = Body::default().with_radius(random.real(0.3, 0.5));
        world.set_body(soldier, body.with_speed(random.real(2.0, 4.0))).unwrap();
        let order = match index % 10 {
            1 => Order::chase(soldiers(&world)[0]),
            2 => Order::go_to(Vec3::new(26.0, 1.3, random.real(1.0, 19.0))),
            _ => Order::go_to(Vec3::new(23.0, 1.3, 8.0)),
        };
        world.order(soldier, order).unwrap();
    }
    world
}

fn close(world: &mut World, z: f32) {
    let gate = Obstacle::cuboid(Vec3::new(12.5, 1.0, z), Vec3::new(0.4, 1.0, 1.6));
    world.level_mut().unwrap().add_obstacle(gate.with_turn(0.1)).unwrap();
}

fn run_to(step: u64, world: &mut World, executor: &Executor) {
    while world.step_count() < step {
        if world.step_count() == CLOSES {
            close(world, 7.5);
        }
        world.simulate(executor).unwrap();
    }
}

fn inside(world: &World) -> usize {
    soldiers(world).into_iter().filter(|&it| world.position(it).unwrap().x > 13.0).count()
}

#[test]
fn the_hash_holds_on_every_back_end() {
    for backend in Backend::available() {
        let (mut world, executor) = (mustered(), Executor::serial().with_backend(backend).unwrap());
        run_to(CLOSES, &mut world, &executor);
        let through_the_gate = inside(&world);
        run_to(STEPS, &mut world, &executor);
        assert!((1..30).contains(&through_the_gate) && inside(&world) > 45);
        assert!(world.state_hash() == HASH, "{backend}: {:#x}", world.state_hash());
    }
}

#[test]
fn the_hash_holds_through_rollbacks_and_other_worlds() {
    let (mut world, executor, mut bytes) = (mustered(), Executor::serial(), Vec::new());
    for (round, step) in (1..STEPS).step_by(48).enumerate() {
        run_to(step, &mut world, &executor);
        world.save(&mut bytes);
        close(&mut world, 18.5);
        world.despawn(soldiers(&world)[round]).unwrap();
        run_to(step + 9, &mut world, &executor);
        if round % 3 == 0 {
            world = castle();
        }
        world.restore(&bytes).unwrap();
    }
    run_to(STEPS, &mut world, &executor);
    assert_eq!(world.state_hash(), HASH);
}

#[test]
fn the_fixture_opens_whole_and_walks_on() {
    let (fixture, mut bytes) = (include_bytes!("../fixtures/gate-2.snapshot"), Vec::new());
    let mut world = castle();
    world.restore(fixture).unwrap();
    world.save(&mut bytes);
    assert!(bytes == fixture && world.level().unwrap().obstacles().count() == 1);
    run_to(STEPS, &mut world, &Executor::serial());
    assert!(inside(&world) > 45);
}
