//! Whether perception and queries pass a character over.

use super::{Cells, Column, Reading, Saving};
use crate::animation::assets::set::Assets;
use crate::animation::playback::delta::cell;
use crate::animation::playback::owners::is_flag;
use crate::animation::playback::strided::Strided;
use crate::snapshot::{self, Section, SnapshotError, Writer};

cell!(bool = false, 1, |flag| [flag.into()], |[word]| word != 0);

pub(crate) struct Unnoticeable;

impl Column for Unnoticeable {
    type Cell = bool;
    type Saved<'a> = Option<snapshot::Column<'a, u8>>;

    const SHAPES_POSE: bool = false;

    fn width(_: &Assets) -> usize {
        1
    }

    fn interpolate(_: &mut bool, _: &bool, _: f32, _: &Assets) {}

    fn save(cells: &Strided<bool>, out: &mut Writer<'_>, saving: Saving<'_>) {
        if saving.cells(cells, 0).any(|&flag| flag) {
            out.owned()
                .column("unnoticeable", saving.cells(cells, 0).map(|&flag| [u8::from(flag)]));
        }
    }

    fn read<'a>(
        from: Section<'a>,
        reading: &Reading<'a>,
        _: &Assets,
    ) -> Result<Self::Saved<'a>, SnapshotError> {
        reading.owners.optional(from, "unnoticeable", is_flag)
    }

    fn apply(
        saved: &Self::Saved<'_>,
        (cells, _): Cells<'_, Self>,
        reading: &Reading<'_>,
        _: &Assets,
    ) {
        let flags = saved.iter().flat_map(snapshot::Column::iter);
        reading.owners.rows().zip(flags).for_each(|(row, [flag])| cells[row] = flag == 1);
    }
}
