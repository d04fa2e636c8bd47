//! Frame times to ticks.

use std::time::Duration;

use phalanx::math::Random;
use phalanx::timer::TickClock;

#[test]
fn uneven_frames_do_not_drift() {
    for rate in [1, 60, 144, 1_000] {
        let mut clock = TickClock::per_second(rate).unwrap();
        let mut random = Random::new(1);
        let (mut nanos, mut ticks) = (0, 0);
        for _ in 0..100_000 {
            let frame = random.below(50_000_000) as u64;
            nanos += frame;
            ticks += clock.advance(Duration::from_nanos(frame));
            assert_eq!(ticks, nanos * u64::from(rate) / 1_000_000_000);
        }
    }
}

#[test]
fn the_fraction_stays_below_one() {
    let mut clock = TickClock::new(1, Duration::from_secs(4)).unwrap();
    assert_eq!((clock.advance(Duration::from_secs(5)), clock.fraction()), (1, 0.25));
    assert_eq!(clock.advance(Duration::from_nanos(2_999_999_999)), 0);
    assert!(clock.fraction() < 1.0);
    assert_eq!((clock.advance(Duration::from_nanos(1)), clock.fraction()), (1, 0.0));
}

#[test]
fn durations_round_up_to_ticks_and_come_back() {
    let clock = TickClock::new(30_000, Duration::from_secs(1_001)).unwrap();
    assert_eq!(clock.ticks_in(Duration::from_secs(1)), 30);
    assert_eq!(clock.ticks_in(Duration::from_nanos(1)), 1);
    for ticks in (0..100).chain([1 << 40]) {
        assert_eq!(clock.ticks_in(clock.duration_of(ticks)), ticks);
    }
}

#[test]
fn huge_times_saturate() {
    let mut fast = TickClock::new(u32::MAX, Duration::from_nanos(1)).unwrap();
    assert_eq!((fast.advance(Duration::MAX), fast.ticks_in(Duration::MAX)), (u64::MAX, u64::MAX));
    let slow = TickClock::new(u32::MAX, Duration::MAX).unwrap();
    assert_eq!(slow.duration_of(u64::MAX), Duration::MAX);
}

#[test]
fn a_rate_of_zero_is_refused() {
    let message = TickClock::per_second(0).unwrap_err().to_string();
    assert_eq!(message, "a clock cannot tick 0 times in 1s: both must be more than zero");
    assert!(TickClock::new(1, Duration::ZERO).is_err());
}
