//! A crowd's skeleton and clips, cut down to the joints that one plan needs.

use std::sync::Arc;

use crate::animation::assets::clip::{TrackGroup, channel};
use crate::animation::assets::{Clip, Skeleton};
use crate::heap::{flat, nested};
use crate::math::Vec3;
use crate::rows::has_bit;
use crate::simd::Quad;

#[derive(Clone, Debug)]
pub(crate) struct Rig {
    pub skeleton: Arc<Skeleton>,
    /// The rest value of each channel.
    pub(super) rest: Vec<Quad>,
    /// A bit for each joint that has a scale or a shear at rest.
    pub(super) stretched: Vec<u64>,
    /// A bit for each joint that is computed. The channels of the others are never sampled.
    pub(super) needed: Vec<u64>,
    pub clips: Vec<RigClip>,
}

/// Some of the channels of 64 joints: for each property, a bit for each joint.
pub(super) type ChannelBits = [u64; channel::PER_JOINT];

#[inline(always)]
pub(super) fn union(a: ChannelBits, b: ChannelBits) -> ChannelBits {
    [a[0] | b[0], a[1] | b[1], a[2] | b[2]]
}

#[derive(Clone, Debug)]
pub(crate) struct RigClip {
    pub clip: Arc<Clip>,
    /// The channels that differ from rest.
    pub(super) touched: Vec<ChannelBits>,
    /// The channels that move.
    pub(super) moving: Vec<ChannelBits>,
    /// Those of the clip's constants that are needed.
    pub(super) constants: Vec<(u32, Quad)>,
    /// For each group, the positions among its channels of those that are needed.
    pub(super) picks: Vec<Vec<u32>>,
    /// Whether one character samples those quicker than it does all.
    pub(super) is_worth_picking: bool,
}

impl Rig {
    pub fn new(skeleton: Arc<Skeleton>, needed: Vec<u64>) -> Self {
        let padded = |v: Vec3| [v.x, v.y, v.z, 0.0];
        let rest = skeleton.rest_pose().iter().flat_map(|joint| {
            let mut quads = [[0.0; 4]; channel::PER_JOINT];
            quads[channel::ROTATION] = joint.rotation.to_array();
            quads[channel::TRANSLATION] = padded(joint.translation);
            quads[channel::SCALE] = padded(joint.scale);
            quads
        });
        let mut stretched = vec![0; skeleton.joint_count().div_ceil(64)];
        for (joint, rest) in skeleton.rest_pose().iter().enumerate() {
            let plain = rest.scale == Vec3::one() && skeleton.shear(joint).is_none();
            stretched[joint / 64] |= u64::from(!plain) << (joint % 64);
        }
        Self { rest: rest.collect(), stretched, needed, skeleton, clips: Vec::new() }
    }

    pub fn add_clip(&mut self, clip: Arc<Clip>) {
        let set = |bits: &mut [ChannelBits], channel: u32| {
            let joint = channel as usize / channel::PER_JOINT;
            bits[joint / 64][channel as usize % channel::PER_JOINT] |= 1 << (joint % 64);
        };
        let needed = |channel: u32| has_bit(&self.needed, channel as usize / channel::PER_JOINT);
        let mut moving = self.no_channels();
        let (mut picks, mut all) = (Vec::new(), 0);
        for TrackGroup { channels, .. } in &clip.joints.groups {
            let picked = (0..channels.len() as u32).filter(|&at| needed(channels[at as usize]));
            picks.push(picked.inspect(|&at| set(&mut moving, channels[at as usize])).collect());
            all += channels.len();
        }
        let is_worth_picking = picks.iter().map(Vec::len).sum::<usize>() * 3 < all * 2;
        let mut constants = clip.joints.constants.clone();
        constants.retain(|&(channel, _)| needed(channel));
        let mut touched = moving.clone();
        for &(channel, _) in &constants {
            set(&mut touched, channel);
        }
        self.clips.push(RigClip { clip, touched, moving, constants, picks, is_worth_picking });
    }

    pub(super) fn no_channels(&self) -> Vec<ChannelBits> {
        vec![ChannelBits::default(); self.stretched.len()]
    }

    pub fn heap_bytes(&self) -> usize {
        let clips = nested(&self.clips, |clip| {
            let picks = nested(&clip.picks, flat);
            flat(&clip.touched) + flat(&clip.moving) + flat(&clip.constants) + picks
        });
        flat(&self.rest) + flat(&self.stretched) + flat(&self.needed) + clips
    }
}
