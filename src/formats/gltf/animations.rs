//! Animations, as clips.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::accessors::Accessors;
use super::document::{Animation, Channel, ChannelTarget, Document, Sampler, Shape};
use super::nodes::joint_of;
use super::{each, item};
use crate::animation::{Clip, ClipDef, Interpolation, Skeleton, Track};
use crate::formats::LoadError;
use crate::formats::budget::Budget;
use crate::formats::build::Builder;
use crate::formats::error::quoted;

pub(super) fn clips(
    document: &Document,
    skeleton: &Skeleton,
    accessors: &Accessors,
    builder: &Builder,
) -> Result<Vec<Arc<Clip>>, LoadError> {
    let clips = each("animations", &document.animations, |_, animation| {
        let targets = animation.channels.iter().filter_map(|it| node_and_path(&it.target));
        let one_by_one = targets.filter(|(_, path)| weight_of(path).is_some()).map(|it| it.0);
        let (one_by_one, budget) = (one_by_one.collect(), builder.budget);
        let reader = Reader { animation, skeleton, accessors, budget, one_by_one };
        builder.read_clip(skeleton, || reader.clip())
    })?;
    builder.clips(skeleton, clips, |index| format!("animations[{index}]"))
}

struct Reader<'a> {
    animation: &'a Animation,
    skeleton: &'a Skeleton,
    accessors: &'a Accessors<'a>,
    budget: &'a Budget,
    /// The nodes that have a channel for a single morph weight.
    one_by_one: BTreeSet<usize>,
}

impl Reader<'_> {
    fn clip(&self) -> Result<ClipDef, LoadError> {
        let mut def = ClipDef::new(self.animation.name.as_deref().unwrap_or_default());
        each("channels", &self.animation.channels, |_, channel| {
            let tracks = self.tracks(channel)?;
            // A channel that moves no joint still takes its time. A fault in it stops nothing.
            if tracks.is_empty() {
                let times = self.sampler(channel).and_then(|sampler| self.times(sampler));
                times
                    .ok()
                    .and_then(|mut times| times.pop())
                    .into_iter()
                    .for_each(|it| def.cover(it));
            }
            tracks.into_iter().for_each(|track| def.add_track(track));
            Ok(())
        })?;
        Ok(def)
    }

    fn sampler(&self, channel: &Channel) -> Result<&Sampler, LoadError> {
        item("samplers", &self.animation.samplers, channel.sampler.0)
    }

    fn times(&self, sampler: &Sampler) -> Result<Vec<f32>, LoadError> {
        self.accessors.floats(sampler.input.0, Shape::Scalar)
    }

    /// None for a channel that moves nothing in a skeleton.
    fn tracks(&self, channel: &Channel) -> Result<Vec<Track>, LoadError> {
        let Some((node, path)) = node_and_path(&channel.target) else { return Ok(Vec::new()) };
        let (joint, sampler) = (joint_of(self.skeleton, node)?, self.sampler(channel)?);
        let (accessors, output) = (self.accessors, sampler.output.0);
        let (times, weights) = (|| self.times(sampler), || accessors.floats(output, Shape::Scalar));
        let vectors = || accessors.floats(output, Shape::Vec3);
        // Tools that strip meshes leave their weight channels behind.
        let targets = self.skeleton.morph_range(joint).len();
        let tracks = match (path, weight_of(path)) {
            ("translation", _) => vec![Track::translation(joint, &times()?, &vectors()?)],
            ("rotation", _) => {
                vec![Track::rotation(joint, &times()?, &accessors.floats(output, Shape::Vec4)?)]
            }
            ("scale", _) => vec![Track::scale(joint, &times()?, &vectors()?)],
            ("weights", _) if targets > 0 && self.one_by_one.contains(&node) => {
                let (times, weights) = (times()?, weights()?);
                self.budget.spend::<(Track, f32)>(targets)?;
                self.budget.spend::<f32>(times.len().saturating_mul(targets))?;
                let own =
                    |target| Vec::from_iter(weights.iter().copied().skip(target).step_by(targets));
                let track = |target| Track::morph_weight(joint, target, &times, &own(target));
                (0..targets).map(track).collect()
            }
            ("weights", _) if targets > 0 => {
                vec![Track::morph_weights(joint, &times()?, &weights()?)]
            }
            (_, Some(target)) if target < targets => {
                vec![Track::morph_weight(joint, target, &times()?, &weights()?)]
            }
            _ => return Ok(Vec::new()),
        };
        let interpolation = interpolation(sampler)?;
        Ok(tracks.into_iter().map(|track| track.with_interpolation(interpolation)).collect())
    }
}

fn node_and_path(target: &ChannelTarget) -> Option<(usize, &str)> {
    if let Some(node) = target.node.0 {
        return Some((node, &target.path));
    }
    let pointer = &target.extensions.as_ref()?.pointer.as_ref()?.pointer;
    let (node, path) = pointer.strip_prefix("/nodes/")?.split_once('/')?;
    Some((node.parse().ok()?, path))
}

/// The 2 of `weights/2`.
fn weight_of(path: &str) -> Option<usize> {
    path.strip_prefix("weights/")?.parse().ok()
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
