//! The timers themselves, behind generational handles.

use std::fmt;

use bytemuck::{Pod, Zeroable};

use super::vacancies::Vacancies;
use crate::heap::flat;

/// Names a timer from when it is scheduled until it is cancelled or, unless it repeats, fires.
///
/// The default, all zero bits, is [`TimerHandle::NONE`].
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Pod, Zeroable)]
#[repr(C)]
pub struct TimerHandle {
    pub(super) index: u32,
    pub(super) generation: u32,
}

impl TimerHandle {
    /// A handle that names no timer.
    pub const NONE: Self = Self { index: 0, generation: 0 };

    /// A small number that no other waiting timer has, since the lowest free one is given out first:
    /// a place for the timer in arrays of your own.
    #[inline]
    pub fn index(self) -> usize {
        self.index as usize
    }

    /// The handle as one number, for storing outside Rust. [`TimerHandle::NONE`] is 0.
    #[inline]
    pub fn to_bits(self) -> u64 {
        u64::from(self.generation) << 32 | u64::from(self.index)
    }

    /// The inverse of [`TimerHandle::to_bits`].
    #[inline]
    pub fn from_bits(bits: u64) -> Self {
        Self { index: bits as u32, generation: (bits >> 32) as u32 }
    }
}

impl fmt::Debug for TimerHandle {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "timer {}v{}", self.index, self.generation)
    }
}

#[derive(Clone)]
pub(super) struct Timer<T> {
    /// The tick that it fires on.
    pub due: u64,
    /// 0 for a timer that fires once.
    pub period: u64,
    /// Of the present or latest occupant; never 0.
    pub generation: u32,
    /// Its place in the queues.
    pub place: u32,
    /// `None` in a free entry.
    pub payload: Option<T>,
}

/// Hands out indices, the lowest free one first.
#[derive(Clone)]
pub(super) struct Slab<T> {
    pub timers: Vec<Timer<T>>,
    vacancies: Vacancies,
    len: usize,
}

impl<T> Slab<T> {
    pub fn new() -> Self {
        Self { timers: Vec::new(), vacancies: Vacancies::default(), len: 0 }
    }

    pub fn len(&self) -> usize {
        self.len
    }

    /// Makes room for that many timers in all.
    pub fn reserve(&mut self, timers: usize) {
        self.timers.reserve_exact(timers - self.timers.len());
        self.vacancies.reserve(timers);
    }

    pub fn heap_bytes(&self) -> usize {
        flat(&self.timers) + self.vacancies.heap_bytes()
    }

    /// Forgets every entry, and keeps the room.
    pub fn clear(&mut self) {
        self.timers.clear();
        self.vacancies.clear();
        self.len = 0;
    }

    /// Gives a cleared slab free entries for which there is room, and lets `occupy` put timers in some.
    pub fn refill(
        &mut self,
        generations: impl Iterator<Item = u32>,
        occupy: impl FnOnce(&mut [Timer<T>]),
    ) {
        let free = |generation| Timer { due: 0, period: 0, generation, place: 0, payload: None };
        self.timers.extend(generations.map(free));
        occupy(&mut self.timers);
        for (index, timer) in self.timers.iter().enumerate() {
            match timer.payload {
                Some(_) => self.len += 1,
                None => self.vacancies.insert(index),
            }
        }
    }

    /// Adds a timer for which there is room. `enqueue` is told its index and returns its place.
    #[inline]
    pub fn insert(
        &mut self,
        due: u64,
        period: u64,
        payload: T,
        enqueue: impl FnOnce(u32) -> u32,
    ) -> TimerHandle {
        let (index, payload) = (self.len as u32, Some(payload));
        self.len += 1;
        if self.len > self.timers.len() {
            self.timers.push(Timer { due, period, generation: 1, place: enqueue(index), payload });
            return TimerHandle { index, generation: 1 };
        }
        let index = self.vacancies.take_lowest() as u32;
        let timer = &mut self.timers[index as usize];
        let generation = timer.generation.checked_add(1).unwrap_or(1);
        *timer = Timer { due, period, generation, place: enqueue(index), payload };
        TimerHandle { index, generation }
    }

    /// Frees an entry that is in use.
    #[inline]
    pub fn remove(&mut self, index: u32) -> Option<T> {
        self.vacancies.insert(index as usize);
        self.len -= 1;
        self.timers[index as usize].payload.take()
    }

    /// Whether no other timer has had the handle's index since.
    #[inline]
    pub fn is_latest(&self, handle: TimerHandle) -> bool {
        let timer = self.timers.get(handle.index as usize);
        timer.is_some_and(|timer| timer.generation == handle.generation)
    }

    #[inline]
    pub fn get(&self, handle: TimerHandle) -> Option<&Timer<T>> {
        self.timers.get(handle.index as usize).filter(|timer| timer.answers_to(handle))
    }

    #[inline]
    pub fn get_mut(&mut self, handle: TimerHandle) -> Option<&mut Timer<T>> {
        self.timers.get_mut(handle.index as usize).filter(|timer| timer.answers_to(handle))
    }
}

impl<T> Timer<T> {
    #[inline]
    fn answers_to(&self, handle: TimerHandle) -> bool {
        self.generation == handle.generation && self.payload.is_some()
    }
}
