//! The columns of one population of movers, as a step borrows them.

use super::mover::{Mover, Tie};
use super::route::Route;
use crate::math::{Affine, Vec2};
use crate::simd::BLOCK;
use crate::{Handle, Rows};

/// A step's troops are in the order of their handles' families. One with no movers is there to be followed.
#[derive(Debug, Default)]
pub(crate) struct Troop<'a> {
    pub rows: Option<&'a Rows>,
    /// The row that the columns start at, which is a multiple of 64.
    pub first: usize,
    pub roots: &'a mut [Affine],
    pub movers: &'a mut [Mover],
    pub ties: &'a [Tie],
    /// It is empty unless there is a level.
    pub routes: &'a mut [Route],
    pub gauges: Gauges<'a>,
    /// What root motion adds in this step, by ascending row.
    pub shoves: &'a [(u32, Vec2)],
}

/// Where each mover's real velocity is written for its animation, in the units of its model.
#[derive(Debug, Default)]
pub(crate) struct Gauges<'a> {
    pub cells: &'a mut [f32],
    /// Cells in a row.
    pub width: usize,
    /// Those that get its speed, its velocity to the left, and its velocity ahead.
    pub columns: [Option<usize>; 3],
}

impl<'a> Troop<'a> {
    /// `row` counts from the first of these, and is in use.
    #[inline]
    pub(super) fn handle(&self, row: usize) -> Handle {
        self.rows.and_then(|rows| rows.handle(self.first + row)).unwrap_or(Handle::NONE)
    }

    /// A bit for each of its rows that is in use.
    #[inline]
    pub(super) fn alive(&self) -> &'a [u64] {
        let all = self.rows.map_or(&[][..], Rows::alive_mask);
        &all[self.first / BLOCK..][..self.movers.len().div_ceil(BLOCK)]
    }

    /// Its movers in parts of `rows` rows, which is a multiple of 64.
    pub(super) fn parts(&mut self, rows: usize) -> impl Iterator<Item = Troop<'_>> + Send {
        let Gauges { cells, width, columns } = &mut self.gauges;
        let (mut cells, width, columns) = (&mut **cells, *width, *columns);
        let (mut routes, mut shoves, all) = (&mut *self.routes, self.shoves, self.rows);
        let parts = self.movers.chunks_mut(rows).zip(self.roots.chunks_mut(rows));
        parts.zip(self.ties.chunks(rows)).enumerate().map(move |(part, ((movers, roots), ties))| {
            let (first, count) = (part * rows, movers.len());
            let own = shoves.partition_point(|it| (it.0 as usize) < first + count);
            let cells = cells.split_off_mut(..count * width).unwrap_or_default();
            Troop {
                rows: all,
                first,
                roots,
                movers,
                ties,
                routes: routes.split_off_mut(..count).unwrap_or_default(),
                gauges: Gauges { cells, width, columns },
                shoves: shoves.split_off(..own).unwrap_or_default(),
            }
        })
    }
}
