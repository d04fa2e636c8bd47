//! Columns as their differences from an earlier copy, word by word.

use super::strided::Strided;
use crate::Handle;
use crate::math::Affine;
use crate::rows::{Bits, set_bits};

/// What a column holds for a character.
pub(crate) trait Cell: Clone + Send + Sync {
    /// What a new character has.
    fn blank() -> Self;

    /// Appends how it differs from `base`, and says whether it does.
    fn diff(&self, base: &Self, out: &mut Vec<u32>) -> bool;

    /// Takes off `words` what [`Cell::diff`] appended, and turns its `base` into that cell.
    fn patch(&mut self, words: &mut &[u32]);

    fn heap_bytes(&self) -> usize {
        0
    }
}

/// Appends a mask of the words that differ, and then those words. `N` is at most 32.
#[inline(always)]
pub(super) fn diff_words<const N: usize>(
    now: [u32; N],
    base: [u32; N],
    out: &mut Vec<u32>,
) -> bool {
    let changed = (0..N).fold(0, |mask, word| mask | u32::from(now[word] != base[word]) << word);
    out.push(changed);
    Bits(changed.into()).for_each(|word| out.push(now[word]));
    changed != 0
}

/// The inverse of [`diff_words`].
#[inline(always)]
pub(super) fn patch_words<const N: usize>(mut base: [u32; N], words: &mut &[u32]) -> [u32; N] {
    Bits(next(words).into()).for_each(|word| base[word] = next(words));
    base
}

#[inline(always)]
pub(super) fn next(words: &mut &[u32]) -> u32 {
    *words.split_off_first().expect("it was encoded")
}

/// A [`Cell`] that is a fixed number of words, with the conversions to them and back.
macro_rules! cell {
    ($type:ty = $blank:expr, $words:literal, $to:expr, $from:expr) => {
        impl $crate::animation::playback::delta::Cell for $type {
            #[inline(always)]
            fn blank() -> Self {
                $blank
            }

            #[inline(always)]
            fn diff(&self, base: &Self, out: &mut Vec<u32>) -> bool {
                let to: fn(Self) -> [u32; $words] = $to;
                $crate::animation::playback::delta::diff_words(to(*self), to(*base), out)
            }

            #[inline(always)]
            fn patch(&mut self, words: &mut &[u32]) {
                let (to, from): (fn(Self) -> [u32; $words], fn([u32; $words]) -> Self) =
                    ($to, $from);
                *self = from($crate::animation::playback::delta::patch_words(to(*self), words));
            }
        }
    };
}
pub(crate) use cell;

cell!(f32 = 0.0, 1, bytemuck::cast, bytemuck::cast);
cell!(u32 = 0, 1, bytemuck::cast, bytemuck::cast);
cell!(u16 = 0, 1, |count| [count.into()], |[count]| count as u16);
cell!(Handle = Handle::NONE, 2, bytemuck::cast, bytemuck::cast);
cell!(Affine = Affine::IDENTITY, 12, bytemuck::cast, bytemuck::cast);

/// For each block of 64 that has any of `rows`: a mask of those that differ from `base`, and then
/// their cells' differences. `base` has the rows, and is at least as wide.
pub(crate) fn encode<T: Cell>(
    now: &Strided<T>,
    base: &Strided<T>,
    rows: &[u64],
    out: &mut Vec<u32>,
) {
    let blank = T::blank();
    for (block, &rows) in
        rows.iter().enumerate().filter(|(_, rows)| **rows != 0 && base.width() > 0)
    {
        let (mask_at, mut changed) = (out.len(), 0u64);
        out.extend([0; 2]);
        for bit in Bits(rows) {
            let (row, start, mut differs) = (block * 64 + bit, out.len(), false);
            let mut now = now.row(row).iter();
            for base in base.row(row) {
                differs |= now.next().unwrap_or(&blank).diff(base, out);
            }
            if differs { changed |= 1 << bit } else { out.truncate(start) }
        }
        out[mask_at..][..2].copy_from_slice(&[changed as u32, (changed >> 32) as u32]);
    }
}

/// The inverse of [`encode`]. `into` has the rows, and is at least as wide as `base`.
pub(crate) fn decode<T: Cell>(
    into: &mut Strided<T>,
    base: &Strided<T>,
    rows: &[u64],
    words: &mut &[u32],
) {
    into.view().copy(base, 0, rows);
    for (block, _) in rows.iter().enumerate().filter(|(_, rows)| **rows != 0 && base.width() > 0) {
        let changed = u64::from(next(words)) | u64::from(next(words)) << 32;
        for row in set_bits(&[changed]).map(|bit| block * 64 + bit) {
            into.row_mut(row)[..base.width()].iter_mut().for_each(|cell| cell.patch(words));
        }
    }
}

/// Whether two rows have the same bits. Cells that one lacks count as blank.
pub(super) fn are_same<T: Cell>(a: &[T], b: &[T], spare: &mut Vec<u32>) -> bool {
    let blank = T::blank();
    spare.clear();
    let cell = |row: &[T], at: usize| row.get(at).unwrap_or(&blank).clone();
    !(0..a.len().max(b.len())).any(|at| cell(a, at).diff(&cell(b, at), spare))
}
