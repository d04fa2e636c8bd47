//! The wheel's slots: first-in, first-out queues of timer indices.
//!
//! A queue is a linked list of chunks, not of timers, and the links are kept apart from the
//! contents, so walking a queue or removing from it stays within the cache. Removing a timer clears
//! its bit, and a chunk is recycled with its last timer: there are never more chunks than timers.

use std::iter::successors;

use super::MAX_TIMERS;
use crate::heap::flat;
use crate::rows::{Bits, set_bits};

/// How many queues there are.
pub(super) const SLOTS: usize = 2048;
/// Timers in a chunk. A timer's place is `chunk * CHUNK + position`.
const CHUNK: usize = 32;
const _: () = assert!(MAX_TIMERS <= u32::MAX as usize / CHUNK);
/// The most timers that leave a queue at a time.
pub(super) const BATCH: usize = 8 * CHUNK;
/// Ends a list of chunks. No chunk has this index.
const END: u32 = u32::MAX;

#[derive(Clone, Copy)]
struct Link {
    previous: u32,
    /// Of a recycled chunk, the next recycled one.
    next: u32,
    /// Bit `n` is set while position `n` has a timer.
    queued: u32,
    slot: u32,
}

#[derive(Clone, Copy)]
struct Ends {
    first: u32,
    last: u32,
    /// The next place in the last chunk; a multiple of `CHUNK` when a new chunk is needed.
    back: u32,
}

impl Ends {
    const EMPTY: Self = Self { first: END, last: END, back: 0 };
}

#[derive(Clone)]
pub(super) struct Queues {
    ends: Box<[Ends; SLOTS]>,
    /// A bit for each queue that has a timer.
    occupied: [u64; SLOTS / 64],
    /// A bit for each word of `occupied` that is not 0.
    occupied_words: u32,
    chunks: Vec<[u32; CHUNK]>,
    /// One for each chunk.
    links: Vec<Link>,
    recycled: u32,
}

impl Queues {
    pub fn new() -> Self {
        Self {
            ends: Box::new([Ends::EMPTY; SLOTS]),
            occupied: [0; SLOTS / 64],
            occupied_words: 0,
            chunks: Vec::new(),
            links: Vec::new(),
            recycled: END,
        }
    }

    /// Makes room for that many timers in all, however they come to be spread.
    pub fn reserve(&mut self, timers: usize) {
        regrow(&mut self.chunks, timers);
        regrow(&mut self.links, timers);
    }

    pub fn heap_bytes(&self) -> usize {
        size_of_val(&*self.ends) + flat(&self.chunks) + flat(&self.links)
    }

    /// Empties every queue, and keeps the room.
    pub fn clear(&mut self) {
        set_bits(&self.occupied).for_each(|slot| self.ends[slot] = Ends::EMPTY);
        (self.occupied, self.occupied_words, self.recycled) = ([0; SLOTS / 64], 0, END);
        self.chunks.clear();
        self.links.clear();
    }

    /// The slots that have a timer, lowest first.
    pub fn occupied(&self) -> impl Iterator<Item = usize> {
        set_bits(&self.occupied)
    }

    /// The timers of a queue, from its front.
    pub fn timers(&self, slot: usize) -> impl Iterator<Item = u32> {
        let chunk = |chunk: u32| (chunk != END).then_some(chunk as usize);
        successors(chunk(self.ends[slot].first), move |&at| chunk(self.links[at].next)).flat_map(
            move |at| Bits(self.links[at].queued.into()).map(move |place| self.chunks[at][place]),
        )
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
        let place = self.ends[slot].back;
        let (chunk, position) = (place as usize / CHUNK, place as usize % CHUNK);
        if position == 0 {
            return self.push_chunk(slot, timer);
        }
        self.chunks[chunk][position] = timer;
        self.links[chunk].queued |= 1 << position;
        self.ends[slot].back = place + 1;
        place
    }

    fn push_chunk(&mut self, slot: usize, timer: u32) -> u32 {
        let previous = self.ends[slot].last;
        let link = Link { previous, next: END, queued: 1, slot: slot as u32 };
        let chunk = if let Some(recycled) = self.links.get_mut(self.recycled as usize) {
            self.chunks[self.recycled as usize][0] = timer;
            std::mem::replace(&mut self.recycled, std::mem::replace(recycled, link).next)
        } else {
            self.chunks.push([timer; CHUNK]);
            self.links.push(link);
            self.links.len() as u32 - 1
        };
        let place = chunk * CHUNK as u32;
        (self.ends[slot].last, self.ends[slot].back) = (chunk, place + 1);
        if let Some(previous) = self.links.get_mut(previous as usize) {
            previous.next = chunk;
        } else {
            self.ends[slot].first = chunk;
            self.occupied[slot / 64] |= 1 << (slot % 64);
            self.occupied_words |= 1 << (slot / 64);
        }
        place
    }

    /// Takes the timer at the front of a queue.
    #[inline]
    pub fn pop(&mut self, slot: usize) -> Option<u32> {
        let first = self.ends[slot].first;
        let link = self.links.get_mut(first as usize)?;
        let timer = self.chunks[first as usize][link.queued.trailing_zeros() as usize];
        link.queued &= link.queued - 1;
        if link.queued == 0 {
            self.recycle(first);
        }
        Some(timer)
    }

    /// Takes up to [`BATCH`] timers from the front of a queue.
    pub fn pop_batch<'a>(&mut self, slot: usize, buffer: &'a mut [u32; BATCH]) -> &'a [u32] {
        // Copying all of the chunks before sifting any lets their cache misses overlap.
        let mut masks = [0; BATCH / CHUNK];
        for (mask, copy) in masks.iter_mut().zip(buffer.as_chunks_mut().0) {
            let first = self.ends[slot].first;
            let Some(link) = self.links.get(first as usize) else { break };
            (*mask, *copy) = (link.queued, self.chunks[first as usize]);
            self.recycle(first);
        }
        let mut count = 0;
        for (chunk, &mask) in masks.iter().enumerate() {
            for position in Bits(mask.into()) {
                buffer[count] = buffer[chunk * CHUNK + position];
                count += 1;
            }
        }
        &buffer[..count]
    }

    /// Takes out the timer at a place that [`Queues::push`] returned.
    #[inline]
    pub fn remove(&mut self, place: u32) {
        let chunk = place / CHUNK as u32;
        let link = &mut self.links[chunk as usize];
        link.queued &= !(1 << (place % CHUNK as u32));
        if link.queued == 0 {
            self.recycle(chunk);
        }
    }

    fn recycle(&mut self, chunk: u32) {
        let link = &mut self.links[chunk as usize];
        let (previous, next, slot) = (link.previous, link.next, link.slot as usize);
        link.next = std::mem::replace(&mut self.recycled, chunk);
        match self.links.get_mut(previous as usize) {
            Some(previous) => previous.next = next,
            None => self.ends[slot].first = next,
        }
        match self.links.get_mut(next as usize) {
            Some(next) => next.previous = previous,
            None => (self.ends[slot].last, self.ends[slot].back) = (previous, 0),
        }
        if previous == END && next == END {
            self.occupied[slot / 64] &= !(1 << (slot % 64));
            self.occupied_words &= !(u32::from(self.occupied[slot / 64] == 0) << (slot / 64));
        }
    }
}

/// `Vec::reserve` may copy, and so commit, the spare capacity too, which here is most of it.
fn regrow<T: Copy>(items: &mut Vec<T>, capacity: usize) {
    let old = std::mem::replace(items, Vec::with_capacity(capacity));
    items.extend_from_slice(&old);
}
