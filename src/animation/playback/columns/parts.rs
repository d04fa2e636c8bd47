//! The rigid parts that a character does not wear: bit `part % 32` of cell `part / 32`.

use super::{Cells, Column, Reading, Saving};
use crate::animation::assets::set::Assets;
use crate::animation::playback::owners::{each_of, is_flag};
use crate::animation::playback::strided::Strided;
use crate::snapshot::{self, Section, SnapshotError, Writer};

pub(crate) struct RemovedParts;

/// The cell and the bit of a part.
#[inline(always)]
pub(crate) fn bit_of(part: usize) -> (usize, u32) {
    (part / 32, 1 << (part % 32))
}

impl Column for RemovedParts {
    type Cell = u32;
    type Saved<'a> = Vec<(usize, snapshot::Column<'a, u8>)>;

    const SHAPES_POSE: bool = true;

    fn width(assets: &Assets) -> usize {
        assets.part_names.len().div_ceil(32)
    }

    /// A part comes and goes at once.
    fn interpolate(_: &mut u32, _: &u32, _: f32, _: &Assets) {}

    fn save(cells: &Strided<u32>, out: &mut Writer<'_>, saving: Saving<'_>) {
        if cells.width() == 0 {
            return;
        }
        out.section("parts", |out| {
            for (part, name) in saving.assets.part_names.all().iter().enumerate() {
                let (cell, bit) = bit_of(part);
                let worn = saving.cells(cells, cell).map(|removed| [u8::from(removed & bit == 0)]);
                out.section(name, |out| out.owned().column("worn", worn));
            }
        });
    }

    fn read<'a>(
        from: Section<'a>,
        reading: &Reading<'a>,
        _: &Assets,
    ) -> Result<Self::Saved<'a>, SnapshotError> {
        if reading.ids.parts.is_empty() {
            return Ok(Vec::new());
        }
        each_of(from, ("parts", &reading.ids.parts), |from| {
            reading.owners.column(from, "worn", is_flag)
        })
    }

    fn apply(
        saved: &Self::Saved<'_>,
        (cells, _): Cells<'_, Self>,
        reading: &Reading<'_>,
        _: &Assets,
    ) {
        for &(part, worn) in saved {
            let (cell, bit) = bit_of(part);
            for (row, _) in reading.owners.rows().zip(worn.iter()).filter(|&(_, [worn])| worn == 0)
            {
                cells.row_mut(row)[cell] |= bit;
            }
        }
    }
}
