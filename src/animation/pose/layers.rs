//! Laying poses over the base layer's.
//!
//! Every formula here gives back the pose below exactly where the weight is 0, or where the layer
//! and, if it overrides, that pose are at rest. So channels that no lane touches can be skipped.

use super::arcs::{keep_in_layer, keep_in_playback};
use super::locals::Locals;
use super::model_space::Orient;
use super::rig::{ChannelBits, union};
use super::stack::{BlendJob, Joint, joints};
use super::{Channel, Plan, PoseRequest, Rig, Scratch};
use crate::animation::assets::blend::blend_vectors;
use crate::animation::assets::clip::channel::{PER_JOINT, ROTATION, SCALE, TRANSLATION};
use crate::animation::assets::set::Assets;
use crate::math::formula::{dot, quat_product, splat_quad};
use crate::rows::Bits;
use crate::simd::{Kernel, Lanes, MAX_WIDTH, Quad};

/// Does the work of a [`Mix`](super::mix::Mix) whose base blend list is ready, with no short cuts.
pub(super) struct Layered<'a> {
    pub assets: &'a Assets,
    pub plan: &'a Plan,
    pub requests: &'a [PoseRequest<'a>],
    /// The lanes whose base layer may be fading the long way round.
    pub long_way: u64,
    pub scratch: &'a mut Scratch,
}

impl Kernel for Layered<'_> {
    type Output = ();

    #[inline(always)]
    fn run<L: Lanes>(self) {
        let Self { assets, plan, requests, long_way, scratch } = self;
        let list = &mut scratch.list;
        L::outline(BlendJob { stack: &mut scratch.base, rig: &plan.rig, list });
        let (pose, touched) = scratch.base.pose::<L>(&plan.rig);
        for lane in Bits(long_way) {
            let PoseRequest { states, row, .. } = requests[lane];
            let base = &states.playbacks[row];
            keep_in_playback(
                (assets, &plan.rig, scratch.opposed.in_playback(assets, base, base.empty)),
                (base, states.parameters.row(row), base.empty),
                (pose, touched),
                lane,
            );
        }

        for ((index, rig), stack) in plan.layers.iter().zip(&mut scratch.layers) {
            let mut strengths = [0.0; MAX_WIDTH];
            list.clear();
            for (lane, &PoseRequest { states, row, .. }) in requests.iter().enumerate() {
                let layer = &states.layers.row(row)[*index];
                strengths[lane] = layer.strength();
                if strengths[lane] > 0.0 {
                    list.add(lane, assets, (&layer.playback, states.parameters.row(row)), 0.0);
                }
            }
            if list.len == 0 {
                continue;
            }
            L::outline(BlendJob { stack, rig, list });
            let (layer, (upper, own)) = (&assets.layers[*index], stack.pose::<L>(rig));
            for (lane, &request) in requests.iter().enumerate().filter(|it| strengths[it.0] > 0.0) {
                let PoseRequest { states, row, .. } = request;
                let playback = &states.layers.row(row)[*index].playback;
                if let suspects @ 1.. = scratch.opposed.in_playback(assets, playback, 0.0) {
                    keep_in_playback(
                        (assets, rig, suspects),
                        (playback, states.parameters.row(row), 0.0),
                        (upper, own),
                        lane,
                    );
                }
                if !layer.in_model_space {
                    keep_in_layer(
                        (assets, rig, &mut scratch.opposed),
                        (request, *index),
                        pose,
                        (upper, own),
                        lane,
                    );
                }
            }
            if layer.in_model_space {
                let (gaps, strength) = (scratch.gaps.view_mut(pose.len()), L::load(&strengths));
                L::outline(Orient {
                    pose: &mut *pose,
                    upper,
                    touched: &mut *touched,
                    rig,
                    mask: &layer.mask,
                    strength,
                    gaps,
                });
            }
            let over = Over { upper, rig, mask: &layer.mask, strength: L::load(&strengths) };
            for (word, touched) in touched.iter_mut().enumerate() {
                *touched = union(*touched, own[word]);
                if layer.additive {
                    over.add(pose, word, own[word]);
                } else {
                    let masked = rig.needed[word];
                    let mut channels =
                        [touched[0] & masked, touched[1] & masked, touched[2] & masked];
                    if layer.in_model_space {
                        channels[ROTATION] = 0;
                    }
                    over.replace(pose, word, channels);
                }
            }
        }

        let mut locals = Locals::<L>::new(plan, scratch.form, &mut scratch.transforms.locals);
        for (word, (&now, before)) in touched.iter().zip(&mut scratch.touched).enumerate() {
            let stale = union(now, std::mem::replace(before, now));
            locals.update(&&*pose, word, stale, now[SCALE]);
        }
        scratch.passes = 0;
    }
}

/// A layer's pose, and how much of it shows.
struct Over<'a, L> {
    upper: &'a [Joint<L>],
    rig: &'a Rig,
    mask: &'a [f32],
    strength: L,
}

impl<L: Lanes> Over<'_, L> {
    #[inline(always)]
    fn weight(&self, joint: usize) -> L {
        self.strength * L::splat(self.mask[joint])
    }

    #[inline(always)]
    fn rest(&self, joint: usize, property: usize) -> &Quad {
        &self.rig.rest[joint * PER_JOINT + property]
    }

    #[inline(always)]
    fn replace(&self, pose: &mut [Joint<L>], word: usize, channels: ChannelBits) {
        for joint in joints(word, channels[ROTATION]) {
            let (from, to) = (&mut pose[joint][ROTATION], &self.upper[joint][ROTATION]);
            // Either may be a blend, and so too short for one Newton step to even them.
            let even = (dot(from, from) / dot(to, to)).sqrt().flip_sign(dot(from, to));
            *from = blend_vectors(from, &scaled(to, even), self.weight(joint));
        }
        for property in [TRANSLATION, SCALE] {
            for joint in joints(word, channels[property]) {
                let from = &mut pose[joint][property];
                *from = blend_vectors(from, &self.upper[joint][property], self.weight(joint));
            }
        }
    }

    #[inline(always)]
    fn add(&self, pose: &mut [Joint<L>], word: usize, channels: ChannelBits) {
        let (zero, one) = (L::splat(0.0), L::splat(1.0));
        for joint in joints(word, channels[ROTATION]) {
            let &[x, y, z, w] = self.rest(joint, ROTATION);
            // rest⁻¹ * upper, in a form that is exactly 1 at rest.
            let mut turn =
                quat_product(&splat_quad(&[-x, -y, -z, w]), &self.offset(joint, ROTATION));
            turn[3] = turn[3] + one;
            let turn = scaled(&turn, (one / dot(&turn, &turn).sqrt()).flip_sign(turn[3]));
            let part = blend_vectors(&[zero, zero, zero, one], &turn, self.weight(joint));
            let [x, y, z, w] = quat_product(&pose[joint][ROTATION], &part);
            // Adding zero turns -0 into 0, which `lerp` needs to be exact.
            pose[joint][ROTATION] = [x + zero, y + zero, z + zero, w + zero];
        }
        for joint in joints(word, channels[TRANSLATION]) {
            let offset = scaled(&self.offset(joint, TRANSLATION), self.weight(joint));
            for axis in 0..3 {
                pose[joint][TRANSLATION][axis] = pose[joint][TRANSLATION][axis] + offset[axis];
            }
        }
        for joint in joints(word, channels[SCALE]) {
            let offset = scaled(&self.offset(joint, SCALE), self.weight(joint));
            for axis in 0..3 {
                let rest = self.rest(joint, SCALE)[axis];
                let growth = if rest == 0.0 { zero } else { offset[axis] / L::splat(rest) };
                pose[joint][SCALE][axis] = pose[joint][SCALE][axis] * (one + growth) + zero;
            }
        }
    }

    /// The layer's value less the rest value.
    #[inline(always)]
    fn offset(&self, joint: usize, property: usize) -> Channel<L> {
        let (value, rest) = (&self.upper[joint][property], splat_quad(self.rest(joint, property)));
        [value[0] - rest[0], value[1] - rest[1], value[2] - rest[2], value[3] - rest[3]]
    }
}

#[inline(always)]
fn scaled<L: Lanes>(channel: &Channel<L>, factor: L) -> Channel<L> {
    [channel[0] * factor, channel[1] * factor, channel[2] * factor, channel[3] * factor]
}
