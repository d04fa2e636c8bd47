//! Where the state of a block of agents lies among its words.
//!
//! A plane is one word with a bit for each agent. In order, a block has:
//!
//! - a plane for each node, of the agents for which it is running. That is also the memory of a
//!   sequence or selector, which resumes at its running child;
//! - the counters and timers of the nodes that have them;
//! - two planes, of the agents whose latest tick succeeded and failed.
//!
//! All zeros is the state of agents that have never been ticked.

use super::group::{GROUP, Masks};
use super::{BLOCK, Status};

/// Hands out a block's words to the nodes that need more than their plane.
#[derive(Clone, Copy, Debug)]
pub(super) struct Layout {
    taken: u32,
}

/// The place of a `u32` for each agent.
#[derive(Clone, Copy, Debug)]
pub(super) struct Counters(u32);

/// The place of a plane of the agents that wait, and of the simulated time until which each does.
#[derive(Clone, Copy, Debug)]
pub(super) struct Timers(u32);

impl Timers {
    #[inline]
    pub fn waiting(self) -> usize {
        self.0 as usize
    }
}

impl Layout {
    pub fn new(nodes: usize) -> Self {
        Self { taken: nodes as u32 }
    }

    pub fn add_counters(&mut self) -> Counters {
        Counters(self.take(BLOCK / 2))
    }

    pub fn add_timers(&mut self) -> Timers {
        Timers(self.take(1 + BLOCK))
    }

    #[inline]
    pub fn succeeded(self) -> usize {
        self.taken as usize
    }

    #[inline]
    pub fn failed(self) -> usize {
        self.succeeded() + 1
    }

    #[inline]
    pub fn block_words(self) -> usize {
        self.failed() + 1
    }

    #[inline]
    pub fn group_words(self) -> usize {
        GROUP * self.block_words()
    }

    /// The root's latest answer to the agent in `row`, from the state of its whole population.
    #[inline]
    pub fn status(self, state: &[u64], row: usize) -> Option<Status> {
        let block = &state[row / BLOCK * self.block_words()..];
        [
            (0, Status::Running),
            (self.succeeded(), Status::Success),
            (self.failed(), Status::Failure),
        ]
        .into_iter()
        .find_map(|(plane, status)| (block[plane] >> (row % BLOCK) & 1 == 1).then_some(status))
    }

    fn take(&mut self, words: usize) -> u32 {
        self.taken += words as u32;
        self.taken - words as u32
    }
}

/// The state of one group's blocks.
pub(super) struct State<'a> {
    words: &'a mut [u64],
    pub layout: Layout,
}

impl<'a> State<'a> {
    #[inline]
    pub fn new(words: &'a mut [u64], layout: Layout) -> Self {
        Self { words, layout }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn plane(&self, plane: usize) -> Masks {
        let stride = self.layout.block_words();
        let words = &self.words[plane..][..=(GROUP - 1) * stride];
        Masks::from_fn(|block| words[block * stride])
    }

    /// Replaces the bits of `agents` with `bits`, which must hold no others.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn set(&mut self, plane: usize, agents: Masks, bits: Masks) {
        let stride = self.layout.block_words();
        let words = &mut self.words[plane..][..=(GROUP - 1) * stride];
        for block in 0..GROUP {
            words[block * stride] = words[block * stride] & !agents[block] | bits[block];
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn clear(&mut self, plane: usize, agents: Masks) {
        self.set(plane, agents, Masks::NONE);
    }

    #[inline]
    pub fn counts(&mut self, counters: Counters, block: usize) -> &mut [u32] {
        bytemuck::cast_slice_mut(self.run(block, counters.0 as usize, BLOCK / 2))
    }

    #[inline]
    pub fn deadlines(&mut self, timers: Timers, block: usize) -> &mut [u64] {
        self.run(block, timers.waiting() + 1, BLOCK)
    }

    #[inline]
    fn run(&mut self, block: usize, first: usize, words: usize) -> &mut [u64] {
        &mut self.words[block * self.layout.block_words() + first..][..words]
    }
}
