//! The MOTION section.

use super::hierarchy::{Channel, Hierarchy, Property};
use super::words::Words;
use crate::animation::{ClipDef, Track};
use crate::formats::LoadError;
use crate::formats::budget::Budget;
use crate::math::{Quat, Transform, Vec3};

/// The format gives its one clip no name.
const CLIP_NAME: &str = "motion";

/// Reads from after `MOTION` to the end. A file with no frames has no clip.
pub(super) fn read(
    words: &mut Words,
    hierarchy: &Hierarchy,
    budget: &Budget,
) -> Result<Option<ClipDef>, LoadError> {
    let width = hierarchy.channels.len();
    words.expect("Frames")?;
    words.accept(":");
    let frames = words.count()?;
    if frames.saturating_mul(width) > words.most_left() {
        return Err(words.fault(format!(
            "the rest of the file is too short for {frames} frames of {width} numbers"
        )));
    }
    // A number may become a key of its own: a time and a quaternion.
    budget.spend::<(f32, f32, Quat)>(frames * width).map_err(|error| error.at(words.place()))?;
    words.expect("Frame")?;
    words.expect("Time")?;
    words.accept(":");
    let frame_time = words.number()?;
    if frames > 1 && frame_time <= 0.0 {
        return Err(words.fault(format!("the Frame Time is {frame_time}, but must be above 0")));
    }
    let numbers = read_frames(words, frames, width)?;
    Ok((frames > 0).then(|| clip(hierarchy, &numbers, frame_time)))
}

fn read_frames(words: &mut Words, frames: usize, width: usize) -> Result<Vec<f32>, LoadError> {
    let mut numbers = Vec::with_capacity(frames * width);
    // Some writers wrap frames. If the first is on one line, a short line is a fault instead.
    let mut wrapped = false;
    for index in 0..frames * width {
        let (frame, read) = (index / width + 1, index % width + 1);
        if words.at_end() {
            return Err(words.fault(format!("the file ends before frame {frame} of {frames} does")));
        }
        numbers.push(words.number()? as f32);
        let found = match (words.at_line_end(), read == width) {
            (true, false) if frame == 1 || wrapped => {
                wrapped = true;
                continue;
            }
            (true, false) => format!("only {read}"),
            (false, true) => "more".to_owned(),
            _ => continue,
        };
        return Err(words.fault(format!(
            "a frame needs {width} numbers, one for each channel, but frame {frame} has {found}"
        )));
    }
    if !words.at_end() {
        return Err(words.unexpected(&format!("the end after `Frames: {frames}`")));
    }
    Ok(numbers)
}

fn clip(hierarchy: &Hierarchy, numbers: &[f32], frame_time: f64) -> ClipDef {
    let frames = || numbers.chunks_exact(hierarchy.channels.len().max(1));
    let times: Vec<f32> = (0..frames().len()).map(|k| (k as f64 * frame_time) as f32).collect();
    let mut clip = ClipDef::new(CLIP_NAME);
    let joints = hierarchy.joints.iter().enumerate();
    for (index, joint) in joints.filter(|(_, joint)| !joint.channels.is_empty()) {
        let channels = &hierarchy.channels[joint.channels.clone()];
        let pose =
            |frame: &[f32]| transform(joint.offset, channels, &frame[joint.channels.clone()]);
        let keys: Vec<Transform> = frames().map(pose).collect();
        let has = |property| channels.iter().any(|channel| channel.property == property);
        if has(Property::Position) {
            let values: Vec<Vec3> = keys.iter().map(|key| key.translation).collect();
            clip.add_track(Track::translation(index, &times, &values));
        }
        if has(Property::Rotation) {
            let values: Vec<Quat> = keys.iter().map(|key| key.rotation).collect();
            clip.add_track(Track::rotation(index, &times, &values));
        }
        if has(Property::Scale) {
            let values: Vec<Vec3> = keys.iter().map(|key| key.scale).collect();
            clip.add_track(Track::scale(index, &times, &values));
        }
    }
    clip
}

/// Positions add to the offset. Rotations are in degrees, and multiply in the order listed.
fn transform(offset: Vec3, channels: &[Channel], numbers: &[f32]) -> Transform {
    let axes = [Vec3::unit_x(), Vec3::unit_y(), Vec3::unit_z()];
    let mut local = Transform::from_translation(offset);
    for (&Channel { property, axis }, &number) in channels.iter().zip(numbers) {
        match property {
            Property::Position => local.translation[axis] += number,
            Property::Scale => local.scale[axis] *= number,
            Property::Rotation => {
                let turn = Quat::from_axis_angle(axes[axis], (number % 360.0).to_radians());
                local.rotation = local.rotation * turn;
            }
        }
    }
    local
}
