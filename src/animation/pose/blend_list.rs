//! The clips that a group blends on one layer.

use super::request::{SampleRequest, each_sample};
use crate::animation::assets::set::Assets;
use crate::animation::playback::Playback;
use crate::animation::playback::columns::layers::Moment;
use crate::simd::MAX_WIDTH;

/// Stands for the rest pose among the indices of clips.
pub(super) const REST: u16 = Moment::REST.clip;

/// Three clips for each player, and the rest pose.
const MAX_PASSES: usize = 3 * Playback::MAX_PLAYERS + 1;

/// A lane's pose is the first pass's, moved by its share towards each further pass's in turn. That
/// comes to their weighted mean.
#[derive(Clone, Debug, Default)]
pub(super) struct BlendList {
    pub passes: [Pass; MAX_PASSES],
    /// The passes from here on have no lanes.
    pub len: usize,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Pass {
    /// A bit for each lane that takes part.
    pub lanes: u64,
    /// The index of each one's clip, or [`REST`].
    pub clips: [u16; MAX_WIDTH],
    /// Finite in every lane.
    pub times: [f32; MAX_WIDTH],
    /// 0 for the other lanes.
    pub shares: [f32; MAX_WIDTH],
}

impl BlendList {
    #[inline(always)]
    pub fn clear(&mut self) {
        for pass in &mut self.passes[..std::mem::take(&mut self.len)] {
            (pass.lanes, pass.shares) = (0, [0.0; MAX_WIDTH]);
        }
    }

    /// Fills a lane with a playback's clips, and the rest pose with the weight `at_rest`.
    #[inline(always)]
    pub fn add(
        &mut self,
        lane: usize,
        assets: &Assets,
        (playback, parameters): (&Playback, &[f32]),
        at_rest: f32,
    ) {
        const AT_REST: SampleRequest = SampleRequest { clip: REST, time: 0.0 };
        let mut filling =
            Filling { passes: &mut self.passes, lane: lane % MAX_WIDTH, count: 0, total: 0.0 };
        if at_rest > 0.0 {
            filling.add(AT_REST, at_rest);
        }
        each_sample(
            assets,
            playback,
            parameters,
            #[inline(always)]
            |sample, weight| filling.add(sample, weight),
        );
        if filling.count == 0 {
            filling.add(AT_REST, 1.0);
        }
        self.len = self.len.max(filling.count);
    }
}

/// One lane of a list, as far as it has been filled.
struct Filling<'a> {
    passes: &'a mut [Pass; MAX_PASSES],
    lane: usize,
    count: usize,
    /// Of the weights.
    total: f32,
}

impl Filling<'_> {
    #[inline(always)]
    fn add(&mut self, SampleRequest { clip, time }: SampleRequest, weight: f32) {
        let (pass, lane) = (&mut self.passes[self.count], self.lane);
        (self.count, self.total) = (self.count + 1, self.total + weight);
        pass.lanes |= 1 << lane;
        (pass.clips[lane], pass.times[lane], pass.shares[lane]) = (clip, time, weight / self.total);
    }
}
