//! `phalanx bench inspector`: three copies of the demo, which take their steps in turns.

use std::io::{self, Read, Write};
use std::net::TcpStream;
use std::sync::mpsc::{Receiver, channel};
use std::time::{Duration, Instant};

use phalanx::demo::{DemoError, Humanoid, Skirmish, SkirmishNode};
use phalanx::inspector::{Inspector, InspectorOptions, TreeSource};
use phalanx::world::WorldOptions;
use phalanx::{Executor, Handle};
use serde::Serialize;
use serde_json::{Value, json};

use super::{Stopwatch, population};
use crate::failure::Failure;
use crate::options::Context;
use crate::output::{self, Hash, Report, Table};

/// Steps before the first that is timed, by which time the fighting has begun.
const WARM_UP: usize = 180;
/// A page asks 15 times a second.
const STEPS_A_POLL: u32 = 4;

#[derive(clap::Args)]
pub struct Args {
    /// How many soldiers
    #[arg(long, value_name = "N", default_value_t = 10_000, value_parser = population())]
    characters: usize,
    /// Pose only this many
    #[arg(long, value_name = "N", default_value_t = 10_000)]
    visible: usize,
    /// How many rounds of four steps to time
    #[arg(long, value_name = "N", default_value_t = 200)]
    #[arg(value_parser = clap::value_parser!(u32).range(1..=1_000_000))]
    rounds: u32,
}

#[derive(Serialize)]
struct Timing {
    characters: usize,
    rounds: u32,
    backend: &'static str,
    threads: usize,
    /// The frames that the page got.
    frames_shown: usize,
    runs: Vec<RunTiming>,
}

#[derive(Serialize)]
struct RunTiming {
    name: &'static str,
    step_ms: f64,
    /// The part of that in `Inspector::sync`.
    sync_ms: f64,
    /// The median of each round's time over the plain run's, less one.
    overhead: f64,
    hash: Hash,
}

struct Run {
    name: &'static str,
    skirmish: Skirmish,
    inspector: Option<Inspector<SkirmishNode>>,
    rounds: Stopwatch,
    syncs: Stopwatch,
}

impl Run {
    fn new(name: &'static str, skirmish: &Skirmish, inspected: bool) -> Result<Self, Failure> {
        let options = InspectorOptions::default().with_browser(false).with_printed_url(false);
        let source = TreeSource::Text(Skirmish::TREE.to_owned());
        let soldiers = (skirmish.kind(), source, skirmish.registry());
        let inspector = inspected.then(|| Inspector::open(skirmish.world(), [soldiers], &options));
        let (rounds, syncs) = Default::default();
        Ok(Self {
            name,
            skirmish: skirmish.clone(),
            inspector: inspector.transpose()?,
            rounds,
            syncs,
        })
    }

    fn round(&mut self, executor: &Executor) -> Result<(), DemoError> {
        let mut syncing = Duration::ZERO;
        self.rounds.time(|| {
            (0..STEPS_A_POLL).try_for_each(|_| {
                let start = Instant::now();
                // Nobody pauses it.
                let _ = self.inspector.as_mut().map(|it| it.sync(self.skirmish.world_mut()));
                syncing += start.elapsed();
                self.skirmish.step(executor)
            })
        })?;
        self.syncs.0.push(syncing);
        Ok(())
    }
}

pub fn run(args: &Args, context: &Context) -> Result<(), Failure> {
    let executor = &context.executor;
    let mut skirmish =
        Skirmish::new(&(&Humanoid::baked(&context.bake)?).into(), WorldOptions::default())?;
    skirmish.set_visible(args.visible)?;
    skirmish.muster(args.characters, 1)?;
    (0..WARM_UP).try_for_each(|_| skirmish.simulate(executor))?;
    let mut runs = [
        Run::new("no inspector", &skirmish, false)?,
        Run::new("no page", &skirmish, true)?,
        Run::new("a page", &skirmish, true)?,
    ];

    let url = runs[2].inspector.as_ref().map_or("", Inspector::url).to_owned();
    let (poll, polls) = channel();
    let page = std::thread::spawn(move || browse(&url, polls));
    for round in 0..args.rounds as usize {
        let _ = poll.send(runs[2].skirmish.soldiers().rows().handles().next());
        (0..3).try_for_each(|turn| runs[(round + turn) % 3].round(executor))?;
    }
    drop(poll);
    while !page.is_finished() {
        let Run { inspector, skirmish, .. } = &mut runs[2];
        let _ = inspector.as_mut().map(|inspector| inspector.sync(skirmish.world_mut()));
        std::thread::sleep(Duration::from_millis(1));
    }
    let frames_shown = page.join().expect("it does not panic")?;

    let plain = runs[0].rounds.0.clone();
    let ms_a_step = |rounds: Stopwatch| rounds.median_ns() / 1e6 / f64::from(STEPS_A_POLL);
    let runs = runs.map(|Run { name, mut skirmish, rounds, syncs, .. }| {
        let ratios = rounds.0.iter().zip(&plain).map(|(own, plain)| own.div_duration_f64(*plain));
        let mut ratios = Vec::from_iter(ratios);
        ratios.sort_by(f64::total_cmp);
        RunTiming {
            name,
            overhead: ratios[ratios.len() / 2] - 1.0,
            step_ms: ms_a_step(rounds),
            sync_ms: ms_a_step(syncs),
            hash: Hash(skirmish.world_mut().state_hash()),
        }
    });
    let timing = Timing {
        characters: args.characters,
        rounds: args.rounds,
        backend: executor.backend().name(),
        threads: executor.threads(),
        frames_shown,
        runs: runs.into(),
    };
    output::print(&timing, context)
}

/// Asks for all that a page can show, once for each agent to watch. Returns how many frames it got.
fn browse(url: &str, polls: Receiver<Option<Handle>>) -> io::Result<usize> {
    let (host, path) = url.trim_start_matches("http://").split_once('/').unwrap_or_default();
    let (mut since, mut frames) = (0, 0);
    for agent in polls {
        let agent = agent.map(|agent| agent.to_bits().to_string());
        let body = json!({"kind": 0, "agent": agent, "listed": 0, "map": true, "since": since});
        let (body, mut answer) = (body.to_string(), String::new());
        let request = format!(
            "POST /{path}api/live HTTP/1.1\r\nHost: {host}\r\nConnection: close\r\n\
             Content-Type: application/json\r\nContent-Length: {}\r\n\r\n{body}",
            body.len()
        );
        let mut stream = TcpStream::connect(host)?;
        stream.write_all(request.as_bytes())?;
        stream.read_to_string(&mut answer)?;
        let frame: Value =
            serde_json::from_str(answer.split_once("\r\n\r\n").unwrap_or_default().1)?;
        if let Some(step) = frame["step"].as_u64() {
            (since, frames) = (step, frames + 1);
        }
    }
    Ok(frames)
}

impl Report for Timing {
    fn write_text(&self, out: &mut dyn Write) -> io::Result<()> {
        let Self { characters, rounds, .. } = self;
        writeln!(out, "{characters} soldiers of the demo, median of {rounds} rounds\n")?;
        let mut table = Table::new(["with", ">ms a step", ">ms in sync", ">overhead", "hash"]);
        for RunTiming { name, step_ms, sync_ms, overhead, hash } in &self.runs {
            let (step, sync) = (format!("{step_ms:.3}"), format!("{sync_ms:.4}"));
            table.row([name, &step, &sync, &format!("{:+.1}%", 100.0 * overhead), hash]);
        }
        table.write(out)?;
        writeln!(out, "\nframes shown  {}", self.frames_shown)?;
        writeln!(out, "back end      {}", self.backend)?;
        writeln!(out, "threads       {}", self.threads)
    }
}
