//! Each character's body and order, and whom it follows. They are allocated when a crowd is given movement.

use super::{Cells, Column, Reading, Saving};
use crate::animation::assets::set::Assets;
use crate::animation::playback::delta::cell;
use crate::animation::playback::strided::Strided;
use crate::navigation::persist::{read_movers, read_ties, save_movers, save_ties};
use crate::navigation::{Mover, Tie};
use crate::snapshot::{Section, SnapshotError, Writer};

cell!(Mover = Mover::BLANK, 16, bytemuck::cast, bytemuck::cast);
cell!(Tie = Tie::default(), 4, bytemuck::cast, bytemuck::cast);

pub(crate) struct Movers;

impl Column for Movers {
    type Cell = Mover;
    type Saved<'a> = Option<Vec<Mover>>;

    const SHAPES_POSE: bool = false;

    fn width(assets: &Assets) -> usize {
        assets.movement.is_some().into()
    }

    fn interpolate(_: &mut Mover, _: &Mover, _: f32, _: &Assets) {}

    fn save(cells: &Strided<Mover>, out: &mut Writer<'_>, saving: Saving<'_>) {
        if cells.width() > 0 {
            save_movers(out, || saving.cells(cells, 0));
        }
    }

    fn read<'a>(
        from: Section<'a>,
        reading: &Reading<'a>,
        _: &Assets,
    ) -> Result<Self::Saved<'a>, SnapshotError> {
        read_movers(from, reading.owners.len())
    }

    /// Those of a snapshot with none stand, with the crowd's own body.
    fn apply(
        saved: &Self::Saved<'_>,
        (cells, _): Cells<'_, Self>,
        reading: &Reading<'_>,
        assets: &Assets,
    ) {
        let Some(movement) = &assets.movement else { return };
        let movers =
            saved.iter().flatten().copied().chain(std::iter::repeat(Mover::new(movement.body)));
        for (row, mut mover) in reading.owners.rows().zip(movers) {
            if let Some(old) = reading.ids.old_body {
                // Both bodies have been checked.
                _ = mover.set_body(mover.body().patched(old, movement.body));
            }
            cells[row] = mover;
        }
    }
}

pub(crate) struct Ties;

impl Column for Ties {
    type Cell = Tie;
    type Saved<'a> = Vec<Tie>;

    const SHAPES_POSE: bool = false;

    fn width(assets: &Assets) -> usize {
        Movers::width(assets)
    }

    fn interpolate(_: &mut Tie, _: &Tie, _: f32, _: &Assets) {}

    fn save(cells: &Strided<Tie>, out: &mut Writer<'_>, saving: Saving<'_>) {
        if cells.width() > 0 {
            save_ties(out, || saving.cells(cells, 0));
        }
    }

    fn read<'a>(
        from: Section<'a>,
        reading: &Reading<'a>,
        _: &Assets,
    ) -> Result<Self::Saved<'a>, SnapshotError> {
        read_ties(from, reading.owners.len())
    }

    fn apply(
        saved: &Self::Saved<'_>,
        (cells, _): Cells<'_, Self>,
        reading: &Reading<'_>,
        _: &Assets,
    ) {
        if cells.width() > 0 {
            reading.owners.rows().zip(saved).for_each(|(row, &tie)| cells[row] = tie);
        }
    }
}
