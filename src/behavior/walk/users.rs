//! Calling the user's nodes.

use std::ops::Range;

use super::{Group, Walk};
use crate::behavior::group::{GROUP, GROUP_ROWS, Masks, NEWBORN_PLANE, Outcomes};
use crate::behavior::op::{Op, RAN};
use crate::behavior::tree::Step;
use crate::behavior::user::sealed::Sealed;
use crate::behavior::{
    Block, Branch, Columns, ContactPhase, Hook, Outcome, Signal, Status, UserNode,
};
use crate::rows::Bits;
use crate::simd::{BLOCK, Kernel, Lanes};

/// Tells a node of the agents whose run these answers end.
#[inline(always)]
fn tell_ends<N: UserNode<C, X>, C, X>(
    node: &N,
    answers: Outcome,
    block: &mut Block<'_, X>,
    columns: &mut C,
) {
    for status in [Status::Success, Status::Failure, Status::Skipped] {
        block.mask = answers.mask(status);
        if block.mask != 0 {
            node.on(Hook::End(Some(status)), block, columns);
        }
    }
}

struct LeafTick<'w, 'a, N, C, X> {
    walk: &'w mut Walk<'a, N, C, X>,
    step: &'w Step,
    node: &'w N,
    may_run: bool,
    agents: &'w Masks,
}

impl<N: UserNode<C, X>, C: Columns, X> Kernel for LeafTick<'_, '_, N, C, X> {
    type Output = ();

    #[inline(always)]
    fn run<L: Lanes>(self) {
        let Self { walk, step, node, may_run, agents } = self;
        let Walk {
            group: Group { frame, state, view, worker, first_row }, context, columns, ..
        } = walk;
        let first_block = *first_row / BLOCK;
        let mut block = Block {
            frame,
            context: *context,
            view: view.reborrow(),
            worker,
            node: step.index,
            index: 0,
            mask: 0,
        };
        let (agents, mut answers) = (*agents, Outcomes::NONE);
        let fresh = agents & !state.running(step);
        for index in (0..GROUP).filter(|&index| agents[index] != 0) {
            (block.index, block.mask) = (first_block + index, fresh[index]);
            if block.mask != 0 {
                node.on(Hook::Start, &mut block, &mut columns[index]);
            }
            block.mask = agents[index];
            answers.set_block(index, node.tick(&mut block, &mut columns[index]));
        }
        let outcomes = answers.settled(agents, may_run);
        state.record(step, agents, &outcomes);
        for index in 0..GROUP {
            block.index = first_block + index;
            tell_ends(node, outcomes.block(index), &mut block, &mut columns[index]);
        }
    }
}

/// A decorator or composite of the user's, being ticked for one block.
struct Steering<'w, 'a, N, C, X> {
    walk: &'w mut Walk<'a, N, C, X>,
    step: &'w Step,
    block: usize,
    mask: u64,
}

impl<N, C, X> Sealed for Steering<'_, '_, N, C, X> {}

impl<N: UserNode<C, X>, C: Columns, X> Branch<C, X> for Steering<'_, '_, N, C, X> {
    fn mask(&self) -> u64 {
        self.mask
    }

    fn child_count(&self) -> usize {
        self.step.children.len()
    }

    fn running(&self, child: usize) -> u64 {
        let child = self.walk.code.child(self.step, child);
        child.map_or(0, |child| self.walk.group.state.running(child)[self.block] & self.mask)
    }

    fn tick(&mut self, child: usize, agents: u64) -> Outcome {
        match self.walk.code.child(self.step, child) {
            Some(child) => self
                .walk
                .tick(child, Masks::of_block(self.block, agents & self.mask))
                .block(self.block),
            None => Outcome::new(Status::Failure, agents & self.mask),
        }
    }

    fn halt(&mut self, child: usize, agents: u64) {
        if let Some(child) = self.walk.code.child(self.step, child) {
            self.walk.halt(child, Masks::of_block(self.block, agents & self.mask));
        }
    }

    fn data(&mut self) -> (Block<'_, X>, &mut C) {
        self.walk.block(self.step, self.block, self.mask)
    }
}

impl<N: UserNode<C, X>, C: Columns, X> Walk<'_, N, C, X> {
    #[inline(always)]
    fn block(&mut self, step: &Step, index: usize, mask: u64) -> (Block<'_, X>, &mut C) {
        let group = &mut self.group;
        let block = Block {
            frame: group.frame,
            context: self.context,
            view: group.view.reborrow(),
            worker: group.worker,
            node: step.index,
            index: group.first_row / BLOCK + index,
            mask,
        };
        (block, &mut self.columns[index])
    }

    #[inline(never)]
    pub(super) fn user_leaf(&mut self, step: &Step, index: u32, may_run: bool, agents: &Masks) {
        self.note_who_ran(step, index, *agents);
        let node = &self.user_nodes[index as usize];
        self.group.frame.executor.run_nested(LeafTick { walk: self, step, node, may_run, agents });
    }

    #[inline(never)]
    pub(super) fn user_branch(&mut self, step: &Step, index: u32, agents: Masks) {
        self.note_who_ran(step, index, agents);
        self.tell_all(step, &[Hook::Start], self.fresh(step, agents));
        let (node, mut answers) = (&self.user_nodes[index as usize], Outcomes::NONE);
        for block in (0..GROUP).filter(|&block| agents[block] != 0) {
            answers.set_block(
                block,
                node.steer(&mut Steering { walk: self, step, block, mask: agents[block] }),
            );
        }
        let outcomes = answers.settled(agents, true);
        self.group.state.record(step, agents, &outcomes);
        self.halt_children(step, agents & !outcomes[Status::Running]);
        for index in (0..GROUP).filter(|&block| agents[block] != 0) {
            let (mut block, columns) = self.block(step, index, 0);
            tell_ends(node, outcomes.block(index), &mut block, columns);
        }
    }

    /// Gives a node some hooks in turn, if it is one of the user's.
    #[inline(always)]
    pub(super) fn tell_all<const HOOKS: usize>(
        &mut self,
        step: &Step,
        hooks: &[Hook; HOOKS],
        agents: Masks,
    ) {
        let Op::User { index, .. } = step.op else { return };
        let node = &self.user_nodes[index as usize];
        for index in (0..GROUP).filter(|&block| agents[block] != 0) {
            let (mut block, columns) = self.block(step, index, agents[index]);
            hooks.iter().for_each(|&hook| node.on(hook, &mut block, columns));
        }
    }

    /// Gives a hook to the user's nodes among `nodes`, for the agents that it is meant for.
    pub fn tell(&mut self, hook: Hook, nodes: Range<u32>, agents: Masks) {
        if !agents.any() {
            return;
        }
        let users = &self.code.user_steps;
        let users = &users[users.partition_point(|&node| node < nodes.start)
            ..users.partition_point(|&node| node < nodes.end)];
        for step in users.iter().map(|&node| &self.code.steps[node as usize]) {
            let (running, ran) =
                (self.group.state.running(step), *self.group.state.plane(step, RAN));
            let reached = match hook {
                Hook::Spawn | Hook::Reset | Hook::Despawn => Masks::ALL,
                Hook::Signal(Signal::Contact {
                    phase: ContactPhase::Enter | ContactPhase::Exit,
                    ..
                }) => ran,
                Hook::Signal(Signal::Custom { .. }) => ran | running,
                _ => running,
            };
            self.tell_all(step, &[hook], agents & reached);
        }
    }

    /// Tells the nodes of an idle branch that asked for it that their work is abandoned.
    #[inline(never)]
    pub(super) fn tell_lingering(&mut self, branch: &Step, agents: Masks) {
        let code = self.code;
        let first = code.lingering.partition_point(|&node| node < branch.index);
        for &node in code.lingering[first..].iter().take_while(|&&node| node < branch.end) {
            self.tell_all(&code.steps[node as usize], &[Hook::Abandon], agents);
        }
    }

    /// Gives those of `agents` that are new their spawn hooks.
    #[inline]
    pub fn greet(&mut self, agents: Masks) {
        let newborn = self.group.state.0[NEWBORN_PLANE] & agents;
        if newborn.any() {
            self.group.state.0[NEWBORN_PLANE] &= !agents;
            self.tell(Hook::Spawn, 0..u32::MAX, newborn);
        }
    }

    #[inline]
    fn note_who_ran(&mut self, step: &Step, user: u32, agents: Masks) {
        *self.group.state.plane(step, RAN) |= agents;
        self.group.state.0[self.code.ran_index + user as usize / GROUP_ROWS]
            .insert(user as usize % GROUP_ROWS);
    }

    /// Visits only the nodes that somebody has run, so that idle ones cost nothing.
    pub(super) fn forget_who_ran(&mut self, agents: Masks) {
        let (code, state) = (self.code, &mut self.group.state);
        for (word, users) in code.user_steps.chunks(BLOCK).enumerate() {
            let (page, block) = (code.ran_index + word / GROUP, word % GROUP);
            for user in Bits(state.0[page][block]).take_while(|&user| user < users.len()) {
                let ran = state.plane(&code.steps[users[user] as usize], RAN);
                *ran &= !agents;
                let idle = !ran.any();
                state.0[page][block] &= !(u64::from(idle) << user);
            }
        }
    }
}
