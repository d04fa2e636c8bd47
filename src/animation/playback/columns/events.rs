//! How many leading events of each name a character has had, modulo 65,536.

use super::{Cells, Column, Reading, Saving};
use crate::animation::assets::set::Assets;
use crate::animation::playback::owners::{any, each_of};
use crate::animation::playback::strided::Strided;
use crate::snapshot::{self, Section, SnapshotError, Writer};

pub(crate) struct EventCounts;

impl Column for EventCounts {
    type Cell = u16;
    type Saved<'a> = Vec<(usize, snapshot::Column<'a, u16>)>;

    const SHAPES_POSE: bool = false;

    fn width(assets: &Assets) -> usize {
        assets.event_names.len()
    }

    fn interpolate(_: &mut u16, _: &u16, _: f32, _: &Assets) {}

    fn save(cells: &Strided<u16>, out: &mut Writer<'_>, saving: Saving<'_>) {
        out.section("events", |out| {
            for (event, name) in saving.assets.event_names.all().iter().enumerate() {
                let counts = saving.cells(cells, event).map(|&count| [count]);
                out.section(name, |out| out.owned().column("count", counts));
            }
        });
    }

    fn read<'a>(
        from: Section<'a>,
        reading: &Reading<'a>,
        _: &Assets,
    ) -> Result<Self::Saved<'a>, SnapshotError> {
        each_of(from, ("events", &reading.ids.events), |from| {
            reading.owners.column(from, "count", any)
        })
    }

    fn apply(
        saved: &Self::Saved<'_>,
        (cells, _): Cells<'_, Self>,
        reading: &Reading<'_>,
        _: &Assets,
    ) {
        for &(event, counts) in saved {
            for (row, [count]) in reading.owners.rows().zip(counts.iter()) {
                cells.row_mut(row)[event] = count;
            }
        }
    }
}
