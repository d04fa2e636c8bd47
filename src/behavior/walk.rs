//! One block's way through a tree: what each kind of node does with a mask of agents.
//!
//! A node is entered only with agents, and answers only for those. Wherever a node is running, so
//! are all of its ancestors, which is what lets a halt pass over an idle subtree.

use super::block::Frame;
use super::node::Composite;
use super::state::{self, Counters, Timers};
use super::tree::{Op, Step, nanoseconds};
use super::{Block, Leaf, Outcome, Tree};
use crate::rows::Bits;
use crate::simd::{Kernel, Lanes};

/// A wait is over when less than this part of a tick remains. Thirty ticks of 1/30 s, each rounded
/// to nanoseconds or to an `f32`, must make a second.
const TICK_PARTS: u64 = 1024;

pub(super) struct Walk<'a, N, C, X> {
    steps: &'a [Step],
    leaves: &'a [N],
    frame: &'a Frame<'a, X>,
    /// Starts with each node's plane of running agents.
    state: &'a mut [u64],
    first_row: usize,
    columns: C,
}

/// The tick of a node, in a function of its own. It is the walk's only way to recurse.
struct Visit<'w, 'a, N, C, X> {
    walk: &'w mut Walk<'a, N, C, X>,
    node: usize,
    mask: u64,
}

impl<N: Leaf<C, X>, C, X> Kernel for Visit<'_, '_, N, C, X> {
    type Output = Outcome;

    #[inline(always)]
    fn run<L: Lanes>(self) -> Outcome {
        let Self { walk, node, mask } = self;
        let Step { op, end } = walk.steps[node];
        let child = node + 1;
        let outcome = match op {
            // Only as the root or under a decorator: a composite ticks its leaves in place.
            Op::Action { .. } | Op::Condition { .. } => return walk.tick::<L>(node, mask),
            Op::Composite(composite) => walk.composite::<L>(composite, node, end as usize, mask),
            Op::Inverter => {
                let outcome = walk.visit::<L>(child, mask);
                Outcome { success: outcome.failure(mask), ..outcome }
            }
            Op::Repeat { times: 0, .. } => Outcome::success_if(mask),
            Op::Repeat { times, counters } => {
                walk.repeat::<L>(Some((times, counters)), child, mask)
            }
            Op::RepeatForever => walk.repeat::<L>(None, child, mask),
            Op::Cooldown { timers, nanoseconds } => {
                walk.cooldown::<L>(timers, nanoseconds, child, mask)
            }
        };
        walk.set_running(node, mask, outcome.running);
        outcome
    }
}

impl<'a, N: Leaf<C, X>, C, X> Walk<'a, N, C, X> {
    #[inline(always)]
    pub fn new(
        tree: &'a Tree<N>,
        frame: &'a Frame<'a, X>,
        state: &'a mut [u64],
        (first_row, columns): (usize, C),
    ) -> Self {
        Self { steps: &tree.steps, leaves: &tree.leaves, frame, state, first_row, columns }
    }

    /// Ticks the whole tree for the living agents of the block.
    #[inline(always)]
    pub fn tick_root<L: Lanes>(&mut self, alive: u64) {
        let outcome = self.visit::<L>(0, alive);
        state::set_results(self.state, alive, outcome);
    }

    /// Halts whatever runs for these agents, then forgets what survives a halt.
    pub fn reset(&mut self, mask: u64) {
        self.halt(0, mask);
        for step in self.steps {
            if let Op::Cooldown { timers, .. } = step.op {
                *timers.of(self.state).0 &= !mask;
            }
        }
        state::clear_results(self.state, mask);
    }

    #[inline(always)]
    fn visit<L: Lanes>(&mut self, node: usize, mask: u64) -> Outcome {
        L::outline(Visit { walk: self, node, mask })
    }

    /// As [`Walk::visit`], but saves the call for a leaf.
    #[inline(always)]
    fn tick<L: Lanes>(&mut self, node: usize, mask: u64) -> Outcome {
        let (leaf, may_run) = match self.steps[node].op {
            Op::Action { leaf } => (leaf, mask),
            Op::Condition { leaf } => (leaf, 0),
            _ => return self.visit::<L>(node, mask),
        };
        let answer = self.leaves[leaf as usize].tick(self.block(mask), &mut self.columns);
        let outcome = Outcome { success: answer.success & mask, running: answer.running & may_run };
        self.set_running(node, mask, outcome.running);
        outcome
    }

    #[inline(always)]
    fn composite<L: Lanes>(
        &mut self,
        how: Composite,
        node: usize,
        end: usize,
        mask: u64,
    ) -> Outcome {
        // Those whose running child is still ahead, and those that go on to the next child.
        let mut resuming = self.state[node] & mask;
        let mut going_on = if how.reactive { mask } else { mask & !resuming };
        let flip = if how.selector { !0 } else { 0 };
        let mut running = 0;
        let mut child = node + 1;
        while child < end && going_on | resuming != 0 {
            let held = self.state[child] & resuming;
            resuming &= !held;
            if !how.reactive {
                going_on |= held;
            } else if held & !going_on != 0 {
                self.halt(child, held & !going_on);
            }
            if going_on != 0 {
                let outcome = self.tick::<L>(child, going_on);
                running |= outcome.running;
                going_on &= (outcome.success ^ flip) & !outcome.running;
            }
            child = self.steps[child].end as usize;
        }
        Outcome { success: (going_on ^ flip) & mask & !running, running }
    }

    #[inline(always)]
    fn repeat<L: Lanes>(
        &mut self,
        limit: Option<(u32, Counters)>,
        child: usize,
        mask: u64,
    ) -> Outcome {
        let (mut success, mut failure) = (0, 0);
        let mut entering = mask;
        // At most two rounds, since the child is fresh for everyone in the second.
        while entering != 0 {
            let resumed = self.state[child];
            let outcome = self.visit::<L>(child, entering);
            failure |= outcome.failure(entering);
            if let Some((times, counters)) = limit {
                let counts = counters.of(self.state);
                for agent in Bits(outcome.success) {
                    counts[agent] += 1;
                    success |= u64::from(counts[agent] == times) << agent;
                }
            }
            entering = outcome.success & resumed & !success;
        }
        if let Some((_, counters)) = limit {
            self.zero(counters, success | failure);
        }
        Outcome { success, running: mask & !(success | failure) }
    }

    #[inline(always)]
    fn cooldown<L: Lanes>(
        &mut self,
        timers: Timers,
        length: u64,
        child: usize,
        mask: u64,
    ) -> Outcome {
        let now = self.frame.now;
        let due = now.saturating_add(nanoseconds(self.frame.dt) / TICK_PARTS);
        let (waiting, deadlines) = timers.of(self.state);
        for agent in Bits(*waiting & mask) {
            *waiting &= !(u64::from(deadlines[agent] <= due) << agent);
        }
        let ready = mask & !*waiting;
        if ready == 0 {
            return Outcome::FAILURE;
        }
        let outcome = self.visit::<L>(child, ready);
        let ended = ready & !outcome.running;
        let (waiting, deadlines) = timers.of(self.state);
        *waiting |= ended;
        Bits(ended).for_each(|agent| deadlines[agent] = now.saturating_add(length));
        outcome
    }

    /// Stops a subtree for those of `mask` that it is running for, depth first.
    #[inline(always)]
    fn halt(&mut self, root: usize, mask: u64) {
        let mut node = root;
        while node < self.steps[root].end as usize {
            let Step { op, end } = self.steps[node];
            let halted = self.state[node] & mask;
            if halted == 0 {
                node = end as usize;
                continue;
            }
            self.state[node] &= !halted;
            match op {
                Op::Action { leaf } => {
                    self.leaves[leaf as usize].halt(self.block(halted), &mut self.columns);
                }
                Op::Repeat { counters, .. } => self.zero(counters, halted),
                _ => {}
            }
            node += 1;
        }
    }

    #[inline(always)]
    fn zero(&mut self, counters: Counters, mask: u64) {
        let counts = counters.of(self.state);
        Bits(mask).for_each(|agent| counts[agent] = 0);
    }

    #[inline(always)]
    fn set_running(&mut self, node: usize, ticked: u64, running: u64) {
        self.state[node] = self.state[node] & !ticked | running;
    }

    #[inline(always)]
    fn block(&self, mask: u64) -> Block<'a, X> {
        Block { frame: self.frame, first_row: self.first_row, mask }
    }
}
