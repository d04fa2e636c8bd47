//! `phalanx bench crowd`.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use phalanx::animation::{
    ClipId, Crowd, Matrices, PaletteOptions, Playback, Player, Pose, SocketId,
};
use phalanx::demo::guess_clip;
use phalanx::math::{Affine, Quat, Random, Transform};
use phalanx::{StateHasher, Suggestion};
use serde::Serialize;

use super::mix::Mix;
use super::{Stopwatch, frames_per_reading, population, readings};
use crate::character::Character;
use crate::clips;
use crate::failure::Failure;
use crate::options::Context;
use crate::output::{self, Hash, Report, printable};

/// In seconds.
pub const FRAME: f32 = 1.0 / 60.0;

#[derive(clap::Args)]
pub struct Args {
    /// A glTF, VRM, FBX or BVH file [default: the built-in humanoid]
    #[arg(long, value_name = "FILE")]
    model: Option<PathBuf>,
    /// A clip's name or index; give two to blend them [default: the first, or `walk`]
    #[arg(long, value_name = "CLIP")]
    clip: Vec<String>,
    /// Time a game's mix, in turns with a blend of its last two clips. All move in a blend space of
    /// the clips [default: idle, walk and run] with root motion and events, a tenth are fading, a
    /// fifth have an additive upper-body layer, and a tenth look at something
    #[arg(long)]
    mix: bool,
    /// Also time a socket on this joint, for every character
    #[arg(long, value_name = "JOINT")]
    socket: Option<String>,
    /// How many characters, each with its own place, phase, speed and weight
    #[arg(long, value_name = "N", default_value_t = 10_000, value_parser = population())]
    characters: usize,
    /// How many frames to time. A small crowd's are timed several at once [default: 200, and more
    /// for 500 characters or fewer]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=1_000_000))]
    frames: Option<u32>,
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
    /// What a frame of the mix costs, in frames of two plain clips.
    #[serde(skip_serializing_if = "Option::is_none")]
    two_clip_frames: Option<f64>,
    /// What the sockets cost, in frames.
    #[serde(skip_serializing_if = "Option::is_none")]
    socket_frames: Option<f64>,
    /// Of the last frame's palettes.
    hash: Hash,
}

pub fn run(args: &Args, context: &Context) -> Result<(), Failure> {
    let characters = args.characters;
    let frames = args.frames.unwrap_or(200 * frames_per_reading(characters));
    if args.clip.len() > 2 && !args.mix {
        return Err(Failure::usage("a character plays one clip or two; give --clip at most twice"));
    }
    if args.clip.len() == 1 && args.mix {
        return Err(Failure::usage("--mix needs --clip at least twice, or not at all"));
    }
    let character = Character::load(args.model.as_deref(), context)?;
    character.check_memory(characters)?;
    let name = args.model.as_deref().unwrap_or(Path::new("the built-in humanoid"));
    if character.clips.is_empty() || character.skeleton.joint_count() == 0 {
        return Err(Failure::input(format!("{}: it has no clip to play", name.display())));
    }
    let played = args.clip.iter().map(|choice| clips::choose(&character.clips, name, choice));
    let mut played = played.collect::<Result<Vec<_>, _>>()?;
    let guess =
        |words: &[&str], position| guess_clip(&character.clips, words, position).unwrap_or(0);
    if played.is_empty() && args.mix {
        played = vec![guess(&["idle"], 0), guess(&["walk"], 1), guess(&["run", "jog"], 2)];
    } else if played.is_empty() {
        played = vec![if args.model.is_some() { 0 } else { guess(&["walk"], 0) }];
    }

    let mut plain = spawn(&character, &played[played.len().saturating_sub(2)..], characters)?;
    let gesture = guess(&["attack", "punch", "shoot"], 3);
    let mix = args.mix.then(|| Mix::new(&character, &played, gesture, characters, &context.bake));
    let mut mix = mix.transpose()?;
    let socket = args.socket.as_deref().map(|joint| {
        add_socket(mix.as_mut().map_or(&mut plain, |mix| &mut mix.crowd), name, joint)
    });
    let socket = socket.transpose()?;

    let skinned = !character.skeleton.skins().is_empty();
    let matrices = if skinned { Matrices::Skin(0) } else { Matrices::Joints };
    let (options, executor) =
        (PaletteOptions::default().with_matrices(matrices), &context.executor);
    let mut palettes = vec![0.0; plain.palette_len(&options)?];
    let mut sockets = vec![Affine::IDENTITY; if socket.is_some() { characters } else { 0 }];
    let [mut plain_times, mut mix_times, mut socket_times]: [Stopwatch; 3] = Default::default();
    for count in readings(characters, frames) {
        plain_times.time_each(count, || plain.update(FRAME, &options, &mut palettes, executor))?;
        if let Some(mix) = &mut mix {
            mix_times.time_each(count, || {
                mix.start_fades()?;
                mix.crowd.update(FRAME, &options, &mut palettes, executor)
            })?;
        }
        if let Some(socket) = socket {
            let crowd = mix.as_mut().map_or(&mut plain, |mix| &mut mix.crowd);
            socket_times.time_each(count, || {
                crowd.write_sockets(socket, Pose::Current, &mut sockets, executor)
            })?;
        }
    }

    let (plain_ns, joints) = (plain_times.median_ns(), plain.palette_stride(&options)? / 12);
    let ns = if args.mix { mix_times.median_ns() } else { plain_ns };
    let timing = Timing {
        characters,
        joints,
        clips: played.iter().map(|&clip| character.clips[clip].name().to_owned()).collect(),
        frames,
        backend: executor.backend().name(),
        threads: executor.threads(),
        ms_per_frame: ns / 1e6,
        ns_per_joint: ns / (characters * joints).max(1) as f64,
        two_clip_frames: args.mix.then_some(ns / plain_ns),
        socket_frames: socket.map(|_| socket_times.median_ns() / ns),
        hash: Hash(StateHasher::new().floats(&palettes).finish()),
    };
    output::print(&timing, context)
}

fn add_socket(crowd: &mut Crowd, file: &Path, name: &str) -> Result<SocketId, Failure> {
    let joint = crowd.skeleton().find(name).ok_or_else(|| {
        let near = Suggestion::among(name, crowd.skeleton().names().iter().map(String::as_str));
        Failure::input(format!("{}: there is no joint `{name}`{near}", file.display()))
    })?;
    Ok(crowd.add_socket(name, joint, Transform::from_xyz(0.0, 0.05, 0.0))?)
}

/// Anywhere on a square of 200 m, facing any way.
pub fn place(random: &mut Random) -> Transform {
    Transform::from_xyz(random.real(-100.0, 100.0), 0.0, random.real(-100.0, 100.0))
        .with_rotation(Quat::from_rotation_y(random.real(-3.0, 3.0)))
}

/// The crowd has all the model's clips, as a game's would, and plays one or two of them.
pub fn spawn(character: &Character, played: &[usize], characters: usize) -> Result<Crowd, Failure> {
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
        crowd.spawn(place(&mut random), playback)?;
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
        let digits = if frames_per_reading(*characters) > 1 { 6 } else { 3 };
        writeln!(out, "ms a frame  {:.digits$}", self.ms_per_frame)?;
        writeln!(out, "ns a joint  {:.2}", self.ns_per_joint)?;
        if let Some(frames) = self.two_clip_frames {
            writeln!(out, "the mix     {frames:.2} frames of two clips")?;
        }
        if let Some(frames) = self.socket_frames {
            writeln!(out, "sockets     {frames:.2} frames")?;
        }
        writeln!(out, "back end    {}", self.backend)?;
        writeln!(out, "threads     {}", self.threads)?;
        writeln!(out, "hash        {}", self.hash)
    }
}
