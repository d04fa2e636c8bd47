//! What all the characters of a crowd share, in the form that the kernel reads.

use std::sync::Arc;

use crate::animation::clip::channel;
use crate::animation::{Clip, ClipId, Playback, Skeleton};
use crate::math::Vec3;
use crate::simd::Quad;

#[derive(Clone, Debug)]
pub(in crate::animation) struct Rig {
    pub skeleton: Arc<Skeleton>,
    /// The rest value of each channel.
    pub(super) rest: Vec<Quad>,
    pub clips: Vec<RigClip>,
}

#[derive(Clone, Debug)]
pub(in crate::animation) struct RigClip {
    pub clip: Arc<Clip>,
    /// A bit for each channel that differs from rest.
    pub(super) touched: Vec<u64>,
    /// A bit for each channel that moves.
    pub(super) moving: Vec<u64>,
}

/// A moment of a clip.
#[derive(Clone, Copy)]
pub(in crate::animation) struct Cue {
    /// An index into [`Rig::clips`].
    pub clip: usize,
    /// Within the clip.
    pub time: f32,
}

impl Rig {
    pub fn new(skeleton: Arc<Skeleton>) -> Self {
        let padded = |v: Vec3| [v.x, v.y, v.z, 0.0];
        let rest = skeleton.rest_pose().iter().flat_map(|joint| {
            let mut quads = [[0.0; 4]; channel::PER_JOINT];
            quads[channel::ROTATION] = joint.rotation.to_array();
            quads[channel::TRANSLATION] = padded(joint.translation);
            quads[channel::SCALE] = padded(joint.scale);
            quads
        });
        Self { rest: rest.collect(), skeleton, clips: Vec::new() }
    }

    pub fn add_clip(&mut self, clip: Arc<Clip>) -> ClipId {
        let set =
            |bits: &mut [u64], channel: u32| bits[channel as usize / 64] |= 1 << (channel % 64);
        let mut moving = vec![0; self.mask_words()];
        for &channel in clip.joints.reels.iter().flat_map(|reel| &reel.channels) {
            set(&mut moving, channel);
        }
        let mut touched = moving.clone();
        for &(channel, _) in &clip.joints.constants {
            set(&mut touched, channel);
        }
        self.clips.push(RigClip { clip, touched, moving });
        ClipId::from_index(self.clips.len() - 1)
    }

    /// The length of a bit set of channels.
    pub(super) fn mask_words(&self) -> usize {
        self.rest.len().div_ceil(64)
    }

    #[inline(always)]
    pub fn clip(&self, id: ClipId) -> Option<&Arc<Clip>> {
        self.clips.get(id.index()).map(|entry| &entry.clip)
    }

    #[inline(always)]
    pub fn advance(&self, playback: &mut Playback, dt: f32) {
        for player in playback.players_mut() {
            if let Some(clip) = self.clip(player.clip) {
                player.advance(dt, clip);
            }
        }
    }

    /// What one of a character's players shows, or `None` for the rest pose.
    #[inline(always)]
    pub fn cue(&self, playback: &Playback, player: usize) -> Option<Cue> {
        let player = playback.players().get(player)?;
        Some(Cue { clip: player.clip.index(), time: player.time_in(self.clip(player.clip)?) })
    }
}
