//! Memory over long runs.

use phalanx::Executor;
use phalanx::demo::{Humanoid, Skirmish};
use phalanx::world::WorldOptions;

use crate::allocations::{bytes_owned, steady_allocations};
use crate::common::effort;
use crate::stages::arena::{self, Assets};

fn skirmish(characters: usize) -> Skirmish {
    let mut skirmish = Skirmish::new(&(&Humanoid::new()).into(), WorldOptions::default()).unwrap();
    skirmish.muster(characters, 1).unwrap();
    skirmish
}

#[test]
fn long_runs_of_deaths_and_respawns_do_not_grow() {
    let (mut skirmish, executor) = (skirmish(12), Executor::serial());
    let mut run = |steps: u64| {
        for step in 0..steps {
            skirmish.simulate(&executor).unwrap();
            if step % 500 == 0 {
                skirmish.world_mut().draw(&executor).unwrap();
            }
        }
        (skirmish.deaths(), skirmish.world().memory())
    };
    let (before, after) = (run(effort(20_000)), run(effort(80_000)));
    assert!(after.0 - before.0 > effort(50), "{} deaths", after.0);
    assert_eq!(before.1, after.1);
    let world = skirmish.world();
    let distances = world.kinds()[0].rows().handles().map(|it| world.position(it).unwrap().mag());
    let farthest = distances.fold(0.0, f32::max);
    assert!(farthest < 150.0, "a chase has gone on for {farthest} m");
}

#[test]
fn the_reported_memory_is_what_the_allocator_gave() {
    let mut skirmish = skirmish(3000);
    (0..2).for_each(|_| skirmish.step(&Executor::serial()).unwrap());
    let memory = skirmish.world().memory();
    let (reported, owned) =
        (memory.total() - memory.palettes, bytes_owned(skirmish) - memory.palettes);
    // The remainder is the skeleton, the clips and the tree.
    assert!(reported <= owned && owned - reported < 300_000, "{reported} of {owned}");
}

#[test]
fn a_steady_step_allocates_nothing() {
    let mut skirmish = skirmish(400);
    skirmish.set_visible(100).unwrap();
    skirmish.step(&Executor::serial()).unwrap();
    (0..500).for_each(|_| skirmish.simulate(&Executor::serial()).unwrap());
    // Lists of events grow to what these very steps need.
    let mut bytes = Vec::new();
    skirmish.world().save(&mut bytes);
    (0..80).for_each(|_| skirmish.step(&Executor::serial()).unwrap());
    skirmish.world_mut().restore(&bytes).unwrap();
    for (threads, executor) in [(1, Executor::serial()), (3, Executor::rayon())] {
        let (deaths, start) = (skirmish.deaths(), skirmish.world().step_count());
        let allocations = steady_allocations(threads, || skirmish.step(&executor).unwrap());
        assert!(skirmish.deaths() > deaths && skirmish.world().step_count() == start + 40);
        assert_eq!(allocations, 0);
    }
}

#[test]
fn riders_and_history_allocate_nothing_either() {
    let mut world = arena::world(Assets::default());
    let back = arena::socket(&world, "back");
    let [rider, horse] =
        [arena::KNIGHT, arena::HORSE].map(|kind| arena::spawn(&mut world, kind, 0));
    world.mount(rider, horse, back).unwrap();
    assert_eq!(steady_allocations(1, || arena::steps(&mut world, 1)), 0);
}
