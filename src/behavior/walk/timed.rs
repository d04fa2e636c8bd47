//! The nodes that wait for simulated time. Cell 0 of each is its deadline.

use super::{Group, Walk};
use crate::behavior::agents::nanoseconds;
use crate::behavior::group::{Masks, Outcomes};
use crate::behavior::op::{Time, WAITING};
use crate::behavior::tree::Step;
use crate::behavior::{Columns, Status, UserNode};

/// A wait is over when less than this part of a tick remains. Thirty ticks of 1/30 s, each rounded
/// to nanoseconds or to an `f32`, must make a second.
const TICK_PARTS: u64 = 1024;

impl Time {
    /// A negative amount, or NaN, is no time.
    fn after(self, now: u64, amount: f64) -> u64 {
        now.saturating_add((amount * self.unit_nanoseconds).round() as u64)
    }
}

impl Group<'_> {
    /// Sets the deadline, and returns the agents for whom reading the time faults.
    fn start_timer(&mut self, step: &Step, time: Time, agents: Masks) -> Masks {
        let now = self.frame.now;
        self.each_number(time.amount, agents, |state, _, agent, amount| {
            state.cells(step, 0)[agent] = time.after(now, amount)
        })
    }

    /// Those of `agents` whose deadline is still ahead. For those of `started`, which was in this
    /// tick, any time at all counts.
    pub(super) fn waiting(&mut self, step: &Step, agents: Masks, started: Masks) -> Masks {
        let (now, deadlines) = (self.frame.now, self.state.cells(step, 0));
        let due = now.saturating_add(nanoseconds(self.frame.dt) / TICK_PARTS);
        agents.filter(|agent| deadlines[agent] > if started.has(agent) { now } else { due })
    }

    pub(super) fn wait(
        &mut self,
        step: &Step,
        least: Time,
        most: Option<Time>,
        agents: Masks,
    ) -> Outcomes {
        let fresh = agents & !self.state.running(step);
        let mut failed = self.start_timer(step, least, fresh);
        if let Some(most) = most {
            let (now, first_row) = (self.frame.now, self.first_row);
            failed |=
                self.each_number(most.amount, fresh & !failed, |state, view, agent, amount| {
                    let deadline = &mut state.cells(step, 0)[agent];
                    let range = most.after(now, amount).saturating_sub(*deadline);
                    *deadline += (view.random(first_row + agent).fraction() * range as f64) as u64;
                });
        }
        let waiting = self.waiting(step, agents & !failed, fresh);
        Outcomes::new(Status::Running, waiting)
            .and(Status::Success, agents & !(waiting | failed))
            .and(Status::Failure, failed)
    }
}

impl<N: UserNode<C, X>, C: Columns, X> Walk<'_, N, C, X> {
    pub(super) fn timeout(&mut self, step: &Step, time: Time, agents: Masks) -> Outcomes {
        let fresh = self.fresh(step, agents);
        let failed = self.group.start_timer(step, time, fresh);
        // No time at all means no limit.
        let unlimited = fresh & !failed & !self.group.waiting(step, fresh, fresh);
        unlimited.for_each(|agent| self.group.state.cells(step, 0)[agent] = u64::MAX);
        let in_time = self.group.waiting(step, agents & !failed, fresh);
        self.halt_children(step, agents & !in_time);
        self.tick_child(step, in_time).and(Status::Failure, agents & !in_time)
    }

    pub(super) fn delay(&mut self, step: &Step, time: Time, agents: Masks) -> Outcomes {
        let fresh = self.fresh(step, agents);
        let failed = self.group.start_timer(step, time, fresh);
        let timed = (*self.group.state.plane(step, WAITING) & agents | fresh) & !failed;
        let waiting = self.group.waiting(step, timed, fresh);
        self.group.state.plane(step, WAITING).assign(agents, waiting);
        self.tick_child(step, agents & !(waiting | failed))
            .and(Status::Running, waiting)
            .and(Status::Failure, failed)
    }

    pub(super) fn cooldown(&mut self, step: &Step, time: Time, agents: Masks) -> Outcomes {
        let cooling = *self.group.state.plane(step, WAITING) & agents;
        let waiting = self.group.waiting(step, cooling, Masks::NONE);
        let mut outcomes = self.tick_child(step, agents & !waiting);
        let failed = self.group.start_timer(step, time, outcomes.ended());
        self.group.state.plane(step, WAITING).assign(agents, waiting | outcomes.ended() & !failed);
        outcomes[Status::Success] &= !failed;
        outcomes.and(Status::Failure, waiting | failed)
    }
}
