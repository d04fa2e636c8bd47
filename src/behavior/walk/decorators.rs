//! The built-in decorators that need no clock.

use super::{Group, Walk, Worker, opposite};
use crate::behavior::compile::parse_item;
use crate::behavior::group::{GROUP_ROWS, Masks, Outcomes};
use crate::behavior::op::claim_state::*;
use crate::behavior::op::{Equality, Number, Operand, Queue, ScriptId};
use crate::behavior::tree::Step;
use crate::behavior::{Columns, Status, UserNode};
use crate::blackboard::{Change, Type, Value, Variable};
use crate::expr::FaultKind;
use crate::simd::BLOCK;

/// A loop's type of item, its queue, and where each item goes.
type Items<'a> = (Type, &'a Queue, Option<Variable>);

impl Group<'_> {
    /// A variable's stamp, if it is set and that is not the one in the node's cell.
    pub(super) fn new_stamp(
        &mut self,
        step: &Step,
        variable: Option<Variable>,
        agent: usize,
    ) -> Option<u64> {
        let (slot, row) = (self.view.slot(variable?), self.first_row + agent);
        let unset = self.view.unset_among(slot, row / BLOCK, 1 << (row % BLOCK));
        let stamp = self.view.stamp(slot, row).filter(|_| unset == 0);
        stamp.filter(|&stamp| stamp != self.state.cells(step, 0)[agent])
    }
}

impl<N: UserNode<C, X>, C: Columns, X> Walk<'_, N, C, X> {
    /// `answers` are for the child's success, failure and skip.
    pub(super) fn map(&mut self, step: &Step, answers: [Status; 3], agents: Masks) -> Outcomes {
        let child = self.tick_child(step, agents);
        Outcomes::new(Status::Running, child[Status::Running])
            .and(answers[0], child[Status::Success])
            .and(answers[1], child[Status::Failure])
            .and(answers[2], child[Status::Skipped])
    }

    /// Cell 0 counts, unless there is no limit, and cell 1 holds the limit, if it varies.
    pub(super) fn repeat(
        &mut self,
        step: &Step,
        limit: Number,
        counted: Status,
        yields: bool,
        agents: Masks,
    ) -> Outcomes {
        let (child, stop) =
            (self.code.child(step, 0).expect("it is a decorator"), opposite(counted));
        let mut outcomes =
            Outcomes::new(Status::Failure, self.group.load_count(step, limit, 1, agents));
        let mut entering = agents & !outcomes[Status::Failure];
        // A fixed limit cannot have been reached since the last look.
        let unsure = if step.cells > 1 { entering } else { self.fresh(step, entering) };
        let reached = self.count_up(step, limit, 0, unsure);
        (outcomes, entering) = (outcomes.and(counted, reached), entering & !reached);
        // If it yields, at most two rounds, since the child is fresh for everyone in the second.
        while entering.any() {
            let resumed = self.group.state.running(child);
            let answers = self.tick(child, entering);
            let mut again = answers[counted];
            if counted == Status::Failure {
                let failed = self.group.load_count(step, limit, 1, again);
                (outcomes, again) = (outcomes.and(Status::Failure, failed), again & !failed);
            }
            let reached = self.count_up(step, limit, 1, again);
            outcomes = outcomes
                .and(counted, reached)
                .and(stop, answers[stop])
                .and(Status::Skipped, answers[Status::Skipped]);
            again &= !reached;
            entering = if yields { again & resumed } else { self.may_go_round(step, limit, again) };
        }
        self.abandon(step, outcomes.ended());
        outcomes.and(Status::Running, agents & !(outcomes.ended() | outcomes[Status::Skipped]))
    }

    /// Those for whom a repeat that does not yield may tick its child again. An agent's rounds are
    /// counted over all repeats, so that nested ones cannot hang a tick either.
    fn may_go_round(&mut self, step: &Step, limit: Number, agents: Masks) -> Masks {
        const MOST_ENDLESS: u32 = 1 << 10;
        const MOST_COUNTED: u32 = 1 << 16;
        self.group.worker.rounds.resize(GROUP_ROWS, 0);
        agents.filter(|agent| {
            let is_endless = self.group.count(step, limit, 1, agent) == -1;
            let rounds = &mut self.group.worker.rounds[agent];
            *rounds = rounds.saturating_add(1);
            *rounds < if is_endless { MOST_ENDLESS } else { MOST_COUNTED }
        })
    }

    /// Adds to a repeat's count, and returns the agents that are at its limit.
    fn count_up(&mut self, step: &Step, limit: Number, more: u64, agents: Masks) -> Masks {
        if step.cells == 0 {
            return Masks::NONE;
        }
        agents.filter(|agent| {
            let limit = self.group.count(step, limit, 1, agent);
            let count = &mut self.group.state.cells(step, 0)[agent];
            *count += more;
            limit != -1 && *count as i64 >= limit
        })
    }

    /// Planes 0 and 1 have the agents for which the child has succeeded and failed.
    pub(super) fn run_once(&mut self, step: &Step, then_skip: bool, agents: Masks) -> Outcomes {
        let done = [0, 1].map(|plane| *self.group.state.plane(step, plane) & agents);
        let mut outcomes = self.tick_child(step, agents & !(done[0] | done[1]));
        for (plane, status) in [Status::Success, Status::Failure].into_iter().enumerate() {
            *self.group.state.plane(step, plane) |= outcomes[status];
            outcomes[if then_skip { Status::Skipped } else { status }] |= done[plane];
        }
        outcomes
    }

    /// Those of `agents` for which a decorator's child is not running; all, if it has none.
    fn child_is_idle(&self, step: &Step, agents: Masks) -> Masks {
        self.code.child(step, 0).map_or(agents, |child| self.fresh(child, agents))
    }

    pub(super) fn precondition(
        &mut self,
        step: &Step,
        condition: ScriptId,
        otherwise: Status,
        agents: Masks,
    ) -> Outcomes {
        let asked = self.child_is_idle(step, agents);
        let (holds, failed) = self.group.condition(condition, asked);
        self.tick_child(step, agents & !asked | holds)
            .and(otherwise, asked & !(holds | failed))
            .and(Status::Failure, failed)
    }

    pub(super) fn check(
        &mut self,
        step: &Step,
        (sides, equality): (&[Operand; 2], Equality),
        otherwise: Status,
        agents: Masks,
    ) -> Outcomes {
        let equal = agents.filter(|agent| self.group.are_equal(sides.each_ref(), equality, agent));
        self.halt_children(step, agents & !equal);
        self.tick_child(step, equal).and(otherwise, agents & !equal)
    }

    pub(super) fn chance(&mut self, step: &Step, probability: Number, agents: Masks) -> Outcomes {
        let (fresh, first_row) = (self.fresh(step, agents), self.group.first_row);
        let mut going = agents & !fresh;
        self.group.each_number(probability, fresh, |_, view, agent, probability| {
            if view.random(first_row + agent).fraction() < probability {
                going.insert(agent);
            }
        });
        self.tick_child(step, going).and(Status::Failure, agents & !going)
    }

    /// Cell 0 holds the stamp that it last saw.
    pub(super) fn updated(
        &mut self,
        step: &Step,
        variable: Option<Variable>,
        otherwise: Status,
        agents: Masks,
    ) -> Outcomes {
        let stale = self.child_is_idle(step, agents).filter(|agent| {
            let stamp = self.group.new_stamp(step, variable, agent);
            stamp.map(|stamp| self.group.state.cells(step, 0)[agent] = stamp).is_none()
        });
        self.tick_child(step, agents & !stale).and(otherwise, stale)
    }

    /// Cell 0 holds where the next item starts in the queue's text.
    pub(super) fn each_item(
        &mut self,
        step: &Step,
        items: Items<'_>,
        if_empty: Status,
        agents: Masks,
    ) -> Outcomes {
        let (mut empty, mut failed) = (Masks::NONE, Masks::NONE);
        self.child_is_idle(step, agents).for_each(|agent| {
            match self.next_item(step, items, agent) {
                Ok(true) => {}
                Ok(false) => empty.insert(agent),
                Err(kind) => {
                    self.group.fault(step, agent, kind);
                    failed.insert(agent);
                }
            }
        });
        failed |= self.tick_child(step, agents & !(empty | failed))[Status::Failure];
        let ended = if if_empty == Status::Running { failed } else { empty | failed };
        self.group.state.forget(step, ended);
        Outcomes::new(Status::Running, agents & !(empty | failed))
            .and(if_empty, empty)
            .and(Status::Failure, failed)
    }

    /// Stores an agent's next item, if there is one.
    fn next_item(
        &mut self,
        step: &Step,
        (ty, queue, target): Items<'_>,
        agent: usize,
    ) -> Result<bool, FaultKind> {
        let group = &mut self.group;
        let (row, origin) = (group.first_row + agent, Worker::origin_of_node(step.index));
        let starting = group.state.cells(step, 0)[agent] == 0;
        let text = match queue.copy {
            Some(copy) if !starting => group.operand(&Operand::Variable(copy), agent),
            _ => group.operand(&queue.source, agent),
        };
        let Some(Value::Text(text)) = text else { return Ok(false) };
        let writes = &mut group.worker.workspace.queue;
        if let Some(copy) = queue.copy.filter(|_| starting) {
            group.view.set(writes, copy, row, text.clone());
        }
        let at = &mut group.state.cells(step, 0)[agent];
        let Some(item) =
            text.get(*at as usize..).and_then(|rest| rest.split_terminator(';').next())
        else {
            return Ok(false);
        };
        *at += item.len() as u64 + 1;
        let change = Change::Set(parse_item(item, ty).ok_or(FaultKind::NotANumber)?);
        if let Some(target) = target {
            group.view.change(writes, target, row, change, origin)?;
        }
        Ok(true)
    }

    /// An agent asks, and after the tick is either holding or refused. It stays refused, and fails
    /// without asking, until its turn comes. That waits for it twice as long as it last stayed away.
    pub(super) fn claim(
        &mut self,
        step: &Step,
        limit: Number,
        per: ScriptId,
        agents: Masks,
    ) -> Outcomes {
        let fresh = self.fresh(step, agents);
        let mut failed = self.group.evaluate(per, fresh);
        let moved = (fresh & !failed).filter(|agent| {
            let key = match self.group.value(agent) {
                Value::Handle(handle) => handle.to_bits(),
                number => number.as_integer().map_or_else(
                    || number.as_real().unwrap_or(0.0).max(f64::MIN).to_bits(),
                    |key| key as u64,
                ),
            };
            std::mem::replace(&mut self.group.state.cells(step, KEY_CELL)[agent], key) != key
        });
        failed |= self.group.each_number(limit, fresh & !failed, |state, _, agent, limit| {
            state.cells(step, LIMIT_CELL)[agent] = limit as u64
        });
        let (state, now) = (&mut self.group.state, self.group.frame.now);
        *state.plane(step, REFUSED) &= !(moved | failed);
        *state.plane(step, QUEUED) &= !(moved | failed);
        let (waiting, queued) =
            (agents & !(*state.plane(step, HOLDING) | failed), *state.plane(step, QUEUED));
        waiting.for_each(|agent| {
            let absence = now
                .saturating_sub(std::mem::replace(&mut state.cells(step, LAST_CELL)[agent], now));
            if queued.has(agent) && absence <= LONGEST_ABSENCE {
                let until = &mut state.cells(step, UNTIL_CELL)[agent];
                *until = (*until).max(now.saturating_add((2 * absence).min(LONGEST_ABSENCE)));
            } else {
                state.cells(step, SINCE_CELL)[agent] = now;
                state.cells(step, UNTIL_CELL)[agent] = now;
            }
        });
        *state.plane(step, QUEUED) |= waiting;
        let (holding, refused) =
            (*state.plane(step, HOLDING) & agents, *state.plane(step, REFUSED) & agents);
        let asking = agents & !(holding | refused | failed);
        state.plane(step, ASKING).assign(agents, asking);
        let outcomes = self.tick_child(step, holding);
        self.group.state.plane(step, HOLDING).assign(agents, outcomes[Status::Running]);
        outcomes.and(Status::Running, asking).and(Status::Failure, refused | failed)
    }
}
