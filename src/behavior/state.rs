//! Where the state of one block of agents lies among its words.
//!
//! A plane is one word with a bit for each agent. In order, a block has:
//!
//! - a plane for each node, of the agents for which it is running. That is also the memory of a
//!   sequence or selector, which resumes at its running child;
//! - the counters and timers of the nodes that have them;
//! - two planes, of the agents whose latest tick succeeded and failed.
//!
//! All zeros is the state of agents that have never been ticked.

use super::{BLOCK, Outcome, Status};

const RESULT_PLANES: usize = 2;

/// Hands out a block's words to the nodes that need more than their plane.
#[derive(Clone, Debug)]
pub(super) struct Layout {
    taken: u32,
}

impl Layout {
    pub fn new(nodes: usize) -> Self {
        Self { taken: nodes as u32 }
    }

    pub fn add_counters(&mut self) -> Counters {
        Counters(self.take(Counters::WORDS))
    }

    pub fn add_timers(&mut self) -> Timers {
        Timers(self.take(Timers::WORDS))
    }

    /// The size of a block.
    #[inline]
    pub fn words(&self) -> usize {
        self.taken as usize + RESULT_PLANES
    }

    fn take(&mut self, words: usize) -> u32 {
        self.taken += words as u32;
        self.taken - words as u32
    }
}

/// The place of a `u32` for each agent.
#[derive(Clone, Copy, Debug)]
pub(super) struct Counters(u32);

impl Counters {
    const WORDS: usize = BLOCK / 2;

    #[inline(always)]
    pub fn of(self, state: &mut [u64]) -> &mut [u32] {
        bytemuck::cast_slice_mut(&mut state[self.0 as usize..][..Self::WORDS])
    }
}

/// The place of a plane of the agents that wait, and of the simulated time until which each does.
#[derive(Clone, Copy, Debug)]
pub(super) struct Timers(u32);

impl Timers {
    const WORDS: usize = 1 + BLOCK;

    #[inline(always)]
    pub fn of(self, state: &mut [u64]) -> (&mut u64, &mut [u64]) {
        let (waiting, deadlines) = state[self.0 as usize..][..Self::WORDS].split_at_mut(1);
        (&mut waiting[0], deadlines)
    }
}

/// Records the root's answer to the agents of `mask`. Any other agent has no result afterwards.
#[inline(always)]
pub(super) fn set_results(state: &mut [u64], mask: u64, outcome: Outcome) {
    if let [.., success, failure] = state {
        (*success, *failure) = (outcome.success, outcome.failure(mask));
    }
}

pub(super) fn clear_results(state: &mut [u64], mask: u64) {
    state.iter_mut().rev().take(RESULT_PLANES).for_each(|plane| *plane &= !mask);
}

/// The root's latest answer to an agent.
#[inline]
pub(super) fn result(state: &[u64], agent: usize) -> Option<Status> {
    let has = |plane: u64| plane >> agent & 1 == 1;
    match *state {
        [root, ..] if has(root) => Some(Status::Running),
        [.., success, _] if has(success) => Some(Status::Success),
        [.., failure] if has(failure) => Some(Status::Failure),
        _ => None,
    }
}
