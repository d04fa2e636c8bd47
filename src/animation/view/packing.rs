//! The places of [`Placement::Packed`](crate::animation::Placement::Packed).

use super::detail::Details;
use crate::heap::flat;
use crate::rows::{Bits, put};

/// Places are given out when they are first needed, so that characters who are spawned and then
/// hidden never take one.
#[derive(Clone, Debug, Default)]
pub(crate) struct Packing {
    /// By place.
    pub rows: Vec<Option<u32>>,
    /// A bit for each place that is taken.
    pub taken: Vec<u64>,
    /// The inverse of `rows`.
    places: Vec<Option<u32>>,
    settled: bool,
}

impl Packing {
    pub fn invalidate(&mut self) {
        self.settled = false;
    }

    /// Takes back every place.
    pub fn clear(&mut self) {
        self.rows.clear();
        self.taken.clear();
        self.places.clear();
        self.invalidate();
    }

    /// Frees a row's place, if it has one.
    pub fn remove(&mut self, row: usize) {
        if let Some(place) = self.places.get_mut(row).and_then(Option::take) {
            self.rows[place as usize] = None;
            self.taken[place as usize / 64] &= !(1 << (place % 64));
        }
        self.invalidate();
    }

    /// Takes back the places of those who are no longer shown, and gives the lowest to newcomers.
    pub fn settle(&mut self, alive: &[u64], details: &Details) {
        if self.settled {
            return;
        }
        for word in 0..self.taken.len() {
            let rows = Bits(self.taken[word]).map(|bit| word * 64 + bit);
            for place in rows {
                let row = self.rows[place].map(|row| row as usize);
                let hidden = row.filter(|&row| details.level(row).detail.interval() == 0);
                hidden.into_iter().for_each(|row| self.remove(row));
            }
        }
        self.places.resize(alive.len() * 64, None);
        let mut word = 0;
        for (block, shown) in details.shown(alive).enumerate() {
            for row in Bits(shown).map(|bit| block * 64 + bit) {
                if self.places[row].is_none() {
                    word += self.taken[word..].iter().take_while(|&&taken| taken == !0).count();
                    self.taken.resize(self.taken.len().max(word + 1), 0);
                    let place = word * 64 + self.taken[word].trailing_ones() as usize;
                    self.taken[word] |= 1 << (place % 64);
                    put(&mut self.rows, place, Some(row as u32));
                    self.places[row] = Some(place as u32);
                }
            }
        }
        self.settled = true;
    }

    #[inline]
    pub fn place(&self, row: usize) -> Option<usize> {
        self.places.get(row).copied().flatten().map(|place| place as usize)
    }

    pub fn heap_bytes(&self) -> usize {
        flat(&self.rows) + flat(&self.taken) + flat(&self.places)
    }
}
