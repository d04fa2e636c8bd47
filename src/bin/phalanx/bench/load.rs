//! `phalanx bench load`.

use std::io::{self, Write};
use std::path::PathBuf;

use phalanx::project::Project;
use serde::Serialize;

use super::Stopwatch;
use crate::failure::Failure;
use crate::options::Context;
use crate::output::{self, Report};
use crate::project::failure;

#[derive(clap::Args)]
pub struct Args {
    /// A character file or a scenario
    file: PathBuf,
    /// How many times to load each
    #[arg(long, value_name = "N", default_value_t = 21)]
    #[arg(value_parser = clap::value_parser!(u32).range(1..=10_000))]
    rounds: u32,
}

#[derive(Serialize)]
struct Timing {
    rounds: u32,
    baked_bytes: usize,
    sources_ms: f64,
    baked_ms: f64,
    /// Making its kinds in a world, which is the same for both.
    adding_ms: f64,
}

pub fn run(args: &Args, context: &Context) -> Result<(), Failure> {
    let options = context.project()?;
    let bytes = Project::load_with(&args.file, &options).map_err(failure)?.bake();
    let [mut sources, mut baked, mut adding] = [(); 3].map(|()| Stopwatch::default());
    for _ in 0..args.rounds {
        sources.time(|| Project::load_with(&args.file, &options)).map_err(failure)?;
        // The copy stands for reading the file.
        let project = baked.time(|| {
            Project::from_bytes("baked", bytes.clone(), &options, |_| {
                Err(io::ErrorKind::NotFound.into())
            })
        });
        let (project, mut world) =
            (project.map_err(failure)?, phalanx::world::World::new(Default::default(), ())?);
        adding.time(|| project.add_to(&mut world, |nodes| nodes)).map_err(failure)?;
    }
    let [sources_ms, baked_ms, adding_ms] = [sources, baked, adding].map(|it| it.median_ns() / 1e6);
    output::print(
        &Timing { rounds: args.rounds, baked_bytes: bytes.len(), sources_ms, baked_ms, adding_ms },
        context,
    )
}

impl Report for Timing {
    fn write_text(&self, out: &mut dyn Write) -> io::Result<()> {
        writeln!(out, "median of {} loads\n", self.rounds)?;
        writeln!(out, "from sources    {:.3} ms", self.sources_ms)?;
        writeln!(
            out,
            "baked           {:.3} ms, {:.1} times as fast",
            self.baked_ms,
            self.sources_ms / self.baked_ms
        )?;
        writeln!(out, "adding either   {:.3} ms", self.adding_ms)?;
        writeln!(out, "baked bytes     {}", self.baked_bytes)
    }
}
