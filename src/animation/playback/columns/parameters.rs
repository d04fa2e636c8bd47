//! The parameters of blend spaces.

use super::{Cells, Column, Reading, Saving};
use crate::animation::assets::blend_space::MAX_PARAMETER;
use crate::animation::assets::set::Assets;
use crate::animation::playback::owners::each_of;
use crate::animation::playback::strided::Strided;
use crate::simd::lerp;
use crate::snapshot::{self, Section, SnapshotError, Writer};

pub(crate) struct Parameters;

impl Column for Parameters {
    type Cell = f32;
    type Saved<'a> = Vec<(usize, snapshot::Column<'a, f32>)>;

    const SHAPES_POSE: bool = true;

    fn width(assets: &Assets) -> usize {
        assets.parameter_names.len()
    }

    #[inline]
    fn interpolate(now: &mut f32, past: &f32, back: f32, _: &Assets) {
        // Rounding can overshoot, and a snapshot may come to hold this.
        *now = lerp(*now, *past, back).clamp(-MAX_PARAMETER, MAX_PARAMETER);
    }

    fn save(cells: &Strided<f32>, out: &mut Writer<'_>, saving: Saving<'_>) {
        out.section("parameters", |out| {
            for (index, name) in saving.assets.parameter_names.all().iter().enumerate() {
                let values = saving.cells(cells, index).map(|&value| [value]);
                out.section(name, |out| out.owned().column("value", values));
            }
        });
    }

    fn read<'a>(
        from: Section<'a>,
        reading: &Reading<'a>,
        _: &Assets,
    ) -> Result<Self::Saved<'a>, SnapshotError> {
        each_of(from, ("parameters", &reading.ids.parameters), |from| {
            reading.owners.column(from, "value", |value: f32| value.abs() <= MAX_PARAMETER)
        })
    }

    fn apply(
        saved: &Self::Saved<'_>,
        (cells, _): Cells<'_, Self>,
        reading: &Reading<'_>,
        _: &Assets,
    ) {
        for &(parameter, values) in saved {
            for (row, [value]) in reading.owners.rows().zip(values.iter()) {
                cells.row_mut(row)[parameter] = value;
            }
        }
    }
}
