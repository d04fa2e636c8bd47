//! `phalanx bench nav`.

use std::io::{self, Write};
use std::path::PathBuf;

use phalanx::math::{Random, Vec3};
use phalanx::navigation::{Body, Level, MoveStatus, Movers, Order};
use serde::Serialize;

use super::{Stopwatch, population};
use crate::failure::Failure;
use crate::nav::LevelArgs;
use crate::options::Context;
use crate::output::{self, Hash, Report};

const STEP: f32 = 1.0 / 30.0;
/// On open ground, so many steps go untimed.
const WARM_UP: u32 = 20;

#[derive(clap::Args)]
pub struct Args {
    /// How many agents
    #[arg(long, value_name = "N", default_value_t = 10_000, value_parser = population())]
    agents: usize,
    /// How many steps of 1/30 s to time
    #[arg(long, value_name = "N", default_value_t = 200)]
    #[arg(value_parser = clap::value_parser!(u32).range(1..=1_000_000))]
    steps: u32,
    /// Scatter the agents in this level and send them to random goals, in place of counterflow on open ground
    #[arg(long, value_name = "FILE")]
    level: Option<PathBuf>,
    /// How many goals they have among them
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = population(), requires = "level")]
    goals: usize,
    #[command(flatten)]
    options: LevelArgs,
}

#[derive(Serialize)]
struct Timing {
    agents: usize,
    steps: u32,
    backend: &'static str,
    threads: usize,
    ms_per_step: f64,
    slowest_ms: f64,
    ns_per_agent: f64,
    /// The simulated time until nobody waited for a route. It is null if some still do.
    under_way_seconds: Option<f32>,
    memory_bytes: usize,
    hash: Hash,
}

pub fn run(args: &Args, context: &Context) -> Result<(), Failure> {
    let mut movers = match &args.level {
        Some(file) => scattered(args.options.load(file, context)?, args)?,
        None => counterflow(args.agents)?,
    };
    for _ in (0..WARM_UP).filter(|_| args.level.is_none()) {
        movers.step(STEP, &context.executor)?;
    }
    let (mut stopwatch, mut waited) = (Stopwatch::default(), 0);
    for step in 1..=args.steps {
        stopwatch.time(|| movers.step(STEP, &context.executor))?;
        let waits = |it| movers.mover(it).is_ok_and(|mover| mover.status() == MoveStatus::Planning);
        if args.level.is_some() && movers.rows().handles().any(waits) {
            waited = step;
        }
    }
    let slowest = stopwatch.0.iter().max().copied().unwrap_or_default();
    let ns = stopwatch.median_ns();
    let timing = Timing {
        agents: args.agents,
        steps: args.steps,
        backend: context.executor.backend().name(),
        threads: context.executor.threads(),
        ms_per_step: ns / 1e6,
        slowest_ms: slowest.as_secs_f64() * 1e3,
        ns_per_agent: ns / args.agents as f64,
        under_way_seconds: (waited < args.steps).then_some((waited + 1) as f32 * STEP),
        memory_bytes: movers.heap_bytes(),
        hash: Hash(movers.state_hash()),
    };
    output::print(&timing, context)
}

/// A square of agents 1.5 m apart and up to 0.5 m off their places, whose rows walk opposite ways.
fn counterflow(count: usize) -> Result<Movers, Failure> {
    let (mut movers, mut random, side) =
        (Movers::new(None), Random::new(1), (count - 1).isqrt() + 1);
    for (row, column) in (0..count).map(|index| (index / side, index % side)) {
        let [x, z] = [column, row].map(|at| at as f32 * 1.5 + random.real(-0.5, 0.5));
        let agent = movers.spawn(Vec3::new(x, 0.0, z), Body::default())?;
        movers
            .order(agent, Order::go_to(Vec3::new(if row % 2 == 0 { 1e6 } else { -1e6 }, 0.0, z)))?;
    }
    Ok(movers)
}

/// All stand in the part of the level that most of some random points are joined to.
fn scattered(level: Level, args: &Args) -> Result<Movers, Failure> {
    let (mut random, bounds, radius) = (Random::new(1), level.bounds(), Body::default().radius());
    let mut anywhere = || {
        let point =
            Vec3::from([0, 1, 2].map(|axis| random.real(bounds.min[axis], bounds.max[axis])));
        level.nearest(point, radius)
    };
    let samples = Vec::from_iter((0..4096).filter_map(|_| anywhere()).take(64));
    let joined =
        |&&from: &&Vec3| samples.iter().filter(|&&to| level.is_reachable(from, to, radius)).count();
    let hub = *samples
        .iter()
        .max_by_key(joined)
        .ok_or_else(|| Failure::input("no agent fits in the level"))?;
    let mut point = || {
        let mut tries = (0..4096).filter_map(|_| anywhere());
        tries.find(|&it| level.is_reachable(it, hub, radius)).unwrap_or(hub)
    };
    let goals = Vec::from_iter((0..args.goals.min(args.agents)).map(|_| point()));
    let starts = Vec::from_iter((0..args.agents).map(|_| point()));
    let mut movers = Movers::new(Some(level));
    for (start, &goal) in starts.into_iter().zip(goals.iter().cycle()) {
        let agent = movers.spawn(start, Body::default())?;
        movers.order(agent, Order::go_to(goal))?;
    }
    Ok(movers)
}

impl Report for Timing {
    fn write_text(&self, out: &mut dyn Write) -> io::Result<()> {
        writeln!(out, "{} agents, median of {} steps\n", self.agents, self.steps)?;
        writeln!(out, "ms a step       {:.3}", self.ms_per_step)?;
        writeln!(out, "slowest         {:.3}", self.slowest_ms)?;
        writeln!(out, "ns an agent     {:.1}", self.ns_per_agent)?;
        let under_way =
            self.under_way_seconds.map_or("not yet".to_owned(), |it| format!("{it:.2} s"));
        writeln!(out, "all under way   {under_way}")?;
        writeln!(out, "memory          {:.1} MB", self.memory_bytes as f64 / 1e6)?;
        writeln!(out, "back end        {}", self.backend)?;
        writeln!(out, "threads         {}", self.threads)?;
        writeln!(out, "hash            {}", self.hash)
    }
}
