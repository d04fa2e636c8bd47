//! Wheels in a snapshot.

use phalanx::math::Random;
use phalanx::snapshot::{Persist, Snapshot};
use phalanx::timer::{TimerHandle, Wheel};

use crate::allocations::{bytes_owned, steady_allocations};
use crate::snapshot::forge::{malformed_at, mutants, restore, saved, written};

type Timers = Wheel<[u64; 3]>;

/// Random calls, and all that they let be seen.
fn play(wheel: &mut Timers, seed: u64, steps: u64) -> Vec<[u64; 3]> {
    let (mut random, mut seen) = (Random::new(seed), Vec::new());
    let mut below = |limit: usize| random.real(0.0, limit as f32) as u64;
    for step in 0..steps {
        // Round due ticks, so that timers which were set at different times come due together.
        let grain = [1, 8, 256, 1 << 16, 1 << 40][below(5) as usize % 5];
        let delay = grain - wheel.now() % grain + grain * below(3);
        let any = wheel.iter().nth(below(wheel.len()) as usize).map(|(handle, _)| handle);
        let mut note = |handle: TimerHandle| seen.push([handle.to_bits(), 0, 0]);
        match below(10) {
            0 => _ = wheel.cancel(any.unwrap_or_default()),
            1 => _ = wheel.reschedule(any.unwrap_or_default(), delay),
            2 => note(wheel.schedule_repeating(delay, 64 << below(3), [step; 3])),
            3 => wheel.advance(below(60), |wheel, fired| {
                seen.push([fired.handle.to_bits(), wheel.now(), fired.payload[2]]);
            }),
            _ => note(wheel.schedule(delay, [step; 3])),
        }
    }
    seen
}

fn played(seed: u64, steps: u64) -> Timers {
    let mut wheel = Timers::new();
    play(&mut wheel, seed, steps);
    wheel
}

/// Each timer is its index, its due tick and its period.
fn forged(tick: u64, generations: &[u32], timers: &[(u32, u64, u64)]) -> Vec<u8> {
    written(|out| {
        out.value("tick", tick);
        out.column("generations", generations.iter().map(|&generation| [generation]));
        out.column("index", timers.iter().map(|timer| [timer.0]));
        out.column("due", timers.iter().map(|timer| [timer.1]));
        out.column("period", timers.iter().map(|timer| [timer.2]));
        out.column("payload", timers.iter().map(|timer| [u64::from(timer.0); 3]));
    })
}

#[test]
fn the_fields_are_the_documented_ones() {
    let mut wheel = Timers::new();
    let gone = wheel.schedule(1, [0; 3]);
    let moved = wheel.schedule(300, [1; 3]);
    wheel.schedule(2, [2; 3]);
    wheel.schedule_repeating(300, 7, [3; 3]);
    wheel.cancel(gone);
    wheel.schedule(u64::MAX, [0; 3]);
    wheel.schedule(290, [4; 3]);
    wheel.advance(10, |_, _| {});
    wheel.reschedule(moved, 290);
    let timers = [(4, 290, 0), (3, 300, 7), (1, 300, 0), (0, u64::MAX, 0)];
    assert_eq!(saved(&wheel), forged(10, &[2, 1, 1, 1, 1], &timers));
    let listed = wheel.iter().map(|(handle, payload)| (handle.index(), payload[0]));
    assert!(listed.eq([(0, 0), (1, 1), (3, 3), (4, 4)]));
}

#[test]
fn a_restored_wheel_continues_as_the_first_does() {
    for seed in 0..30 {
        let (mut first, mut second) = (played(seed, seed * 30), played(99, seed % 4 * 300));
        let bytes = saved(&first);
        restore(&mut second, &bytes).unwrap();
        assert!(saved(&second) == bytes && first.iter().eq(second.iter()), "{seed}");
        assert!(play(&mut first, 7, 500) == play(&mut second, 7, 500), "{seed}");
        assert!(saved(&first) == saved(&second), "{seed}");
        second.restore_blank();
        assert!(play(&mut second, 8, 100) == play(&mut Timers::new(), 8, 100), "{seed}");
    }
}

#[test]
fn a_wheel_saved_by_a_handler_fires_the_rest_of_that_tick() {
    let (mut wheel, mut saves, mut fired) = (Timers::new(), Vec::new(), Vec::new());
    (0..3).for_each(|number| _ = wheel.schedule(5, [number; 3]));
    wheel.advance(9, |wheel, _| saves.push(saved(wheel)));
    restore(&mut wheel, &saves[0]).unwrap();
    wheel.advance(0, |wheel, timer| fired.push((wheel.now(), timer.payload[0])));
    assert_eq!(fired, [(5, 1), (5, 2)]);
}

#[test]
fn impossible_wheels_are_refused() {
    let mut wheel = played(1, 50);
    for (place, bytes) in [
        ("/tick", forged(u64::MAX, &[], &[])),
        ("/generations", forged(0, &[1, 0], &[])),
        ("/index", forged(0, &[1], &[(u32::MAX, 1, 0)])),
        ("/index", forged(0, &[1, 1], &[(0, 1, 0), (0, 2, 0)])),
        ("/due", forged(5, &[1], &[(0, 4, 0)])),
        ("/due", forged(5, &[1, 1], &[(0, 9, 0), (1, 8, 0)])),
        ("/payload", saved(&Wheel::<[u64; 2]>::new())),
    ] {
        assert_eq!(malformed_at(restore(&mut wheel, &bytes)), place);
    }
}

#[test]
fn whatever_is_accepted_runs_to_the_end_of_time() {
    let (mut wheel, mut accepted) = (Timers::new(), 0);
    let at_the_end = forged(u64::MAX - 1, &[u32::MAX, 1], &[(1, u64::MAX - 1, 1)]);
    for bytes in mutants(&saved(&played(3, 12))).chain(mutants(&at_the_end)) {
        if restore(&mut wheel, &bytes).is_ok() {
            play(&mut wheel, 1, 20);
            wheel.advance(u64::MAX, |wheel, fired| _ = wheel.cancel(fired.handle));
            assert!(wheel.iter().all(|(handle, _)| wheel.remaining(handle) == Some(1)));
            accepted += 1;
        }
    }
    assert!(accepted > 500, "{accepted}");
}

#[test]
fn rollback_keeps_the_buffers() {
    let mut wheel = played(1, 100);
    let bytes = saved(&wheel);
    let root = Snapshot::open(&bytes).unwrap().root();
    let alone = steady_allocations(1, || wheel.restore(root).unwrap());
    let with_steps = steady_allocations(1, || {
        wheel.restore(root).unwrap();
        (0..500).for_each(|delay| _ = wheel.schedule(delay, [0; 3]));
        wheel.advance(300, |_, _| {});
    });
    assert_eq!(with_steps, alone);
}

#[test]
fn heap_bytes_are_all_that_it_holds() {
    for wheel in [Timers::new(), played(1, 700)] {
        assert_eq!(wheel.heap_bytes(), bytes_owned(wheel));
    }
}
