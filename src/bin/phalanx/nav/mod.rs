//! `phalanx nav`: trying a level.

mod tracks;
mod walk;

use std::path::Path;

use phalanx::formats::load_level;
use phalanx::navigation::{Level, LevelOptions};

use crate::failure::Failure;
use crate::options::{Context, positive};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Walk agents through a level, and report where they went
    Walk(walk::Args),
}

pub fn run(Command::Walk(args): &Command, context: &Context) -> Result<(), Failure> {
    walk::run(args, context)
}

#[derive(clap::Args)]
#[command(next_help_heading = "Options for levels")]
pub struct LevelArgs {
    /// The side of a cell, in metres [default: 1 for a map, and 0.125 or 0.25 for geometry]
    #[arg(long, value_name = "LENGTH", value_parser = positive)]
    cell: Option<f32>,
    /// The headroom that agents need [default: 2]
    #[arg(long, value_name = "LENGTH", value_parser = positive)]
    height: Option<f32>,
    /// The highest step [default: 0.9]
    #[arg(long, value_name = "LENGTH")]
    climb: Option<f32>,
    /// The steepest floor [default: 45]
    #[arg(long, value_name = "DEGREES")]
    slope: Option<f32>,
    /// The geometry is a navigation mesh that was baked for agents of this radius
    #[arg(long, value_name = "RADIUS")]
    baked_for: Option<f32>,
}

impl LevelArgs {
    pub fn load(&self, file: &Path, context: &Context) -> Result<Level, Failure> {
        let given =
            [self.cell, self.height, self.climb, self.slope.map(f32::to_radians), self.baked_for];
        let setters = [
            LevelOptions::with_cell,
            LevelOptions::with_height,
            LevelOptions::with_climb,
            LevelOptions::with_slope,
            LevelOptions::baked_for,
        ];
        let options = given
            .into_iter()
            .zip(setters)
            .fold(LevelOptions::default(), |options, (value, set)| {
                value.map_or(options, |value| set(options, value))
            });
        Ok(load_level(file, &context.loading, &options, &context.executor)?)
    }
}
