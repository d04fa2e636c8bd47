//! A hierarchical timing wheel (Varghese and Lauck, 1987).
//!
//! Each byte of a tick number has a level of 256 slots. A timer waits on the level of the highest
//! byte in which its tick differs from now, in the slot of that byte's value. When time reaches a
//! slot above level 0, its timers cascade to lower levels. Two things follow:
//!
//! - The lowest occupied slot is always the next one that time will reach.
//! - Timers due together always share a slot, and cascading keeps their order.

use std::fmt;

use super::MAX_TIMERS;
use super::queues::{BATCH, Queues, SLOTS};
use super::slab::{Slab, TimerHandle};
use crate::rows::Bits;
use crate::simd::prefetch;

const LEVEL_BITS: u32 = 8;
const LEVEL_SLOTS: usize = 1 << LEVEL_BITS;
const _: () = assert!(SLOTS == LEVEL_SLOTS * (u64::BITS / LEVEL_BITS) as usize);

/// Time stops here, so that a delay which overflows means "never".
pub(super) const LAST_TICK: u64 = u64::MAX - 1;

/// Timers that each carry a `T`, and the tick count that they run on.
///
/// ```
/// use phalanx::timer::Wheel;
///
/// let mut wheel = Wheel::new();
/// wheel.schedule(3, "reload");
/// let fuse = wheel.schedule(2, "explode");
/// wheel.cancel(fuse);
///
/// let mut due = Vec::new();
/// wheel.advance(5, |_, fired| due.push(fired.payload));
/// assert_eq!(due, ["reload"]);
/// ```
pub struct Wheel<T> {
    pub(super) now: u64,
    /// How many timers the slab and the queues have room for.
    pub(super) capacity: usize,
    pub(super) slab: Slab<T>,
    pub(super) queues: Queues,
    /// Set by the first repeating timer, so that only those need `T: Clone`.
    pub(super) clone_payload: Option<fn(&T) -> T>,
}

/// A timer that has come due.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Fired<T> {
    /// What scheduling returned. It is stale by now, unless the timer repeats.
    pub handle: TimerHandle,
    /// The timer's payload, or a clone of it if the timer repeats.
    pub payload: T,
}

impl<T> Wheel<T> {
    /// No timers, at tick 0.
    pub fn new() -> Self {
        Self { now: 0, capacity: 0, slab: Slab::new(), queues: Queues::new(), clone_payload: None }
    }

    /// A wheel that does not allocate until it holds more than `capacity` timers at a time.
    pub fn with_capacity(capacity: usize) -> Self {
        let mut wheel = Self::new();
        wheel.reserve(capacity);
        wheel
    }

    #[cold]
    pub(super) fn reserve(&mut self, capacity: usize) {
        self.capacity = capacity.min(MAX_TIMERS);
        self.slab.reserve(self.capacity);
        self.queues.reserve(self.capacity);
    }

    /// How many ticks have passed. In a handler, the tick that its timer was due on.
    #[inline]
    pub fn now(&self) -> u64 {
        self.now
    }

    /// How many timers are waiting.
    #[inline]
    pub fn len(&self) -> usize {
        self.slab.len()
    }

    /// Whether no timer is waiting.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Sets a timer to fire once, on the `delay`th tick from now. A delay of 0 counts as 1.
    ///
    /// # Panics
    /// When [`MAX_TIMERS`] are waiting.
    #[inline]
    pub fn schedule(&mut self, delay: u64, payload: T) -> TimerHandle {
        self.insert(delay, 0, payload)
    }

    /// Sets a timer to fire after `delay` ticks and then every `period`, until it is cancelled. A
    /// delay or period of 0 counts as 1.
    ///
    /// # Panics
    /// When [`MAX_TIMERS`] are waiting.
    #[inline]
    pub fn schedule_repeating(&mut self, delay: u64, period: u64, payload: T) -> TimerHandle
    where
        T: Clone,
    {
        self.clone_payload = Some(T::clone);
        self.insert(delay, period.max(1), payload)
    }

    #[inline]
    fn insert(&mut self, delay: u64, period: u64, payload: T) -> TimerHandle {
        if self.len() == self.capacity {
            assert!(self.capacity < MAX_TIMERS, "more than {MAX_TIMERS} timers");
            self.reserve((2 * self.capacity).max(16));
        }
        let due = after(self.now, delay);
        let enqueue = |index| self.queues.push(slot_of(due, self.now), index);
        self.slab.insert(due, period, payload, enqueue)
    }

    /// Stops a timer and returns its payload. Does nothing if the handle is stale.
    #[inline]
    pub fn cancel(&mut self, handle: TimerHandle) -> Option<T> {
        self.queues.remove(self.slab.get(handle)?.place);
        self.slab.remove(handle.index)
    }

    /// Stops many timers, drops their payloads, and returns how many of the handles were not stale.
    /// On a large wheel it is several times faster than a loop over [`Wheel::cancel`].
    pub fn cancel_many(&mut self, handles: impl IntoIterator<Item = TimerHandle>) -> usize {
        let (before, mut handles) = (self.len(), handles.into_iter());
        let mut batch = [TimerHandle::NONE; 64];
        loop {
            let count = batch.iter_mut().zip(&mut handles).map(|(to, from)| *to = from).count();
            // Looking all of them up before cancelling any lets their cache misses overlap.
            let note = |mask, &handle| mask << 1 | u64::from(self.slab.is_latest(handle));
            for position in Bits(batch[..count].iter().rev().fold(0, note)) {
                self.cancel(batch[position]);
            }
            if count < batch.len() {
                return before - self.len();
            }
        }
    }

    /// Moves a timer's next firing to `delay` ticks from now. It keeps its handle and its period.
    /// Returns false, and does nothing, if the handle is stale.
    #[inline]
    pub fn reschedule(&mut self, handle: TimerHandle, delay: u64) -> bool {
        let Some(timer) = self.slab.get_mut(handle) else { return false };
        self.queues.remove(timer.place);
        timer.due = after(self.now, delay);
        timer.place = self.queues.push(slot_of(timer.due, self.now), handle.index);
        true
    }

    /// The ticks until a timer next fires, or `None` if the handle is stale. It is 0 only in a
    /// handler, for a timer whose turn comes later in the same tick.
    #[inline]
    pub fn remaining(&self, handle: TimerHandle) -> Option<u64> {
        Some(self.slab.get(handle)?.due - self.now)
    }

    /// A timer's payload, or `None` if the handle is stale.
    #[inline]
    pub fn get(&self, handle: TimerHandle) -> Option<&T> {
        self.slab.get(handle)?.payload.as_ref()
    }

    /// A timer's payload, to change it, or `None` if the handle is stale.
    #[inline]
    pub fn get_mut(&mut self, handle: TimerHandle) -> Option<&mut T> {
        self.slab.get_mut(handle)?.payload.as_mut()
    }

    /// The waiting timers and their payloads, by ascending [`TimerHandle::index`].
    pub fn iter(&self) -> impl Iterator<Item = (TimerHandle, &T)> {
        self.slab.timers.iter().zip(0..).filter_map(|(timer, index)| {
            Some((TimerHandle { index, generation: timer.generation }, timer.payload.as_ref()?))
        })
    }

    /// The bytes that it holds on the heap, not counting what payloads own.
    pub fn heap_bytes(&self) -> usize {
        self.slab.heap_bytes() + self.queues.heap_bytes()
    }

    /// Lets `ticks` pass, and calls `handler` for each timer as it comes due. Timers due together
    /// fire in the order in which they were last set.
    ///
    /// The handler gets the wheel, to schedule, reschedule and cancel on. Ticks on which nothing
    /// happens cost nothing.
    #[inline]
    pub fn advance(&mut self, ticks: u64, mut handler: impl FnMut(&mut Self, Fired<T>)) {
        let until = self.now.saturating_add(ticks).min(LAST_TICK);
        while let Some(slot) = self.queues.first_occupied() {
            let start = start_of(slot, self.now);
            if start > until {
                break;
            }
            self.now = start;
            if slot >= LEVEL_SLOTS {
                self.cascade(slot);
            }
            while let Some(fired) = self.fire() {
                handler(self, fired);
            }
        }
        // A handler may itself have advanced further.
        self.now = self.now.max(until);
    }

    /// Fires the next timer that is due now, if there is one.
    #[inline]
    fn fire(&mut self) -> Option<Fired<T>> {
        let index = self.queues.pop(slot_of(self.now, self.now))?;
        let timer = &mut self.slab.timers[index as usize];
        let handle = TimerHandle { index, generation: timer.generation };
        let payload = if timer.period == 0 {
            self.slab.remove(index)?
        } else {
            timer.due = after(self.now, timer.period);
            timer.place = self.queues.push(slot_of(timer.due, self.now), index);
            self.clone_payload?(timer.payload.as_ref()?)
        };
        Some(Fired { handle, payload })
    }

    /// Spreads a slot that time has just reached over the levels below it.
    fn cascade(&mut self, slot: usize) {
        let [mut indices, mut next] = [&mut [0; BATCH], &mut [0; BATCH]];
        let mut count = 0;
        loop {
            // Memory fetches each batch's timers while the batch before is queued.
            let coming = self.queues.pop_batch(slot, next);
            for at in 0..count.max(coming.len()) {
                if let Some(&index) = coming.get(at) {
                    prefetch(&self.slab.timers[index as usize]);
                }
                if let Some(&index) = indices[..count].get(at) {
                    let timer = &mut self.slab.timers[index as usize];
                    timer.place = self.queues.push(slot_of(timer.due, self.now), index);
                }
            }
            if coming.is_empty() {
                return;
            }
            count = coming.len();
            (indices, next) = (next, indices);
        }
    }
}

impl<T: Clone> Clone for Wheel<T> {
    fn clone(&self) -> Self {
        let mut clone = Self { slab: self.slab.clone(), queues: self.queues.clone(), ..*self };
        clone.reserve(self.capacity);
        clone
    }
}

impl<T> Default for Wheel<T> {
    fn default() -> Self {
        Self::new()
    }
}

impl<T> fmt::Debug for Wheel<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Wheel").field("now", &self.now).field("len", &self.len()).finish()
    }
}

#[inline]
fn after(now: u64, delay: u64) -> u64 {
    now.saturating_add(delay.max(1))
}

/// Where a timer waits.
#[inline]
pub(super) fn slot_of(due: u64, now: u64) -> usize {
    let level = ((due ^ now) | 1).ilog2() / LEVEL_BITS;
    level as usize * LEVEL_SLOTS + (due >> (level * LEVEL_BITS)) as usize % LEVEL_SLOTS
}

/// The tick on which time reaches an occupied slot.
#[inline]
fn start_of(slot: usize, now: u64) -> u64 {
    let shift = (slot / LEVEL_SLOTS) as u32 * LEVEL_BITS;
    (now >> shift >> LEVEL_BITS << LEVEL_BITS | (slot % LEVEL_SLOTS) as u64) << shift
}
