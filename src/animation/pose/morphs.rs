//! Blending morph weights.

use super::request::{PoseRequest, each_sample};
use crate::animation::assets::set::Assets;
use crate::animation::playback::Playback;
use crate::simd::lerp;

/// Writes one character's weights. `scratch` grows on the first call.
pub(crate) fn write_morph_weights(
    assets: &Assets,
    PoseRequest { states, row, .. }: PoseRequest<'_>,
    out: &mut [f32],
    scratch: &mut Vec<f32>,
) {
    let (skeleton, rest) = (&assets.skeleton, assets.skeleton.rest_morph_weights());
    scratch.resize(2 * rest.len(), 0.0);
    let (upper, sampled) = scratch.split_at_mut(rest.len());
    let (base, parameters) = (&states.playbacks[row], states.parameters.row(row));
    blend(assets, base, parameters, base.empty, out, sampled);
    for (layer, state) in assets.layers.iter().zip(states.layers.row(row)) {
        if state.strength() == 0.0 {
            continue;
        }
        blend(assets, &state.playback, parameters, 0.0, upper, sampled);
        for (joint, mask) in layer.mask.iter().enumerate() {
            for morph in skeleton.morph_range(joint) {
                let from = if layer.additive { rest[morph] } else { out[morph] };
                out[morph] += (upper[morph] - from) * (state.strength() * mask);
            }
        }
    }
}

/// The weighted mean of a playback's clips, and of the rest values with the weight `at_rest`.
fn blend(
    assets: &Assets,
    playback: &Playback,
    parameters: &[f32],
    at_rest: f32,
    out: &mut [f32],
    sampled: &mut [f32],
) {
    out.copy_from_slice(assets.skeleton.rest_morph_weights());
    let mut total = at_rest;
    each_sample(assets, playback, parameters, |sample, weight| {
        let clip = &assets.clips[usize::from(sample.clip)].clip;
        let into = if total == 0.0 { &mut *out } else { &mut *sampled };
        clip.sample_morph_weights(sample.time, into).expect("the clip fits the skeleton");
        if total > 0.0 {
            for (mean, &value) in out.iter_mut().zip(&*sampled) {
                *mean = lerp(*mean, value, weight / (total + weight));
            }
        }
        total += weight;
    });
}
