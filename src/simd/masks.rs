//! From 64 rows of a column to one bit for each, and back.

use std::any::Any;

use bytemuck::cast;
use wide::u8x16;

use super::{Kernel, Lanes};

/// The positions of a word's set bits, lowest first.
#[derive(Clone, Copy)]
pub(crate) struct Bits(pub u64);

impl Iterator for Bits {
    type Item = usize;

    #[inline(always)]
    fn next(&mut self) -> Option<usize> {
        let bit = (self.0 != 0).then(|| self.0.trailing_zeros() as usize);
        self.0 &= self.0.wrapping_sub(1);
        bit
    }
}

/// One side of a comparison of 64 rows: a column, or one value for all.
pub(crate) trait Side: Copy {
    fn lanes<L: Lanes>(self, first: usize) -> L;
}

impl Side for &[f32; 64] {
    #[inline(always)]
    fn lanes<L: Lanes>(self, first: usize) -> L {
        L::load(&self[first..])
    }
}

impl Side for f32 {
    #[inline(always)]
    fn lanes<L: Lanes>(self, _: usize) -> L {
        L::splat(self)
    }
}

/// Sets bit `i` where `low < high`, or `low <= high`, in row `i`.
#[inline(always)]
pub(crate) fn below<L: Lanes>(low: impl Side, high: impl Side, or_equal: bool) -> u64 {
    let mut mask = 0;
    if or_equal {
        for first in (0..64).step_by(L::WIDTH) {
            mask |= low.lanes::<L>(first).less_equal_bits(high.lanes(first)) << first;
        }
    } else {
        for first in (0..64).step_by(L::WIDTH) {
            mask |= low.lanes::<L>(first).less_bits(high.lanes(first)) << first;
        }
    }
    mask
}

/// [`below`] as a kernel of its own. `FLIPPED` exchanges the two sides.
pub(crate) struct Compare<'a, const OR_EQUAL: bool, const FLIPPED: bool> {
    pub values: &'a [f32; 64],
    pub limit: f32,
}

impl<const OR_EQUAL: bool, const FLIPPED: bool> Kernel for Compare<'_, OR_EQUAL, FLIPPED> {
    type Output = u64;

    #[inline(always)]
    fn run<L: Lanes>(self) -> u64 {
        let Self { values, limit } = self;
        if FLIPPED {
            below::<L>(limit, values, OR_EQUAL)
        } else {
            below::<L>(values, limit, OR_EQUAL)
        }
    }
}

/// Bit `i` is `flags[i]`.
#[inline(always)]
pub(crate) fn pack(flags: &[bool; 64]) -> u64 {
    let (quarters, _) = bytemuck::cast_slice::<bool, u8>(flags).as_chunks();
    let mut unset = 0;
    for (index, &quarter) in quarters.iter().enumerate() {
        let bits = u8x16::new(quarter).cmp_eq(u8x16::splat(0)).move_mask() as u16;
        unset |= u64::from(bits) << (index * 16);
    }
    !unset
}

/// Stores `value` in `cells[i]` where bit `i` is set.
#[inline(always)]
pub(crate) fn fill_any<T: Clone + 'static>(cells: &mut [T; 64], mask: u64, value: T) {
    let byte = (&value as &dyn Any).downcast_ref();
    match byte.zip((&mut *cells as &mut dyn Any).downcast_mut()) {
        Some((&byte, bytes)) => fill(bytes, mask, byte),
        None => Bits(mask).for_each(|row| cells[row] = value.clone()),
    }
}

/// Stores `value` in `bytes[i]` where bit `i` is set.
#[inline(always)]
pub(crate) fn fill(bytes: &mut [u8; 64], mask: u64, value: u8) {
    let own_bit = u8x16::new([1, 2, 4, 8, 16, 32, 64, 128, 1, 2, 4, 8, 16, 32, 64, 128]);
    // Doubling every byte three times puts byte `i / 8` of the mask at position `i`.
    let [twice, _] = double(cast([mask.to_le(), 0]));
    let [low, high] = double(twice);
    let spread = [double(low), double(high)];
    for (quarter, &bits) in bytes.as_chunks_mut().0.iter_mut().zip(spread.as_flattened()) {
        let chosen = (bits & own_bit).cmp_eq(own_bit);
        *quarter = chosen.blend(u8x16::splat(value), u8x16::new(*quarter)).to_array();
    }
}

#[inline(always)]
fn double(bytes: u8x16) -> [u8x16; 2] {
    [u8x16::unpack_low(bytes, bytes), u8x16::unpack_high(bytes, bytes)]
}
