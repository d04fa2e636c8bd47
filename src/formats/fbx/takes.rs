//! Takes, as clips that start at 0.

use std::collections::BTreeMap;
use std::sync::Arc;

use ufbx::{AnimStack, BakeOpts, BakedAnim, BakedVec3, Scene};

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
    let mut def = ClipDef::new(&*take.element.name);
    def.cover((span.end - span.begin) as f32);
    for node in &baked.nodes {
        let source = nodes::source_index(&scene.nodes[node.typed_id as usize]);
        let Some(joint) = source.and_then(|it| skeleton.joint_of_source(it)) else { continue };
        let keys = node.translation_keys.len() + node.rotation_keys.len() + node.scale_keys.len();
        budget.spend::<(f32, Quat)>(keys)?;
        let vectors = |keys: &[BakedVec3]| {
            let keys = keys.iter().map(|key| (key.time, numbers::vector(key.value)));
            span.cut(keys, |from, to: Vec3, part| from + (to - from) * part)
        };
        let (times, values) = vectors(&node.translation_keys);
        def.add_track(Track::translation(joint, &times, &values));
        let (times, values) = vectors(&node.scale_keys);
        def.add_track(Track::scale(joint, &times, &values));
        let keys = node.rotation_keys.iter().map(|key| (key.time, numbers::rotation(key.value)));
        let (times, values) = span.cut(keys, Quat::slerp);
        def.add_track(Track::rotation(joint, &times, &values));
    }
    add_morph_weights(scene, &baked, span, skeleton, budget, &mut def)?;
    Ok(def)
}

fn options(scene: &Scene, budget: &Budget) -> BakeOpts {
    /// So that a curve is followed at every frame, even if its keys are half a minute apart.
    const MAX_FRAMES_BETWEEN_KEYS: usize = 1024;
    let rate = scene.settings.frames_per_second;
    BakeOpts {
        temp_allocator: scene::allocator(budget),
        result_allocator: scene::allocator(budget),
        resample_rate: if (1.0..=1000.0).contains(&rate) { rate } else { 30.0 },
        max_keyframe_segments: MAX_FRAMES_BETWEEN_KEYS,
        step_handling: ufbx::BakeStepHandling::IdenticalTime,
        // This would shift the keys below a scale helper twice.
        trim_start_time: false,
        ..BakeOpts::default()
    }
}

fn add_morph_weights(
    scene: &Scene,
    baked: &BakedAnim,
    span: Span,
    skeleton: &Skeleton,
    budget: &Budget,
    def: &mut ClipDef,
) -> Result<(), LoadError> {
    let percentages = baked.elements.iter().filter_map(|element| {
        let percent = element.props.iter().find(|prop| prop.name == "DeformPercent")?;
        Some((element.element_id, &percent.keys))
    });
    let percentages: BTreeMap<_, _> = percentages.collect();
    for (source, node) in nodes::all(scene).enumerate() {
        let (Some(mesh), Some(joint)) = (&node.mesh, skeleton.joint_of_source(source)) else {
            continue;
        };
        let mut first = 0;
        for channel in shapes::channels(mesh).filter(|channel| !channel.keyframes.is_empty()) {
            let count = channel.keyframes.len();
            if let Some(keys) = percentages.get(&channel.element.element_id) {
                budget.spend::<[f32; 2]>(keys.len().saturating_mul(count).saturating_mul(count))?;
                let ladder = Ladder::of(channel);
                let keys = Vec::from_iter(keys.iter().map(|key| (key.time, key.value.x / 100.0)));
                let keys = ladder.with_crossings(&keys);
                for shape in 0..count {
                    let share = |weight| numbers::float(ladder.share(shape, weight));
                    let shares = keys.iter().map(|&(time, weight)| (time, share(weight)));
                    let (times, values) =
                        span.cut(shares, |from, to, part| from + (to - from) * part);
                    def.add_track(Track::morph_weight(joint, first + shape, &times, &values));
                }
            }
            first += count;
        }
    }
    Ok(())
}

/// The seconds of the file's clock that a take covers. Its curves may reach beyond them.
#[derive(Clone, Copy)]
struct Span {
    begin: f64,
    end: f64,
}

impl Span {
    /// The keys within it, with one at each end that they cross, and times from its beginning.
    fn cut<T: Copy>(
        self,
        keys: impl Iterator<Item = (f64, T)>,
        mix: impl Fn(T, T, f32) -> T,
    ) -> (Vec<f32>, Vec<T>) {
        let keys = Vec::from_iter(keys);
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
