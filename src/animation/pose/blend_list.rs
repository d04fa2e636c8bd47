//! The clips that a group blends on one layer.

use super::request::{SampleRequest, each_sample};
use crate::animation::assets::set::Assets;
use crate::animation::playback::Playback;
use crate::simd::MAX_WIDTH;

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
    /// `None` is the rest pose.
    pub samples: [Option<SampleRequest>; MAX_WIDTH],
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
        let (mut count, mut total) = (0, 0.0);
        let mut add = |sample: Option<SampleRequest>, weight: f32| {
            let pass = &mut self.passes[count];
            total += weight;
            pass.lanes |= 1 << lane;
            (pass.samples[lane], pass.shares[lane]) = (sample, weight / total);
            count += 1;
            count
        };
        let mut added = if at_rest > 0.0 { add(None, at_rest) } else { 0 };
        each_sample(assets, playback, parameters, |sample, weight| {
            added = add(Some(sample), weight)
        });
        if added == 0 {
            added = add(None, 1.0);
        }
        self.len = self.len.max(added);
    }
}
