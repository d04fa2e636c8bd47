//! `phalanx demo`: the main job, timed stage by stage.

use std::cmp::Ordering;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressStyle};
use phalanx::behavior::{AgentsError, TreeError, TreeSet};
use phalanx::demo::{DemoError, Skirmish, SkirmishNode, Soldier};
use phalanx::formats::{TreeFiles, check_replaceable, replace_file};
use phalanx::inspector::{Inspector, InspectorOptions, TreeSource};
use phalanx::snapshot::{Snapshot, SnapshotError};
use phalanx::world::{Stage, WorldOptions};
use serde::Serialize;

use crate::character::{Character, check_memory, crowd_size, humanoid};
use crate::failure::{Failure, about};
use crate::options::Context;
use crate::output::{self, Hash, Report, Table};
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
    /// Run in real time, and open the tree editor and debugger in a browser
    #[arg(long)]
    inspect: bool,
    /// The port for --inspect [default: any that is free]
    #[arg(long, value_name = "N", requires = "inspect")]
    port: Option<u16>,
    /// With --inspect, only print the page's URL
    #[arg(long, requires = "inspect")]
    no_browser: bool,
}

/// Keeps a run to real time, and to the wishes of the page.
struct Watched {
    inspector: Inspector<SkirmishNode>,
    next_frame: Instant,
}

impl Watched {
    const FRAME: Duration = Duration::from_nanos(1_000_000_000 / 60);

    fn open(skirmish: &Skirmish, args: &Args) -> Result<Self, Failure> {
        let built_in = || TreeSource::Text(Skirmish::TREE.to_owned());
        let source = args.tree.clone().map_or_else(built_in, TreeSource::File);
        let options = InspectorOptions::default()
            .with_port(args.port.unwrap_or(0))
            .with_browser(!args.no_browser);
        let soldiers = (skirmish.kind(), source, skirmish.registry());
        let inspector = Inspector::open(skirmish.world(), [soldiers], &options)?;
        Ok(Self { inspector, next_frame: Instant::now() })
    }

    fn wait_for_step(&mut self, skirmish: &mut Skirmish) {
        loop {
            std::thread::sleep(self.next_frame.saturating_duration_since(Instant::now()));
            // A machine that falls behind does not try to catch up.
            self.next_frame = (self.next_frame + Self::FRAME).max(Instant::now());
            if self.inspector.sync(skirmish.world_mut()) {
                return;
            }
        }
    }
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
    let is_endless = args.inspect && args.frames.is_none();
    if is_endless && args.save.is_some() {
        return Err(Failure::usage("with --inspect, --save needs --frames"));
    }
    if let Some(file) = &args.save {
        check_replaceable(file).map_err(|cause| about(file, cause))?;
    }
    let mut skirmish = set_up(args, context)?;
    let mut watched = args.inspect.then(|| Watched::open(&skirmish, args)).transpose()?;
    let frames = args.frames.unwrap_or(if is_endless { u64::MAX } else { 600 });
    let characters = skirmish.strength();
    let style = ProgressStyle::with_template("{bar:40} frame {pos}/{len}, {eta} left")?;
    let progress =
        if is_endless { ProgressBar::hidden() } else { ProgressBar::new(frames).with_style(style) };
    if is_endless {
        output::message(format_args!("running {characters} characters; Ctrl+C stops it"));
    } else if progress.is_hidden() {
        output::message(format_args!("running {characters} characters for {frames} frames"));
    }
    let (mut times, mut total) = (vec![Duration::ZERO; Stage::ALL.len()], Duration::ZERO);
    let mut culling = Duration::ZERO;
    for _ in 0..frames {
        if let Some(watched) = &mut watched {
            watched.wait_for_step(&mut skirmish);
        }
        let start = Instant::now();
        skirmish.simulate(&context.executor)?;
        let simulated = start.elapsed();
        skirmish.cull(&context.executor)?;
        culling += start.elapsed() - simulated;
        skirmish.world_mut().draw(&context.executor)?;
        total += start.elapsed();
        for (time, &stage) in times.iter_mut().zip(Stage::ALL) {
            *time += skirmish.world().stage_time(stage);
        }
        progress.inc(1);
    }
    progress.finish_and_clear();
    if frames == 0 {
        skirmish.cull(&context.executor)?;
        skirmish.world_mut().draw(&context.executor)?;
    }
    let memory_bytes = skirmish.world().memory().total();
    if let Some(file) = &args.save {
        let mut bytes = Vec::new();
        skirmish.world().save(&mut bytes);
        replace_file(file, bytes).map_err(|cause| about(file, cause))?;
    }

    let ms_per_frame = |time: Duration| time.as_secs_f64() * 1e3 / frames.max(1) as f64;
    let rules = total.saturating_sub(times.iter().sum::<Duration>() + culling);
    let culling = args.near.map(|_| ("instances", culling));
    let stages = Stage::ALL
        .iter()
        .map(|stage| stage.name())
        .zip(times)
        .chain(culling)
        .chain([("game rules", rules)]);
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
        stages: stages
            .map(|(name, time)| StageTime { name, ms_per_frame: ms_per_frame(time) })
            .collect(),
        ms_per_frame: ms_per_frame(total),
        characters_per_second: characters as f64 * frames as f64 / total.as_secs_f64().max(1e-9),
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
    let start = Instant::now();
    let options = WorldOptions::default().with_clock(move || start.elapsed());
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
    let bytes = read_snapshot(file)?;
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

/// The header comes first, so that a large file which is cut short, or is no snapshot, stays unread.
fn read_snapshot(file: &Path) -> Result<Vec<u8>, Failure> {
    const ENOUGH_FOR_THE_HEADER: u64 = 64;
    let unreadable = |cause| about(file, cause);
    let metadata = std::fs::metadata(file).map_err(unreadable)?;
    // A device or a pipe might never end.
    if !metadata.is_file() {
        return Err(about(file, "it is not a regular file"));
    }
    let (mut bytes, length) = (Vec::new(), metadata.len());
    let mut reader = std::fs::File::open(file).map_err(unreadable)?;
    (&mut reader).take(ENOUGH_FOR_THE_HEADER).read_to_end(&mut bytes).map_err(unreadable)?;
    let mut fault = Snapshot::open(&bytes).err();
    if let Some(SnapshotError::Truncated { found, needed, .. }) = &mut fault {
        match length.cmp(needed) {
            Ordering::Less => *found = length,
            Ordering::Equal => fault = None,
            Ordering::Greater => fault = Some(SnapshotError::Damaged),
        }
    }
    fault.map_or(Ok(()), |fault| Err(about(file, fault)))?;
    check_memory(format_args!("{}: its contents", file.display()), length)?;
    reader.read_to_end(&mut bytes).map_err(unreadable)?;
    Ok(bytes)
}

impl Report for Run {
    fn write_text(&self, out: &mut dyn Write) -> io::Result<()> {
        let Self { characters, visible, joints, frames, last_frame, seed, .. } = self;
        write!(out, "{characters} characters of {joints} joints, {visible} visible, ")?;
        self.near.map_or(Ok(()), |near| write!(out, "{near} near, "))?;
        writeln!(out, "{frames} frames up to frame {last_frame}, seed {seed}")?;
        let mut stages = Table::new(["stage", ">ms a frame"]);
        for stage in &self.stages {
            stages.row([&stage.name, &format!("{:.3}", stage.ms_per_frame)]);
        }
        stages.row([&"all", &format!("{:.3}", self.ms_per_frame)]);
        stages.write(out)?;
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
