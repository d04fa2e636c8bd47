//! Takes, as clips that start at 0.

use std::collections::BTreeMap;
use std::sync::Arc;

use ufbx::{AnimStack, BakeOpts, BakedAnim, BakedVec3, BlendChannel, Scene};

use super::shapes::{self, Ladder};
use super::{nodes, numbers, scene};
use crate::animation::{Clip, ClipDef, Skeleton, Track};
use crate::formats::LoadError;
use crate::formats::budget::Budget;
use crate::formats::build::Builder;
use crate::formats::error::quoted;
use crate::math::{Quat, Vec3};

pub(super) fn clips(
    scene: &Scene,
    skeleton: &Skeleton,
    builder: &Builder,
) -> Result<Vec<Arc<Clip>>, LoadError> {
    // Many writers put an empty `Take 001` before the one that matters.
    let mut takes = Vec::from_iter(&scene.anim_stacks);
    takes.sort_by_key(|take| take.layers.iter().all(|layer| layer.anim_props.is_empty()));
    let place = |index: usize| format!("take {}", quoted(&takes[index].element.name));
    let read = |(index, take): (usize, &&AnimStack)| {
        let clip = builder.read_clip(skeleton, || clip(scene, take, skeleton, builder.budget));
        clip.map_err(|error| error.at(place(index)))
    };
    let clips = takes.iter().enumerate().map(read).collect::<Result<_, _>>()?;
    builder.clips(skeleton, clips, place)
}

fn clip(
    scene: &Scene,
    take: &AnimStack,
    skeleton: &Skeleton,
    budget: &Budget,
) -> Result<ClipDef, LoadError> {
    let baked = ufbx::bake_anim(scene, &take.anim, options(scene, budget));
    let baked = baked.map_err(|error| scene::explain(&error, budget))?;
    let span = match take.time_begin < take.time_end {
        true => Span { begin: take.time_begin, end: take.time_end },
        false => Span { begin: baked.key_time_min, end: baked.key_time_max },
    };
    let frames = repeats(take).then(|| span.frames(rate(scene), budget)).transpose()?;
    let reader = Reader { scene, take, baked: &baked, span, frames, skeleton, budget };
    let mut def = ClipDef::new(&*take.element.name);
    def.cover((span.end - span.begin) as f32);
    reader.add_transforms(&mut def)?;
    reader.add_morph_weights(&mut def)?;
    Ok(def)
}

/// Whether a curve cycles or goes on beyond its keys, which `ufbx` leaves out of a bake.
fn repeats(take: &AnimStack) -> bool {
    let values = take.layers.iter().flat_map(|layer| &layer.anim_values);
    let curves = values.flat_map(|value| value.curves.iter().flatten());
    let mut ends = curves.flat_map(|curve| [&curve.pre_extrapolation, &curve.post_extrapolation]);
    ends.any(|end| end.mode != ufbx::ExtrapolationMode::Constant)
}

/// Frames a second.
fn rate(scene: &Scene) -> f64 {
    Some(scene.settings.frames_per_second)
        .filter(|rate| (1.0..=1000.0).contains(rate))
        .unwrap_or(30.0)
}

fn options(scene: &Scene, budget: &Budget) -> BakeOpts {
    /// So that a curve is followed at every frame, even if its keys are half a minute apart.
    const MAX_FRAMES_BETWEEN_KEYS: usize = 1024;
    BakeOpts {
        temp_allocator: scene::allocator(budget),
        result_allocator: scene::allocator(budget),
        resample_rate: rate(scene),
        max_keyframe_segments: MAX_FRAMES_BETWEEN_KEYS,
        step_handling: ufbx::BakeStepHandling::IdenticalTime,
        // This would shift the keys below a scale helper twice.
        trim_start_time: false,
        ..BakeOpts::default()
    }
}

struct Reader<'a> {
    scene: &'a Scene,
    take: &'a AnimStack,
    baked: &'a BakedAnim,
    span: Span,
    /// The times to evaluate the take at, if its baked keys will not do.
    frames: Option<Vec<f64>>,
    skeleton: &'a Skeleton,
    budget: &'a Budget,
}

impl Reader<'_> {
    /// Times and values: those that were baked, or else one for each frame.
    fn keys<T>(
        &self,
        baked: impl ExactSizeIterator<Item = (f64, T)>,
        evaluate: impl Fn(f64) -> T,
    ) -> Result<Vec<(f64, T)>, LoadError> {
        self.budget.spend::<(f32, Quat)>(self.frames.as_ref().map_or(baked.len(), Vec::len))?;
        Ok(match &self.frames {
            Some(frames) => frames.iter().map(|&time| (time, evaluate(time))).collect(),
            None => baked.collect(),
        })
    }

    fn add_transforms(&self, def: &mut ClipDef) -> Result<(), LoadError> {
        for baked in &self.baked.nodes {
            let node = &self.scene.nodes[baked.typed_id as usize];
            let joint = nodes::source_index(node).and_then(|it| self.skeleton.joint_of_source(it));
            let Some(joint) = joint else { continue };
            let at = |time| numbers::transform(&node.evaluate_transform(&self.take.anim, time));
            let vector = |key: &BakedVec3| (key.time, numbers::vector(key.value));
            let mix = |from: Vec3, to: Vec3, part| from + (to - from) * part;

            let keys =
                self.keys(baked.translation_keys.iter().map(vector), |it| at(it).translation)?;
            let (times, values) = self.span.cut(&keys, mix);
            def.add_track(Track::translation(joint, &times, &values));
            let keys = self.keys(baked.scale_keys.iter().map(vector), |it| at(it).scale)?;
            let (times, values) = self.span.cut(&keys, mix);
            def.add_track(Track::scale(joint, &times, &values));
            let keys =
                baked.rotation_keys.iter().map(|key| (key.time, numbers::rotation(key.value)));
            let (times, values) =
                self.span.cut(&self.keys(keys, |it| at(it).rotation)?, Quat::slerp);
            def.add_track(Track::rotation(joint, &times, &values));
        }
        Ok(())
    }

    fn add_morph_weights(&self, def: &mut ClipDef) -> Result<(), LoadError> {
        let properties = self.baked.elements.iter().flat_map(|element| {
            element.props.iter().map(|prop| ((element.element_id, &*prop.name), &prop.keys))
        });
        let properties = BTreeMap::from_iter(properties);
        for (source, node) in nodes::all(self.scene).enumerate() {
            let (Some(mesh), Some(joint)) = (&node.mesh, self.skeleton.joint_of_source(source))
            else {
                continue;
            };
            let mut first = 0;
            for channel in shapes::channels(mesh).filter(|channel| !channel.keyframes.is_empty()) {
                // Before version 7.2, the percentage is a property of the mesh.
                let own = properties.get(&(channel.element.element_id, "DeformPercent"));
                let percentages =
                    own.or(properties.get(&(mesh.element.element_id, &*channel.element.name)));
                if let Some(keys) = percentages {
                    let keys = keys.iter().map(|key| (key.time, key.value.x / 100.0));
                    let evaluate =
                        |time| ufbx::evaluate_blend_weight(&self.take.anim, channel, time);
                    self.add_channel(channel, &self.keys(keys, evaluate)?, (joint, first), def)?;
                }
                first += channel.keyframes.len();
            }
        }
        Ok(())
    }

    /// Shares a channel's weights among its shapes, which are a joint's targets from `first` on.
    fn add_channel(
        &self,
        channel: &BlendChannel,
        weights: &[(f64, f64)],
        (joint, first): (usize, usize),
        def: &mut ClipDef,
    ) -> Result<(), LoadError> {
        let (count, ladder) = (channel.keyframes.len(), Ladder::of(channel));
        self.budget.spend::<[f32; 2]>(weights.len().saturating_mul(count).saturating_mul(count))?;
        let weights = ladder.with_crossings(weights);
        for shape in 0..count {
            let share =
                |&(time, weight): &(f64, f64)| (time, numbers::float(ladder.share(shape, weight)));
            let shares = Vec::from_iter(weights.iter().map(share));
            let (times, values) =
                self.span.cut(&shares, |from, to, part| from + (to - from) * part);
            def.add_track(Track::morph_weight(joint, first + shape, &times, &values));
        }
        Ok(())
    }
}

/// The seconds of the file's clock that a take covers. Its curves may reach beyond them.
#[derive(Clone, Copy)]
struct Span {
    begin: f64,
    end: f64,
}

impl Span {
    fn frames(self, rate: f64, budget: &Budget) -> Result<Vec<f64>, LoadError> {
        let count = ((self.end - self.begin) * rate).ceil() as usize;
        budget.spend::<f64>(count)?;
        Ok((0..=count).map(|frame| (self.begin + frame as f64 / rate).min(self.end)).collect())
    }

    /// The keys within it, with one at each end that they cross, and times from its beginning.
    fn cut<T: Copy>(self, keys: &[(f64, T)], mix: impl Fn(T, T, f32) -> T) -> (Vec<f32>, Vec<T>) {
        let first = keys.partition_point(|key| key.0 <= self.begin);
        let after = keys.partition_point(|key| key.0 < self.end).max(first);
        // The value at a time from key `next - 1` to key `next`.
        let at = |next: usize, time: f64| {
            let (from, to) = (keys[next.saturating_sub(1)], keys[next.min(keys.len() - 1)]);
            let part = if to.0 > from.0 { (time - from.0) / (to.0 - from.0) } else { 0.0 };
            (time, mix(from.1, to.1, part as f32))
        };
        let opening = (first > 0).then(|| at(first, self.begin));
        let closing = (after < keys.len()).then(|| at(after, self.end));
        let kept = opening.into_iter().chain(keys[first..after].iter().copied()).chain(closing);
        kept.map(|(time, value)| ((time - self.begin) as f32, value)).unzip()
    }
}
