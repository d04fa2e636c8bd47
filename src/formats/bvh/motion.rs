//! What the frames mean.

use super::frames::Frames;
use super::hierarchy::{Channel, Hierarchy, Joint, Property};
use crate::animation::{ClipDef, Track};
use crate::formats::LoadError;
use crate::formats::budget::Budget;
use crate::math::{Quat, Vec3};

/// The format gives its one clip no name.
const CLIP_NAME: &str = "motion";

pub(super) fn clip(
    hierarchy: &Hierarchy,
    frames: &Frames,
    budget: &Budget,
) -> Result<ClipDef, LoadError> {
    let count = frames.iter().len();
    let times: Vec<f32> = (0..count).map(|k| (k as f64 * frames.interval) as f32).collect();
    let displaces = has_displacements(hierarchy, frames);
    let mut clip = ClipDef::new(CLIP_NAME);
    for (index, joint) in hierarchy.joints.iter().enumerate() {
        for property in [Property::Position, Property::Rotation, Property::Scale] {
            let columns = columns(hierarchy, joint, property);
            if columns.is_empty() {
                continue;
            }
            budget.spend::<(f32, Quat)>(count)?;
            let (frames, columns) = (frames.iter(), &columns[..]);
            clip.add_track(match property {
                Property::Position => {
                    let keys = frames.map(|frame| position(joint, columns, frame, displaces));
                    Track::translation(index, &times, &Vec::from_iter(keys))
                }
                Property::Rotation => {
                    let keys = frames.map(|frame| rotation(columns, frame));
                    Track::rotation(index, &times, &Vec::from_iter(keys))
                }
                Property::Scale => {
                    let keys = frames.map(|frame| scale(columns, frame));
                    Track::scale(index, &times, &Vec::from_iter(keys))
                }
            });
        }
    }
    Ok(clip)
}

/// A channel's place in a frame, and its axis.
type Column = (usize, usize);

fn columns(hierarchy: &Hierarchy, joint: &Joint, wanted: Property) -> Vec<Column> {
    let column = |at: usize| {
        let Channel { property, axis } = hierarchy.channels[at];
        (property == wanted).then_some((at, axis))
    };
    joint.channels.clone().filter_map(column).collect()
}

/// Whether position channels are to be added to the OFFSETs. They are if all are zero, or if those
/// below the roots lie nearer to zero than to their OFFSETs.
fn has_displacements(hierarchy: &Hierarchy, frames: &Frames) -> bool {
    let (mut all_zero, mut nearer_to_zero) = (true, 0.0);
    for joint in &hierarchy.joints {
        for (at, axis) in columns(hierarchy, joint, Property::Position) {
            let offset = if joint.parent.is_some() { f64::from(joint.offset[axis]) } else { 0.0 };
            for number in frames.iter().map(|frame| f64::from(frame[at])) {
                all_zero &= number == 0.0;
                nearer_to_zero += (number - offset).abs() - number.abs();
            }
        }
    }
    all_zero || nearer_to_zero > 0.0
}

/// An axis without a channel keeps its OFFSET.
fn position(joint: &Joint, columns: &[Column], frame: &[f32], displaces: bool) -> Vec3 {
    let mut position = joint.offset;
    for &(at, axis) in columns {
        position[axis] = if displaces { position[axis] + frame[at] } else { frame[at] };
    }
    position
}

/// Angles are in degrees, and multiply in the order listed.
fn rotation(columns: &[Column], frame: &[f32]) -> Quat {
    let axes = [Vec3::unit_x(), Vec3::unit_y(), Vec3::unit_z()];
    columns.iter().fold(Quat::IDENTITY, |rotation, &(at, axis)| {
        rotation * Quat::from_axis_angle(axes[axis], (frame[at] % 360.0).to_radians())
    })
}

fn scale(columns: &[Column], frame: &[f32]) -> Vec3 {
    let mut scale = Vec3::one();
    columns.iter().for_each(|&(at, axis)| scale[axis] *= frame[at]);
    scale
}
