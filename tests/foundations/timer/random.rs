//! The wheel against a sorted list.

use phalanx::math::Random;
use phalanx::timer::{TimerHandle, Wheel};
use proptest::prelude::*;

use crate::common::seeded;

struct Entry {
    handle: TimerHandle,
    due: u64,
    period: Option<u64>,
    payload: u64,
}

/// The documented state and nothing else. It predicts handles as well as firings.
#[derive(Default)]
struct SortedList {
    now: u64,
    entries: Vec<Entry>,
    /// Of the latest timer at each index.
    generations: Vec<u64>,
}

impl SortedList {
    fn set(&mut self, entry: Entry, delay: u64) {
        let due = self.now + delay.max(1);
        let behind_equals = self.entries.partition_point(|other| other.due <= due);
        self.entries.insert(behind_equals, Entry { due, ..entry });
    }

    fn schedule(&mut self, delay: u64, period: Option<u64>, payload: u64) -> TimerHandle {
        let mut taken = vec![false; self.generations.len() + 1];
        self.entries.iter().for_each(|entry| taken[entry.handle.to_bits() as u32 as usize] = true);
        let index = taken.iter().position(|taken| !taken).unwrap();
        self.generations.resize(self.generations.len().max(index + 1), 0);
        self.generations[index] += 1;
        let handle = TimerHandle::from_bits(self.generations[index] << 32 | index as u64);
        self.set(Entry { handle, due: 0, period, payload }, delay);
        handle
    }

    fn take(&mut self, handle: TimerHandle) -> Option<Entry> {
        let position = self.entries.iter().position(|entry| entry.handle == handle)?;
        Some(self.entries.remove(position))
    }

    fn fire(&mut self) -> (u64, TimerHandle, u64) {
        let entry = self.entries.remove(0);
        let fired = (entry.due, entry.handle, entry.payload);
        self.now = entry.due;
        if let Some(period) = entry.period {
            self.set(entry, period);
        }
        fired
    }
}

struct Trial {
    list: SortedList,
    random: Random,
    /// Every handle so far, stale or not.
    handles: Vec<TimerHandle>,
    /// Delays have up to this many bits. With few, timers crowd into the same slots.
    bits: usize,
}

impl Trial {
    fn delay(&mut self) -> u64 {
        match self.list.entries.get(self.random.below(3 * self.list.entries.len())) {
            Some(other) => other.due - self.list.now,
            None => self.random.bits() >> (63 - self.random.below(self.bits)),
        }
    }

    /// Does one thing to both sides.
    fn act(&mut self, wheel: &mut Wheel<u64>) {
        let (delay, payload) = (self.delay(), self.random.bits());
        let handle = match self.list.entries.get(self.random.below(2 * self.list.entries.len())) {
            Some(entry) => entry.handle,
            None => self.handles[self.random.below(self.handles.len())],
        };
        let entry = self.list.entries.iter().find(|entry| entry.handle == handle);
        assert_eq!(wheel.remaining(handle), entry.map(|entry| entry.due - self.list.now));
        assert_eq!(wheel.get(handle), entry.map(|entry| &entry.payload));
        match self.random.below(10) {
            0..4 => {
                self.handles.push(wheel.schedule(delay, payload));
                assert_eq!(self.handles.last(), Some(&self.list.schedule(delay, None, payload)));
            }
            4 => {
                let period = self.delay();
                let handle = wheel.schedule_repeating(delay, period, payload);
                assert_eq!(handle, self.list.schedule(delay, Some(period), payload));
            }
            5..8 => {
                let entry = self.list.take(handle);
                assert_eq!(wheel.cancel(handle), entry.map(|entry| entry.payload));
            }
            _ => {
                let moved = self.list.take(handle).map(|entry| self.list.set(entry, delay));
                assert_eq!(wheel.reschedule(handle, delay), moved.is_some());
            }
        }
        assert_eq!(wheel.len(), self.list.entries.len());
    }

    fn advance(&mut self, wheel: &mut Wheel<u64>) {
        let ticks = self.delay();
        let until = self.list.now + ticks;
        let mut count = 0;
        wheel.advance(ticks, |wheel, fired| {
            assert_eq!((wheel.now(), fired.handle, fired.payload), self.list.fire());
            assert!(wheel.now() <= until);
            count += 1;
            // A short period would fire for ever in a long jump.
            if count > 100 && wheel.cancel(fired.handle).is_some() {
                self.list.take(fired.handle);
            }
            if self.random.chance(0.5) {
                self.act(wheel);
            }
        });
        self.list.now = until;
        assert_eq!(wheel.now(), until);
        assert!(self.list.entries.iter().all(|entry| entry.due > until));
    }
}

proptest! {
    #![proptest_config(seeded(150))]

    #[test]
    fn the_wheel_does_what_a_sorted_list_does(seed: u64, bits in 1..58_usize, burst in 1..300) {
        let (list, handles) = (SortedList::default(), vec![TimerHandle::NONE]);
        let mut trial = Trial { list, random: Random::new(seed), handles, bits };
        let mut wheel = Wheel::new();
        for round in 0..12 {
            (0..burst).for_each(|_| trial.act(&mut wheel));
            if round % 4 == 3 {
                let pick = |_| trial.handles[trial.random.below(trial.handles.len())];
                let doomed: Vec<_> = (0..burst).map(pick).collect();
                let count = doomed.iter().filter_map(|&handle| trial.list.take(handle)).count();
                assert_eq!(wheel.cancel_many(doomed), count);
            }
            if round == 6 {
                wheel = wheel.clone();
            }
            trial.advance(&mut wheel);
        }
    }
}
