//! The wheel's slots: first-in, first-out queues of timer indices.
//!
//! A queue is a linked list of cache lines, not of timers, so walking it waits for memory once for
//! many timers. Removing a timer clears its bit, and a line is recycled with its last timer. There
//! are therefore never more lines than timers.

use super::END;
use crate::rows::Bits;

/// How many queues there are.
pub(super) const SLOTS: usize = 2048;
/// Timers in a line.
pub(super) const LINE: usize = 13;
/// A place is `line * STRIDE + position`.
const STRIDE: u32 = 16;

#[derive(Clone, Copy)]
#[repr(C, align(64))]
pub(super) struct Line {
    timers: [u32; LINE],
    previous: u32,
    /// In a recycled line, the next recycled one.
    next: u32,
    /// Bit `n` is set while `timers[n]` is queued.
    queued: u16,
    slot: u16,
}

impl Line {
    /// The indices of its timers, oldest first.
    #[inline]
    pub fn timers(&self) -> impl Iterator<Item = u32> + '_ {
        Bits(self.queued.into()).map(|position| self.timers[position])
    }
}

#[derive(Clone, Copy)]
struct Ends {
    first: u32,
    last: u32,
}

#[derive(Clone)]
pub(super) struct Queues {
    ends: Box<[Ends; SLOTS]>,
    /// A bit for each queue that has a timer.
    occupied: [u64; SLOTS / 64],
    /// A bit for each word of `occupied` that is not 0.
    occupied_words: u32,
    lines: Vec<Line>,
    recycled: u32,
}

impl Queues {
    pub fn new() -> Self {
        Self {
            ends: Box::new([Ends { first: END, last: END }; SLOTS]),
            occupied: [0; SLOTS / 64],
            occupied_words: 0,
            lines: Vec::new(),
            recycled: END,
        }
    }

    /// Makes room for that many timers, however they come to be spread.
    #[inline]
    pub fn reserve(&mut self, timers: usize) {
        if self.lines.capacity() < timers {
            self.grow(timers);
        }
    }

    /// `Vec::reserve` would copy, and so commit, the spare capacity too, which is most of it.
    #[cold]
    fn grow(&mut self, capacity: usize) {
        let mut lines = Vec::with_capacity(capacity);
        lines.extend_from_slice(&self.lines);
        self.lines = lines;
    }

    /// The lowest slot that has a timer.
    #[inline]
    pub fn first_occupied(&self) -> Option<usize> {
        let word = self.occupied_words.trailing_zeros() as usize;
        Some(word * 64 + self.occupied.get(word)?.trailing_zeros() as usize)
    }

    /// Adds a timer to the back of a queue, and returns its place.
    #[inline]
    pub fn push(&mut self, slot: usize, timer: u32) -> u32 {
        let last = self.ends[slot].last;
        if let Some(line) = self.lines.get_mut(last as usize) {
            let position = u16::BITS - line.queued.leading_zeros();
            if let Some(entry) = line.timers.get_mut(position as usize) {
                *entry = timer;
                line.queued |= 1 << position;
                return last * STRIDE + position;
            }
        }
        self.push_line(slot, timer) * STRIDE
    }

    fn push_line(&mut self, slot: usize, timer: u32) -> u32 {
        let previous = self.ends[slot].last;
        let line =
            Line { timers: [timer; LINE], previous, next: END, queued: 1, slot: slot as u16 };
        let index = if let Some(recycled) = self.lines.get_mut(self.recycled as usize) {
            std::mem::replace(&mut self.recycled, std::mem::replace(recycled, line).next)
        } else {
            self.lines.push(line);
            self.lines.len() as u32 - 1
        };
        self.ends[slot].last = index;
        if let Some(previous) = self.lines.get_mut(previous as usize) {
            previous.next = index;
        } else {
            self.ends[slot].first = index;
            self.occupied[slot / 64] |= 1 << (slot % 64);
            self.occupied_words |= 1 << (slot / 64);
        }
        index
    }

    /// Takes the timer at the front of a queue that has one.
    #[inline]
    pub fn pop(&mut self, slot: usize) -> u32 {
        let first = self.ends[slot].first;
        let line = &mut self.lines[first as usize];
        let timer = line.timers[line.queued.trailing_zeros() as usize];
        line.queued &= line.queued - 1;
        if line.queued == 0 {
            self.recycle(first);
        }
        timer
    }

    /// Takes the timers at the front of a queue.
    #[inline]
    pub fn pop_line(&mut self, slot: usize) -> Option<Line> {
        let first = self.ends[slot].first;
        let line = *self.lines.get(first as usize)?;
        self.recycle(first);
        Some(line)
    }

    /// Takes out the timer at a place that [`Queues::push`] returned.
    #[inline]
    pub fn remove(&mut self, place: u32) {
        let line = &mut self.lines[(place / STRIDE) as usize];
        line.queued &= !(1 << (place % STRIDE));
        if line.queued == 0 {
            self.recycle(place / STRIDE);
        }
    }

    fn recycle(&mut self, index: u32) {
        let line = &mut self.lines[index as usize];
        let (previous, next, slot) = (line.previous, line.next, usize::from(line.slot));
        line.next = std::mem::replace(&mut self.recycled, index);
        match self.lines.get_mut(previous as usize) {
            Some(previous) => previous.next = next,
            None => self.ends[slot].first = next,
        }
        match self.lines.get_mut(next as usize) {
            Some(next) => next.previous = previous,
            None => self.ends[slot].last = previous,
        }
        if previous == END && next == END {
            self.occupied[slot / 64] &= !(1 << (slot % 64));
            self.occupied_words &= !(u32::from(self.occupied[slot / 64] == 0) << (slot / 64));
        }
    }
}
