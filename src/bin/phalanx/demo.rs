//! `phalanx demo`: the main job, timed stage by stage.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use phalanx::behavior::{AgentsError, TreeError, TreeSet};
use phalanx::demo::{DemoError, Skirmish, Soldier};
use phalanx::formats::TreeFiles;
use phalanx::inspector::{Inspector, TreeSource};
use serde::Serialize;

use crate::character::{Character, crowd_size, humanoid};
use crate::failure::{Failure, about};
use crate::options::Context;
use crate::output::{self, Hash, Report};
use crate::stepping::{self, Pace, StageTime, Timings, WatchArgs};
use crate::tree::print_diagnostics;

#[derive(clap::Args)]
pub struct Args {
    /// How many soldiers [default: 10000]
    #[arg(long, value_name = "N", value_parser = crowd_size())]
    characters: Option<usize>,
    /// How many steps of 1/60 s [default: 600, or with --inspect until it is interrupted]
    #[arg(long, value_name = "N")]
    frames: Option<u64>,
    /// Another seed gives another run [default: 1]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// A glTF, VRM, FBX or BVH file to use in place of the built-in humanoid
    #[arg(long, value_name = "FILE")]
    model: Option<PathBuf>,
    /// Pose only this many soldiers and their weapons; the game stays the same [default: all]
    #[arg(long, value_name = "N")]
    visible: Option<usize>,
    /// Give this many soldiers palettes of their own, and the rest shared poses; the game stays the same
    #[arg(long, value_name = "N", conflicts_with = "visible")]
    near: Option<usize>,
    /// Have the soldiers avoid each other. A save that was made so goes on so
    #[arg(long)]
    avoid: bool,
    /// Write a snapshot after the last step
    #[arg(long, value_name = "FILE")]
    save: Option<PathBuf>,
    /// Go on from a snapshot, for --frames more. Give the same --model; the --tree may have changed
    #[arg(long, value_name = "FILE")]
    load: Option<PathBuf>,
    /// Run this file's tree, with the demo's nodes and variables
    #[arg(long, value_name = "FILE")]
    tree: Option<PathBuf>,
    #[command(flatten)]
    watch: WatchArgs,
}

#[derive(Serialize)]
struct Run {
    characters: usize,
    visible: usize,
    /// Those of the visible that have a palette of their own.
    #[serde(skip_serializing_if = "Option::is_none")]
    near: Option<usize>,
    joints: usize,
    frames: u64,
    /// Counted from the start of the run, before any save.
    last_frame: u64,
    seed: u64,
    backend: &'static str,
    threads: usize,
    stages: Vec<StageTime>,
    ms_per_frame: f64,
    characters_per_second: f64,
    memory_bytes: usize,
    activities: Vec<Headcount>,
    deaths: u64,
    hash: Hash,
    palette_hash: Hash,
}

#[derive(Serialize)]
struct Headcount {
    name: &'static str,
    characters: usize,
}

pub fn run(args: &Args, context: &Context) -> Result<(), Failure> {
    let frames = args.watch.steps(args.frames, args.save.as_deref(), "--frames")?;
    let mut skirmish = set_up(args, context)?;
    let inspector = args.watch.options().map(|options| {
        let source = args
            .tree
            .clone()
            .map_or_else(|| TreeSource::Text(Skirmish::TREE.to_owned()), TreeSource::File);
        Inspector::open(
            skirmish.world(),
            [(skirmish.kind(), source, skirmish.registry())],
            &options,
        )
    });
    let (mut inspector, characters) = (inspector.transpose()?, skirmish.strength());
    let progress = stepping::progress(characters, frames)?;

    let (mut pace, mut timings, mut culling) = (Pace::new(), Timings::new(), Duration::ZERO);
    for _ in 0..frames {
        while let Some(inspector) = &mut inspector {
            pace.wait();
            if inspector.sync(skirmish.world_mut()) {
                break;
            }
        }
        let start = Instant::now();
        skirmish.simulate(&context.executor)?;
        let simulated = start.elapsed();
        skirmish.cull(&context.executor)?;
        culling += start.elapsed() - simulated;
        skirmish.world_mut().draw(&context.executor)?;
        timings.add(skirmish.world(), start.elapsed());
        progress.inc(1);
    }
    progress.finish_and_clear();
    if frames == 0 {
        skirmish.cull(&context.executor)?;
        skirmish.world_mut().draw(&context.executor)?;
    }
    let memory_bytes = skirmish.world().memory().total();
    args.save.iter().try_for_each(|file| stepping::save(skirmish.world(), file))?;

    let rules = ("game rules", timings.outside().saturating_sub(culling));
    let run = Run {
        characters,
        visible: characters.min(args.visible.unwrap_or(usize::MAX)),
        near: args.near.map(|near| near.min(characters)),
        joints: skirmish.soldiers().crowd().skeleton().joint_count(),
        frames,
        last_frame: skirmish.world().step_count(),
        seed: skirmish.seed(),
        backend: context.executor.backend().name(),
        threads: context.executor.threads(),
        stages: timings
            .stages(args.near.map(|_| ("instances", culling)).into_iter().chain([rules])),
        ms_per_frame: timings.ms_per_frame(timings.total),
        characters_per_second: characters as f64 * frames as f64
            / timings.total.as_secs_f64().max(1e-9),
        memory_bytes,
        activities: skirmish
            .census()
            .map(|(name, characters)| Headcount { name, characters })
            .into(),
        deaths: skirmish.deaths(),
        hash: Hash(skirmish.world().state_hash()),
        palette_hash: Hash(skirmish.palette_hash()),
    };
    output::print(&run, context)
}

fn set_up(args: &Args, context: &Context) -> Result<Skirmish, Failure> {
    let (soldier, character) = if let Some(file) = &args.model {
        let character = Character::load(Some(file), context)?;
        (Soldier::guess(character.skeleton.clone(), &character.clips), character)
    } else {
        let humanoid = humanoid(context)?;
        (Soldier::from(&humanoid), Character::of(&humanoid))
    };
    let options = stepping::timed_options();
    let trees = args.tree.as_deref().map_or_else(|| Ok(Skirmish::TREE.parse()?), load_trees)?;
    let mut skirmish = Skirmish::with_tree(&soldier, options, &trees).map_err(|cause| {
        match (cause, &args.model) {
            (DemoError::Agents(AgentsError::Tree(error)), _) => {
                refuse_trees(error, args.tree.as_deref())
            }
            (cause, Some(file)) => about(file, cause),
            (cause, None) => cause.into(),
        }
    })?;
    print_diagnostics(skirmish.soldiers().agents().tree().warnings());

    let visible = args.visible.unwrap_or(usize::MAX);
    if let Some(file) = &args.load {
        load(&mut skirmish, file, args)?;
    }
    let (world, soldiers) = (skirmish.world(), skirmish.soldiers().rows());
    let is_solid = |soldier| world.mover(soldier).is_ok_and(|mover| mover.body().is_solid());
    // Those that come back get their kind's body, which a snapshot does not hold.
    if args.avoid || soldiers.handles().any(is_solid) {
        skirmish.set_avoidance(true)?;
    }
    let characters =
        args.load.as_ref().map_or(args.characters.unwrap_or(10_000), |_| skirmish.strength());
    character.check_memory(characters.min(args.near.unwrap_or(visible)))?;
    match args.near {
        Some(near) => skirmish.set_near(near),
        None => skirmish.set_visible(visible)?,
    }
    if args.load.is_none() {
        skirmish.muster(characters, args.seed.unwrap_or(1))?;
    }
    Ok(skirmish)
}

fn load_trees(file: &Path) -> Result<TreeSet, Failure> {
    let files = TreeFiles::load(file).map_err(|error| refuse_trees(error, Some(file)))?;
    print_diagnostics(files.warnings());
    Ok(files.into_trees())
}

fn refuse_trees(error: TreeError, file: Option<&Path>) -> Failure {
    print_diagnostics(error.diagnostics());
    about(file.unwrap_or("the built-in tree".as_ref()), "its tree cannot be run")
}

fn load(skirmish: &mut Skirmish, file: &Path, args: &Args) -> Result<(), Failure> {
    let bytes = stepping::read_snapshot(file)?;
    let report = skirmish.world_mut().load(&bytes).map_err(|cause| about(file, cause))?;
    for adjustment in report.adjustments() {
        match adjustment.what {
            "kind" => return Err(about(file, "it is not a snapshot of the demo")),
            "model" => return Err(about(file, "it was saved with another --model")),
            _ => output::message(format_args!("{}: {adjustment}", file.display())),
        }
    }
    let asked = [args.characters.map(|count| count as u64), args.seed];
    let saved = [("--characters", skirmish.strength() as u64), ("--seed", skirmish.seed())];
    for (asked, (flag, saved)) in asked.into_iter().zip(saved) {
        if let Some(asked) = asked.filter(|&asked| asked != saved) {
            return Err(about(file, format!("it was saved with {flag} {saved}, not {asked}")));
        }
    }
    Ok(())
}

impl Report for Run {
    fn write_text(&self, out: &mut dyn Write) -> io::Result<()> {
        let Self { characters, visible, joints, frames, last_frame, seed, .. } = self;
        write!(out, "{characters} characters of {joints} joints, {visible} visible, ")?;
        self.near.map_or(Ok(()), |near| write!(out, "{near} near, "))?;
        writeln!(out, "{frames} frames up to frame {last_frame}, seed {seed}")?;
        stepping::write_stages(&self.stages, self.ms_per_frame, out)?;

        let doing =
            self.activities.iter().map(|count| format!("{} {}", count.characters, count.name));
        writeln!(out, "\ncharacters/s  {:.0}", self.characters_per_second)?;
        writeln!(out, "memory        {:.1} MB", self.memory_bytes as f64 / 1e6)?;
        writeln!(out, "back end      {}", self.backend)?;
        writeln!(out, "threads       {}", self.threads)?;
        writeln!(out, "at the end    {}", doing.collect::<Vec<_>>().join(", "))?;
        writeln!(out, "deaths        {}", self.deaths)?;
        writeln!(out, "hash          {}", self.hash)?;
        writeln!(out, "palette_hash  {}", self.palette_hash)
    }
}
