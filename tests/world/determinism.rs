//! The demo's two hashes, which every machine must give. `.ci/extended` runs this on others too.

use phalanx::animation::{Detail, LayerId};
use phalanx::demo::{Humanoid, Skirmish};
use phalanx::math::{Random, Transform};
use phalanx::world::WorldOptions;
use phalanx::{Backend, Executor};

/// What `phalanx demo --characters 300 --frames 480` prints.
const HASHES: (u64, u64) = (0x6c86_185a_ec60_c225, 0x528e_4832_d9bb_45b0);
const CHARACTERS: usize = 300;
const FRAMES: u64 = 480;

fn empty() -> Skirmish {
    Skirmish::new(&(&Humanoid::new()).into(), WorldOptions::default()).unwrap()
}

fn mustered() -> Skirmish {
    let mut skirmish = empty();
    skirmish.muster(CHARACTERS, 1).unwrap();
    skirmish
}

fn run_to(frame: u64, skirmish: &mut Skirmish, executor: &Executor) {
    while skirmish.world().step_count() < frame {
        skirmish.simulate(executor).unwrap();
        if skirmish.world().step_count().is_multiple_of(160) {
            skirmish.world_mut().draw(executor).unwrap();
        }
    }
}

fn finish(mut skirmish: Skirmish, executor: &Executor) -> (u64, u64) {
    run_to(FRAMES, &mut skirmish, executor);
    assert!(skirmish.deaths() > 20 && skirmish.census().iter().all(|&(_, count)| count > 0));
    (skirmish.world().state_hash(), skirmish.palette_hash())
}

#[test]
fn the_hashes_hold_on_every_back_end_and_thread_count() {
    for backend in Backend::available() {
        let executor = Executor::serial().with_backend(backend).unwrap();
        let hashes = finish(mustered(), &executor);
        assert!(hashes == HASHES, "{backend}: {hashes:#x?}");
        let is_threaded = cfg!(not(target_family = "wasm"))
            && (backend == Executor::rayon().backend()
                || std::env::var_os("PHALANX_THOROUGH").is_some());
        for threads in [2, 7].into_iter().filter(|_| is_threaded) {
            let executor = Executor::rayon().with_backend(backend).unwrap();
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
            assert_eq!(
                pool.install(|| finish(mustered(), &executor)),
                HASHES,
                "{backend} x{threads}"
            );
        }
    }
}

#[test]
fn the_hashes_hold_through_saving_into_another_world() {
    let (executor, mut bytes, mut skirmish) = (Executor::serial(), Vec::new(), mustered());
    for frame in [0, 97, 333] {
        run_to(frame, &mut skirmish, &executor);
        skirmish.world().save(&mut bytes);
        skirmish = empty();
        skirmish.world_mut().restore(&bytes).unwrap();
    }
    assert_eq!(finish(skirmish, &executor), HASHES);
}

#[test]
fn the_hashes_hold_through_rollbacks_with_other_inputs_in_between() {
    let (executor, mut bytes, mut skirmish) = (Executor::serial(), Vec::new(), mustered());
    let mut random = Random::new(5);
    for frame in (30..FRAMES).step_by(45) {
        run_to(frame, &mut skirmish, &executor);
        skirmish.world().save(&mut bytes);
        let hash = skirmish.world().state_hash();

        let soldiers: Vec<_> = skirmish.soldiers().rows().handles().collect();
        let world = skirmish.world_mut();
        for soldier in soldiers {
            match random.below(8) {
                0 => world.despawn(soldier).unwrap(),
                1 => world.character(soldier).unwrap().set_root(Transform::IDENTITY),
                2 => world.character(soldier).unwrap().fade_out(LayerId::BASE, 0.5).unwrap(),
                3 => {
                    let crowd = world.kind_mut(soldier).unwrap().crowd_mut();
                    crowd.set_detail(soldier, Detail::every(3)).unwrap();
                }
                _ => {}
            }
        }
        skirmish.muster(random.below(90), random.bits()).unwrap();
        run_to(frame + 9, &mut skirmish, &executor);

        skirmish.world_mut().restore(&bytes).unwrap();
        assert_eq!(skirmish.world().state_hash(), hash, "at frame {frame}");
    }
    assert_eq!(finish(skirmish, &executor), HASHES);
}

#[test]
fn what_is_visible_changes_only_the_palettes() {
    let mut skirmish = mustered();
    skirmish.set_visible(40).unwrap();
    let (state, palettes) = finish(skirmish, &Executor::serial());
    assert!(state == HASHES.0 && palettes != HASHES.1);
}

#[test]
fn soldiers_who_avoid_each_other_stay_apart() {
    let nearest = |avoids| {
        let mut skirmish = empty();
        skirmish.set_avoidance(avoids).unwrap();
        skirmish.muster(CHARACTERS, 1).unwrap();
        run_to(150, &mut skirmish, &Executor::serial());
        let world = skirmish.world();
        let places = skirmish.soldiers().rows().handles().map(|it| world.position(it).unwrap());
        let places = Vec::from_iter(places);
        let pairs = (0..places.len()).flat_map(|a| (0..a).map(move |b| (a, b)));
        pairs.map(|(a, b)| (places[a] - places[b]).mag()).fold(f32::MAX, f32::min)
    };
    assert!(nearest(true) > 0.7 && nearest(false) < 0.4, "{} {}", nearest(true), nearest(false));
}
