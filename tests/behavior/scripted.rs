//! Trees whose leaves follow scripts, and log each agent's ticks and halts.

use std::time::Duration;

use phalanx::behavior::{Agents, Block, Leaf, Node, Outcome, Status, Tree};
use phalanx::math::Random;
use phalanx::{Executor, Handle};

/// A description that both the engine and the oracle are built from.
#[derive(Clone, Debug)]
pub enum Shape {
    Action(Script),
    Condition(Script),
    Sequence(Vec<Shape>),
    Selector(Vec<Shape>),
    ReactiveSequence(Vec<Shape>),
    ReactiveSelector(Vec<Shape>),
    Inverter(Box<Shape>),
    Repeat(Option<u32>, Box<Shape>),
    Cooldown(Duration, Box<Shape>),
}

impl Shape {
    fn node(&self) -> Node<Script> {
        match self {
            Self::Action(script) => Node::action(script.clone()),
            Self::Condition(script) => Node::condition(script.clone()),
            Self::Sequence(all) => Node::sequence(all.iter().map(Self::node)),
            Self::Selector(all) => Node::selector(all.iter().map(Self::node)),
            Self::ReactiveSequence(all) => Node::reactive_sequence(all.iter().map(Self::node)),
            Self::ReactiveSelector(all) => Node::reactive_selector(all.iter().map(Self::node)),
            Self::Inverter(child) => Node::inverter(child.node()),
            Self::Repeat(Some(times), child) => Node::repeat(*times, child.node()),
            Self::Repeat(None, child) => Node::repeat_forever(child.node()),
            Self::Cooldown(duration, child) => Node::cooldown(*duration, child.node()),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Event {
    Tick(u32, Status),
    Halt(u32),
}

/// Everything that has happened in one row.
pub type Log = Vec<Event>;

#[derive(Clone, Debug)]
pub enum Script {
    /// Answers `S`, `F` or `R` by the next letter, and wraps round. The first field is its name.
    Letters(char, &'static str),
    /// Answers by a hash of this seed, the row and the length of the log.
    Random(u32),
}

impl Script {
    fn id(&self) -> u32 {
        match *self {
            Self::Letters(name, _) => name.into(),
            Self::Random(seed) => seed,
        }
    }

    pub fn tick_one(&self, row: usize, log: &mut Log) -> Status {
        let letter = match *self {
            Self::Letters(_, letters) => {
                let own = |event: &&Event| matches!(event, Event::Tick(id, _) if *id == self.id());
                letters.as_bytes()[log.iter().filter(own).count() % letters.len()]
            }
            Self::Random(seed) => {
                b"SSFFR"[Random::at(seed.into(), row as u64, log.len() as u64).below(5)]
            }
        };
        let status = if letter == b'R' { Status::Running } else { Status::from(letter == b'S') };
        log.push(Event::Tick(self.id(), status));
        status
    }

    pub fn halt_one(&self, log: &mut Log) {
        log.push(Event::Halt(self.id()));
    }
}

impl Leaf<&mut [Log]> for Script {
    fn tick(&self, block: Block<'_>, logs: &mut &mut [Log]) -> Outcome {
        assert_ne!(block.mask(), 0);
        block.each(|agent| self.tick_one(block.row(agent), &mut logs[agent]))
    }

    fn halt(&self, block: Block<'_>, logs: &mut &mut [Log]) {
        assert_ne!(block.mask(), 0);
        block.agents().for_each(|agent| self.halt_one(&mut logs[agent]));
    }
}

/// Agents on the engine, with their logs.
pub struct Scripted {
    pub agents: Agents<Script>,
    pub logs: Vec<Log>,
}

impl Scripted {
    pub fn new(root: Node<Script>) -> Self {
        Self { agents: Agents::new(Tree::new(root).unwrap()), logs: Vec::new() }
    }

    pub fn of(shape: &Shape) -> Self {
        Self::new(shape.node())
    }

    pub fn spawn(&mut self) -> Handle {
        let handle = self.agents.spawn();
        self.logs.resize(self.agents.rows().row_count(), Log::new());
        handle
    }

    pub fn despawn(&mut self, handle: Handle) {
        self.agents.despawn(handle, &mut self.logs[..], &()).unwrap();
    }

    pub fn tick(&mut self, dt: Duration, executor: &Executor) {
        self.agents.tick(dt, &mut self.logs[..], &(), executor).unwrap();
    }
}

pub fn action(name: char, letters: &'static str) -> Node<Script> {
    Node::action(Script::Letters(name, letters))
}

pub fn condition(name: char, letters: &'static str) -> Node<Script> {
    Node::condition(Script::Letters(name, letters))
}
