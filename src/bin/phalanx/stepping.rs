//! What the commands that run a world share: pace, progress, timings and snapshots.

use std::cmp::Ordering;
use std::io::{self, Read, Write};
use std::path::Path;
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressStyle};
use phalanx::formats::{check_replaceable, replace_file};
use phalanx::inspector::InspectorOptions;
use phalanx::snapshot::{Snapshot, SnapshotError};
use phalanx::world::{Stage, World, WorldOptions};
use serde::Serialize;

use crate::character::check_memory;
use crate::failure::{Failure, about};
use crate::output::{self, Table};

const ENDLESS: u64 = u64::MAX;

#[derive(clap::Args)]
pub struct WatchArgs {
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

impl WatchArgs {
    /// Those of the page, if there is to be one.
    pub fn options(&self) -> Option<InspectorOptions> {
        self.inspect.then(|| {
            InspectorOptions::default()
                .with_port(self.port.unwrap_or(0))
                .with_browser(!self.no_browser)
        })
    }

    /// How many steps to take, once it is known that a snapshot could be saved after them. `flag` is what asks for a number.
    pub fn steps(
        &self,
        asked: Option<u64>,
        save: Option<&Path>,
        flag: &str,
    ) -> Result<u64, Failure> {
        let steps = asked.unwrap_or(if self.inspect { ENDLESS } else { 600 });
        if self.inspect && asked.is_none() && save.is_some() {
            return Err(Failure::usage(format_args!("with --inspect, --save needs {flag}")));
        }
        save.iter()
            .try_for_each(|file| check_replaceable(file).map_err(|cause| about(file, cause)))?;
        Ok(steps)
    }
}

/// Keeps a run to real time.
pub struct Pace(Instant);

impl Pace {
    pub fn new() -> Self {
        Self(Instant::now())
    }

    pub fn wait(&mut self) {
        const FRAME: Duration = Duration::from_nanos(1_000_000_000 / 60);
        std::thread::sleep(self.0.saturating_duration_since(Instant::now()));
        // A machine that falls behind does not try to catch up.
        self.0 = (self.0 + FRAME).max(Instant::now());
    }
}

/// A bar, or where none can be shown a line.
pub fn progress(characters: usize, frames: u64) -> Result<ProgressBar, Failure> {
    if frames == ENDLESS {
        output::message(format_args!("running {characters} characters; Ctrl+C stops it"));
        return Ok(ProgressBar::hidden());
    }
    let bar = ProgressBar::new(frames)
        .with_style(ProgressStyle::with_template("{bar:40} frame {pos}/{len}, {eta} left")?);
    if bar.is_hidden() {
        output::message(format_args!("running {characters} characters for {frames} frames"));
    }
    Ok(bar)
}

/// Options with a clock for the stages.
pub fn timed_options() -> WorldOptions {
    let start = Instant::now();
    WorldOptions::default().with_clock(move || start.elapsed())
}

#[derive(Serialize)]
pub struct StageTime {
    name: &'static str,
    ms_per_frame: f64,
}

/// The times of all frames so far.
pub struct Timings {
    stages: Vec<Duration>,
    pub total: Duration,
    frames: u64,
}

impl Timings {
    pub fn new() -> Self {
        Self { stages: vec![Duration::ZERO; Stage::ALL.len()], total: Duration::ZERO, frames: 0 }
    }

    pub fn add<N, X>(&mut self, world: &World<N, X>, frame: Duration) {
        self.stages
            .iter_mut()
            .zip(Stage::ALL)
            .for_each(|(time, &stage)| *time += world.stage_time(stage));
        (self.total, self.frames) = (self.total + frame, self.frames + 1);
    }

    /// What was spent in no stage.
    pub fn outside(&self) -> Duration {
        self.total.saturating_sub(self.stages.iter().sum())
    }

    pub fn ms_per_frame(&self, time: Duration) -> f64 {
        time.as_secs_f64() * 1e3 / self.frames.max(1) as f64
    }

    /// The world's, and then some others.
    pub fn stages(
        &self,
        others: impl IntoIterator<Item = (&'static str, Duration)>,
    ) -> Vec<StageTime> {
        let all = Stage::ALL
            .iter()
            .map(|stage| stage.name())
            .zip(self.stages.iter().copied())
            .chain(others);
        all.map(|(name, time)| StageTime { name, ms_per_frame: self.ms_per_frame(time) }).collect()
    }
}

pub fn write_stages(stages: &[StageTime], all: f64, out: &mut dyn Write) -> io::Result<()> {
    let mut table = Table::new(["stage", ">ms a frame"]);
    stages.iter().for_each(|stage| table.row([&stage.name, &format!("{:.3}", stage.ms_per_frame)]));
    table.row([&"all", &format!("{all:.3}")]);
    table.write(out)
}

pub fn save<N, X>(world: &World<N, X>, file: &Path) -> Result<(), Failure> {
    let mut bytes = Vec::new();
    world.save(&mut bytes);
    replace_file(file, bytes).map_err(|cause| about(file, cause))
}

/// The header comes first, so that a large file which is cut short, or is no snapshot, stays unread.
pub fn read_snapshot(file: &Path) -> Result<Vec<u8>, Failure> {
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
