//! Counts of navigation: eight steps of 1,000 agents who cross a hall of pillars to two goals.

use iai_callgrind::{library_benchmark, library_benchmark_group};
use phalanx::Executor;
use phalanx::math::Vec3;
use phalanx::navigation::{Body, Level, LevelOptions, Movers, Order};

use crate::executor;

const STEP: f32 = 1.0 / 30.0;

fn crossing(has_level: bool) -> (Movers, Executor) {
    let costs = Vec::from_iter((0..64 * 64).map(|at| u8::from(at % 8 != 7 || at / 64 % 8 != 7)));
    let level = Level::from_tiles(64, &costs, &LevelOptions::default()).unwrap();
    let (mut movers, executor) = (Movers::new(has_level.then_some(level)), executor());
    for index in 0..1000u16 {
        let [x, z] = [index % 32, index / 32].map(|at| 8.0 + 1.5 * f32::from(at));
        let mover = movers.spawn(Vec3::new(x, 0.0, z), Body::default()).unwrap();
        let goal = Vec3::new(2.0 + 60.0 * f32::from(index / 32 % 2), 0.0, 32.0);
        movers.order(mover, Order::go_to(goal)).unwrap();
    }
    (0..30).for_each(|_| movers.step(STEP, &executor).unwrap());
    (movers, executor)
}

// Returns the movers so that dropping them is not counted.
#[library_benchmark(setup = crossing)]
#[bench::open(false)]
#[bench::level(true)]
fn step((mut movers, executor): (Movers, Executor)) -> Movers {
    (0..8).for_each(|_| movers.step(STEP, &executor).unwrap());
    movers
}

library_benchmark_group!(name = nav_group; benchmarks = step);
