//! The clips that a group blends on one layer.

use super::Cue;
use crate::animation::Playback;
use crate::animation::library::Library;
use crate::simd::MAX_WIDTH;

/// Three clips for each player, and the rest pose.
const MAX_PASSES: usize = 3 * Playback::MAX_PLAYERS + 1;

/// A lane's pose is the first pass's, moved by its share towards each further pass's in turn. That
/// comes to their weighted mean.
#[derive(Clone, Debug, Default)]
pub(super) struct Recipe {
    pub passes: [Pass; MAX_PASSES],
    /// The passes from here on have no lanes.
    pub len: usize,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Pass {
    /// A bit for each lane that takes part.
    pub lanes: u64,
    /// `None` is the rest pose.
    pub cues: [Option<Cue>; MAX_WIDTH],
    /// 0 for the other lanes.
    pub shares: [f32; MAX_WIDTH],
}

impl Recipe {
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
        library: &Library,
        (playback, parameters): (&Playback, &[f32]),
        at_rest: f32,
    ) {
        let (mut count, mut total) = (0, 0.0);
        let mut add = |cue: Option<Cue>, weight: f32| {
            let pass = &mut self.passes[count];
            total += weight;
            pass.lanes |= 1 << lane;
            (pass.cues[lane], pass.shares[lane]) = (cue, weight / total);
            count += 1;
            count
        };
        let mut added = if at_rest > 0.0 { add(None, at_rest) } else { 0 };
        library.cues(playback, parameters, |cue, weight| added = add(Some(cue), weight));
        if added == 0 {
            added = add(None, 1.0);
        }
        self.len = self.len.max(added);
    }
}
