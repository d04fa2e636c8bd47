//! Sorts items along a Morton curve, so that halving space is cutting a run of them in two.

use std::ops::Range;

use super::axes;
use crate::heap::flat;
use crate::math::{Aabb, Vec3};

/// Bits of a cell's number on each axis, and of a digit of the sort.
const BITS: u32 = 11;
const CELLS: usize = 1 << BITS;
/// An entry is a cell's code above an item's index.
const INDEX_BITS: u32 = 64 - 3 * BITS;
/// Fewer entries than this sort faster by comparison.
const LEAST_FOR_RADIX: usize = 400;

/// Each number with two zeros after every bit.
static SPREAD: [u32; CELLS] = {
    let mut table = [0; CELLS];
    let mut cell = 1;
    while cell < CELLS {
        table[cell] = table[cell / 2] << 3 | cell as u32 & 1;
        cell += 1;
    }
    table
};

#[derive(Clone, Debug, Default)]
pub(super) struct Curve {
    entries: Vec<u64>,
    spare: Vec<u64>,
}

impl Curve {
    /// Starts again with these items, in ascending order. All are in one cell until it is cut.
    pub fn reset(&mut self, items: impl Iterator<Item = usize>) {
        self.entries.clear();
        self.entries.extend(items.map(|item| item as u64));
        self.spare.resize(self.entries.len(), 0);
    }

    pub fn heap_bytes(&self) -> usize {
        flat(&self.entries) + flat(&self.spare)
    }

    pub fn len(&self) -> usize {
        self.entries.len()
    }

    #[inline]
    pub fn items(&self, run: Range<usize>) -> impl Iterator<Item = usize> {
        self.entries[run].iter().map(|&entry| item(entry))
    }

    /// Where to cut a run of two or more so that a plane lies between the parts.
    ///
    /// A run within one cell gets a grid of its own first. That is how a cluster, or a crowd with
    /// a far outlier, is divided as finely as an even crowd.
    #[inline]
    pub fn cut(&mut self, run: Range<usize>, centers: &[Vec3]) -> usize {
        let entries = &mut self.entries[run.clone()];
        let differing = |entries: &[u64]| entries[0] ^ entries[entries.len() - 1];
        if differing(entries) >> INDEX_BITS == 0 {
            arrange(entries, &mut self.spare[run.clone()], centers);
        }
        let bit = 1 << differing(entries).ilog2();
        run.start + entries.partition_point(|entry| entry & bit == 0)
    }
}

#[inline(always)]
fn item(entry: u64) -> usize {
    (entry & ((1 << INDEX_BITS) - 1)) as usize
}

/// Codes entries by a grid of cubes over their own bounds, and sorts them.
fn arrange(entries: &mut [u64], spare: &mut [u64], centers: &[Vec3]) {
    let bounds = Aabb::from_points(entries.iter().map(|&entry| centers[item(entry)]));
    // In `f64`, the size of no set of `f32` points overflows, and nor does its reciprocal.
    let offset =
        |point: Vec3, axis| f64::from(axes(point)[axis]) - f64::from(axes(bounds.min)[axis]);
    let size = (0..3).map(|axis| offset(bounds.max, axis)).fold(0.0, f64::max);
    if size == 0.0 {
        // Items that coincide stay in order of index, and are cut by their place in it.
        for (place, entry) in entries.iter_mut().enumerate() {
            *entry = (place as u64) << INDEX_BITS | item(*entry) as u64;
        }
        return;
    }
    let scale = (CELLS - 1) as f64 / size;
    // Adding 2^52 leaves the nearest whole number in the low bits.
    let cell = |offset: f64| (offset * scale + (1u64 << 52) as f64).to_bits() as usize % CELLS;
    let coded = |entry: u64| {
        let center = centers[item(entry)];
        let spread = |axis| u64::from(SPREAD[cell(offset(center, axis))]);
        (spread(0) << 2 | spread(2) << 1 | spread(1)) << INDEX_BITS | item(entry) as u64
    };
    if entries.len() < LEAST_FOR_RADIX {
        entries.iter_mut().for_each(|entry| *entry = coded(*entry));
        return entries.sort_unstable();
    }
    let mut counts = [[0; CELLS]; 3];
    for (slot, &entry) in spare.iter_mut().zip(&*entries) {
        *slot = coded(entry);
        (0..3).for_each(|place| counts[place][digit(*slot, place)] += 1);
    }
    distribute(spare, entries, &mut counts[0], 0);
    distribute(entries, spare, &mut counts[1], 1);
    distribute(spare, entries, &mut counts[2], 2);
}

#[inline(always)]
fn digit(entry: u64, place: usize) -> usize {
    (entry >> (INDEX_BITS + BITS * place as u32)) as usize % CELLS
}

/// One pass of a stable radix sort.
#[inline(always)]
fn distribute(from: &[u64], to: &mut [u64], counts: &mut [u32; CELLS], place: usize) {
    let mut start = 0;
    for count in counts.iter_mut() {
        start += std::mem::replace(count, start);
    }
    for &entry in from {
        let next = &mut counts[digit(entry, place)];
        to[*next as usize] = entry;
        *next += 1;
    }
}
