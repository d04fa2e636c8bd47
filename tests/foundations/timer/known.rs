//! Cases with known answers.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::rc::Rc;

use phalanx::math::Random;
use phalanx::timer::{TimerHandle, Wheel};

use crate::allocations::steady_allocations;

/// The tick and payload of each timer that fires.
fn advance<T>(wheel: &mut Wheel<T>, ticks: u64) -> Vec<(u64, T)> {
    let mut log = Vec::new();
    wheel.advance(ticks, |wheel, fired| log.push((wheel.now(), fired.payload)));
    log
}

#[test]
fn a_timer_fires_on_its_tick_from_any_start() {
    let around_powers = (1..62).flat_map(|bit| [(1 << bit) - 1, 1 << bit, (1 << bit) + 1]);
    for delay in around_powers.chain([300, 768, 3 << 16]) {
        for start in [0, 1, 255, 256, 65_535, (1 << 40) - 1] {
            let mut wheel = Wheel::new();
            advance(&mut wheel, start);
            let timer = wheel.schedule(delay, ());
            assert_eq!(advance(&mut wheel, delay - 1), []);
            assert_eq!(wheel.remaining(timer), Some(1));
            assert_eq!(advance(&mut wheel, 1), [(start + delay, ())]);
            assert!(wheel.is_empty());
        }
    }
}

#[test]
fn a_delay_or_period_of_zero_is_the_next_tick() {
    let mut wheel = Wheel::new();
    wheel.schedule(0, 'a');
    wheel.schedule_repeating(0, 0, 'b');
    assert_eq!(advance(&mut wheel, 0), []);
    assert_eq!(advance(&mut wheel, 2), [(1, 'a'), (1, 'b'), (2, 'b')]);
}

#[test]
fn timers_due_together_fire_in_the_order_set_however_time_passes() {
    for step in [1, 7, 256, 100_000] {
        let mut wheel = Wheel::new();
        let moved = wheel.schedule(70_000, 4);
        for (number, tick) in [0, 65_000, 69_900, 69_999].into_iter().enumerate() {
            while wheel.now() < tick {
                let ticks = step.min(tick - wheel.now());
                assert_eq!(advance(&mut wheel, ticks), []);
            }
            wheel.schedule(70_000 - tick, number);
        }
        assert!(wheel.reschedule(moved, 1));
        assert_eq!(advance(&mut wheel, step), [0, 1, 2, 3, 4].map(|number| (70_000, number)));
    }
}

#[test]
fn a_stale_handle_leaves_the_next_timer_alone() {
    let mut wheel = Wheel::new();
    let fired = wheel.schedule(1, 'a');
    advance(&mut wheel, 1);
    assert_eq!(wheel.cancel(fired), None);
    let next = wheel.schedule(5, 'b');
    for stale in [fired, TimerHandle::NONE, TimerHandle::from_bits(u64::MAX)] {
        assert_eq!(wheel.cancel(stale), None);
        assert_eq!(wheel.get_mut(stale), None);
        assert!(!wheel.reschedule(stale, 1));
    }
    *wheel.get_mut(next).unwrap() = 'c';
    assert_eq!(advance(&mut wheel, 9), [(6, 'c')]);
}

#[test]
fn a_large_wheel_keeps_order_and_reuses_its_lowest_index() {
    let mut wheel = Wheel::new();
    let timers: Vec<_> = (0..300_000).map(|number| wheel.schedule(1_000, number)).collect();
    let freed = [299_999, 5, 270_000, 4_096, 64];
    assert_eq!(wheel.cancel_many(freed.map(|index| timers[index])), 5);
    let reused = freed.map(|number| wheel.schedule(1_000, number).to_bits() - (2 << 32));
    assert_eq!(reused, [5, 64, 4_096, 270_000, 299_999]);
    let order = (0..300_000).filter(|number| !freed.contains(number)).chain(freed);
    assert!(advance(&mut wheel, 1_000).into_iter().map(|(_, number)| number).eq(order));
}

#[test]
fn time_ends_without_overflow() {
    let mut wheel = Wheel::new();
    let never = wheel.schedule(u64::MAX, "never");
    wheel.schedule_repeating(u64::MAX - 2, 1, "last");
    assert_eq!(advance(&mut wheel, u64::MAX), [(u64::MAX - 2, "last"), (u64::MAX - 1, "last")]);
    wheel.schedule(0, "too late");
    assert_eq!(advance(&mut wheel, u64::MAX), []);
    assert_eq!(wheel.cancel(never), Some("never"));
}

#[test]
fn a_payload_need_not_be_clone_and_is_dropped_with_its_timer() {
    let shared = Rc::new(7);
    let mut wheel = Wheel::<Box<dyn FnOnce() -> i32>>::new();
    let timers = [1, 2, 3].map(|delay| {
        let shared = shared.clone();
        wheel.schedule(delay, Box::new(move || *shared))
    });
    wheel.cancel(timers[1]);
    wheel.advance(2, |_, fired| assert_eq!((fired.payload)(), 7));
    assert_eq!(Rc::strong_count(&shared), 2);
    drop(wheel);
    assert_eq!(Rc::strong_count(&shared), 1);
}

#[test]
fn a_handler_can_advance() {
    let mut wheel = Wheel::new();
    for delay in [1, 1, 400, 900] {
        wheel.schedule(delay, ());
    }
    wheel.advance(2, |wheel, _| assert_eq!(advance(wheel, 500), [(1, ()), (400, ())]));
    assert_eq!(wheel.now(), 501);
    assert_eq!(advance(&mut wheel, 500), [(900, ())]);
}

#[test]
fn a_panic_in_a_handler_loses_no_other_timer() {
    let mut wheel = Wheel::new();
    wheel.schedule(300, 'a');
    wheel.schedule(300, 'b');
    catch_unwind(AssertUnwindSafe(|| wheel.advance(999, |_, _| panic!()))).unwrap_err();
    assert_eq!(advance(&mut wheel, 1), [(300, 'b')]);
}

#[test]
fn a_steady_number_of_timers_allocates_nothing_however_they_spread() {
    let mut wheel = Wheel::new();
    let timers: Vec<_> = (0..2_000).map(|_| wheel.schedule_repeating(1, 500, ())).collect();
    let (mut random, mut spread) = (Random::new(1), 1);
    let frame = || {
        spread += 1;
        for &timer in &timers {
            wheel.reschedule(timer, random.bits() >> (63 - random.below(spread)));
            let extra = wheel.schedule(1 << 30, ());
            wheel.cancel(extra);
        }
        wheel.advance(300, |_, _| ());
    };
    assert_eq!(steady_allocations(1, frame), 0);
}

#[test]
fn a_wheel_within_its_capacity_allocates_nothing() {
    let mut wheel = Wheel::with_capacity(4_000);
    let mut random = Random::new(1);
    let frame = || (0..100).for_each(|_| _ = wheel.schedule(random.bits() >> random.below(64), 0));
    assert_eq!(steady_allocations(1, frame), 0);
}
