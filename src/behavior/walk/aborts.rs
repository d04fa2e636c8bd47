//! Conditional aborts: asking the conditions that a sequence or selector has passed.

use super::{Walk, opposite};
use crate::behavior::group::Masks;
use crate::behavior::op::sequence_planes::{MARKS, PLACED, STOPPED};
use crate::behavior::op::{Op, Sequence, WAITING, Watch};
use crate::behavior::tree::Step;
use crate::behavior::{Columns, Status, UserNode};

/// The answers that send on some sequence or selector between a watcher and a `lower` abort.
#[derive(Clone, Copy)]
struct Passing(u8);

impl Passing {
    const NONE: Self = Self(0);

    fn and(self, status: Status) -> Self {
        Self(self.0 | 1 << status as u8)
    }

    fn has(self, status: Status) -> bool {
        self.0 >> status as u8 & 1 == 1
    }
}

impl<N: UserNode<C, X>, C: Columns, X> Walk<'_, N, C, X> {
    /// Asks the conditions before each agent's place again. Returns the agents that one of its own
    /// stops, and moves those back for whom an earlier branch has become worth ticking.
    pub(super) fn check_aborts(&mut self, step: &Step, how: &Sequence, agents: Masks) -> Masks {
        let (mut beyond, mut stopped, mut passed) =
            (agents & *self.group.state.plane(step, PLACED), Masks::NONE, 0);
        for &(position, watch) in &how.watches {
            for earlier in passed..=position {
                beyond &= !*self.group.state.plane(step, MARKS + earlier);
            }
            passed = position + 1;
            let child = self.code.child(step, position).expect("it is watched");
            let aborted = match watch {
                Watch::Condition => self.tick(child, beyond)[opposite(how.go_on)],
                Watch::Lower => {
                    self.lower_aborts(child, Passing::NONE.and(how.go_on), &beyond, &beyond)
                }
            };
            if !aborted.any() {
                continue;
            }
            beyond &= !aborted;
            let mut cut = aborted;
            for (later, child) in self.code.children(step).enumerate().skip(position + 1) {
                self.interrupt(child, cut);
                let mark = self.group.state.plane(step, MARKS + later);
                (cut, *mark) = (cut & !*mark, *mark & !aborted);
            }
            if let Watch::Lower = watch {
                *self.group.state.plane(step, MARKS + position) |= aborted;
                continue;
            }
            stopped |= aborted;
            if position < how.leading_conditions {
                *self.group.state.plane(step, STOPPED) |= aborted;
            }
            if how.pace.keeps_place() {
                *self.group.state.plane(step, MARKS + position) |= aborted;
            } else {
                *self.group.state.plane(step, PLACED) &= !aborted;
            }
        }
        stopped
    }

    /// Those of `agents` for whom a `lower` abort in an idle branch wants it ticked again. Its parent
    /// would get to it only for those of `reached`.
    #[inline(never)]
    fn lower_aborts(
        &mut self,
        step: &Step,
        mut passing: Passing,
        &agents: &Masks,
        &reached: &Masks,
    ) -> Masks {
        if !step.aborts_lower || !agents.any() {
            return Masks::NONE;
        }
        let (mut reached, mut aborted) = (self.could_run(step, agents & reached), Masks::NONE);
        let (go_on, conditions) = match &step.op {
            Op::Sequence(how) | Op::TryCatch { sequence: how, .. } => {
                aborted = self.verdict_changes(step, how, passing, [agents, reached]);
                (Some(how.go_on), how.leading_conditions)
            }
            &Op::Reactive { go_on } => (Some(go_on), 0),
            _ => (None, 0),
        };
        passing = go_on.map_or(passing, |go_on| passing.and(go_on));
        for (position, child) in self.code.children(step).enumerate() {
            if position >= conditions && child.aborts_lower {
                let chosen = self.would_choose(step, position, reached);
                aborted |= self.lower_aborts(child, passing, &(agents & !aborted), &chosen);
            }
            if let Some(go_on) = go_on {
                reached &= !self.group.state.recorded(child, reached)[opposite(go_on)];
            }
        }
        aborted
    }

    /// Those whom neither its pre-conditions nor its own rule would keep from a node's children.
    #[inline(never)]
    fn could_run(&mut self, step: &Step, mut agents: Masks) -> Masks {
        let group = &mut self.group;
        if let Some(guards) = step.guards.as_ref().filter(|_| agents.any()) {
            for &(script, _) in &guards.answers {
                let (holds, failed) = group.condition(script, agents);
                agents &= !(holds | failed);
            }
            agents = guards.only_while.map_or(agents, |script| group.condition(script, agents).0);
        }
        match step.op {
            Op::Precondition { condition, .. } => group.condition(condition, agents).0,
            Op::Check { ref sides, equality, .. } => {
                agents.filter(|agent| group.are_equal(sides.each_ref(), equality, agent))
            }
            Op::RunOnce { .. } => {
                agents & !*group.state.plane(step, 0) & !*group.state.plane(step, 1)
            }
            Op::Cooldown(_) => {
                let cooling = *group.state.plane(step, WAITING) & agents;
                agents & !group.waiting(step, cooling, Masks::NONE)
            }
            Op::Updated { variable, .. } => {
                agents.filter(|agent| group.new_stamp(step, variable, agent).is_some())
            }
            _ => agents,
        }
    }

    /// Those for whom a node that chooses one child would tick this one.
    #[inline(never)]
    fn would_choose(&mut self, step: &Step, position: usize, agents: Masks) -> Masks {
        match (&step.op, self.code.child(step, 0)) {
            (Op::Switch { variable, cases, equality }, _) => agents.filter(|agent| {
                self.group.case_of((variable, cases, *equality), agent) == position
            }),
            (Op::IfThenElse | Op::WhileDoElse, Some(condition)) if position > 0 => {
                self.group.state.recorded(condition, agents)[(position == 1).into()]
            }
            _ => agents,
        }
    }

    /// Those for whom a node's leading conditions have changed their verdict, to one with which the
    /// nodes above may no longer go on. For those not `reached`, it counts as one with which they do.
    #[inline(never)]
    fn verdict_changes(
        &mut self,
        watched: &Step,
        how: &Sequence,
        passing: Passing,
        [agents, reached]: [Masks; 2],
    ) -> Masks {
        if how.leading_conditions == 0 {
            return Masks::NONE;
        }
        let (stop, mut open) = (opposite(how.go_on), reached);
        for condition in self.code.children(watched).take(how.leading_conditions) {
            open &= !self.tick(condition, open)[stop];
        }
        let (stopped, wanted) = match passing.has(stop) {
            true => (agents & !open, open),
            false => (reached & !open, reached & !open),
        };
        let before = self.group.state.plane(watched, STOPPED);
        let changed = *before ^ stopped;
        before.assign(agents, stopped);
        changed & wanted
    }
}
