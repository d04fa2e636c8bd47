//! The per-character columns, each with all of its logic. [`states`](super::states) lists them.

pub(crate) mod events;
pub(crate) mod goals;
pub(crate) mod layers;
pub(crate) mod movers;
pub(crate) mod overrides;
pub(crate) mod parameters;
pub(crate) mod parts;
mod playbacks;
pub(crate) mod roots;
pub(crate) mod settled;
pub(crate) mod travel;
pub(crate) mod unnoticeable;

use std::rc::Rc;

use super::delta::Cell;
use super::owners::Owners;
use super::strided::Strided;
use crate::Handle;
use crate::animation::assets::persist::SavedIds;
use crate::animation::assets::set::Assets;
use crate::rows::set_bits;
use crate::snapshot::{Section, SnapshotError, Writer};

/// What a column must say. Nothing has a default, so one that forgets a part does not compile.
pub(crate) trait Column {
    type Cell: Cell;
    /// Its part of a snapshot, once that has been checked.
    type Saved<'a>;

    /// Whether poses depend on it. Only such columns are interpolated, and kept in history.
    const SHAPES_POSE: bool;

    /// The cells that each character needs. A column may also widen on its first use.
    fn width(assets: &Assets) -> usize;

    /// Takes a cell a part `back` of the way to its past value. What is the same in both stays.
    fn interpolate(now: &mut Self::Cell, past: &Self::Cell, back: f32, assets: &Assets);

    /// What it saves is also what the state hash covers.
    fn save(cells: &Strided<Self::Cell>, out: &mut Writer<'_>, saving: Saving<'_>);

    /// Checks all that [`Column::apply`] relies on.
    fn read<'a>(
        from: Section<'a>,
        reading: &Reading<'a>,
        assets: &Assets,
    ) -> Result<Self::Saved<'a>, SnapshotError>;

    /// Fills in blank cells. They come with their number of rows.
    fn apply(
        saved: &Self::Saved<'_>,
        cells: Cells<'_, Self>,
        reading: &Reading<'_>,
        assets: &Assets,
    );
}

type Cells<'a, C> = (&'a mut Strided<<C as Column>::Cell>, usize);

/// Whose cells are saved.
#[derive(Clone, Copy)]
pub(crate) struct Saving<'a> {
    pub assets: &'a Assets,
    pub rows: &'a [u64],
    pub handle_of: &'a dyn Fn(usize) -> Handle,
}

impl<'a> Saving<'a> {
    /// One cell of each row that is saved.
    #[inline(always)]
    fn cells<T: Cell>(self, column: &'a Strided<T>, cell: usize) -> impl Iterator<Item = &'a T> {
        let width = column.width();
        set_bits(self.rows).map(move |row| &column[row * width + cell])
    }
}

/// Whose cells are read, in the order of their rows, and what the saved indices mean.
pub(crate) struct Reading<'a> {
    pub owners: Owners<'a>,
    pub ids: Rc<SavedIds<'a>>,
}
