//! Levels, routes and avoidance, alone and in a world.

mod avoidance;
mod changes;
mod geometry;
mod in_world;
mod nodes;
mod oracle;
mod orders;
mod restored;
mod routes;
mod tiles;

use phalanx::math::{Random, Vec3};
use phalanx::navigation::*;
use phalanx::{Executor, Handle};

use crate::shapes::Shapes;

const STEP: f32 = 1.0 / 30.0;
const RADIUS: f32 = 0.4;

fn at(x: f32, z: f32) -> Vec3 {
    Vec3::new(x, 0.0, z)
}

/// `#` is a wall, and a digit a cost.
fn drawn(rows: &[&str]) -> Level {
    let cost = |mark: char| mark.to_digit(10).map_or(u8::from(mark != '#'), |cost| cost as u8);
    let costs = Vec::from_iter(rows.concat().chars().map(cost));
    Level::from_tiles(rows[0].len(), &costs, &LevelOptions::default()).unwrap()
}

fn tiles(side: usize, is_open: impl Fn(usize, usize) -> bool) -> Vec<u8> {
    (0..side * side).map(|at| is_open(at % side, at / side).into()).collect()
}

fn square(side: usize, is_open: impl Fn(usize, usize) -> bool) -> Level {
    Level::from_tiles(side, &tiles(side, is_open), &LevelOptions::default()).unwrap()
}

/// A wall along x = 20, with doors 2 wide from z = 4 and from z = 34.
fn two_doors() -> Level {
    square(40, |x, z| x != 20 || [4, 5, 34, 35].contains(&z))
}

fn gate(z: f32) -> Obstacle {
    Obstacle::cuboid(Vec3::new(20.5, 1.0, z), Vec3::new(0.5, 1.0, 1.0))
}

/// Blocks of one to five tiles a side, over about a third of the ground.
fn rubble(side: usize, random: &mut Random) -> Vec<u8> {
    let mut costs = vec![1; side * side];
    for _ in 0..side * side / 22 {
        let [x, z, width, depth] = [side, side, 5, 5].map(|count| random.below(count));
        (z..side.min(z + depth + 1))
            .for_each(|z| costs[z * side..][x..side.min(x + width + 1)].fill(0));
    }
    costs
}

fn send(movers: &mut Movers, from: Vec3, body: Body, order: Order) -> Handle {
    let mover = movers.spawn(from, body).unwrap();
    movers.order(mover, order).unwrap();
    mover
}

fn walk(movers: &mut Movers, from: Vec3, to: Vec3) -> Handle {
    send(movers, from, Body::default(), Order::go_to(to))
}

/// Returns all that was reported. `watch` sees every step.
fn watch(movers: &mut Movers, seconds: f32, mut watch: impl FnMut(&Movers)) -> Vec<MoveEvent> {
    let mut events = Vec::new();
    for _ in 0..(seconds / STEP).round() as u32 {
        movers.step(STEP, &Executor::serial()).unwrap();
        events.extend(movers.events());
        watch(movers);
    }
    events
}

fn run(movers: &mut Movers, seconds: f32) -> Vec<MoveEventKind> {
    watch(movers, seconds, |_| {}).iter().map(|event| event.kind).collect()
}

fn status(movers: &Movers, mover: Handle) -> MoveStatus {
    movers.mover(mover).unwrap().status()
}

fn count(movers: &Movers, wanted: MoveStatus) -> usize {
    movers.rows().handles().filter(|&mover| status(movers, mover) == wanted).count()
}

fn places(movers: &Movers) -> Vec<Vec3> {
    movers.rows().handles().map(|mover| movers.position(mover).unwrap()).collect()
}

#[track_caller]
fn assert_near(got: Vec3, want: Vec3, distance: f32) {
    assert!((got - want).mag() <= distance, "{got:?} is not within {distance} of {want:?}");
}

/// The distance from a point to the nearest wall of a square of tiles, up to 1.
fn clearance(costs: &[u8], point: Vec3) -> f32 {
    let side = costs.len().isqrt() as i32;
    let around = (0..9).map(|it| [point.x as i32 + it % 3 - 1, point.z as i32 + it / 3 - 1]);
    let is_wall = |&[x, z]: &[i32; 2]| {
        !(0..side).contains(&x) || !(0..side).contains(&z) || costs[(z * side + x) as usize] == 0
    };
    let beyond = |at: f32, cell: i32| ((at - cell as f32 - 0.5).abs() - 0.5).max(0.0);
    let distance = |[x, z]: [i32; 2]| at(beyond(point.x, x), beyond(point.z, z)).mag();
    around.filter(is_wall).map(distance).fold(1.0, f32::min)
}

/// Walls squeeze some of them to within a rounding of each other.
#[test]
fn movers_who_all_but_coincide_walk_the_same_on_every_back_end() {
    let map =
        "height 6\nwidth 9\nmap\n....@....\n.TT.@.WW.\n.T..@..W.\n.T.....W.\n.GS.@.T..\n....@....";
    let level = Level::from_map(map, &LevelOptions::default()).unwrap();
    let hashes = Vec::from_iter(phalanx::Backend::available().map(|backend| {
        let (mut random, bounds) = (phalanx::math::Random::new(227), level.bounds());
        let mut point =
            || Vec3::from([0, 1, 2].map(|axis| random.real(bounds.min[axis], bounds.max[axis])));
        let (mut movers, executor) =
            (Movers::new(Some(level.clone())), Executor::serial().with_backend(backend).unwrap());
        for round in 0..5u8 {
            let (from, to, radius) = (point(), point(), 0.3 + 0.4 * f32::from(round % 3));
            match round {
                2 => _ = movers.level_mut().unwrap().add_link(Link::new(from, to)),
                3 | 4 => {
                    _ = movers
                        .level_mut()
                        .unwrap()
                        .add_obstacle(Obstacle::cylinder(to, radius, 1.0))
                }
                _ => {}
            }
            for order in [Order::go_to(to), Order::go_to(to), Order::flee(to, 20.0)] {
                send(&mut movers, from, Body::default().with_radius(radius).with_speed(9.0), order);
            }
            (0..8).for_each(|_| movers.step(0.05, &executor).unwrap());
        }
        movers.state_hash()
    }));
    assert!(hashes.iter().all(|it| *it == hashes[0]), "{hashes:x?}");
}
