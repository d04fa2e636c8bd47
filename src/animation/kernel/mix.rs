//! A group's local pose, from its playbacks.

use super::{Channel, Rig, Scratch};
use crate::animation::Playback;
use crate::animation::blend::{blend_rotations, blend_vectors};
use crate::animation::clip::channel;
use crate::rows::Bits;
use crate::simd::{Kernel, Lanes, MAX_WIDTH};

/// Brings [`Scratch::pose`] and [`Scratch::touched`] up to date for the characters in `rows`.
pub(super) struct Mix<'a> {
    pub rig: &'a Rig,
    pub playbacks: &'a [Playback],
    pub rows: &'a [usize],
    pub scratch: &'a mut Scratch,
}

impl Kernel for Mix<'_> {
    type Output = ();

    #[inline(always)]
    fn run<L: Lanes>(self) {
        let Self { rig, playbacks, rows, scratch } = self;
        let mut cues = [[None; MAX_WIDTH]; 2];
        let mut weights = [0.0; MAX_WIDTH];
        let mut blending = 0;
        for (lane, &row) in rows.iter().enumerate() {
            let playback = &playbacks[row];
            cues[0][lane] = rig.cue(playback, 0);
            if playback.weight() > 0.0 {
                cues[1][lane] = rig.cue(playback, 1);
                weights[lane] = playback.weight();
                blending |= 1 << lane;
            }
        }
        let [first, second] = &mut scratch.sources;
        let changed = first.sample::<L>(rig, &cues[0], (1 << rows.len()) - 1);
        // The other lanes of `second` are stale, but finite, and their weight is 0.
        second.sample::<L>(rig, &cues[1], blending);

        let channels = rig.rest.len();
        let from = first.table.view_mut::<Channel<L>>(channels);
        let to = second.table.view_mut::<Channel<L>>(channels);
        let pose = scratch.pose.view_mut::<Channel<L>>(channels);
        let weight = L::load(&weights);
        let constants_stand = !changed && !scratch.blended;
        scratch.blended = blending != 0;
        for (word, touched) in scratch.touched.iter_mut().enumerate() {
            // A channel that only the last group touched is computed once more, back to rest.
            let before = std::mem::replace(touched, first.touched[word]);
            if blending == 0 {
                for bit in
                    Bits(if constants_stand { first.moving[word] } else { *touched | before })
                {
                    pose[word * 64 + bit] = L::transpose_quads(from[word * 64 + bit]);
                }
                continue;
            }
            *touched |= second.touched[word];
            let rotations = rotation_bits(word);
            for bit in Bits((*touched | before) & rotations) {
                let at = word * 64 + bit;
                let (from, to) = (L::transpose_quads(from[at]), L::transpose_quads(to[at]));
                pose[at] = blend_rotations(&from, &to, weight);
            }
            for bit in Bits((*touched | before) & !rotations) {
                let at = word * 64 + bit;
                let (from, to) = (L::transpose_quads(from[at]), L::transpose_quads(to[at]));
                pose[at] = blend_vectors(&from, &to, weight);
            }
        }
    }
}

/// The rotation channels in one word of a bit set.
#[inline(always)]
fn rotation_bits(word: usize) -> u64 {
    const EVERY_THIRD: u64 = 0x9249_2492_4924_9249;
    const { assert!(channel::PER_JOINT == 3 && channel::ROTATION == 0) };
    EVERY_THIRD << (word * 2 % 3)
}
