//! `phalanx run`: a scenario, timed stage by stage.

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::path::PathBuf;
use std::time::{Duration, Instant};

use phalanx::StateHasher;
use phalanx::inspector::Inspector;
use phalanx::project::{Project, ProjectWatcher};
use phalanx::snapshot::Outcome;
use phalanx::world::{AnimationNode, Kind, World};
use serde::Serialize;

use crate::character::check_memory;
use crate::failure::{Failure, about};
use crate::options::Context;
use crate::output::{self, Hash, Report, Table};
use crate::stepping::{self, Pace, StageTime, Timings, WatchArgs};
use crate::tree::print_diagnostics;

/// From one look at the files to the next.
const POLL: Duration = Duration::from_millis(250);
/// The most errors of characters that are printed.
const MOST_ERRORS: usize = 20;

#[derive(clap::Args)]
pub struct Args {
    /// A scenario, a baked file, or a character file, of which it spawns a hundred
    file: PathBuf,
    /// How many steps of 1/60 s [default: 600, or with --inspect until it is interrupted]
    #[arg(long, alias = "frames", value_name = "N")]
    steps: Option<u64>,
    /// Write a snapshot after the last step
    #[arg(long, value_name = "FILE")]
    save: Option<PathBuf>,
    /// Go on from a snapshot, for --steps more. The files may have changed since
    #[arg(long, value_name = "FILE")]
    load: Option<PathBuf>,
    #[command(flatten)]
    watch: WatchArgs,
}

#[derive(Serialize)]
struct Run {
    /// Those alive at the end.
    characters: usize,
    steps: u64,
    /// Counted from the start of the scenario, before any save.
    last_step: u64,
    backend: &'static str,
    threads: usize,
    stages: Vec<StageTime>,
    ms_per_frame: f64,
    characters_per_second: f64,
    memory_bytes: usize,
    kinds: Vec<Census>,
    despawned: usize,
    /// How often a character's script or the like went wrong.
    errors: usize,
    reloads: usize,
    hash: Hash,
    palette_hash: Hash,
}

#[derive(Serialize)]
struct Census {
    name: String,
    characters: usize,
    /// For each layer, how many are in each state.
    states: BTreeMap<String, BTreeMap<String, usize>>,
}

struct Game {
    world: World,
    project: Project,
    watcher: ProjectWatcher,
    polled: Instant,
    reloads: usize,
    inspector: Option<Inspector<AnimationNode>>,
}

pub fn run(args: &Args, context: &Context) -> Result<(), Failure> {
    let steps = args.watch.steps(args.steps, args.save.as_deref(), "--steps")?;
    let (mut game, mut pace) = (Game::open(args, context)?, Pace::new());
    let (progress, mut timings) = (stepping::progress(alive(&game.world), steps)?, Timings::new());
    let (mut despawned, mut errors, mut posed, mut causes) = (0, 0, 0, Vec::new());
    for _ in 0..steps {
        loop {
            game.follow_files(&progress);
            let Some(inspector) = &mut game.inspector else { break };
            pace.wait();
            if inspector.sync(&mut game.world) {
                break;
            }
        }
        let (world, start) = (&mut game.world, Instant::now());
        world.step(&context.executor)?;
        timings.add(world, start.elapsed());
        (despawned, errors, posed) = (
            despawned + world.events().despawned().len(),
            errors + world.events().errors().len(),
            posed + alive(world),
        );
        for error in world.events().errors().iter().take(MOST_ERRORS - causes.len()) {
            let cause =
                format!("{}: {}", world.kind(error.character())?.name(), world.explain(error));
            if causes.len() < MOST_ERRORS && !causes.contains(&cause) {
                progress.suspend(|| {
                    format!("step {}: {cause}", world.step_count())
                        .lines()
                        .for_each(output::message)
                });
                causes.push(cause);
            }
        }
        progress.inc(1);
    }
    progress.finish_and_clear();

    let world = &mut game.world;
    world.draw(&context.executor)?;
    args.save.iter().try_for_each(|file| stepping::save(world, file))?;
    let mut palettes = StateHasher::new();
    for kind in world.kinds() {
        kind.rows()
            .handles()
            .filter_map(|it| kind.palette_range(it))
            .for_each(|range| _ = palettes.floats(&kind.palettes()[range]));
    }
    let run = Run {
        characters: alive(world),
        steps,
        last_step: world.step_count(),
        backend: context.executor.backend().name(),
        threads: context.executor.threads(),
        stages: timings.stages([]),
        ms_per_frame: timings.ms_per_frame(timings.total),
        characters_per_second: posed as f64 / timings.total.as_secs_f64().max(1e-9),
        memory_bytes: world.memory().total(),
        kinds: world.kinds().iter().map(|kind| census(kind, world)).collect(),
        despawned,
        errors,
        reloads: game.reloads,
        hash: Hash(world.state_hash()),
        palette_hash: Hash(palettes.finish()),
    };
    output::print(&run, context)
}

fn alive(world: &World) -> usize {
    world.kinds().iter().map(|kind| kind.rows().alive_count()).sum()
}

fn census(kind: &Kind<AnimationNode>, world: &World) -> Census {
    let mut states = BTreeMap::<_, BTreeMap<_, _>>::new();
    for machine in kind.controller().iter().flat_map(|it| &it.def().machines) {
        let counts = states.entry(machine.layer.clone()).or_default();
        kind.rows()
            .handles()
            .filter_map(|it| world.state(it, &machine.layer))
            .for_each(|it| *counts.entry(it.to_owned()).or_default() += 1);
    }
    Census { name: kind.name().to_owned(), characters: kind.rows().alive_count(), states }
}

impl Game {
    fn open(args: &Args, context: &Context) -> Result<Self, Failure> {
        let mut watcher = ProjectWatcher::new(&args.file, &context.project()?);
        let (project, mut world) =
            (watcher.load().map_err(super::failure)?, World::new(stepping::timed_options(), ())?);
        args.save.iter().try_for_each(|file| super::spare_sources(&watcher, file))?;
        print_diagnostics(
            &project.add_to(&mut world, |nodes| nodes).map_err(super::failure)?.warnings,
        );
        if let Some(file) = &args.load {
            let report =
                world.load(&stepping::read_snapshot(file)?).map_err(|cause| about(file, cause))?;
            let is_lost = |it: &&phalanx::snapshot::Adjustment| {
                it.what == "kind" && it.outcome == Outcome::Dropped
            };
            if report.adjustments().iter().any(|it| is_lost(&it)) && alive(&world) == 0 {
                return Err(about(file, "it is a snapshot of another scenario"));
            }
            report
                .adjustments()
                .iter()
                .for_each(|it| output::message(format_args!("{}: {it}", file.display())));
        } else {
            let joints = project
                .kinds()
                .iter()
                .map(|it| it.skeleton().joint_count() as u64)
                .max()
                .unwrap_or(0);
            check_memory(
                format_args!("the matrices of {} characters", project.population()),
                project.population() * joints * 48,
            )?;
            project.populate(&mut world).map_err(super::failure)?;
        }
        let inspector = args.watch.options().map(|it| project.inspect(&world, |nodes| nodes, &it));
        Ok(Self {
            inspector: inspector.transpose()?,
            world,
            project,
            watcher,
            polled: Instant::now(),
            reloads: 0,
        })
    }

    /// Takes up files that have changed. With errors in them, the game goes on as it is.
    fn follow_files(&mut self, progress: &indicatif::ProgressBar) {
        if self.polled.elapsed() < POLL {
            return;
        }
        let added = self.watcher.poll().map(|project| {
            let project = project?;
            let added = project.replace_in(&self.project, &mut self.world, |nodes| nodes);
            added.inspect(|_| self.project = project)
        });
        self.polled = Instant::now();
        progress.suspend(|| match added {
            Some(Ok(added)) => {
                self.reloads += 1;
                print_diagnostics(&added.warnings);
                added.adjustments.iter().for_each(output::message);
                output::message(format_args!("reloaded after step {}", self.world.step_count()));
                for (id, kind) in
                    added.kinds.into_iter().filter_map(|id| Some((id, self.world.kind(id).ok()?)))
                {
                    self.inspector
                        .iter_mut()
                        .for_each(|it| it.set_registry(id, kind.animation_nodes()));
                }
            }
            Some(Err(error)) => {
                print_diagnostics(error.diagnostics());
                output::message("the game goes on as it was");
            }
            None => {}
        });
    }
}

impl Report for Run {
    fn write_text(&self, out: &mut dyn Write) -> io::Result<()> {
        writeln!(
            out,
            "{} characters, {} steps up to step {}",
            self.characters, self.steps, self.last_step
        )?;
        stepping::write_stages(&self.stages, self.ms_per_frame, out)?;
        let mut kinds = Table::new(["kind", ">alive", "states"]);
        for Census { name, characters, states } in &self.kinds {
            let layer = |(layer, counts): (_, &BTreeMap<_, _>)| {
                format!(
                    "{layer}: {}",
                    Vec::from_iter(counts.iter().map(|(state, count)| format!("{count} {state}")))
                        .join(", ")
                )
            };
            kinds.row([
                name,
                characters,
                &Vec::from_iter(states.iter().filter(|it| !it.1.is_empty()).map(layer)).join("; "),
            ]);
        }
        kinds.write(out)?;
        writeln!(out, "\ncharacters/s  {:.0}", self.characters_per_second)?;
        writeln!(out, "memory        {:.1} MB", self.memory_bytes as f64 / 1e6)?;
        writeln!(out, "back end      {}", self.backend)?;
        writeln!(out, "threads       {}", self.threads)?;
        writeln!(out, "despawned     {}", self.despawned)?;
        writeln!(out, "errors        {}", self.errors)?;
        writeln!(out, "hash          {}", self.hash)?;
        writeln!(out, "palette_hash  {}", self.palette_hash)
    }
}
