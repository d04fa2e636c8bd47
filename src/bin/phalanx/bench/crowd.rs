//! `phalanx bench crowd`.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use phalanx::StateHasher;
use phalanx::animation::{ClipId, Crowd, Matrices, PaletteOptions, Playback, Player};
use phalanx::math::{Quat, Random, Transform};
use serde::Serialize;

use super::{Stopwatch, population};
use crate::character::Character;
use crate::clips;
use crate::failure::Failure;
use crate::options::Context;
use crate::output::{self, Hash, Report, printable};

#[derive(clap::Args)]
pub struct Args {
    /// A glTF or BVH file [default: the built-in humanoid]
    #[arg(long, value_name = "FILE")]
    model: Option<PathBuf>,
    /// A clip's name or index; give two to blend them [default: the first, or `walk`]
    #[arg(long, value_name = "CLIP")]
    clip: Vec<String>,
    /// How many characters, each with its own place, phase, speed and weight
    #[arg(long, value_name = "N", default_value_t = 10_000, value_parser = population())]
    characters: usize,
    /// How many frames to time
    #[arg(long, value_name = "N", default_value_t = 200)]
    #[arg(value_parser = clap::value_parser!(u32).range(1..=1_000_000))]
    frames: u32,
}

#[derive(Serialize)]
struct Timing {
    characters: usize,
    /// Of the first skin.
    joints: usize,
    clips: Vec<String>,
    frames: u32,
    backend: &'static str,
    threads: usize,
    ms_per_frame: f64,
    ns_per_joint: f64,
    /// Of the last frame's palettes.
    hash: Hash,
}

pub fn run(args: &Args, context: &Context) -> Result<(), Failure> {
    let Args { characters, frames, .. } = *args;
    if args.clip.len() > 2 {
        return Err(Failure::usage("a character plays one clip or two; give --clip at most twice"));
    }
    let character = Character::load(args.model.as_deref(), context)?;
    character.check_memory(characters)?;
    let name = args.model.as_deref().unwrap_or(Path::new("the built-in humanoid"));
    if character.clips.is_empty() {
        return Err(Failure::input(format!("{}: it has no clip to play", name.display())));
    }
    let default = [if args.model.is_some() { "0" } else { "walk" }.to_owned()];
    let choices = if args.clip.is_empty() { &default[..] } else { &args.clip };
    let played = choices.iter().map(|choice| clips::choose(&character.clips, name, choice));
    let played = played.collect::<Result<Vec<_>, _>>()?;

    let mut crowd = spawn(&character, &played, characters)?;
    let skinned = !character.skeleton.skins().is_empty();
    let options = PaletteOptions::default().with_matrices(if skinned {
        Matrices::Skin(0)
    } else {
        Matrices::Joints
    });
    let mut palettes = vec![0.0; crowd.palette_len(&options)?];
    let mut stopwatch = Stopwatch::default();
    for _ in 0..frames {
        stopwatch.time(|| crowd.update(1.0 / 60.0, &options, &mut palettes, &context.executor))?;
    }

    let (ns, joints) = (stopwatch.median_ns(), crowd.palette_stride(&options)? / 12);
    let timing = Timing {
        characters,
        joints,
        clips: played.iter().map(|&clip| character.clips[clip].name().to_owned()).collect(),
        frames,
        backend: context.executor.backend().name(),
        threads: context.executor.threads(),
        ms_per_frame: ns / 1e6,
        ns_per_joint: ns / (characters * joints).max(1) as f64,
        hash: Hash(StateHasher::new().floats(&palettes).finish()),
    };
    output::print(&timing, context)
}

/// The crowd has all the model's clips, as a game's would, and plays one or two of them.
fn spawn(character: &Character, played: &[usize], characters: usize) -> Result<Crowd, Failure> {
    let mut crowd = Crowd::new(character.skeleton.clone());
    for clip in &character.clips {
        crowd.add_clip(clip.clone())?;
    }
    let mut random = Random::new(1);
    for _ in 0..characters {
        let mut player = |&index: &usize| {
            let (clip, id) = (&character.clips[index], ClipId::from_index(index));
            Player::looping(id)
                .at(random.real(clip.start(), clip.end()))
                .with_speed(random.real(0.8, 1.2))
        };
        let playback = match (player(&played[0]), played.get(1).map(player)) {
            (first, Some(second)) => Playback::blend(first, second, random.real(0.05, 0.95)),
            (only, None) => only.into(),
        };
        let place =
            Transform::from_xyz(random.real(-100.0, 100.0), 0.0, random.real(-100.0, 100.0));
        crowd
            .spawn(place.with_rotation(Quat::from_rotation_y(random.real(-3.0, 3.0))), playback)?;
    }
    Ok(crowd)
}

impl Report for Timing {
    fn write_text(&self, out: &mut dyn Write) -> io::Result<()> {
        let Self { characters, joints, frames, .. } = self;
        let clips = printable(&self.clips.join(" + "));
        writeln!(
            out,
            "{characters} characters of {joints} joints playing {clips}, median of {frames} frames\n"
        )?;
        writeln!(out, "ms a frame  {:.3}", self.ms_per_frame)?;
        writeln!(out, "ns a joint  {:.2}", self.ns_per_joint)?;
        writeln!(out, "back end    {}", self.backend)?;
        writeln!(out, "threads     {}", self.threads)?;
        writeln!(out, "hash        {}", self.hash)
    }
}
