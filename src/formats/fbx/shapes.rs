//! Blend shapes. Each shape of a channel, its in-betweens too, is one morph target.

use ufbx::{BlendChannel, BlendShape, Mesh};

use super::numbers;
use crate::math::Vec3;

pub(super) fn channels(mesh: &Mesh) -> impl Iterator<Item = &BlendChannel> {
    (&mesh.blend_deformers).into_iter().flat_map(|deformer| &deformer.channels)
}

/// In the order of the morph targets.
pub(super) fn all(mesh: &Mesh) -> impl Iterator<Item = &BlendShape> {
    channels(mesh).flat_map(|channel| &channel.keyframes).map(|keyframe| &*keyframe.shape)
}

pub(super) fn rest_weights(mesh: &Mesh) -> Vec<f32> {
    let keyframes = channels(mesh).flat_map(|channel| &channel.keyframes);
    keyframes.map(|keyframe| numbers::float(keyframe.effective_weight)).collect()
}

/// Some of a shape's offsets as one for each of `count` control points.
pub(super) fn spread(shape: &BlendShape, offsets: &[ufbx::Vec3], count: usize) -> Vec<Vec3> {
    let mut deltas = vec![Vec3::zero(); count];
    for (index, (&point, &offset)) in shape.offset_vertices.iter().zip(offsets).enumerate() {
        if let Some(delta) = deltas.get_mut(point as usize) {
            let weight = shape.offset_weights.get(index).copied().unwrap_or(1.0);
            *delta += numbers::vector(offset) * weight as f32;
        }
    }
    deltas
}

/// How a channel's weight is shared among its shapes: between the two that it lies between, where
/// the mesh itself stands at 0.
pub(super) struct Ladder {
    /// The ascending weights at which a shape is in full, each with that shape.
    rungs: Vec<(f64, Option<usize>)>,
}

impl Ladder {
    pub fn of(channel: &BlendChannel) -> Self {
        let shapes = (0..).zip(&channel.keyframes).map(|(at, key)| (key.target_weight, Some(at)));
        let mut rungs: Vec<_> = [(0.0, None)].into_iter().chain(shapes).collect();
        rungs.sort_by(|a, b| a.0.total_cmp(&b.0));
        Self { rungs }
    }

    /// The weight of one shape. Beyond the last rung, the last step goes on.
    pub fn share(&self, shape: usize, weight: f64) -> f64 {
        let next = self.rungs.partition_point(|rung| rung.0 <= weight);
        let next = next.clamp(1, self.rungs.len() - 1);
        let [(low, below), (high, above)] = [self.rungs[next - 1], self.rungs[next]];
        let part = if high > low { (weight - low) / (high - low) } else { 0.0 };
        match Some(shape) {
            own if own == below => 1.0 - part,
            own if own == above => part,
            _ => 0.0,
        }
    }

    /// The same keys of time and weight, with one more wherever they cross an inner rung. Between
    /// those, every share is linear.
    pub fn with_crossings(&self, keys: &[(f64, f64)]) -> Vec<(f64, f64)> {
        let mut all = Vec::from_iter(keys.first().copied());
        for pair in keys.windows(2) {
            let [(start, from), (end, to)] = [pair[0], pair[1]];
            let first = all.len();
            for &(rung, _) in &self.rungs[1..self.rungs.len() - 1] {
                if from.min(to) < rung && rung < from.max(to) {
                    all.push((start + (end - start) * (rung - from) / (to - from), rung));
                }
            }
            if to < from {
                all[first..].reverse();
            }
            all.push((end, to));
        }
        all
    }
}
