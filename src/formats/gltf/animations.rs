//! Animations, as clips.

use std::sync::Arc;

use super::accessors::Accessors;
use super::document::{Animation, Channel, ChannelTarget, Document, Sampler, Shape};
use super::nodes::joint_of;
use super::{each, item};
use crate::animation::{Clip, ClipDef, Interpolation, Skeleton, Track};
use crate::formats::budget::Budget;
use crate::formats::error::quoted;
use crate::formats::{LoadError, LoadOptions, build};
use crate::math::Transform;

pub(super) fn clips(
    document: &Document,
    skeleton: &Skeleton,
    accessors: &Accessors,
    options: &LoadOptions,
    budget: &Budget,
) -> Result<Vec<Arc<Clip>>, LoadError> {
    // Baking visits the whole rest pose, however little a clip moves. All are paid for, and read,
    // before the first is baked, so that a file is refused quickly.
    let before_all = budget.left();
    let defs = each("animations", &document.animations, |_, animation| {
        let before = budget.left();
        budget.spend::<Clip>(1)?;
        budget.spend::<Transform>(skeleton.joint_count())?;
        budget.spend::<f32>(skeleton.rest_morph_weights().len())?;
        let mut def = ClipDef::new(animation.name.as_deref().unwrap_or_default());
        let tracks = each("channels", &animation.channels, |_, channel| {
            track(animation, channel, skeleton, accessors)
        })?;
        tracks.into_iter().flatten().for_each(|track| def.add_track(track));
        Ok((def, before - budget.left()))
    })?;
    // Half of what is left is shared evenly, and half by size, so that neither short nor long
    // clips go without.
    let (half, total_size) = (budget.left() / 2, before_all - budget.left());
    each("animations", &defs, |_, (def, size)| {
        let by_size = (half as u128 * *size as u128 / total_size as u128) as usize;
        build::clip(skeleton, def, options, half / defs.len() + by_size)
    })
}

/// `None` for a channel that moves nothing in a skeleton.
fn track(
    animation: &Animation,
    channel: &Channel,
    skeleton: &Skeleton,
    accessors: &Accessors,
) -> Result<Option<Track>, LoadError> {
    let Some((node, path)) = node_and_path(&channel.target) else { return Ok(None) };
    let joint = joint_of(skeleton, node)?;
    let sampler = item("samplers", &animation.samplers, channel.sampler.0)?;
    let times = || accessors.floats(sampler.input.0, Shape::Scalar);
    let output = sampler.output.0;
    let track = match path {
        "translation" => {
            Track::translation(joint, &times()?, &accessors.floats(output, Shape::Vec3)?)
        }
        "rotation" => Track::rotation(joint, &times()?, &accessors.floats(output, Shape::Vec4)?),
        "scale" => Track::scale(joint, &times()?, &accessors.floats(output, Shape::Vec3)?),
        // Tools that strip meshes leave their weight channels behind.
        "weights" if !skeleton.morph_range(joint).is_empty() => {
            Track::morph_weights(joint, &times()?, &accessors.floats(output, Shape::Scalar)?)
        }
        _ => return Ok(None),
    };
    Ok(Some(track.with_interpolation(interpolation(sampler)?)))
}

fn node_and_path(target: &ChannelTarget) -> Option<(usize, &str)> {
    if let Some(node) = target.node.0 {
        return Some((node, &target.path));
    }
    let pointer = &target.extensions.as_ref()?.pointer.as_ref()?.pointer;
    let (node, path) = pointer.strip_prefix("/nodes/")?.split_once('/')?;
    Some((node.parse().ok()?, path))
}

fn interpolation(sampler: &Sampler) -> Result<Interpolation, LoadError> {
    match sampler.interpolation.as_deref() {
        None | Some("LINEAR") => Ok(Interpolation::Linear),
        Some("STEP") => Ok(Interpolation::Step),
        Some("CUBICSPLINE") => Ok(Interpolation::CubicSpline),
        Some(other) => Err(LoadError::malformed(format!(
            "its interpolation is {}, not LINEAR, STEP or CUBICSPLINE",
            quoted(other)
        ))),
    }
}
