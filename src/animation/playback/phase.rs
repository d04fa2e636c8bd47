//! Steering by the part of a clip, as state machines do.

use super::player::Progress;
use super::{Character, Characters, Playback, Player};
use crate::animation::assets::set::Assets;
use crate::animation::assets::{CrowdError, LayerId, Wrap};
use crate::rows::Bits;
use crate::simd::{BLOCK, prefetch};

impl Player {
    /// How much of its lap it has played, from 0 to 1. A ping-pong's lap is there and back.
    #[inline(always)]
    fn played(&self, assets: &Assets) -> f32 {
        let extent = assets.extent(self.clip);
        let phase = extent.phase_of(self.time_in(extent));
        let part = if self.speed < 0.0 { 1.0 - phase } else { phase };
        match (self.progress, self.wrap) {
            (Progress::Finished, _) => 1.0,
            _ if extent.duration() == 0.0 => 1.0,
            (Progress::Returning, _) => 1.0 - 0.5 * part,
            (_, Wrap::PingPong) => 0.5 * part,
            _ => part,
        }
    }
}

/// Each call is for those rows from `first` on that are in a mask. The layer is the crowd's own.
impl Characters<'_> {
    #[inline(always)]
    fn playback(&self, layer: LayerId, row: usize) -> &Playback {
        match layer.index().checked_sub(1) {
            Some(upper) => &self.states.layers.row(row)[upper].playback,
            None => &self.states.playbacks.cells[row],
        }
    }

    #[inline(always)]
    pub(crate) fn prefetch(&self, layer: LayerId, first: usize, rows: u64) {
        for at in Bits(rows) {
            let playback = self.playback(layer, first + at);
            prefetch(&playback.count);
            prefetch(&playback.players[1].clip);
        }
    }

    /// Writes how much of its lap each current player has played, and returns those that are not clamped.
    #[inline(always)]
    pub(crate) fn played(
        &self,
        layer: LayerId,
        first: usize,
        rows: u64,
        parts: &mut [f32; BLOCK],
    ) -> u64 {
        let mut looping = 0;
        for at in Bits(rows) {
            if let Some(player) = self.playback(layer, first + at).current() {
                parts[at] = player.played(self.assets);
                looping |= u64::from(player.wrap != Wrap::Clamp) << at;
            }
        }
        looping
    }

    #[inline(always)]
    pub(crate) fn fading(&self, layer: LayerId, first: usize, rows: u64) -> u64 {
        Bits(rows).fold(0, |all, at| {
            all | u64::from(self.playback(layer, first + at).fade_left > 0.0) << at
        })
    }
}

impl Character<'_> {
    /// How much of its lap a layer's current player has played.
    pub(crate) fn played(&self, layer: LayerId) -> Option<f32> {
        Some(self.playback(layer).ok()?.current()?.played(self.assets))
    }

    /// As [`Character::cross_fade`] to a phase, but a loop that is playing starts again too.
    pub(crate) fn fade_to_phase(
        &mut self,
        layer: LayerId,
        player: Player,
        phase: f32,
        seconds: f32,
    ) -> Result<(), CrowdError> {
        let clip = self.assets.clip_names.own(player.clip)?;
        let player = Player { clip, ..player }.at(self.assets.extent(clip).at_phase(phase));
        self.playback_mut(layer)?.revise(|playback| playback.start(player, seconds));
        Ok(())
    }
}
