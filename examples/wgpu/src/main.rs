//! Draws phalanx's skirmish, or any scenario, with wgpu, in a window or into a PNG file.

mod batch;
mod battle;
mod camera;
mod figure;
mod game;
mod gpu;
mod hoplite;
mod meshes;
mod picture;
mod pipelines;
mod renderer;
mod scenario;
mod shape;
mod table;
#[cfg(test)]
mod tests;
mod troop;
mod window;

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use clap::Parser;

use crate::battle::Battle;
use crate::camera::Camera;
use crate::figure::Figure;
use crate::game::Game;

/// Draws phalanx's skirmish, or any scenario. Drag to orbit, scroll to zoom, and fly with W, A, S, D, Q and E.
#[derive(Parser)]
struct Options {
    /// A scenario or a character file, in place of the skirmish. The window takes up edits to its files
    #[arg(value_name = "FILE", conflicts_with_all = ["model", "characters", "seed"])]
    scenario: Option<PathBuf>,
    /// A glTF character, in place of the built-in one
    #[arg(long, value_name = "FILE")]
    model: Option<PathBuf>,
    /// Soldiers in both teams together
    #[arg(long, value_name = "N", default_value_t = 5000, value_parser = clap::value_parser!(u32).range(..=1_000_000))]
    characters: u32,
    /// The most that get palettes of their own. The others share poses
    #[arg(long, value_name = "N", default_value_t = 2000)]
    near: usize,
    /// Another seed gives another battle
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,
    /// Steps to simulate before the first frame, at 60 a second
    #[arg(long, value_name = "N", default_value_t = 150)]
    steps: u32,
    /// The point looked at, the degrees around and above it, and the metres from it
    #[arg(
        long,
        value_name = "X,Y,Z,YAW,PITCH,DISTANCE",
        default_value = "0,1,0,20,12,14",
        allow_hyphen_values = true
    )]
    camera: Camera,
    /// Pixels across and down
    #[arg(long, value_name = "WxH", default_value = "1280x720", value_parser = parse_size)]
    size: [u32; 2],
    /// Writes one frame to a file, and opens no window
    #[arg(long, value_name = "FILE")]
    png: Option<PathBuf>,
}

fn parse_size(text: &str) -> Result<[u32; 2], &'static str> {
    match text.split_once('x').map(|(width, height)| (width.parse(), height.parse())) {
        Some((Ok(width @ 1..), Ok(height @ 1..))) => Ok([width, height]),
        _ => Err("expected a size such as 1280x720"),
    }
}

fn run(options: Options) -> Result<()> {
    let mut game = if let Some(path) = &options.scenario {
        let mut scenario = scenario::Scenario::load(path, options.near)?;
        scenario.simulate(options.steps)?;
        Game::Scenario(scenario.into())
    } else {
        let figure = options.model.as_deref().map_or_else(hoplite::figure, Figure::load)?;
        let mut battle =
            Battle::new(&figure, options.characters as usize, options.near, options.seed)?;
        battle.simulate(options.steps)?;
        Game::Skirmish(figure, battle.into())
    };
    match &options.png {
        Some(path) => picture::write(path, &mut game, &options.camera, options.size),
        None => window::run(game, options.camera, options.size),
    }
}

fn main() -> ExitCode {
    match run(Options::parse()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}
