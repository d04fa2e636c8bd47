//! `phalanx nav walk`.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use phalanx::Handle;
use phalanx::formats::{check_replaceable, replace_file};
use phalanx::math::Vec3;
use phalanx::navigation::{Body, MoveStatus, Movers, NavError, Order};
use serde::{Deserialize, Serialize};

use super::{LevelArgs, tracks};
use crate::character::check_memory;
use crate::failure::{Failure, about};
use crate::options::{Context, positive};
use crate::output::{self, Hash, Report, Table};

/// The seconds between samples, and the steps in that.
const INTERVAL: f64 = 0.1;
const STEPS: u32 = 6;
const MAX_FILE_BYTES: u64 = 256 << 20;

#[derive(clap::Args)]
pub struct Args {
    /// A Moving AI map, or geometry in a glTF or FBX file
    level: PathBuf,
    /// JSON: [{"from": [x, y, z], "to": [x, y, z], "radius": 0.4, "speed": 1.4}, ...]; only "from" is required
    #[arg(long, value_name = "FILE")]
    agents: PathBuf,
    /// The most seconds to simulate; it ends sooner once all stand still
    #[arg(long, value_name = "S", default_value_t = 60.0, value_parser = positive)]
    seconds: f32,
    /// Draw the level and the agents' tracks from above
    #[arg(long, value_name = "FILE")]
    svg: Option<PathBuf>,
    #[command(flatten)]
    options: LevelArgs,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Agent {
    pub from: [f32; 3],
    pub to: Option<[f32; 3]>,
    pub radius: Option<f32>,
    speed: Option<f32>,
}

#[derive(Serialize)]
pub struct Walk {
    interval: f64,
    /// Each agent's position in each sample.
    pub frames: Vec<Vec<[f32; 3]>>,
    pub outcomes: Vec<&'static str>,
    hash: Hash,
}

pub fn run(args: &Args, context: &Context) -> Result<(), Failure> {
    if let Some(file) = &args.svg {
        check_replaceable(file).map_err(|cause| about(file, cause))?;
    }
    let agents = read_agents(&args.agents)?;
    let samples = (f64::from(args.seconds) / INTERVAL).round().min(1e15) as u64;
    check_memory(
        "the agents' tracks",
        (samples + 1).saturating_mul(24 + 12 * agents.len() as u64),
    )?;
    let mut movers = Movers::new(Some(args.options.load(&args.level, context)?));
    let mut handles = Vec::new();
    for (index, agent) in agents.iter().enumerate() {
        let spawned = spawn(&mut movers, agent);
        handles
            .push(spawned.map_err(|cause| about(&args.agents, format!("agent {index}: {cause}")))?);
    }

    let positions =
        |movers: &Movers| movers.roots().iter().map(|it| it.translation().into()).collect();
    let mut frames: Vec<Vec<[f32; 3]>> = vec![positions(&movers)];
    let outcomes = |movers: &Movers| {
        Vec::from_iter(handles.iter().map(
            |&it| match movers.mover(it).map(|mover| mover.status()) {
                Ok(MoveStatus::Arrived) => "arrived",
                Ok(MoveStatus::Unreachable | MoveStatus::OffLevel) => "unreachable",
                _ => "walking",
            },
        ))
    };
    for _ in 0..samples {
        for _ in 0..STEPS {
            movers.step(INTERVAL as f32 / STEPS as f32, &context.executor)?;
        }
        frames.push(positions(&movers));
        if frames[frames.len() - 2] == frames[frames.len() - 1]
            && !outcomes(&movers).contains(&"walking")
        {
            break;
        }
    }
    let walk = Walk {
        interval: INTERVAL,
        frames,
        outcomes: outcomes(&movers),
        hash: Hash(movers.state_hash()),
    };
    if let Some((file, level)) = args.svg.as_ref().zip(movers.level()) {
        replace_file(file, tracks::svg(level, &agents, &walk))
            .map_err(|cause| about(file, cause))?;
    }
    output::print(&walk, context)
}

fn spawn(movers: &mut Movers, agent: &Agent) -> Result<Handle, NavError> {
    let body = agent.radius.into_iter().fold(Body::default(), Body::with_radius);
    let body = agent.speed.into_iter().fold(body, Body::with_speed);
    let handle = movers.spawn(agent.from.into(), body)?;
    // Its start is checked as a goal is.
    for goal in [agent.from].into_iter().chain(agent.to) {
        movers.order(handle, Order::go_to(goal.into()))?;
    }
    Ok(handle)
}

fn read_agents(file: &Path) -> Result<Vec<Agent>, Failure> {
    let metadata = std::fs::metadata(file).map_err(|cause| about(file, cause))?;
    // A device or a pipe might never end.
    if !metadata.is_file() || metadata.len() > MAX_FILE_BYTES {
        return Err(about(file, "it must be a regular file of at most 256 MiB"));
    }
    let bytes = std::fs::read(file).map_err(|cause| about(file, cause))?;
    serde_json::from_str(&encoding_rs::UTF_8.decode(&bytes).0).map_err(|cause| about(file, cause))
}

impl Report for Walk {
    fn write_text(&self, out: &mut dyn Write) -> io::Result<()> {
        const MOST_LISTED: usize = 40;
        let seconds = |sample: usize| format!("{:.1}", sample as f64 * INTERVAL);
        let count = |outcome| self.outcomes.iter().filter(|&&it| it == outcome).count();
        let [arrived, unreachable, walking] = ["arrived", "unreachable", "walking"].map(count);
        writeln!(
            out,
            "after {} s: {arrived} arrived, {unreachable} unreachable, {walking} walking",
            seconds(self.frames.len() - 1)
        )?;
        let mut table = Table::new([">agent", "outcome", ">metres", ">last moved at"]);
        // Those that went wrong come first.
        let mut agents = Vec::from_iter(self.outcomes.iter().enumerate());
        agents.sort_by_key(|&(_, &outcome)| outcome == "arrived");
        for (agent, outcome) in agents.into_iter().take(MOST_LISTED) {
            let steps = || {
                self.frames
                    .windows(2)
                    .map(|pair| (Vec3::from(pair[1][agent]) - pair[0][agent].into()).mag())
            };
            let last = steps().rposition(|step| step > 1e-3).map_or(0, |at| at + 1);
            table.row([&agent, outcome, &format!("{:.1}", steps().sum::<f32>()), &seconds(last)]);
        }
        table.write(out)?;
        match self.outcomes.len().saturating_sub(MOST_LISTED) {
            0 => Ok(()),
            more => writeln!(out, "and {more} more, which --json gives"),
        }
    }
}
