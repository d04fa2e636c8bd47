//! What is to be posed: a character's state, and the clips, times and weights that it comes to.

use crate::animation::assets::set::Assets;
use crate::animation::playback::Playback;
use crate::animation::playback::states::States;

/// A character to pose. The kernel, sockets, bounds and morph weights all take these.
#[derive(Clone, Copy)]
pub(crate) struct PoseRequest<'a> {
    /// As wide as the assets need.
    pub states: &'a States,
    pub row: usize,
    /// The index of its joint set.
    pub joints: usize,
}

impl<'a> PoseRequest<'a> {
    #[inline(always)]
    pub fn whole(states: &'a States, row: usize) -> Self {
        Self { states, row, joints: 0 }
    }
}

/// A clip, by its index, at a time within it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct SampleRequest {
    pub clip: u16,
    pub time: f32,
}

/// Calls `sample` with each clip that has weight in a playback, and that weight, oldest first.
#[inline(always)]
pub(super) fn each_sample(
    assets: &Assets,
    playback: &Playback,
    parameters: &[f32],
    mut sample: impl FnMut(SampleRequest, f32),
) {
    for (player, &weight) in playback.players().iter().zip(&playback.weights) {
        let playable = &assets.clips[player.clip.index()];
        let time = player.time_in(playable.extent);
        let Some(space) = &playable.space else {
            if weight > 0.0 {
                sample(SampleRequest { clip: player.clip.index() as u16, time }, weight);
            }
            continue;
        };
        for (clip, share) in space.corners(parameters) {
            if share * weight > 0.0 {
                let time = assets.extent(clip).at_phase(time);
                sample(SampleRequest { clip: clip.index() as u16, time }, share * weight);
            }
        }
    }
}
