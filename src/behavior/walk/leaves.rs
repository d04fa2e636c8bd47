//! The built-in leaves that take no time.

use super::Group;
use crate::behavior::group::{Masks, Outcomes};
use crate::behavior::op::{Operand, ScriptId};
use crate::behavior::tree::Step;
use crate::behavior::{EventKind, Status};
use crate::blackboard::{Change, Text, Value, Variable};
use crate::expr::FaultKind;

fn failing(failed: Masks, agents: Masks) -> Outcomes {
    Outcomes::new(Status::Failure, failed).and(Status::Success, agents & !failed)
}

impl Group<'_> {
    pub(super) fn script_leaf(&mut self, script: ScriptId, agents: Masks) -> Outcomes {
        failing(self.effect(script, agents), agents)
    }

    #[inline(always)]
    pub(super) fn condition_leaf(&mut self, script: ScriptId, agents: Masks) -> Outcomes {
        failing(agents & !self.condition(script, agents).0, agents)
    }

    pub(super) fn unset(&mut self, variable: Option<Variable>, agents: Masks) -> Outcomes {
        let Some(variable) = variable else { return Outcomes::new(Status::Success, agents) };
        let queue = &mut self.worker.workspace.queue;
        let refused = agents.filter(|agent| {
            self.view.change(queue, variable, self.first_row + agent, Change::Unset, 0).is_err()
        });
        failing(refused, agents)
    }

    pub(super) fn copy(
        &mut self,
        step: &Step,
        source: Variable,
        target: Variable,
        agents: Masks,
    ) -> Outcomes {
        let queue = &mut self.worker.workspace.queue;
        let unset =
            agents.filter(|agent| !self.view.copy(queue, source, target, self.first_row + agent));
        unset.for_each(|agent| self.fault(step, agent, FaultKind::Unset));
        failing(unset, agents)
    }

    pub(super) fn store(&mut self, bytes: &[u8], target: Variable, agents: Masks) -> Outcomes {
        let queue = &mut self.worker.workspace.queue;
        agents.for_each(|agent| self.view.set_bytes(queue, target, self.first_row + agent, bytes));
        Outcomes::new(Status::Success, agents)
    }

    pub(super) fn emit(
        &mut self,
        step: &Step,
        event: &Text,
        value: Option<ScriptId>,
        agents: Masks,
    ) -> Outcomes {
        self.report_each(step, value, agents, |_, _, value| {
            Some(EventKind::Emit { event: event.clone(), value })
        })
    }

    pub(super) fn log(
        &mut self,
        step: &Step,
        message: &Operand,
        value: Option<ScriptId>,
        agents: Masks,
    ) -> Outcomes {
        self.report_each(step, value, agents, |group, agent, value| {
            Some(EventKind::Log { message: group.operand(message, agent)?, value })
        })
    }

    /// `event` gives `None` if a variable that it needs is unset.
    fn report_each(
        &mut self,
        step: &Step,
        script: Option<ScriptId>,
        agents: Masks,
        event: impl Fn(&Self, usize, Option<Value>) -> Option<EventKind>,
    ) -> Outcomes {
        let failed = script.map_or(Masks::NONE, |script| self.evaluate(script, agents));
        let unset = (agents & !failed).filter(|agent| {
            let event = event(self, agent, script.map(|_| self.value(agent).clone()));
            event.map(|event| self.report(step, agent, event)).is_none()
        });
        unset.for_each(|agent| self.fault(step, agent, FaultKind::Unset));
        failing(failed | unset, agents)
    }
}
