//! The composites that run several children at once, or choose one.

use super::scripts::Cases;
use super::sequences::past_the_end;
use super::{Walk, opposite};
use crate::behavior::group::{Masks, Outcomes};
use crate::behavior::op::{COUNT_BITS, Number, Ranking};
use crate::behavior::tree::Step;
use crate::behavior::{Columns, Status, UserNode};

/// What the counts of a `Parallel` are of.
const COUNTED: [Status; 3] = [Status::Success, Status::Failure, Status::Skipped];

/// A negative threshold counts back from the number of children, which -1 stands for.
fn threshold(count: i64, children: usize) -> i64 {
    if count < 0 { (children as i64 + 1).saturating_add(count).max(0) } else { count }
}

impl<N: UserNode<C, X>, C: Columns, X> Walk<'_, N, C, X> {
    /// Plane `i` has the agents for which child `i` has finished. Cells 1 and 2 hold the
    /// thresholds, if either varies.
    pub(super) fn parallel(
        &mut self,
        step: &Step,
        limits: [Number; 2],
        recounts: bool,
        agents: Masks,
    ) -> Outcomes {
        let mut failed = self.group.load_count(step, limits[0], 1, agents);
        failed |= self.group.load_count(step, limits[1], 2, agents & !failed);
        let children = step.children.len();
        let (mut going, mut outcomes) = (agents & !failed, Outcomes::new(Status::Failure, failed));
        let (mut all_skipped, mut any_skipped) = (going, Masks::NONE);
        // The thresholds need a look only where they are new or a count has changed.
        let mut unsettled = if step.cells > 1 { going } else { self.fresh(step, going) };
        if recounts {
            going.for_each(|agent| self.group.state.cells(step, 0)[agent] = 0);
        }
        for (position, child) in self.code.children(step).enumerate() {
            let unfinished = going & !*self.group.state.plane(step, position);
            self.tick(child, unfinished);
            let counted = if recounts { going } else { unfinished };
            let answers = self.group.state.recorded(child, counted);
            *self.group.state.plane(step, position) |= answers.ended();
            for (field, status) in COUNTED.into_iter().enumerate() {
                let counts = self.group.state.cells(step, 0);
                answers[status].for_each(|agent| counts[agent] += 1 << (field * COUNT_BITS));
            }
            (all_skipped, any_skipped) =
                (all_skipped & answers[Status::Skipped], any_skipped | answers[Status::Skipped]);
            if position + 1 == children {
                outcomes[Status::Skipped] = all_skipped;
                going &= !all_skipped;
            }
            ((unsettled | counted & !answers[Status::Running]) & going).for_each(|agent| {
                if let Some(status) = self.parallel_verdict(step, limits, agent) {
                    outcomes[status].insert(agent);
                }
            });
            (going, unsettled) = (going & !outcomes.ended(), Masks::NONE);
        }
        let counts = self.group.state.cells(step, 0);
        any_skipped.for_each(|agent| counts[agent] &= (1 << (2 * COUNT_BITS)) - 1);
        self.abandon(step, agents & !going);
        outcomes.and(Status::Running, going)
    }

    fn parallel_verdict(
        &mut self,
        step: &Step,
        limits: [Number; 2],
        agent: usize,
    ) -> Option<Status> {
        let (counts, children) = (self.group.state.cells(step, 0)[agent], step.children.len());
        let [successes, failures, skips] = [0, 1, 2]
            .map(|field| (counts >> (field * COUNT_BITS)) as i64 & ((1 << COUNT_BITS) - 1));
        let success_count = self.group.count(step, limits[0], 1, agent);
        let needed = threshold(success_count, children);
        let fatal = threshold(self.group.count(step, limits[1], 2, agent), children);
        if successes + if success_count < 0 { skips } else { 0 } >= needed {
            return Some(Status::Success);
        }
        (failures == fatal || children as i64 - failures < needed).then_some(Status::Failure)
    }

    /// Plane `i` has the agents for which child `i` has finished. Cell 0 counts failures, and cell
    /// 1 holds their limit, if it varies.
    pub(super) fn parallel_all(&mut self, step: &Step, limit: Number, agents: Masks) -> Outcomes {
        let failed = self.group.load_count(step, limit, 1, agents);
        let going = agents & !failed;
        let (mut all_skipped, mut running) = (going, Masks::NONE);
        for (position, child) in self.code.children(step).enumerate() {
            let unfinished = going & !*self.group.state.plane(step, position);
            let answers = self.tick(child, unfinished);
            *self.group.state.plane(step, position) |= answers.ended();
            let failures = self.group.state.cells(step, 0);
            answers[Status::Failure].for_each(|agent| failures[agent] += 1);
            (all_skipped, running) =
                (all_skipped & answers[Status::Skipped], running | answers[Status::Running]);
        }
        let ended = going & !(all_skipped | running);
        let beaten = ended.filter(|agent| {
            let limit = threshold(self.group.count(step, limit, 1, agent), step.children.len());
            self.group.state.cells(step, 0)[agent] as i64 >= limit.max(1)
        });
        self.abandon(step, agents & !running);
        let outcomes = Outcomes::new(Status::Running, running).and(Status::Skipped, all_skipped);
        outcomes.and(Status::Failure, failed | beaten).and(Status::Success, ended & !beaten)
    }

    /// Planes 0 and 1 have the agents that are in the first and the second branch.
    pub(super) fn if_then_else(&mut self, step: &Step, agents: Masks) -> Outcomes {
        let chosen = [0, 1].map(|branch| *self.group.state.plane(step, branch) & agents);
        let mut outcomes = self.tick_child(step, agents & !(chosen[0] | chosen[1]));
        let verdicts = [Status::Success, Status::Failure]
            .map(|verdict| std::mem::replace(&mut outcomes[verdict], Masks::NONE));
        for branch in 0..2 {
            let answers = self.tick_branch(step, branch, chosen[branch] | verdicts[branch]);
            self.group.state.plane(step, branch).assign(agents, answers[Status::Running]);
            outcomes.add(&answers);
        }
        outcomes
    }

    pub(super) fn while_do_else(&mut self, step: &Step, agents: Masks) -> Outcomes {
        let mut outcomes = self.tick_child(step, agents);
        let verdicts = [Status::Success, Status::Failure]
            .map(|verdict| std::mem::replace(&mut outcomes[verdict], Masks::NONE));
        self.halt_children(step, outcomes[Status::Skipped]);
        for branch in 0..2 {
            if let Some(other) = self.code.child(step, 2 - branch) {
                self.halt(other, verdicts[branch]);
            }
            outcomes.add(&self.tick_branch(step, branch, verdicts[branch]));
        }
        outcomes
    }

    /// Ticks one of the two children after a condition. A missing one fails.
    fn tick_branch(&mut self, step: &Step, branch: usize, agents: Masks) -> Outcomes {
        match self.code.child(step, 1 + branch) {
            Some(child) => self.tick(child, agents),
            None => Outcomes::new(Status::Failure, agents),
        }
    }

    /// Plane `i` has the agents that chose child `i` last.
    pub(super) fn switch(&mut self, step: &Step, cases: Cases<'_>, agents: Masks) -> Outcomes {
        self.group.state.forget(step, agents);
        agents.for_each(|agent| {
            let case = self.group.case_of(cases, agent);
            self.group.state.plane(step, case).insert(agent);
        });
        self.halt_unmarked(step, agents);
        self.tick_marked(step, agents)
    }

    fn halt_unmarked(&mut self, step: &Step, agents: Masks) {
        for (position, child) in self.code.children(step).enumerate() {
            let others = agents & !*self.group.state.plane(step, position);
            self.halt(child, others);
        }
    }

    /// Ticks, for each agent, the child whose plane it is in.
    fn tick_marked(&mut self, step: &Step, agents: Masks) -> Outcomes {
        let mut outcomes = Outcomes::NONE;
        for (position, child) in self.code.children(step).enumerate() {
            let marked = agents & *self.group.state.plane(step, position);
            if marked.any() {
                outcomes.add(&self.tick(child, marked));
            }
        }
        outcomes
    }

    /// Plane `i` has the agents whose latest run went to child `i`.
    pub(super) fn round_robin(&mut self, step: &Step, agents: Masks) -> Outcomes {
        let (mut moving, mut going, mut outcomes) =
            (self.fresh(step, agents), agents, Outcomes::NONE);
        for _ in 0..step.children.len() {
            self.mark_next(step, moving);
            outcomes.add(&self.tick_marked(step, going));
            going = std::mem::replace(&mut outcomes[Status::Skipped], Masks::NONE);
            moving = going;
            if !going.any() {
                break;
            }
        }
        outcomes.and(Status::Skipped, going)
    }

    /// Moves marks on by one child. After the last, or with no mark, comes the first.
    fn mark_next(&mut self, step: &Step, agents: Masks) {
        let mut wrapping = agents;
        for position in (1..step.children.len()).rev() {
            let moving = *self.group.state.plane(step, position - 1) & agents;
            self.group.state.plane(step, position).assign(agents, moving);
            wrapping &= !moving;
        }
        self.group.state.plane(step, 0).assign(agents, wrapping);
    }

    /// Plane `i` has the agents that are at child `i`, and the last those for whom a child was not
    /// skipped. Cell `i` holds the rank of child `i`, or NaN once it has had its turn.
    pub(super) fn ranked(&mut self, step: &Step, how: &Ranking, agents: Masks) -> Outcomes {
        let (children, stop) = (step.children.len(), opposite(how.go_on));
        let starting = if how.reactive { agents } else { self.fresh(step, agents) };
        self.group.state.forget(step, starting);
        let failed = self.rank(step, how, starting);
        let mut outcomes = Outcomes::new(Status::Failure, failed);
        let mut acted = *self.group.state.plane(step, children) & agents;
        let (mut going, mut choosing, mut tried) =
            (agents & !failed, starting & !failed, agents & !starting);
        while going.any() {
            let exhausted = choosing.filter(|agent| !self.choose(step, agent));
            outcomes = past_the_end(outcomes, how.go_on, exhausted, acted | !tried);
            going &= !exhausted;
            let answers = self.tick_marked(step, going);
            for position in 0..children {
                *self.group.state.plane(step, position) &= !going | answers[Status::Running];
            }
            outcomes =
                outcomes.and(Status::Running, answers[Status::Running]).and(stop, answers[stop]);
            (acted, tried) = (acted | answers[how.go_on], tried | going);
            going = answers[how.go_on] | answers[Status::Skipped];
            choosing = going;
        }
        self.group.state.plane(step, children).assign(agents, acted & outcomes[Status::Running]);
        self.halt_unmarked(step, starting);
        outcomes
    }

    /// Returns the agents for whom a score faults.
    fn rank(&mut self, step: &Step, how: &Ranking, agents: Masks) -> Masks {
        let (first_row, mut failed) = (self.group.first_row, Masks::NONE);
        for (position, &score) in how.scores.iter().enumerate() {
            failed |=
                self.group.each_number(score, agents & !failed, |state, view, agent, score| {
                    // Sorting by log(u) / weight draws without replacement (Efraimidis and Spirakis, 2006).
                    let rank = match how.random {
                        true if score > 0.0 => {
                            libm::log(1.0 - view.random(first_row + agent).fraction()) / score
                        }
                        true => f64::NAN,
                        false => score,
                    };
                    state.cells(step, position)[agent] = rank.to_bits();
                });
        }
        failed
    }

    /// Marks the best child that has not had its turn; the first, of equals.
    fn choose(&mut self, step: &Step, agent: usize) -> bool {
        let state = &mut self.group.state;
        let ranks = (0..step.children.len())
            .map(|position| (position, f64::from_bits(state.cells(step, position)[agent])));
        let best = ranks
            .filter(|(_, rank)| !rank.is_nan())
            .reduce(|best, next| if next.1 > best.1 { next } else { best });
        if let Some((position, _)) = best {
            state.cells(step, position)[agent] = f64::NAN.to_bits();
            state.plane(step, position).insert(agent);
        }
        best.is_some()
    }
}
