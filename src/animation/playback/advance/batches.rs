//! Players that wait to be advanced together, since they play the same clips.

use super::clock::clock_of;
use crate::animation::assets::set::Assets;
use crate::animation::playback::Player;
use crate::heap::flat;
use crate::simd::Quad;

/// The players of a full batch.
pub(super) const BATCH: usize = 32;
/// With more different things playing at once, some batches go before they are full.
const MOST_BATCHES: usize = 64;

/// From the low bits up, in 16 each: the index of a clip or a blend space, and three numbers that say
/// where in such a space.
pub(super) type Key = u64;

/// Entries beyond its length hold anything.
#[derive(Clone, Debug, Default)]
pub(super) struct Batch {
    pub key: Key,
    pub len: usize,
    pub rows: [u32; BATCH],
    /// Each player's [clock](clock_of).
    pub clocks: [Quad; BATCH],
    /// Its weight, and then its parameter on a line, or its three parts on a plane.
    pub shares: [Quad; BATCH],
}

/// A hash table of batches, whose length is a power of two. Between advances all are empty.
#[derive(Clone, Debug, Default)]
pub(super) struct Batches(pub Vec<Batch>);

impl Batches {
    pub fn fit(&mut self, assets: &Assets) {
        let wanted = (2 * assets.clips.len()).next_power_of_two().min(MOST_BATCHES);
        self.0.resize_with(self.0.len().max(wanted), Batch::default);
    }

    /// Adds a player, unless its batch must be advanced first. Then it returns that batch's index.
    #[inline(always)]
    pub fn add(
        batches: &mut [Batch],
        key: Key,
        row: usize,
        player: &Player,
        shares: Quad,
    ) -> Option<usize> {
        let index = (key.wrapping_mul(0x0001_0003_0007_000b) >> 48) as usize & (batches.len() - 1);
        let batch = &mut batches[index];
        let at = batch.len;
        if at >= BATCH || batch.key != key && at > 0 {
            return Some(index);
        }
        (batch.key, batch.len, batch.rows[at]) = (key, at + 1, row as u32);
        (batch.clocks[at], batch.shares[at]) = (clock_of(player), shares);
        None
    }

    pub fn clear(&mut self) {
        self.0.iter_mut().for_each(|batch| batch.len = 0);
    }

    pub fn heap_bytes(&self) -> usize {
        flat(&self.0)
    }
}
