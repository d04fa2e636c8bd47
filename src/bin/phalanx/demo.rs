//! `phalanx demo`: the main job, timed stage by stage.

use std::io::{self, Write};
use std::path::PathBuf;
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressStyle};
use phalanx::StateHasher;
use phalanx::demo::{Guards, Stage};
use serde::Serialize;

use crate::character::{Character, crowd_size};
use crate::failure::Failure;
use crate::options::Context;
use crate::output::{self, Hash, Report, Table};

#[derive(clap::Args)]
pub struct Args {
    /// How many guards
    #[arg(long, value_name = "N", default_value_t = 10_000, value_parser = crowd_size())]
    characters: usize,
    /// How many frames of 1/60 s
    #[arg(long, value_name = "N", default_value_t = 600)]
    frames: u64,
    /// Another seed gives another run
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,
    /// A glTF or BVH file to use in place of the built-in humanoid
    #[arg(long, value_name = "FILE")]
    model: Option<PathBuf>,
}

#[derive(Serialize)]
struct Run {
    characters: usize,
    joints: usize,
    frames: u64,
    seed: u64,
    backend: &'static str,
    threads: usize,
    stages: Vec<StageTime>,
    ms_per_frame: f64,
    characters_per_second: f64,
    activities: Vec<Headcount>,
    hash: Hash,
    palette_hash: Hash,
}

#[derive(Serialize)]
struct StageTime {
    name: &'static str,
    ms_per_frame: f64,
}

#[derive(Serialize)]
struct Headcount {
    name: &'static str,
    characters: usize,
}

pub fn run(args: &Args, context: &Context) -> Result<(), Failure> {
    let Args { characters, frames, seed, .. } = *args;
    let character = Character::load(args.model.as_deref(), context)?;
    character.check_memory(characters)?;
    let mut guards = Guards::new(character.skeleton.clone(), &character.clips, characters, seed)?;

    let style = ProgressStyle::with_template("{bar:40} frame {pos}/{len}, {eta} left")?;
    let progress = ProgressBar::new(frames).with_style(style);
    if progress.is_hidden() {
        output::message(format_args!("running {characters} characters for {frames} frames"));
    }
    let mut times = vec![Duration::ZERO; Stage::ALL.len()];
    for _ in 0..frames {
        for (&stage, time) in Stage::ALL.iter().zip(&mut times) {
            let start = Instant::now();
            guards.run(stage, &context.executor)?;
            *time += start.elapsed();
        }
        progress.inc(1);
    }
    progress.finish_and_clear();

    let ms_per_frame = |time: Duration| time.as_secs_f64() * 1e3 / frames.max(1) as f64;
    let total: Duration = times.iter().sum();
    let stages = Stage::ALL.iter().zip(times);
    let run = Run {
        characters,
        joints: character.skeleton.joint_count(),
        frames,
        seed,
        backend: context.executor.backend().name(),
        threads: context.executor.threads(),
        stages: stages
            .map(|(stage, time)| StageTime { name: stage.name(), ms_per_frame: ms_per_frame(time) })
            .collect(),
        ms_per_frame: ms_per_frame(total),
        characters_per_second: characters as f64 * frames as f64 / total.as_secs_f64().max(1e-9),
        activities: guards.census().map(|(name, characters)| Headcount { name, characters }).into(),
        hash: Hash(guards.hash()),
        palette_hash: Hash(StateHasher::new().floats(guards.palettes()).finish()),
    };
    output::print(&run, context)
}

impl Report for Run {
    fn write_text(&self, out: &mut dyn Write) -> io::Result<()> {
        let Self { characters, joints, frames, seed, .. } = self;
        writeln!(out, "{characters} characters of {joints} joints, {frames} frames, seed {seed}")?;
        let mut stages = Table::new(["stage", ">ms a frame"]);
        for stage in &self.stages {
            stages.row([&stage.name, &format!("{:.3}", stage.ms_per_frame)]);
        }
        stages.row([&"all", &format!("{:.3}", self.ms_per_frame)]);
        stages.write(out)?;
        let doing =
            self.activities.iter().map(|count| format!("{} {}", count.characters, count.name));
        writeln!(out, "\ncharacters/s  {:.0}", self.characters_per_second)?;
        writeln!(out, "back end      {}", self.backend)?;
        writeln!(out, "threads       {}", self.threads)?;
        writeln!(out, "at the end    {}", doing.collect::<Vec<_>>().join(", "))?;
        writeln!(out, "hash          {}", self.hash)?;
        writeln!(out, "palette_hash  {}", self.palette_hash)
    }
}
