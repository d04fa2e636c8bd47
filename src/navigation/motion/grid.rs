//! The solid movers, sorted by counting into rows of narrow cells, so that those of a vector are neighbours.
//!
//! The grid wraps round, so it has no bounds, and neither outliers nor empty land cost anything.

use std::ops::Range;

use super::{Block, greater, lesser};
use crate::heap::flat;
use crate::rows::Bits;
use crate::simd::{BLOCK, Real};

/// Cells along a row, for each width of a row.
const NARROW: f32 = 4.0;
/// Searches reach this much further than they need, which covers all rounding.
const MARGIN: f32 = 1.02;

/// That of a row which is not solid.
const NO_SLOT: u32 = u32::MAX;
/// Added to a number, it leaves the nearest integer in the low bits.
const ROUNDER: f32 = 12_582_912.0;

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Tiling {
    /// Cells in a unit along X and Z, and the bits of their numbers.
    scales: [f32; 2],
    bits: [u32; 2],
}

impl Tiling {
    /// For so many discs, most of which matter to each other within `range`.
    pub fn new(count: usize, range: f32) -> Self {
        let (bits, rows) =
            ((2 * count).next_power_of_two().ilog2().max(4), 1.0 / (range * MARGIN * 1.001));
        Self { scales: [NARROW * rows, rows], bits: [bits.div_ceil(2) + 1, bits / 2 - 1] }
    }

    /// Finds the cell of each of a block's rows.
    #[inline(always)]
    pub fn find_cells(self, block: &Block, slots: &mut [u32; BLOCK]) {
        // The number is in the low bits of a float.
        let number = |place: f32, axis: usize| {
            let (place, last) = (place * self.scales[axis], (1 << 19) as f32);
            let place = place.magnitude().select_less(last, place, last.flip_sign(place));
            (place + ROUNDER).to_bits() & ((1 << self.bits[axis]) - 1)
        };
        let [xs, zs] = &block.places;
        for (slot, (&x, &z)) in slots.iter_mut().zip(xs.iter().zip(zs)) {
            *slot = number(x, 0) | number(z, 1) << self.bits[0];
        }
        Bits(!block.solid).for_each(|at| slots[at] = NO_SLOT);
    }

    #[inline(always)]
    pub fn row(self, cell: u32) -> u32 {
        cell >> self.bits[0]
    }

    #[inline(always)]
    pub fn column(self, cell: u32) -> u32 {
        cell & ((1 << self.bits[0]) - 1)
    }

    /// How many cells away along an axis something at this distance can be.
    #[inline(always)]
    pub fn cells_in(self, distance: f32, axis: usize) -> u32 {
        // Half a cell more, rounded to the nearest, is never too few.
        let cells = lesser(distance * MARGIN * self.scales[axis], (1 << 20) as f32);
        (cells + 0.5 + ROUNDER).to_bits() & ((1 << 21) - 1)
    }

    /// The numbers along an axis from `first - reach` to `last + reach`, each once and in ascending order.
    #[inline(always)]
    pub fn around(self, [first, last]: [u32; 2], reach: u32, axis: usize) -> [Range<u32>; 2] {
        let count = 1 << self.bits[axis];
        let (start, len) = (first.wrapping_sub(reach) & (count - 1), last - first + 1 + 2 * reach);
        match len >= count {
            true => [0..0, 0..count],
            false => [0..(start + len).saturating_sub(count), start..count.min(start + len)],
        }
    }
}

/// A disc's place among the blocks, and its cell.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Entry {
    pub source: u32,
    pub cell: u32,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Grid {
    pub tiling: Tiling,
    /// By cell, and then by source.
    pub entries: Vec<Entry>,
    /// Where each cell's entries start. One more closes the last.
    starts: Vec<u32>,
    /// The greatest swept radius in each row, and in all.
    pub row_bounds: Vec<f32>,
    pub bound: f32,
}

impl Grid {
    pub fn reserve(&mut self, count: usize) {
        self.entries.resize(count, Entry::default());
        self.starts.resize((2 * count).next_power_of_two() + 2, 0);
    }

    /// Begins a sort. Every block is counted, and then every block is placed, in ascending order. Each row starts with `bound`.
    pub fn clear(&mut self, tiling: Tiling, count: usize, bound: f32) {
        self.tiling = tiling;
        self.entries.resize(count, Entry::default());
        self.starts.clear();
        self.starts.resize((1 << (tiling.bits[0] + tiling.bits[1])) + 2, 0);
        self.row_bounds.clear();
        self.row_bounds.resize(1 << tiling.bits[1], bound);
    }

    pub fn count(&mut self, cells: &[u32]) {
        let counts = &mut self.starts[2..];
        for &cell in cells {
            counts.get_mut(cell as usize).into_iter().for_each(|count| *count += 1);
        }
    }

    /// Has the bounds of rows hold a block's.
    pub fn widen(&mut self, block: &Block, cells: &[u32; BLOCK]) {
        for at in Bits(block.solid) {
            let bound = &mut self.row_bounds[self.tiling.row(cells[at]) as usize];
            *bound = greater(block.bounds[at], *bound);
        }
    }

    /// Comes between counting and placing.
    pub fn sum(&mut self) {
        let mut sum = 0;
        for start in &mut self.starts {
            sum += *start;
            *start = sum;
        }
        self.bound = self.row_bounds.iter().fold(0.0, |most, &own| greater(own, most));
    }

    /// Turns slots from cells into indices of entries. `first` is the source of the first.
    pub fn place(&mut self, slots: &mut [u32], first: usize) {
        // Each cell's counter ends where the next cell starts.
        let (next, entries) = (&mut self.starts[1..], &mut self.entries[..]);
        for (source, slot) in (first as u32..).zip(slots) {
            if let Some(next) = next.get_mut(*slot as usize) {
                entries[*next as usize] = Entry { source, cell: *slot };
                (*slot, *next) = (*next, *next + 1);
            }
        }
    }

    /// The indices of the entries in some cells of a row.
    #[inline(always)]
    pub fn span(&self, row: u32, columns: Range<u32>) -> Range<usize> {
        let start =
            |column: u32| self.starts[((row << self.tiling.bits[0]) + column) as usize] as usize;
        start(columns.start)..start(columns.end)
    }

    /// The entries of a row that may be within a range, and their own bounds, of some columns.
    #[inline(always)]
    pub fn spans(&self, row: u32, columns: [u32; 2], range: f32) -> [Range<usize>; 2] {
        let reach = self.tiling.cells_in(range + self.row_bounds[row as usize], 0);
        let [low, high] = self.tiling.around(columns, reach, 0);
        [if low.is_empty() { 0..0 } else { self.span(row, low) }, self.span(row, high)]
    }

    /// Whether the second row may have any such, for a place in the first.
    pub fn is_near(&self, [from, row]: [u32; 2], range: f32) -> bool {
        let reach = self.tiling.cells_in(range + self.row_bounds[row as usize], 1);
        self.tiling.around([from; 2], reach, 1).iter().any(|rows| rows.contains(&row))
    }

    pub fn heap_bytes(&self) -> usize {
        flat(&self.entries) + flat(&self.starts) + flat(&self.row_bounds)
    }
}
