//! Plays a capture on a character, lists the joints that match, and draws both as stick figures.
//!
//! ```sh
//! cargo run --example retarget -- CAPTURE MODEL OUT.svg
//! ```
//!
//! `MODEL` is a glTF, VRM, FBX or BVH file, or `humanoid` for the built-in character.

use std::error::Error;
use std::fmt::Write;
use std::process::ExitCode;

use phalanx::animation::{BakeOptions, Clip, Retarget, Skeleton};
use phalanx::demo::Humanoid;
use phalanx::formats::Model;
use phalanx::math::{Aabb, Affine, Quat, Vec3};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const FRAMES: usize = 8;
/// The side of one figure's square, in pixels.
const CELL: f32 = 200.0;

fn main() -> ExitCode {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [capture, model, out] = &arguments[..] else {
        eprintln!("usage: retarget CAPTURE MODEL|humanoid OUT.svg");
        return ExitCode::from(2);
    };
    match run(capture, model, out) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}

fn run(capture_path: &str, model_path: &str, out: &str) -> Result<()> {
    let capture = Model::load(capture_path)?;
    let (source, clip) = (capture.skeleton(), capture.clips().first().ok_or("it has no clip")?);
    let target = match model_path {
        "humanoid" => Humanoid::new().skeleton().clone(),
        path => Model::load(path)?.skeleton().clone(),
    };

    let retarget = Retarget::by_name(source, &target)?;
    let played = retarget.clip(clip, &BakeOptions::default())?;

    for &(from, to) in retarget.pairs() {
        println!("{:>28} -> {}", label(source, from), label(&target, to));
    }
    println!("\nunmatched in the capture: {}", labels(source, &retarget.unmatched_source()));
    println!("\nunmatched in the model: {}", labels(&target, &retarget.unmatched_target()));

    let (from, to): (Vec<_>, Vec<_>) = retarget.pairs().iter().copied().unzip();
    let (width, height) = (CELL * FRAMES as f32, CELL * 2.0);
    let svg = format!(
        "<svg xmlns='http://www.w3.org/2000/svg' width='{width}' height='{height}' \
         stroke-width='2' stroke-linecap='round' font-family='sans-serif' font-size='12'>\n\
         <rect width='{width}' height='{height}' fill='white'/>\n{}{}</svg>\n",
        strip(capture_path, source, &from, clip, 0.0)?,
        strip(model_path, &target, &to, &played, CELL)?,
    );
    std::fs::write(out, svg).map_err(|error| format!("{out}: {error}").into())
}

fn label(skeleton: &Skeleton, joint: usize) -> String {
    match skeleton.names()[joint].as_str() {
        "" => format!("#{joint}"),
        name => name.escape_debug().to_string(),
    }
}

fn labels(skeleton: &Skeleton, joints: &[usize]) -> String {
    joints.iter().map(|&joint| label(skeleton, joint)).collect::<Vec<_>>().join(", ")
}

/// A row of figures, each centred in its square, with a line at height zero. The bones are those
/// below matched joints, and are grey where they end in an unmatched one.
fn strip(
    title: &str,
    skeleton: &Skeleton,
    matched: &[usize],
    clip: &Clip,
    top: f32,
) -> Result<String> {
    let mut shown = vec![false; skeleton.joint_count()];
    let mut bones = Vec::new();
    for joint in 0..shown.len() {
        let parent = skeleton.parent(joint).filter(|&parent| shown[parent]);
        bones.extend(parent.map(|parent| (parent, joint)));
        shown[joint] = parent.is_some() || matched.contains(&joint);
    }
    let times =
        (0..FRAMES).map(|at| clip.start() + clip.duration() * at as f32 / (FRAMES - 1) as f32);
    let frames = times.map(|time| places(skeleton, clip, time)).collect::<Result<Vec<_>>>()?;
    let bounds = |places: &[Vec3]| {
        Aabb::from_points(
            (0..places.len()).filter(|&joint| shown[joint]).map(|joint| places[joint]),
        )
    };
    let boxes: Vec<_> = frames.iter().map(|places| bounds(places)).collect();
    let low = boxes.iter().map(|each| each.min.y).fold(0.0, f32::min);
    let size = boxes.iter().map(|each| (each.max.y - low).max(each.max.x - each.min.x));
    let zoom = 0.8 * CELL / size.fold(1e-9, f32::max);
    let y = |height: f32| top + 0.95 * CELL - (height - low) * zoom;

    let mut svg = format!("<text x='6' y='{}'>{}</text>\n", top + 16.0, escaped(title));
    writeln!(svg, "<path d='M0 {:.1}h{}' stroke='#ddd'/>", y(0.0), CELL * FRAMES as f32)?;
    for (frame, (places, bounds)) in frames.iter().zip(boxes).enumerate() {
        let x = |across: f32| (frame as f32 + 0.5) * CELL + (across - bounds.center().x) * zoom;
        for &(parent, joint) in &bones {
            let colour = if matched.contains(&joint) { "#1f5fbf" } else { "#aaa" };
            let [from, to] =
                [places[parent], places[joint]].map(|at| format!("{:.1} {:.1}", x(at.x), y(at.y)));
            writeln!(svg, "<path d='M{from}L{to}' stroke='{colour}'/>")?;
        }
    }
    Ok(svg)
}

/// Where each joint is, seen from half-way between +Z and the side.
fn places(skeleton: &Skeleton, clip: &Clip, time: f32) -> Result<Vec<Vec3>> {
    let mut pose = skeleton.rest_pose().to_vec();
    let mut model = vec![Affine::IDENTITY; pose.len()];
    clip.sample(time, &mut pose)?;
    skeleton.local_to_model(&pose, &mut model)?;
    let view = Quat::from_rotation_y(std::f32::consts::FRAC_PI_4);
    Ok(model.iter().map(|joint| view * joint.translation()).collect())
}

fn escaped(text: &str) -> String {
    let text = text.replace(
        |letter: char| letter.is_control() || matches!(letter, '\u{fffe}' | '\u{ffff}'),
        " ",
    );
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}
