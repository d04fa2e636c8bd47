//! Generational handles to the rows of plain-data columns.

mod persist;
mod shared;

use std::fmt;

use bytemuck::{Pod, Zeroable};

pub(crate) use self::shared::SharedRows;
use crate::Executor;
use crate::heap::flat;
pub(crate) use crate::simd::masks::Bits;

/// Where a family's number lies in a generation.
const FAMILY_SHIFT: u32 = 24;

/// Names a character or agent: its row, and which of that row's occupants it is.
///
/// The default, all zero bits, is [`Handle::NONE`].
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Pod, Zeroable)]
#[repr(C)]
pub struct Handle {
    row: u32,
    generation: u32,
}

impl Handle {
    /// A handle that is never alive.
    pub const NONE: Self = Self { row: 0, generation: 0 };

    /// Another that is never alive, for where [`Handle::NONE`] means that nobody was named.
    pub(crate) const GONE: Self = Self { row: u32::MAX, generation: 0 };

    /// The index into every column and output buffer. It never changes while the handle lives.
    #[inline]
    pub fn row(self) -> usize {
        self.row as usize
    }

    /// The [family](Rows::join_family) of the rows that it is from, if they have one. In a world, that
    /// is the number of the character's kind.
    #[inline]
    pub fn family(self) -> u8 {
        (self.generation >> FAMILY_SHIFT) as u8
    }

    /// The same row and occupant in another family.
    pub(crate) fn in_family(self, family: u8) -> Self {
        let occupant = self.generation % (1 << FAMILY_SHIFT);
        Self { generation: u32::from(family) << FAMILY_SHIFT | occupant, ..self }
    }

    /// The handle as one number, for storing outside Rust. [`Handle::NONE`] is 0.
    #[inline]
    pub fn to_bits(self) -> u64 {
        u64::from(self.generation) << 32 | u64::from(self.row)
    }

    /// The inverse of [`Handle::to_bits`].
    #[inline]
    pub fn from_bits(bits: u64) -> Self {
        Self { row: bits as u32, generation: (bits >> 32) as u32 }
    }
}

impl fmt::Debug for Handle {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let family = if self.family() == 0 { String::new() } else { format!("{}:", self.family()) };
        write!(f, "{family}{}v{}", self.row, self.generation % (1 << FAMILY_SHIFT))
    }
}

/// The handle's owner has been despawned, or never existed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("handle {handle:?} is not alive")]
#[non_exhaustive]
pub struct StaleHandle {
    /// The handle that was refused.
    pub handle: Handle,
}

/// Handles have been given out, so it is too late to change their family.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("something has been spawned in it already")]
#[non_exhaustive]
pub struct HasSpawned;

/// Hands out rows, the lowest free one first.
///
/// Two `Rows` that see the same spawns and despawns give the same handles, so subsystems that are
/// spawned into together agree on each character's row.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Rows {
    /// Of the present or latest occupant; never 0.
    generations: Vec<u32>,
    alive: Vec<u64>,
    alive_count: usize,
    /// Bit `w` is set when `alive[w]` has a row that was freed.
    reusable: Vec<u64>,
    family: Option<u8>,
}

impl Rows {
    const EMPTY: Self = Self {
        generations: Vec::new(),
        alive: Vec::new(),
        alive_count: 0,
        reusable: Vec::new(),
        family: None,
    };

    /// No rows.
    pub fn new() -> Self {
        Self::default()
    }

    /// Makes its handles differ from those of every other family. A row's handles then repeat after
    /// 2^24 - 1 occupants, and not after 2^32 - 1.
    ///
    /// # Errors
    /// Something has been spawned in it.
    pub fn join_family(&mut self, family: u8) -> Result<(), HasSpawned> {
        if self.row_count() > 0 {
            return Err(HasSpawned);
        }
        self.family = Some(family);
        Ok(())
    }

    fn first_generation(&self) -> u32 {
        u32::from(self.family.unwrap_or(0)) << FAMILY_SHIFT | 1
    }

    /// Takes the lowest free row.
    ///
    /// # Panics
    /// When 2^32 rows are alive.
    pub fn spawn(&mut self) -> Handle {
        let row = self.reuse().unwrap_or_else(|| self.grow());
        self.alive[row / 64] |= 1 << (row % 64);
        self.alive_count += 1;
        Handle { row: row as u32, generation: self.generations[row] }
    }

    fn reuse(&mut self) -> Option<usize> {
        if self.alive_count == self.generations.len() {
            return None;
        }
        let word = set_bits(&self.reusable).next()?;
        let row = word * 64 + self.alive[word].trailing_ones() as usize;
        let next_free = word * 64 + (self.alive[word] | 1 << (row % 64)).trailing_ones() as usize;
        if next_free >= self.generations.len().min(word * 64 + 64) {
            self.reusable[word / 64] &= !(1 << (word % 64));
        }
        let counter = if self.family.is_some() { (1 << FAMILY_SHIFT) - 1 } else { u32::MAX };
        let last = self.generations[row];
        self.generations[row] =
            if last & counter == counter { self.first_generation() } else { last + 1 };
        Some(row)
    }

    fn grow(&mut self) -> usize {
        let row = self.generations.len();
        assert!(u32::try_from(row).is_ok(), "more than 2^32 rows");
        self.generations.push(self.first_generation());
        self.alive.resize(row / 64 + 1, 0);
        self.reusable.resize(row / (64 * 64) + 1, 0);
        row
    }

    /// Frees the handle's row, and returns that row.
    ///
    /// # Errors
    /// The handle is not alive.
    pub fn despawn(&mut self, handle: Handle) -> Result<usize, StaleHandle> {
        let row = self.row(handle)?;
        let word = row / 64;
        self.alive[word] &= !(1 << (row % 64));
        self.reusable[word / 64] |= 1 << (word % 64);
        self.alive_count -= 1;
        Ok(row)
    }

    /// The handle's row.
    ///
    /// # Errors
    /// The handle is not alive.
    #[inline]
    pub fn row(&self, handle: Handle) -> Result<usize, StaleHandle> {
        if self.contains(handle) { Ok(handle.row()) } else { Err(StaleHandle { handle }) }
    }

    /// Whether the handle is alive.
    #[inline]
    pub fn contains(&self, handle: Handle) -> bool {
        self.handle(handle.row()) == Some(handle)
    }

    /// The handle of the row's occupant, if it has one.
    #[inline]
    pub fn handle(&self, row: usize) -> Option<Handle> {
        let generation = *self.generations.get(row)?;
        has_bit(&self.alive, row).then_some(Handle { row: row as u32, generation })
    }

    /// Appends those of some rows that are in use: bit `i` of `rows` stands for row `first + i`.
    #[inline]
    pub(crate) fn extend_handles(&self, first: usize, rows: u64, handles: &mut Vec<Handle>) {
        let (generations, mut left) = (&self.generations[first..], rows);
        handles.extend((0..rows.count_ones()).map(|_| {
            let at = left.trailing_zeros() as usize;
            left &= left - 1;
            Handle { row: (first + at) as u32, generation: generations[at] }
        }));
    }

    /// The living handles, in row order.
    pub fn handles(&self) -> impl Iterator<Item = Handle> + '_ {
        set_bits(&self.alive)
            .map(|row| Handle { row: row as u32, generation: self.generations[row] })
    }

    /// How many rows are in use.
    #[inline]
    pub fn alive_count(&self) -> usize {
        self.alive_count
    }

    /// The length of every column: rows in use and free ones.
    #[inline]
    pub fn row_count(&self) -> usize {
        self.generations.len()
    }

    /// How many rows each task should take: a multiple of `least`, the number of the living that is
    /// worth waking a thread for.
    pub(crate) fn task_size(&self, executor: &Executor, least: usize) -> usize {
        if self.alive_count / 2 < least {
            return self.row_count().max(1).next_multiple_of(least);
        }
        executor.task_size(self.row_count(), least)
    }

    /// The bytes that it holds on the heap.
    pub fn heap_bytes(&self) -> usize {
        flat(&self.generations) + flat(&self.alive) + flat(&self.reusable)
    }

    /// Bit `row % 64` of word `row / 64` is set while the row is in use.
    #[inline]
    pub fn alive_mask(&self) -> &[u64] {
        &self.alive
    }
}

impl Clone for Rows {
    fn clone(&self) -> Self {
        let mut clone = Self::default();
        clone.clone_from(self);
        clone
    }

    /// Keeps its buffers.
    fn clone_from(&mut self, source: &Self) {
        self.generations.clone_from(&source.generations);
        self.alive.clone_from(&source.alive);
        self.reusable.clone_from(&source.reusable);
        (self.alive_count, self.family) = (source.alive_count, source.family);
    }
}

/// The positions of the set bits of a bit set, lowest first.
#[inline]
pub(crate) fn set_bits(words: &[u64]) -> impl Iterator<Item = usize> + '_ {
    words.iter().enumerate().flat_map(|(word, &bits)| Bits(bits).map(move |bit| word * 64 + bit))
}

/// Whether a bit of a bit set is set.
#[inline(always)]
pub(crate) fn has_bit(words: &[u64], bit: usize) -> bool {
    words[bit / 64] >> (bit % 64) & 1 == 1
}

/// The same for a bit set that may end before the bit.
#[inline(always)]
pub(crate) fn has_bit_within(words: &[u64], bit: usize) -> bool {
    words.get(bit / 64).is_some_and(|word| word >> (bit % 64) & 1 == 1)
}

/// Sets or clears a bit. The bit set grows to hold one that is set.
#[inline]
pub(crate) fn set_bit(words: &mut Vec<u64>, bit: usize, on: bool) {
    if on && bit / 64 >= words.len() {
        words.resize(bit / 64 + 1, 0);
    }
    if let Some(word) = words.get_mut(bit / 64) {
        *word = *word & !(1 << (bit % 64)) | u64::from(on) << (bit % 64);
    }
}

/// Stores the value of a row that [`Rows::spawn`] just gave out.
pub(crate) fn put<T>(column: &mut Vec<T>, row: usize, value: T) {
    if row == column.len() { column.push(value) } else { column[row] = value }
}
