//! The timers themselves, behind generational handles.

use std::fmt;

use bytemuck::{Pod, Zeroable};

use super::{END, MAX_TIMERS};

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
    /// Its place in the queues; in a free entry, the next free index.
    pub place: u32,
    /// `None` in a free entry.
    pub payload: Option<T>,
}

/// Hands out indices, the most recently freed first.
#[derive(Clone)]
pub(super) struct Slab<T> {
    pub timers: Vec<Timer<T>>,
    free: u32,
    len: usize,
}

impl<T> Slab<T> {
    pub fn with_capacity(capacity: usize) -> Self {
        Self { timers: Vec::with_capacity(capacity), free: END, len: 0 }
    }

    pub fn len(&self) -> usize {
        self.len
    }

    /// `enqueue` is told the timer's index and returns its place.
    #[inline]
    pub fn insert(
        &mut self,
        due: u64,
        period: u64,
        payload: T,
        enqueue: impl FnOnce(u32) -> u32,
    ) -> TimerHandle {
        assert!(self.len < MAX_TIMERS, "more than {MAX_TIMERS} timers");
        self.len += 1;
        let payload = Some(payload);
        if let Some(timer) = self.timers.get_mut(self.free as usize) {
            let index = std::mem::replace(&mut self.free, timer.place);
            let generation = timer.generation.checked_add(1).unwrap_or(1);
            *timer = Timer { due, period, generation, place: enqueue(index), payload };
            TimerHandle { index, generation }
        } else {
            let index = self.timers.len() as u32;
            self.timers.push(Timer { due, period, generation: 1, place: enqueue(index), payload });
            TimerHandle { index, generation: 1 }
        }
    }

    /// Frees an entry that is in use.
    #[inline]
    pub fn remove(&mut self, index: u32) -> Option<T> {
        let timer = &mut self.timers[index as usize];
        timer.place = std::mem::replace(&mut self.free, index);
        self.len -= 1;
        timer.payload.take()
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
