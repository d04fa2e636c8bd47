//! A user node of each kind. They answer from a string of letters, and record every call.

use std::collections::VecDeque;
use std::time::Duration;

use phalanx::behavior::{
    Block, Branch, Hook, Input, NodeKind, Outcome, Output, Ports, Registry, Status, UserNode,
};
use phalanx::blackboard::Text;

/// The event that marks the place of each call among a tree's other events.
pub const MARKER: &str = "call";

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Call {
    /// A leaf's answer, and the agent's `dt`.
    Tick(Status, Duration),
    Hook(Hook),
}

pub type Calls<'a> = &'a mut [VecDeque<Call>];

/// The letters wrap round.
pub fn answer(letters: &str, position: usize) -> Status {
    match letters.as_bytes()[position % letters.len()] {
        b'S' => Status::Success,
        b'F' => Status::Failure,
        b'R' => Status::Running,
        _ => Status::Skipped,
    }
}

/// - `Act` and `Ask` give the next letter of `says`, counted from the agent's row plus `shift`. A
///   success writes the number of earlier ticks, modulo 3, to `out`.
/// - `Twice` ticks its child again after a success, and halts and restarts one that it finds running
///   when its next letter is `F`.
/// - `Race` ticks its children from the last to the first, and ends with the first that does.
#[derive(Clone, Debug)]
pub struct Probe {
    kind: NodeKind,
    says: String,
    shift: Input<f64>,
    out: Option<Output<f64>>,
    ticks: Output<u32>,
    marker: Text,
}

pub fn registry() -> Registry<Probe> {
    let probe = |kind| {
        move |ports: &mut Ports<'_, '_>| Probe {
            kind,
            says: ports.text("says").unwrap_or("S").to_owned(),
            shift: ports.input("shift", 0.0),
            out: ports.node().attribute("out").is_some().then(|| ports.output("out")),
            ticks: ports.state(0),
            marker: Text::new(MARKER).unwrap(),
        }
    };
    let mut registry = Registry::new();
    registry.action("Act", probe(NodeKind::Action)).condition("Ask", probe(NodeKind::Condition));
    registry.decorator("Twice", probe(NodeKind::Decorator));
    registry.composite("Race", probe(NodeKind::Composite));
    registry
}

impl Probe {
    fn next_letter(&self, block: &mut Block<'_>, agent: usize) -> Status {
        let ticks = block.get(&self.ticks, agent);
        block.set(&self.ticks, agent, ticks.wrapping_add(1));
        let shift = usize::from(block.get(&self.shift, agent) as u16);
        let status = answer(&self.says, block.row(agent) + shift + ticks as usize);
        if let (Status::Success, Some(out)) = (status, &self.out) {
            block.set(out, agent, f64::from(ticks % 3));
        }
        status
    }

    fn record(&self, block: &mut Block<'_>, calls: &mut Calls<'_>, agent: usize, call: Call) {
        calls[agent].push_back(call);
        block.emit(agent, &self.marker, None);
    }
}

impl<'a> UserNode<Calls<'a>> for Probe {
    fn tick(&self, block: &mut Block<'_>, calls: &mut Calls<'a>) -> Outcome {
        assert_ne!(block.mask(), 0);
        block.each(|block, agent| {
            let (status, dt) = (self.next_letter(block, agent), block.dt(agent));
            self.record(block, calls, agent, Call::Tick(status, dt));
            status
        })
    }

    fn steer(&self, branch: &mut impl Branch<Calls<'a>, ()>) -> Outcome {
        use Status::{Failure, Running, Skipped, Success};
        let only = |outcome: Outcome, status| Outcome::new(status, outcome.mask(status));
        if self.kind == NodeKind::Decorator {
            let running = branch.running(0);
            let letters = branch.data().0.only(running).each(|block, a| self.next_letter(block, a));
            branch.halt(0, letters.mask(Failure));
            let first = branch.tick(0, branch.mask());
            let second = branch.tick(0, first.mask(Success));
            return second | only(first, Failure) | only(first, Running) | only(first, Skipped);
        }
        let (mut going, mut outcome) = (branch.mask(), Outcome::default());
        for child in (0..branch.child_count()).rev() {
            let answers = branch.tick(child, going);
            outcome = outcome | only(answers, Success) | only(answers, Failure);
            going = answers.mask(Running) | answers.mask(Skipped);
        }
        outcome | Outcome::new(Running, going)
    }

    fn on(&self, hook: Hook, block: &mut Block<'_>, calls: &mut Calls<'a>) {
        assert_ne!(block.mask(), 0);
        block.agents().for_each(|agent| self.record(block, calls, agent, Call::Hook(hook)));
    }
}
