//! Running a tree's scripts for a group, and reporting what goes wrong.

use super::notes::Notes;
use super::{Frame, Group};
use crate::behavior::compile::equal;
use crate::behavior::group::{GROUP, GROUP_ROWS, Masks, State};
use crate::behavior::op::{Equality, Number, Operand, ScriptId};
use crate::behavior::tree::{Code, Step};
use crate::behavior::{Event, EventKind, ScriptFault};
use crate::blackboard::{Blackboard, Value, View};
use crate::expr::{Fault, FaultKind, Program, Test, Workspace, run_test, split_origin};
use crate::heap::flat;
use crate::rows::Bits;
use crate::simd::{BLOCK, Kernel, Lanes};
use crate::{Handle, Rows};

/// What a `Switch` compares, with what, and how.
pub(super) type Cases<'a> = (&'a Operand, &'a [Operand], Equality);

/// The memory that one run of groups is ticked in, and what it has to tell.
#[derive(Clone, Debug, Default)]
pub(in crate::behavior) struct Worker {
    pub workspace: Workspace,
    pub notes: Notes,
    /// For each agent of the group, how often repeats have gone round without yielding in this tick.
    /// Empty until one has.
    pub rounds: Vec<u32>,
    /// The latest script's value for each agent of the group, if it was asked for.
    values: Vec<Value>,
    /// Each with its position here, which keeps an agent's in order through an unstable sort.
    events: Vec<(usize, Event)>,
}

impl Worker {
    /// Tells a queued write of a node's own from a script's.
    const NODE_ORIGIN: u32 = 1 << 31;

    pub fn heap_bytes(&self) -> usize {
        (self.workspace.heap_bytes() + self.notes.heap_bytes())
            + (flat(&self.values) + flat(&self.events) + flat(&self.rounds))
    }

    /// Forgets what a tick that panicked has left.
    pub fn clear(&mut self) {
        self.workspace.clear();
        self.events.clear();
    }

    pub fn origin_of_node(node: u32) -> u64 {
        u64::from(Self::NODE_ORIGIN | node) << 32
    }

    pub fn report(&mut self, frame: &Frame<'_>, row: usize, node: u32, kind: EventKind) {
        self.events.push((self.events.len(), event(frame.code, frame.rows, row, node, kind)));
    }

    /// Makes events of the faults that a script has just met.
    #[inline]
    pub fn report_faults(&mut self, frame: &Frame<'_>, script: ScriptId) {
        for index in 0..self.workspace.faults.len() {
            let Fault { row, kind, span } = self.workspace.faults[index];
            let fault = EventKind::Fault(ScriptFault { kind, place: Some((script, span)) });
            self.report(frame, row, frame.code.scripts[script as usize].1, fault);
        }
        self.workspace.faults.clear();
    }

    /// Applies its writes to shared variables, and hands over its events in agent order.
    pub fn finish(&mut self, code: &Code, board: &mut Blackboard, events: &mut Vec<Event>) {
        let Self { workspace, values, events: own, .. } = self;
        workspace.release_texts();
        values.clear();
        board.apply(&mut workspace.queue, |rows, row, origin, refusal| {
            let (node, place) = match split_origin(origin) {
                (script, span) if script < Self::NODE_ORIGIN => {
                    (code.scripts[script as usize].1, Some((script, span)))
                }
                (node, _) => (node - Self::NODE_ORIGIN, None),
            };
            let fault = EventKind::Fault(ScriptFault { kind: refusal.into(), place });
            own.push((own.len(), event(code, rows, row, node, fault)));
        });
        own.sort_unstable_by_key(|(position, event)| (event.agent.row(), *position));
        events.extend(own.drain(..).map(|(_, event)| event));
    }
}

fn event(code: &Code, rows: &Rows, row: usize, node: u32, kind: EventKind) -> Event {
    Event {
        agent: rows.handle(row).unwrap_or(Handle::NONE),
        node: code.info[node as usize].id,
        kind,
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Wanted {
    Nothing,
    Truths,
    Values,
}

impl Group<'_> {
    /// The agents for whom a condition holds, and those for whom it faults.
    #[inline(always)]
    pub(super) fn condition(&mut self, script: ScriptId, agents: Masks) -> (Masks, Masks) {
        let (program, _) = &self.frame.code.scripts[script as usize];
        let (view, first_block, mut holds) = (&self.view, self.first_row / BLOCK, agents);
        match program.as_test() {
            Some(test)
                if self.frame.executor.run_nested(TestGroup {
                    test,
                    view,
                    first_block,
                    agents: &mut holds,
                }) =>
            {
                (holds, Masks::NONE)
            }
            _ => self.run(script, agents, Wanted::Truths),
        }
    }

    /// Runs a script for its assignments, and returns the agents for whom it faults.
    pub(super) fn effect(&mut self, script: ScriptId, agents: Masks) -> Masks {
        self.run(script, agents, Wanted::Nothing).1
    }

    /// Runs a script, and returns the agents for whom it faults. [`Group::value`] has the others'.
    pub(super) fn evaluate(&mut self, script: ScriptId, agents: Masks) -> Masks {
        self.worker.values.resize(GROUP_ROWS, Value::Bool(false));
        self.run(script, agents, Wanted::Values).1
    }

    pub(super) fn value(&self, agent: usize) -> &Value {
        &self.worker.values[agent]
    }

    /// Gives `take` each agent's number, and returns the agents for whom it faults.
    #[inline]
    pub(super) fn each_number(
        &mut self,
        number: Number,
        agents: Masks,
        mut take: impl FnMut(&mut State<'_>, &mut View<'_>, usize, f64),
    ) -> Masks {
        let failed = match number {
            Number::Constant(_) => Masks::NONE,
            Number::Script(script) => self.evaluate(script, agents),
        };
        (agents & !failed).for_each(|agent| {
            let number = match number {
                Number::Constant(number) => number,
                Number::Script(_) => self.worker.values[agent].as_real().unwrap_or(0.0),
            };
            take(&mut self.state, &mut self.view, agent, number);
        });
        failed
    }

    /// Reads a whole number into a cell, unless it is a constant. [`Group::count`] gives it.
    pub(super) fn load_count(
        &mut self,
        step: &Step,
        count: Number,
        cell: usize,
        agents: Masks,
    ) -> Masks {
        match count {
            Number::Constant(_) => Masks::NONE,
            _ => self.each_number(count, agents, |state, _, agent, count| {
                state.cells(step, cell)[agent] = count as i64 as u64
            }),
        }
    }

    #[inline]
    pub(super) fn count(&mut self, step: &Step, count: Number, cell: usize, agent: usize) -> i64 {
        match count {
            Number::Constant(count) => count as i64,
            Number::Script(_) => self.state.cells(step, cell)[agent] as i64,
        }
    }

    /// An operand's value for an agent, if it has one.
    pub(super) fn operand(&self, operand: &Operand, agent: usize) -> Option<Value> {
        match operand {
            Operand::Constant(value) => Some(value.clone()),
            Operand::Variable(variable) => {
                self.view.value(self.view.slot(*variable), self.first_row + agent).ok()
            }
            Operand::Missing => None,
        }
    }

    /// Whether both operands have a value for an agent, and those are equal.
    pub(super) fn are_equal(&self, sides: [&Operand; 2], equality: Equality, agent: usize) -> bool {
        match sides.map(|side| self.operand(side, agent)) {
            [Some(a), Some(b)] => equal([&a, &b], equality, &self.frame.code.constants),
            _ => false,
        }
    }

    /// The position of the child that a `Switch` chooses for an agent.
    pub(super) fn case_of(&self, (variable, cases, equality): Cases<'_>, agent: usize) -> usize {
        let Some(value) = self.operand(variable, agent) else { return cases.len() };
        let matches = |case| {
            let case = self.operand(case, agent);
            case.is_some_and(|case| equal([&value, &case], equality, &self.frame.code.constants))
        };
        cases.iter().position(matches).unwrap_or(cases.len())
    }

    pub(super) fn report(&mut self, step: &Step, agent: usize, kind: EventKind) {
        self.worker.report(self.frame, self.first_row + agent, step.index, kind);
    }

    /// Reports a fault that is in no script.
    pub(super) fn fault(&mut self, step: &Step, agent: usize, kind: FaultKind) {
        self.report(step, agent, EventKind::Fault(ScriptFault { kind, place: None }));
    }

    #[inline(never)]
    fn run(&mut self, script: ScriptId, agents: Masks, wanted: Wanted) -> (Masks, Masks) {
        if !agents.any() {
            return (Masks::NONE, Masks::NONE);
        }
        let Self { frame, view, worker, first_row, .. } = self;
        let (program, _) = &frame.code.scripts[script as usize];
        let results = frame.executor.run_nested(RunGroup {
            script,
            program,
            view,
            worker,
            first_row: *first_row,
            agents,
            wanted,
        });
        worker.report_faults(frame, script);
        results
    }
}

/// A condition that is one test of columns, which needs no machine. It gives up where a variable
/// is unset, and leaves the machine to report that.
struct TestGroup<'a, 'v> {
    test: &'a Test,
    view: &'a View<'v>,
    first_block: usize,
    /// Narrowed to those for whom it holds.
    agents: &'a mut Masks,
}

impl Kernel for TestGroup<'_, '_> {
    /// Whether it got an answer.
    type Output = bool;

    #[inline(always)]
    fn run<L: Lanes>(self) -> bool {
        let Self { test, view, first_block, agents } = self;
        for variable in test.variables() {
            let slot = view.slot(variable);
            let unset = |block| {
                agents[block] != 0
                    && view.unset_among(slot, first_block + block, agents[block]) != 0
            };
            if slot.can_be_unset() && (0..GROUP).any(unset) {
                return false;
            }
        }
        run_test::<L>(test, view, first_block, agents.blocks_mut());
        true
    }
}

struct RunGroup<'a, 'v> {
    script: ScriptId,
    program: &'a Program,
    view: &'a mut View<'v>,
    worker: &'a mut Worker,
    first_row: usize,
    agents: Masks,
    wanted: Wanted,
}

impl Kernel for RunGroup<'_, '_> {
    /// Those for whom it is true, if that is wanted, and those for whom it faults.
    type Output = (Masks, Masks);

    #[inline(always)]
    fn run<L: Lanes>(self) -> (Masks, Masks) {
        let Self { script, program, view, worker, first_row, agents, wanted } = self;
        let mut machine = worker.workspace.machine::<BLOCK>(program.registers, view);
        machine.origin = script;
        let (mut truths, mut failed) = (Masks::NONE, Masks::NONE);
        for block in 0..GROUP {
            if agents[block] == 0 {
                continue;
            }
            let done = machine.run::<L>(program, first_row + block * BLOCK, agents[block]);
            failed[block] = agents[block] & !done;
            match wanted {
                Wanted::Nothing => {}
                Wanted::Truths => truths[block] = done & machine.truths(program),
                Wanted::Values => Bits(done).for_each(|lane| {
                    worker.values[block * BLOCK + lane] = machine.value(program, lane)
                }),
            }
        }
        (truths, failed)
    }
}
