//! One group's way through a tree: what each kind of node does with the agents that enter it.
//!
//! A node is entered only with agents, and answers only for those. Wherever a node is running, so
//! are all of its ancestors, which is what lets a halt pass over an idle subtree.
//!
//! The larger steps are inlined in optimised builds only. Unoptimised code shares no stack slots,
//! so every level of a deep tree would pay for all of them.

use super::block::Frame;
use super::columns::Remaining;
use super::group::{GROUP, Masks, Outcomes};
use super::node::Composite;
use super::state::{Counters, State, Timers};
use super::tree::{BranchOp, Op, Step, nanoseconds};
use super::{BLOCK, Block, Columns, Leaf, Tree};
use crate::simd::{Kernel, Lanes};

/// A wait is over when less than this part of a tick remains. Thirty ticks of 1/30 s, each rounded
/// to nanoseconds or to an `f32`, must make a second.
const TICK_PARTS: u64 = 1024;

pub(super) struct Walk<'a, N, C, X> {
    steps: &'a [Step],
    leaves: &'a [N],
    frame: &'a Frame<'a, X>,
    /// Plane `n` has the agents for which node `n` is running.
    state: State<'a>,
    first_row: usize,
    columns: [C; GROUP],
}

/// The tick of a node that has children. Each is a function of its own, and recurses.
struct BranchTick<'w, 'a, N, C, X> {
    walk: &'w mut Walk<'a, N, C, X>,
    node: usize,
    op: BranchOp,
    agents: &'w Masks,
}

impl<N: Leaf<C, X>, C: Columns, X> Kernel for BranchTick<'_, '_, N, C, X> {
    type Output = Outcomes;

    #[inline(always)]
    fn run<L: Lanes>(self) -> Outcomes {
        let Self { walk, node, op, agents: &agents } = self;
        let child = node + 1;
        let outcomes = match op {
            BranchOp::Composite(composite) => walk.composite::<L>(composite, node, agents),
            BranchOp::Inverter => {
                let outcomes = walk.visit::<L>(child, &agents);
                Outcomes { success: outcomes.failure(agents), ..outcomes }
            }
            BranchOp::Repeat(limit) => walk.repeat::<L>(limit, child, agents),
            BranchOp::Cooldown { timers, nanoseconds } => {
                walk.cooldown::<L>(timers, nanoseconds, child, agents)
            }
        };
        walk.state.set(node, agents, outcomes.running);
        outcomes
    }
}

/// The tick of a leaf. It is a function apart, so that the user's code adds nothing to the stack
/// frames that pile up in a deep tree.
struct LeafTick<'w, 'a, N, C, X> {
    walk: &'w mut Walk<'a, N, C, X>,
    node: usize,
    leaf: u32,
    may_run: bool,
    agents: &'w Masks,
}

impl<N: Leaf<C, X>, C: Columns, X> Kernel for LeafTick<'_, '_, N, C, X> {
    type Output = Outcomes;

    #[inline(always)]
    fn run<L: Lanes>(self) -> Outcomes {
        let Self { walk, node, leaf, may_run, agents } = self;
        let leaf = &walk.leaves[leaf as usize];
        let mut outcomes = Outcomes::FAILURE;
        for block in 0..GROUP {
            let mask = agents[block];
            if mask != 0 {
                let outcome = leaf.tick(walk.block(block, mask), &mut walk.columns[block]);
                outcomes.success[block] = outcome.success & mask;
                outcomes.running[block] = outcome.running & mask;
            }
        }
        if may_run {
            walk.state.set(node, *agents, outcomes.running);
        } else {
            outcomes.running = Masks::NONE;
        }
        outcomes
    }
}

impl<'a, N: Leaf<C, X>, C: Columns, X> Walk<'a, N, C, X> {
    /// Takes the next group's rows from `columns`.
    #[inline(always)]
    pub fn new(
        tree: &'a Tree<N>,
        frame: &'a Frame<'a, X>,
        state: &'a mut [u64],
        columns: &mut Remaining<C>,
    ) -> Self {
        Self {
            steps: &tree.steps,
            leaves: &tree.leaves,
            frame,
            state: State::new(state, tree.layout),
            first_row: columns.first_row(),
            columns: std::array::from_fn(|_| columns.take(BLOCK).into_columns()),
        }
    }

    /// Ticks the whole tree, and records the root's answers.
    #[inline(always)]
    pub fn tick<L: Lanes>(&mut self, agents: Masks) {
        if agents.any() {
            let outcomes = self.visit::<L>(0, &agents);
            self.state.set(self.state.layout.succeeded(), Masks::ALL, outcomes.success);
            self.state.set(self.state.layout.failed(), Masks::ALL, outcomes.failure(agents));
        }
    }

    /// Halts whatever runs for these agents, then forgets what survives a halt.
    pub fn reset(&mut self, agents: Masks) {
        self.halt(0, agents);
        for step in self.steps {
            if let Op::Branch(BranchOp::Cooldown { timers, .. }) = step.op {
                self.state.clear(timers.waiting(), agents);
            }
        }
        self.state.clear(self.state.layout.succeeded(), agents);
        self.state.clear(self.state.layout.failed(), agents);
    }

    #[inline(always)]
    fn visit<L: Lanes>(&mut self, node: usize, agents: &Masks) -> Outcomes {
        match self.steps[node].op {
            Op::Leaf { leaf, may_run } => {
                L::outline(LeafTick { walk: self, node, leaf, may_run, agents })
            }
            Op::Branch(op) => L::outline(BranchTick { walk: self, node, op, agents }),
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn composite<L: Lanes>(&mut self, how: Composite, node: usize, agents: Masks) -> Outcomes {
        // Those whose running child is still ahead, and those that go on to the next child.
        let mut resuming = self.state.plane(node) & agents;
        let mut going_on = if how.reactive { agents } else { agents & !resuming };
        let flip = if how.selector { Masks::ALL } else { Masks::NONE };
        let mut running = Masks::NONE;
        let mut child = node + 1;
        while child < self.steps[node].end as usize && (going_on | resuming).any() {
            if resuming.any() && !matches!(self.steps[child].op, Op::Leaf { may_run: false, .. }) {
                let held = self.state.plane(child) & resuming;
                resuming &= !held;
                if !how.reactive {
                    going_on |= held;
                } else if (held & !going_on).any() {
                    self.halt(child, held & !going_on);
                }
            }
            if going_on.any() {
                let outcomes = self.visit::<L>(child, &going_on);
                running |= outcomes.running;
                going_on &= (outcomes.success ^ flip) & !outcomes.running;
            }
            child = self.steps[child].end as usize;
        }
        Outcomes { success: (going_on ^ flip) & agents & !running, running }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn repeat<L: Lanes>(
        &mut self,
        limit: Option<(u32, Counters)>,
        child: usize,
        agents: Masks,
    ) -> Outcomes {
        if let Some((0, _)) = limit {
            return Outcomes { success: agents, running: Masks::NONE };
        }
        let (mut success, mut failure) = (Masks::NONE, Masks::NONE);
        let mut entering = agents;
        // At most two rounds, since the child is fresh for everyone in the second.
        while entering.any() {
            let resumed = self.state.plane(child);
            let outcomes = self.visit::<L>(child, &entering);
            failure |= outcomes.failure(entering);
            if let Some((times, counters)) = limit {
                success |= outcomes.success.filter(|block, agent| {
                    let count = &mut self.state.counts(counters, block)[agent];
                    *count += 1;
                    *count == times
                });
            }
            entering = outcomes.success & resumed & !success;
        }
        if let Some((_, counters)) = limit {
            self.zero(counters, success | failure);
        }
        Outcomes { success, running: agents & !(success | failure) }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn cooldown<L: Lanes>(
        &mut self,
        timers: Timers,
        length: u64,
        child: usize,
        agents: Masks,
    ) -> Outcomes {
        let now = self.frame.now;
        let due = now.saturating_add(nanoseconds(self.frame.dt) / TICK_PARTS);
        let waiting = (self.state.plane(timers.waiting()) & agents)
            .filter(|block, agent| self.state.deadlines(timers, block)[agent] > due);
        let ready = agents & !waiting;
        if !ready.any() {
            return Outcomes::FAILURE;
        }
        let outcomes = self.visit::<L>(child, &ready);
        let (ended, deadline) = (ready & !outcomes.running, now.saturating_add(length));
        self.state.set(timers.waiting(), ready, ended);
        ended.for_each(|block, agent| self.state.deadlines(timers, block)[agent] = deadline);
        outcomes
    }

    /// Stops a subtree for those of `agents` that it is running for, depth first.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn halt(&mut self, root: usize, agents: Masks) {
        let mut node = root;
        while node < self.steps[root].end as usize {
            let Step { op, end } = self.steps[node];
            let halted = self.state.plane(node) & agents;
            if !halted.any() {
                node = end as usize;
                continue;
            }
            self.state.clear(node, halted);
            match op {
                Op::Leaf { leaf, .. } => {
                    let leaf = &self.leaves[leaf as usize];
                    for block in 0..GROUP {
                        if halted[block] != 0 {
                            leaf.halt(self.block(block, halted[block]), &mut self.columns[block]);
                        }
                    }
                }
                Op::Branch(BranchOp::Repeat(Some((_, counters)))) => self.zero(counters, halted),
                _ => {}
            }
            node += 1;
        }
    }

    #[inline(always)]
    fn zero(&mut self, counters: Counters, agents: Masks) {
        agents.for_each(|block, agent| self.state.counts(counters, block)[agent] = 0);
    }

    #[inline(always)]
    fn block(&self, block: usize, mask: u64) -> Block<'a, X> {
        Block { frame: self.frame, first_row: self.first_row + block * BLOCK, mask }
    }
}
