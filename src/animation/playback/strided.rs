//! Columns whose width a crowd's definitions decide.

use std::ops::{Deref, DerefMut};

use super::delta::Cell;
use crate::heap::{make_room, nested};
use crate::rows::set_bits;

/// The same number of cells for each row. With none, it costs nothing.
///
/// It derefs to all of its cells, so one with a width of 1 is indexed by row.
#[derive(Clone, Debug)]
pub(crate) struct Strided<T> {
    width: usize,
    cells: Vec<T>,
}

impl<T> Default for Strided<T> {
    fn default() -> Self {
        Self { width: 0, cells: Vec::new() }
    }
}

impl<T> Deref for Strided<T> {
    type Target = [T];

    #[inline(always)]
    fn deref(&self) -> &[T] {
        &self.cells
    }
}

impl<T> DerefMut for Strided<T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [T] {
        &mut self.cells
    }
}

impl<T: Cell> Strided<T> {
    #[inline(always)]
    pub fn width(&self) -> usize {
        self.width
    }

    /// Gives each of `rows` rows at least `width` cells.
    pub fn widen(&mut self, width: usize, rows: usize) {
        if width > self.width {
            let mut cells = vec![T::blank(); width * rows];
            for (row, wide) in cells.chunks_exact_mut(width).enumerate() {
                wide[..self.width].clone_from_slice(self.row(row));
            }
            *self = Self { width, cells };
        }
    }

    /// New rows are blank.
    pub fn resize(&mut self, rows: usize) {
        make_room(&mut self.cells, rows * self.width);
        self.cells.resize(rows * self.width, T::blank());
    }

    pub fn reset(&mut self, row: usize) {
        self.row_mut(row).fill(T::blank());
    }

    /// Leaves exactly `rows` rows, all blank. Cells keep the memory that they own.
    pub fn blank(&mut self, rows: usize) {
        let blank = T::blank();
        self.cells.truncate(rows * self.width);
        self.cells.iter_mut().for_each(|cell| cell.clone_from(&blank));
        self.resize(rows);
    }

    #[inline(always)]
    pub fn row(&self, row: usize) -> &[T] {
        &self.cells[row * self.width..][..self.width]
    }

    #[inline(always)]
    pub fn row_mut(&mut self, row: usize) -> &mut [T] {
        &mut self.cells[row * self.width..][..self.width]
    }

    #[inline(always)]
    pub fn view(&mut self) -> StridedMut<'_, T> {
        StridedMut { width: self.width, cells: &mut self.cells }
    }

    pub fn heap_bytes(&self) -> usize {
        nested(&self.cells, T::heap_bytes)
    }
}

/// Some neighbouring rows of a [`Strided`].
#[derive(Debug)]
pub(crate) struct StridedMut<'a, T> {
    width: usize,
    pub cells: &'a mut [T],
}

impl<T: Cell> StridedMut<'_, T> {
    #[inline(always)]
    pub fn width(&self) -> usize {
        self.width
    }

    #[inline(always)]
    pub fn row(&self, row: usize) -> &[T] {
        &self.cells[row * self.width..][..self.width]
    }

    #[inline(always)]
    pub fn row_mut(&mut self, row: usize) -> &mut [T] {
        &mut self.cells[row * self.width..][..self.width]
    }

    #[inline(always)]
    pub fn reborrow(&mut self) -> StridedMut<'_, T> {
        StridedMut { width: self.width, cells: self.cells }
    }

    /// Cuts off the first rows.
    #[inline(always)]
    pub fn take(&mut self, rows: usize) -> Self {
        let cells;
        (cells, self.cells) = std::mem::take(&mut self.cells).split_at_mut(rows * self.width);
        Self { width: self.width, cells }
    }

    /// Copies some rows of `from`, where these start at row `first`. Cells that it lacks become blank.
    #[inline(always)]
    pub fn copy(&mut self, from: &Strided<T>, first: usize, rows: &[u64]) {
        match (self.width, from.width) {
            (0, _) => {}
            (1, 1) => set_bits(rows).for_each(|row| self.cells[row].clone_from(&from[first + row])),
            _ => set_bits(rows).for_each(|row| {
                let (cells, mut from) = (self.row_mut(row), from.row(first + row).iter());
                cells.iter_mut().for_each(|cell| match from.next() {
                    Some(from) => cell.clone_from(from),
                    None => *cell = T::blank(),
                });
            }),
        }
    }
}
