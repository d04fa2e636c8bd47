//! Layers whose rotations hold in model space.

use super::rig::ChannelBits;
use super::stack::Joint;
use super::{Channel, Rig};
use crate::animation::assets::blend::blend_vectors;
use crate::animation::assets::clip::channel::ROTATION;
use crate::math::formula::{dot, quat_product};
use crate::rows::set_bits;
use crate::simd::{Kernel, Lanes};

/// Turns each masked joint towards the orientation that the layer's whole pose gives it.
pub(super) struct Orient<'a, W> {
    pub pose: &'a mut [Joint<W>],
    pub upper: &'a [Joint<W>],
    pub touched: &'a mut [ChannelBits],
    /// It has the masked joints and their ancestors.
    pub rig: &'a Rig,
    pub mask: &'a [f32],
    pub strength: W,
    /// For each joint, the turns from its frame in the pose below: to that in the layer's pose, and to that in the result.
    pub gaps: &'a mut [[Channel<W>; 2]],
}

impl<W: Lanes> Kernel for Orient<'_, W> {
    type Output = ();

    #[inline(always)]
    fn run<L: Lanes>(self) {
        let (Self { pose, upper, touched, rig, mask, strength, gaps }, zero) =
            (self, W::splat(0.0));
        for joint in set_bits(&rig.needed) {
            let (own, mut target) = (pose[joint][ROTATION], upper[joint][ROTATION]);
            let mut above = [zero, zero, zero, W::splat(1.0)];
            if let Some(parent) = rig.skeleton.parent(joint) {
                (target, above) = (quat_product(&gaps[parent][0], &target), gaps[parent][1]);
            }
            // Both are relative to the parent as it is below. The target gets the length of `own`, so gaps keep one of about 1.
            let target = scaled(
                &target,
                (dot(&own, &own) / dot(&target, &target)).sqrt().flip_sign(dot(&own, &target)),
            );
            let mut result = quat_product(&above, &own);
            if mask[joint] > 0.0 {
                result = blend_vectors(&own, &target, strength * W::splat(mask[joint]));
                let local = quat_product(&inverse(&above), &result);
                for i in 0..4 {
                    pose[joint][ROTATION][i] = zero.select_less(strength, local[i] + zero, own[i]);
                }
                touched[joint / 64][ROTATION] |= 1 << (joint % 64);
            }
            let made = quat_product(&inverse(&own), &result);
            gaps[joint] = [
                quat_product(&inverse(&own), &target),
                scaled(&made, W::splat(1.0) / dot(&made, &made).sqrt()),
            ];
        }
    }
}

#[inline(always)]
fn scaled<W: Lanes>(&[x, y, z, w]: &Channel<W>, factor: W) -> Channel<W> {
    [x * factor, y * factor, z * factor, w * factor]
}

/// It keeps its length.
#[inline(always)]
fn inverse<W: Lanes>(&[x, y, z, w]: &Channel<W>) -> Channel<W> {
    let zero = W::splat(0.0);
    [zero - x, zero - y, zero - z, w]
}
