//! Moving the weights of fades in a straight line to their goal.

use super::layer::{Holder, Layer, RowBits};
use crate::animation::playback::Playback;
use crate::rows::set_bits;
use crate::simd::{BLOCK, Lanes, MAX_WIDTH};

impl<T: Holder> Layer<'_, '_, '_, T> {
    /// Moves the fading rows' weights, and notes their means. It returns the rows whose fade is over.
    /// The players that those leave with no weight stay for the events and motion of this last step.
    #[inline(always)]
    pub fn fade<L: Lanes>(&mut self) -> RowBits {
        let (assets, fading, mut ending) = (self.assets, self.memory.fading, RowBits::default());
        let mut waiting = set_bits(&fading);
        while let Some(first) = waiting.next() {
            let (mut rows, mut count) = ([first; MAX_WIDTH], 1);
            for row in waiting.by_ref().take(L::WIDTH - 1) {
                rows[count] = row;
                count += 1;
            }
            for &row in &rows[..count] {
                self.playback_mut(row).note_fade_starts(assets);
                self.memory.mean_weights[row] = self.playback(row).weights;
            }
            if self.dt != 0.0 {
                let ends = self.fade_lanes::<L>(&rows, count);
                for (lane, row) in rows[..count].iter().enumerate() {
                    ending[row / BLOCK] |= (ends >> lane & 1) << (row % BLOCK);
                }
            }
        }
        ending
    }

    /// Returns the lanes whose fade ends.
    #[inline(always)]
    fn fade_lanes<L: Lanes>(&mut self, rows: &[usize; MAX_WIDTH], count: usize) -> u64 {
        let mut weights = L::gather_lanes(
            #[inline(always)]
            |lane| self.playback(rows[lane]).weights,
        );
        // What rises is the player that `goal` counts up to, or with 0 the emptiness.
        let [empty, left, goal, _] = L::gather_lanes(
            #[inline(always)]
            |lane| {
                let Playback { empty, fade_left, count, fading_out, .. } =
                    *self.playback(rows[lane]);
                [empty, fade_left, if fading_out { 0 } else { count }.into(), 0.0]
            },
        );
        let (one, half, seconds) = (L::splat(1.0), L::splat(0.5), L::splat(self.dt.abs()));
        let part = seconds / left;
        let kept = seconds.select_less(left, one - part, L::splat(0.0));
        let mean_kept = seconds.select_less(left, one - half * part, half / part);
        let mut means = weights;
        for slot in 0..Playback::MAX_PLAYERS {
            let from_goal = goal - L::splat(slot as f32 + 1.0);
            means[slot] = towards(weights[slot], from_goal, mean_kept);
            weights[slot] = towards(weights[slot], from_goal, kept);
        }
        let (weights, means) = (L::whole_quads(weights), L::whole_quads(means));
        let (empty, still_left) = (towards(empty, goal, kept), left - seconds);
        for lane in 0..count.min(L::WIDTH) {
            self.memory.mean_weights[rows[lane]] = L::quad_of(&means, lane);
            let playback = self.playback_mut(rows[lane]);
            playback.weights = L::quad_of(&weights, lane);
            (playback.empty, playback.fade_left) = (empty.lanes()[lane], still_left.lanes()[lane]);
        }
        left.less_equal_bits(seconds)
    }
}

/// Keeps a part of a weight's way to 1 where `from_goal` is 0, and of its way to 0 elsewhere.
#[inline(always)]
fn towards<L: Lanes>(weight: L, from_goal: L, kept: L) -> L {
    let one = L::splat(1.0);
    from_goal.magnitude().select_less(one, one - (one - weight) * kept, weight * kept)
}
