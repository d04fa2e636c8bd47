//! `phalanx bench`: throughput on this machine.

mod crowd;
mod inspector;
mod load;
mod machine;
mod mix;
mod nav;
mod rollback;
mod summary;
mod tree;

use std::time::{Duration, Instant};

use clap::builder::RangedU64ValueParser;

use crate::character::MAX_CHARACTERS;
use crate::failure::Failure;
use crate::options::Context;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    summary: summary::Args,
    #[command(subcommand)]
    workload: Option<Workload>,
}

#[derive(clap::Subcommand)]
enum Workload {
    /// Time posing: every frame advances, samples and writes every character's whole palette
    Crowd(crowd::Args),
    /// Time thinking: every tick runs the tree for every agent, of which a twentieth have changed
    Tree(tree::Args),
    /// Time a state machine of 12 states, whose variables change about every two seconds
    Machine(machine::Args),
    /// Time loading a character file or a scenario, from its sources and baked
    Load(load::Args),
    /// Time steering, avoidance and moving, and with a level routes too
    Nav(nav::Args),
    /// Time a whole step of the demo, and saving and restoring it
    Rollback(rollback::Args),
    /// Time what the inspector adds to a step of the demo, with no page open and with one
    Inspector(inspector::Args),
}

pub fn run(args: &Args, context: &Context) -> Result<(), Failure> {
    let Some(workload) = &args.workload else { return summary::run(&args.summary, context) };
    if args.summary.is_given() {
        return Err(Failure::usage("a command's own options go after its name"));
    }
    match workload {
        Workload::Crowd(args) => crowd::run(args, context),
        Workload::Tree(args) => tree::run(args, context),
        Workload::Machine(args) => machine::run(args, context),
        Workload::Load(args) => load::run(args, context),
        Workload::Nav(args) => nav::run(args, context),
        Workload::Rollback(args) => rollback::run(args, context),
        Workload::Inspector(args) => inspector::run(args, context),
    }
}

/// Parses a number of characters or agents to time.
fn population() -> RangedU64ValueParser<usize> {
    RangedU64ValueParser::new().range(1..=MAX_CHARACTERS)
}

/// A small crowd's frame is too short for the clock, so a reading covers about 1,000 characters.
fn frames_per_reading(characters: usize) -> u32 {
    (1_000 / characters).max(1) as u32
}

/// Splits `frames` among readings of the clock.
fn readings(characters: usize, frames: u32) -> impl Iterator<Item = u32> {
    let most = frames_per_reading(characters);
    (0..frames).step_by(most as usize).map(move |done| most.min(frames - done))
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

    /// Records the mean of `count` frames, which must not be 0.
    fn time_each<E>(
        &mut self,
        count: u32,
        mut frame: impl FnMut() -> Result<(), E>,
    ) -> Result<(), E> {
        let start = Instant::now();
        (0..count).try_for_each(|_| frame())?;
        self.0.push(start.elapsed() / count);
        Ok(())
    }

    /// At least one frame must have been timed.
    fn median_ns(mut self) -> f64 {
        self.0.sort();
        self.0[self.0.len() / 2].as_nanos() as f64
    }
}
