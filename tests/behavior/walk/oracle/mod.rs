//! A plain interpreter of `docs/nodes.md`, which takes one agent at a time through one node at a
//! time. It shares only the blackboard and the evaluator of scripts with the engine.

mod composites;
mod decorators;
mod host;
mod plan;

use std::collections::BTreeSet;
use std::time::Duration;

use phalanx::Handle;
use phalanx::behavior::Hook;
use phalanx::behavior::Status::{self, Failure, Running, Skipped, Success};
use phalanx::blackboard::{Blackboard, Stamp, Value};
use phalanx::expr::{EvalError, Evaluator, FaultKind, Program};

use crate::walk::probes::{Call, answer};
use crate::walk::rig::{History, Seen};
pub use host::Oracle;
use plan::Plan;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
enum Claim {
    #[default]
    None,
    Asking,
    Holding,
    Refused,
}

/// An agent's place in the line for a claim, in nanoseconds of the population's clock.
#[derive(Clone, Copy, Debug)]
struct Place {
    since: u64,
    last_visit: u64,
    kept_until: u64,
}

/// What a node keeps for an agent. Each kind uses a few of the fields.
#[derive(Clone, Debug, Default)]
struct Memory {
    cursor: usize,
    chosen: Option<usize>,
    count: i64,
    /// A child of this run was not skipped.
    acted: bool,
    /// Its leading conditions stopped it, when they were last asked.
    barred: bool,
    catching: bool,
    results: Vec<Option<Status>>,
    /// The children that have not had their turn, the next one last.
    order: Vec<usize>,
    items: Option<Vec<String>>,
    /// On the agent's own clock.
    deadline: Option<u64>,
    seen: Stamp,
    claim: Claim,
    place: Option<Place>,
    key: i64,
    /// A user node was ticked in the agent's latest tick.
    ran: bool,
}

struct Agent {
    handle: Handle,
    statuses: Vec<Option<Status>>,
    memories: Vec<Memory>,
    /// Nanoseconds for which it has not been paused.
    clock: u64,
    last_thought: u64,
    paused: bool,
    interval: u64,
    turn: u64,
}

/// A script has faulted, and that is in the history.
struct Faulted;

/// One agent's way through the tree.
struct Run<'a> {
    plans: &'a [Plan],
    agent: &'a mut Agent,
    board: &'a mut Blackboard,
    evaluator: &'a mut Evaluator,
    random: &'a Program,
    history: &'a mut History,
    reached: &'a mut BTreeSet<String>,
    /// The population's clock, in nanoseconds.
    now: u64,
    /// The tick's step, and the time since the agent last thought.
    step: Duration,
    dt: Duration,
}

impl<'a> Run<'a> {
    fn plan(&self, node: usize) -> &'a Plan {
        &self.plans[node]
    }

    fn memory(&mut self, node: usize) -> &mut Memory {
        &mut self.agent.memories[node]
    }

    fn clear(&mut self, node: usize) {
        *self.memory(node) = Memory::default();
    }

    fn is_running(&self, node: usize) -> bool {
        self.agent.statuses[node] == Some(Running)
    }

    /// Notes that a kind of node, or a rule, has been put to the test.
    fn reach(&mut self, what: &str) {
        if !self.reached.contains(what) {
            self.reached.insert(what.to_owned());
        }
    }

    fn fault(&mut self, node: usize, kind: FaultKind) -> Faulted {
        self.reach("fault");
        self.history.push((node, Seen::Fault(kind)));
        Faulted
    }

    /// The value of an attribute's script, if the node has that attribute.
    fn eval(&mut self, node: usize, port: &str) -> Result<Option<Value>, Faulted> {
        let Some(program) = self.plan(node).scripts.get(port) else { return Ok(None) };
        self.reach(port);
        match self.evaluator.eval(program, self.board, self.agent.handle) {
            Ok(value) => Ok(Some(value)),
            Err(EvalError::Fault(fault)) => Err(self.fault(node, fault.kind)),
            Err(other) => panic!("{other}"),
        }
    }

    fn number(&mut self, node: usize, port: &str) -> Result<f64, Faulted> {
        Ok(self.eval(node, port)?.unwrap().as_real().unwrap())
    }

    fn holds(&mut self, node: usize, port: &str) -> Result<Option<bool>, Faulted> {
        Ok(self.eval(node, port)?.map(|value| value.as_real() != Some(0.0)))
    }

    fn fraction(&mut self) -> f64 {
        self.evaluator.eval(self.random, self.board, self.agent.handle).unwrap().as_real().unwrap()
    }

    /// A port's variable or text, unless that is unset.
    fn operand(&self, node: usize, port: &str) -> Option<Value> {
        match self.plan(node).variables.get(port) {
            Some(&variable) => self.board.value(variable, self.agent.handle).ok(),
            None => Some(Value::Text(
                phalanx::blackboard::Text::new(self.plan(node).text(port)?).unwrap(),
            )),
        }
    }

    fn operand_number(&self, node: usize, port: &str) -> Option<f64> {
        match self.operand(node, port)? {
            Value::Text(text) => text.parse().ok(),
            number => number.as_real(),
        }
    }

    fn equal(&self, node: usize, a: &str, b: &str) -> bool {
        self.operand_number(node, a).is_some_and(|a| Some(a) == self.operand_number(node, b))
    }

    fn store(&mut self, node: usize, port: &str, value: Value) {
        if let Some(&variable) = self.plan(node).variables.get(port) {
            self.board.set_value(variable, self.agent.handle, value).unwrap();
        }
    }

    fn tell(&mut self, node: usize, hook: Hook) {
        if self.plan(node).is_user() {
            self.history.push((node, Seen::Call(Call::Hook(hook))));
        }
    }

    fn tick(&mut self, node: usize) -> Status {
        let mut status = self.enter(node).unwrap_or_else(|Faulted| {
            self.halt_children(node);
            Failure
        });
        if let Success | Failure = status {
            let own = if status == Success { "_onSuccess" } else { "_onFailure" };
            if self.eval(node, own).and_then(|_| self.eval(node, "_post")).is_err() {
                status = Failure;
            }
        }
        self.agent.statuses[node] = Some(status);
        status
    }

    fn enter(&mut self, node: usize) -> Result<Status, Faulted> {
        let fresh = !self.is_running(node);
        for (guard, status) in
            [("_failureIf", Failure), ("_successIf", Success), ("_skipIf", Skipped)]
        {
            if fresh && self.holds(node, guard)? == Some(true) {
                return Ok(status);
            }
        }
        let allowed = self.holds(node, "_while");
        if !matches!(allowed, Ok(None | Some(true))) {
            self.halt(node);
            return allowed.map(|_| Skipped);
        }
        let plan = self.plan(node);
        self.reach(&plan.id);
        match plan.children[..] {
            _ if plan.is_user() => Ok(self.user(node, fresh)),
            _ if plan.is_composite => self.composite(node, fresh),
            [child] => self.decorator(node, child, fresh),
            _ => self.leaf(node, fresh),
        }
    }

    fn halt(&mut self, node: usize) {
        if !self.is_running(node) {
            return;
        }
        self.halt_children(node);
        let plan = self.plan(node);
        if plan.text("catch_on_halt") == Some("true") && !self.memory(node).catching {
            self.reach("catch_on_halt");
            let catch = *plan.children.last().unwrap();
            self.tick(catch);
            self.halt(catch);
        }
        self.tell(node, Hook::Halt);
        self.tell(node, Hook::End(None));
        let lasting = ["SequenceWithMemory", "SequenceStar", "RunOnce", "Cooldown", "RoundRobin"];
        if !(lasting.contains(&&*plan.id) || plan.is_user() || plan.text("entry").is_some()) {
            self.clear(node);
        }
        self.agent.statuses[node] = None;
        let _ = self.eval(node, "_onHalted");
    }

    fn halt_children(&mut self, node: usize) {
        self.halt_all_but(node, None);
    }

    fn halt_all_but(&mut self, node: usize, kept: Option<usize>) {
        for &child in self.plan(node).children.iter().filter(|&&child| Some(child) != kept) {
            self.halt(child);
        }
    }

    fn leaf(&mut self, node: usize, fresh: bool) -> Result<Status, Faulted> {
        let plan = self.plan(node);
        match &*plan.id {
            "AlwaysSuccess" => {}
            "AlwaysFailure" => return Ok(Failure),
            "Script" => _ = self.eval(node, "code")?,
            "ScriptCondition" => return Ok(self.holds(node, "code")?.unwrap().into()),
            "SetBlackboard" => {
                let value = self.number(node, "value")?;
                self.store(node, "output_key", Value::Real(value));
            }
            "UnsetBlackboard" => {
                self.board.unset(plan.variables["key"], self.agent.handle).unwrap()
            }
            "WasEntryUpdated" => return Ok(self.was_updated(node).into()),
            "Chance" => return Ok(self.is_lucky(node)?.into()),
            "Emit" => {
                let value = self.eval(node, "value")?;
                self.history
                    .push((node, Seen::Emit(plan.text("event").unwrap().to_owned(), value)));
            }
            "Log" => {
                let value = self.eval(node, "value")?;
                let message = self.operand(node, "message");
                let message = message.ok_or_else(|| self.fault(node, FaultKind::Unset))?;
                self.history.push((node, Seen::Log(message, value)));
            }
            "Sleep" | "Wait" => {
                if fresh {
                    let mut length =
                        self.time(node, if plan.id == "Sleep" { "msec" } else { "seconds" })?;
                    if plan.text("max_seconds").is_some() {
                        let range = self.time(node, "max_seconds")?.saturating_sub(length);
                        length += (self.fraction() * range as f64) as u64;
                    }
                    self.start_timer(node, length);
                }
                return Ok(if self.is_waiting(node, fresh) { Running } else { Success });
            }
            other => panic!("the oracle has no leaf `{other}`"),
        }
        Ok(Success)
    }

    /// As `crate::walk::probes` describes them.
    fn user(&mut self, node: usize, fresh: bool) -> Status {
        let plan = self.plan(node);
        self.memory(node).ran = true;
        if fresh {
            self.tell(node, Hook::Start);
        }
        let status = match (&*plan.id, &plan.children[..]) {
            ("Twice", &[child]) => {
                if self.is_running(child) && self.next_letter(node) == Failure {
                    self.halt(child);
                }
                let first = self.tick(child);
                if first == Success { self.tick(child) } else { first }
            }
            ("Race", children) => {
                let mut answers = children.iter().rev().map(|&child| self.tick(child));
                answers.find(|status| matches!(status, Success | Failure)).unwrap_or(Running)
            }
            (id, _) => {
                let status = self.next_letter(node);
                self.history.push((node, Seen::Call(Call::Tick(status, self.dt))));
                if id == "Ask" && status == Running { Failure } else { status }
            }
        };
        if status != Running {
            self.halt_children(node);
            self.tell(node, Hook::End(Some(status)));
        }
        status
    }

    fn next_letter(&mut self, node: usize) -> Status {
        let ticks = self.memory(node).count as usize;
        self.memory(node).count += 1;
        let shift = self.operand_number(node, "shift").unwrap_or(0.0) as usize;
        let status =
            answer(self.plan(node).text("says").unwrap(), self.agent.handle.row() + shift + ticks);
        if status == Success {
            self.store(node, "out", Value::Real((ticks % 3) as f64));
        }
        status
    }
}
