//! One group's way through a tree: what each kind of node does with the agents that enter it.
//!
//! A node is entered only with agents, and answers only for those. A node that stops running has
//! no running child, which is what lets a halt pass over an idle subtree.
//!
//! This code only combines masks, so it is compiled once. The work on columns, in scripts and in
//! the user's nodes, enters the SIMD back end once for each node and group.

mod aborts;
mod composites;
mod decorators;
mod leaves;
mod notes;
mod scripts;
mod sequences;
mod timed;
mod users;

use std::any::Any;
use std::time::Duration;

use super::agents::Schedule;
use super::columns::Remaining;
use super::group::{GROUP, Masks, Outcomes, State};
use super::op::{Guards, Op, ScriptId};
use super::tree::{Code, Step};
use super::{Columns, Hook, NodeKind, Status, Tree, UserNode};
use crate::blackboard::View;
use crate::simd::BLOCK;
use crate::{Executor, Rows};
pub(super) use notes::Visit;
pub(super) use scripts::Worker;

/// What is the same for every group of one call.
pub(super) struct Frame<'a> {
    pub code: &'a Code,
    pub rows: &'a Rows,
    pub executor: &'a Executor,
    /// Only in a tick, where agents that think seldom have a `dt` of their own.
    pub schedule: Option<&'a Schedule>,
    /// What a world lends to the user's nodes.
    pub lent: Option<&'a (dyn Any + Sync)>,
    pub dt: Duration,
    /// The same in seconds.
    pub seconds: f32,
    /// Simulated nanoseconds, this tick's included.
    pub now: u64,
}

impl Frame<'_> {
    #[inline(always)]
    pub fn dt_of(&self, row: usize) -> Duration {
        let own = self.schedule.and_then(|schedule| schedule.last_thought(row));
        own.map_or(self.dt, |then| Duration::from_nanos(self.now - then))
    }
}

/// The part of a walk that does not depend on the user's types.
pub(super) struct Group<'a> {
    pub frame: &'a Frame<'a>,
    pub state: State<'a>,
    pub view: View<'a>,
    pub worker: &'a mut Worker,
    pub first_row: usize,
}

pub(super) struct Walk<'a, N, C, X> {
    pub group: Group<'a>,
    pub code: &'a Code,
    user_nodes: &'a [N],
    context: &'a X,
    columns: [C; GROUP],
}

impl<'a, N: UserNode<C, X>, C: Columns, X> Walk<'a, N, C, X> {
    /// Takes the group's rows from `columns`.
    #[inline]
    pub fn new(
        tree: &'a Tree<N>,
        group: Group<'a>,
        columns: &mut Remaining<C>,
        context: &'a X,
    ) -> Self {
        let columns = std::array::from_fn(|_| columns.take(BLOCK).into_columns());
        Self::with_columns(tree, group, columns, context)
    }

    #[inline]
    pub fn with_columns(
        tree: &'a Tree<N>,
        group: Group<'a>,
        columns: [C; GROUP],
        context: &'a X,
    ) -> Self {
        group.worker.rounds.clear();
        Self { group, code: &tree.code, user_nodes: &tree.user_nodes, context, columns }
    }

    pub fn into_columns(self) -> [C; GROUP] {
        self.columns
    }

    /// Ticks the whole tree.
    pub fn think(&mut self, agents: Masks) {
        if agents.any() {
            self.forget_who_ran(agents);
            self.tick(&self.code.steps[0], agents);
        }
    }

    /// Ticks a node, with its pre- and post-conditions.
    ///
    /// Answers travel through the node's status planes, which have to be written anyway, and the
    /// caller computes only those that it uses. Unoptimised, inlining would only add to every
    /// frame of the recursion.
    #[cfg_attr(not(unoptimised), inline(always))]
    fn tick(&mut self, step: &Step, agents: Masks) -> Outcomes {
        if agents.any() {
            match &step.guards {
                None => self.body(step, &agents),
                Some(guards) => self.guarded(step, guards, &agents),
            }
        }
        self.group.state.recorded(step, agents)
    }

    /// Ticks the first child of a node, or succeeds if it has none.
    #[inline(never)]
    fn tick_child(&mut self, step: &Step, agents: Masks) -> Outcomes {
        match self.code.child(step, 0) {
            Some(child) => self.tick(child, agents),
            None => Outcomes::new(Status::Success, agents),
        }
    }

    #[inline(never)]
    fn guarded(&mut self, step: &Step, guards: &Guards, agents: &Masks) {
        let going = self.pre_conditions(step, guards, agents);
        if guards.probed {
            self.group.note_entry(step, agents, &going);
        }
        if going.any() {
            self.body(step, &going);
        }
        self.post_conditions(step, guards, agents);
        if guards.probed {
            self.group.note_answers(step, agents);
        }
    }

    /// Records the answers that they give in the node's place, and returns the other agents.
    #[inline(never)]
    fn pre_conditions(&mut self, step: &Step, guards: &Guards, &agents: &Masks) -> Masks {
        let running = self.group.state.running(step);
        let (mut outcomes, mut going) = (Outcomes::NONE, agents);
        for &(script, answer) in &guards.answers {
            let (holds, failed) = self.group.condition(script, going & !running);
            outcomes = outcomes.and(answer, holds).and(Status::Failure, failed);
            going &= !(holds | failed);
        }
        if let Some(script) = guards.only_while {
            let (holds, failed) = self.group.condition(script, going);
            self.halt(step, going & !holds);
            outcomes = outcomes
                .and(Status::Skipped, going & !(holds | failed))
                .and(Status::Failure, failed);
            going = holds;
        }
        self.group.state.record(step, agents & !going, &outcomes);
        going
    }

    #[inline(never)]
    fn post_conditions(&mut self, step: &Step, guards: &Guards, &agents: &Masks) {
        let outcomes = self.group.state.recorded(step, agents);
        let mut run = |script: Option<ScriptId>, agents| {
            script.map_or(Masks::NONE, |script| self.group.effect(script, agents))
        };
        let mut failed = run(guards.on_success, outcomes[Status::Success])
            | run(guards.on_failure, outcomes[Status::Failure]);
        failed |= run(guards.post, outcomes.ended() & !failed);
        self.group.state.record(step, failed, &Outcomes::new(Status::Failure, failed));
    }

    /// Ticks a node and records its answers. `agents` is not empty.
    #[inline(never)]
    fn body(&mut self, step: &Step, agents: &Masks) {
        // The commonest nodes, and those that need the most stack, bypass `other_body` and its frame.
        match step.op {
            Op::Condition(script) => {
                self.record(step, agents, |walk, agents| walk.group.condition_leaf(script, agents))
            }
            Op::Sequence(ref how) => self.record(step, agents, |walk, agents| {
                walk.sequence(step, how, step.children.len(), agents)
            }),
            Op::TryCatch { ref sequence, .. } => {
                self.record(step, agents, |walk, agents| walk.try_catch(step, sequence, agents))
            }
            Op::Reactive { go_on: Status::Success } => self
                .record(step, agents, |walk, agents| walk.reactive(step, Status::Success, agents)),
            Op::Reactive { .. } => self
                .record(step, agents, |walk, agents| walk.reactive(step, Status::Failure, agents)),
            Op::User { index, kind: NodeKind::Action } => self.user_leaf(step, index, true, agents),
            Op::User { index, kind: NodeKind::Condition } => {
                self.user_leaf(step, index, false, agents)
            }
            Op::User { index, .. } => self.user_branch(step, index, *agents),
            _ => self.record(step, agents, |walk, agents| walk.other_body(step, agents)),
        }
    }

    #[inline(never)]
    fn record(
        &mut self,
        step: &Step,
        &agents: &Masks,
        tick: impl FnOnce(&mut Self, Masks) -> Outcomes,
    ) {
        let outcomes = tick(self, agents);
        self.group.state.record(step, agents, &outcomes);
    }

    fn other_body(&mut self, step: &Step, agents: Masks) -> Outcomes {
        match step.op {
            Op::Condition(_)
            | Op::Sequence(_)
            | Op::TryCatch { .. }
            | Op::Reactive { .. }
            | Op::User { .. } => {
                unreachable!("`body` has ticked it")
            }
            Op::Always(status) => Outcomes::new(status, agents),
            Op::Script(script) => self.group.script_leaf(script, agents),
            Op::Copy { source, target } => self.group.copy(step, source, target, agents),
            Op::Store { ref bytes, target } => self.group.store(bytes, target, agents),
            Op::Unset(variable) => self.group.unset(variable, agents),
            Op::Wait { least, most } => self.group.wait(step, least, most, agents),
            Op::Emit { ref event, value } => self.group.emit(step, event, value, agents),
            Op::Log { ref message, value } => self.group.log(step, message, value, agents),
            Op::Parallel { successes, failures, recounts } => {
                self.parallel(step, [successes, failures], recounts, agents)
            }
            Op::ParallelAll { failures } => self.parallel_all(step, failures, agents),
            Op::IfThenElse => self.if_then_else(step, agents),
            Op::WhileDoElse => self.while_do_else(step, agents),
            Op::Switch { ref variable, ref cases, equality } => {
                self.switch(step, (variable, cases, equality), agents)
            }
            Op::Ranked(ref ranking) => self.ranked(step, ranking, agents),
            Op::RoundRobin => self.round_robin(step, agents),
            Op::Map { success, failure, skipped } => {
                self.map(step, [success, failure, skipped], agents)
            }
            Op::Repeat { limit, counted, yields } => {
                self.repeat(step, limit, counted, yields, agents)
            }
            Op::RunOnce { then_skip } => self.run_once(step, then_skip, agents),
            Op::Precondition { condition, otherwise } => {
                self.precondition(step, condition, otherwise, agents)
            }
            Op::Check { ref sides, equality, otherwise } => {
                self.check(step, (sides, equality), otherwise, agents)
            }
            Op::Timeout(time) => self.timeout(step, time, agents),
            Op::Delay(time) => self.delay(step, time, agents),
            Op::Cooldown(time) => self.cooldown(step, time, agents),
            Op::Loop { item, ref queue, value, if_empty } => {
                self.each_item(step, (item, queue, value), if_empty, agents)
            }
            Op::Updated { variable, otherwise } => self.updated(step, variable, otherwise, agents),
            Op::Chance(probability) => self.chance(step, probability, agents),
            Op::Claim { limit, per } => self.claim(step, limit, per, agents),
        }
    }

    /// Stops a subtree for those of `agents` that it is running for: children first, in order.
    #[inline]
    pub fn halt(&mut self, step: &Step, agents: Masks) {
        let agents = agents & self.group.state.running(step);
        if agents.any() {
            self.halt_running(step, agents);
        }
    }

    fn halt_running(&mut self, step: &Step, agents: Masks) {
        self.code.children(step).for_each(|child| self.interrupt(child, agents));
        match step.op {
            Op::TryCatch { on_halt: true, .. } => self.catch_halt(step, agents),
            Op::User { .. } => self.tell_all(step, &[Hook::Halt, Hook::End(None)], agents),
            _ => {}
        }
        if !step.survives_halt {
            self.group.state.forget(step, agents);
        }
        self.group.state.record(step, agents, &Outcomes::NONE);
        if let Some(script) = step.guards.as_ref().and_then(|guards| guards.on_halted) {
            self.group.effect(script, agents);
        }
    }

    /// Takes a branch's turn away: it is halted where it is running, and is told where it has ended.
    #[inline]
    fn interrupt(&mut self, step: &Step, agents: Masks) {
        if !self.code.lingering.is_empty() {
            self.tell_lingering(step, self.fresh(step, agents));
        }
        self.halt(step, agents);
    }

    fn halt_children(&mut self, step: &Step, agents: Masks) {
        if agents.any() {
            self.code.children(step).for_each(|child| self.halt(child, agents));
        }
    }

    /// Ends a node's run for some agents, whatever its children are doing.
    fn abandon(&mut self, step: &Step, agents: Masks) {
        if agents.any() {
            self.halt_children(step, agents);
            self.group.state.forget(step, agents);
        }
    }

    /// Those of `agents` for which a node starts a run.
    #[inline]
    fn fresh(&self, step: &Step, agents: Masks) -> Masks {
        agents & !self.group.state.running(step)
    }
}

/// Failure for success, and success for failure.
fn opposite(status: Status) -> Status {
    (status != Status::Success).into()
}
