//! `phalanx bench`: throughput on this machine.

mod crowd;
mod inspector;
mod mix;
mod rollback;
mod tree;

use std::time::{Duration, Instant};

use clap::builder::RangedU64ValueParser;

use crate::character::MAX_CHARACTERS;
use crate::failure::Failure;
use crate::options::Context;

#[derive(clap::Subcommand)]
pub enum Workload {
    /// Time posing: every frame advances, samples and writes every character's whole palette
    Crowd(crowd::Args),
    /// Time thinking: every tick runs the tree for every agent, of which a twentieth have changed
    Tree(tree::Args),
    /// Time a whole step of the demo, and saving and restoring it
    Rollback(rollback::Args),
    /// Time what the inspector adds to a step of the demo, with no page open and with one
    Inspector(inspector::Args),
}

pub fn run(workload: &Workload, context: &Context) -> Result<(), Failure> {
    match workload {
        Workload::Crowd(args) => crowd::run(args, context),
        Workload::Tree(args) => tree::run(args, context),
        Workload::Rollback(args) => rollback::run(args, context),
        Workload::Inspector(args) => inspector::run(args, context),
    }
}

/// Parses a number of characters or agents to time.
fn population() -> RangedU64ValueParser<usize> {
    RangedU64ValueParser::new().range(1..=MAX_CHARACTERS)
}

/// The wall times of frames.
#[derive(Default)]
struct Stopwatch(Vec<Duration>);

impl Stopwatch {
    fn time<T>(&mut self, frame: impl FnOnce() -> T) -> T {
        let start = Instant::now();
        let result = frame();
        self.0.push(start.elapsed());
        result
    }

    /// At least one frame must have been timed.
    fn median_ns(mut self) -> f64 {
        self.0.sort();
        self.0[self.0.len() / 2].as_nanos() as f64
    }
}
