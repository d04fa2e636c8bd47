//! The plain interpreter: one tree of objects for each agent, with cursors and no masks.

use std::time::Duration;

use phalanx::behavior::Status::{self, Failure, Running, Success};

use crate::scripted::{Log, Shape};

/// One agent's view of a tick.
pub struct Turn<'a> {
    pub row: usize,
    pub log: &'a mut Log,
    pub now: Duration,
    pub dt: Duration,
}

pub struct Oracle<'a> {
    shape: &'a Shape,
    children: Vec<Oracle<'a>>,
    running: bool,
    /// A composite's cursor, or a repeat's successes.
    count: usize,
    ready_at: Duration,
}

impl<'a> Oracle<'a> {
    pub fn new(shape: &'a Shape) -> Self {
        let children = match shape {
            Shape::Action(_) | Shape::Condition(_) => Vec::new(),
            Shape::Sequence(all)
            | Shape::Selector(all)
            | Shape::ReactiveSequence(all)
            | Shape::ReactiveSelector(all) => all.iter().map(Self::new).collect(),
            Shape::Inverter(child) | Shape::Repeat(_, child) | Shape::Cooldown(_, child) => {
                vec![Self::new(child)]
            }
        };
        Self { shape, children, running: false, count: 0, ready_at: Duration::ZERO }
    }

    pub fn tick(&mut self, turn: &mut Turn) -> Status {
        let status = match self.shape {
            Shape::Action(script) => script.tick_one(turn.row, turn.log),
            Shape::Condition(script) => (script.tick_one(turn.row, turn.log) == Success).into(),
            Shape::Sequence(_) => self.with_memory(Success, turn),
            Shape::Selector(_) => self.with_memory(Failure, turn),
            Shape::ReactiveSequence(_) => self.reactive(Success, turn),
            Shape::ReactiveSelector(_) => self.reactive(Failure, turn),
            Shape::Inverter(_) => match self.children[0].tick(turn) {
                Success => Failure,
                Failure => Success,
                other => other,
            },
            Shape::Repeat(times, _) => self.repeat(*times, turn),
            Shape::Cooldown(duration, _) => self.cooldown(*duration, turn),
        };
        self.running = status == Running;
        if !self.running {
            self.count = 0;
        }
        status
    }

    pub fn halt(&mut self, log: &mut Log) {
        if self.running {
            self.children.iter_mut().for_each(|child| child.halt(log));
            (self.running, self.count) = (false, 0);
            if let Shape::Action(script) = self.shape {
                script.halt_one(log);
            }
        }
    }

    fn with_memory(&mut self, go_on: Status, turn: &mut Turn) -> Status {
        while let Some(child) = self.children.get_mut(self.count) {
            let status = child.tick(turn);
            if status != go_on {
                return status;
            }
            self.count += 1;
        }
        go_on
    }

    fn reactive(&mut self, go_on: Status, turn: &mut Turn) -> Status {
        for index in 0..self.children.len() {
            let status = self.children[index].tick(turn);
            if status != go_on {
                let others = self.children.iter_mut().enumerate().filter(|(at, _)| *at != index);
                others.for_each(|(_, other)| other.halt(turn.log));
                return status;
            }
        }
        go_on
    }

    fn repeat(&mut self, times: Option<u32>, turn: &mut Turn) -> Status {
        let mut yields = false;
        while times != Some(self.count as u32) {
            if yields {
                return Running;
            }
            yields = !self.children[0].running;
            match self.children[0].tick(turn) {
                Success => self.count += 1,
                other => return other,
            }
        }
        Success
    }

    fn cooldown(&mut self, duration: Duration, turn: &mut Turn) -> Status {
        if self.ready_at.saturating_sub(turn.now) > turn.dt / 1024 {
            return Failure;
        }
        let status = self.children[0].tick(turn);
        self.ready_at = if status == Running { Duration::ZERO } else { turn.now + duration };
        status
    }
}
