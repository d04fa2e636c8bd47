//! Where each character stands in the world.

use bytemuck::cast;

use super::{Cells, Column, Reading, Saving};
use crate::animation::assets::set::Assets;
use crate::animation::playback::owners::any;
use crate::animation::playback::strided::Strided;
use crate::math::{Affine, Vec3};
use crate::simd::lerp;
use crate::snapshot::{self, Section, SnapshotError, Writer};

pub(crate) struct Roots;

impl Column for Roots {
    type Cell = Affine;
    type Saved<'a> = snapshot::Column<'a, f32, 12>;

    const SHAPES_POSE: bool = true;

    fn width(_: &Assets) -> usize {
        1
    }

    /// Axes keep their lengths as they turn. A quarter turn or more, or a new mirroring, is made at
    /// once: a straight way there would flatten the character.
    #[inline]
    fn interpolate(now: &mut Affine, past: &Affine, back: f32, _: &Assets) {
        let (mut columns, past) = (now.columns(), past.columns());
        columns[3] = point_between(columns[3], past[3], back);
        if columns[..3] != past[..3] && (0..3).all(|axis| dot(columns[axis], past[axis]) > 0.0) {
            let length = |axis| dot(axis, axis).sqrt();
            for (now, past) in columns[..3].iter_mut().zip(past) {
                let between = point_between(*now, past, back);
                let stretch = lerp(length(*now), length(past), back) / length(between);
                *now = if stretch.is_finite() { between * stretch } else { between };
            }
        }
        *now = Affine::from_columns(columns[0], columns[1], columns[2], columns[3]);
    }

    fn save(cells: &Strided<Affine>, out: &mut Writer<'_>, saving: Saving<'_>) {
        out.owned().column::<f32, 12>("root", saving.cells(cells, 0).map(|&root| cast(root)));
    }

    fn read<'a>(
        from: Section<'a>,
        reading: &Reading<'a>,
        _: &Assets,
    ) -> Result<Self::Saved<'a>, SnapshotError> {
        reading.owners.column(from, "root", any)
    }

    fn apply(
        saved: &Self::Saved<'_>,
        (cells, _): Cells<'_, Self>,
        reading: &Reading<'_>,
        _: &Assets,
    ) {
        reading.owners.rows().zip(saved.iter()).for_each(|(row, root)| cells[row] = cast(root));
    }
}

/// It is `now` if the way is not finite.
pub(super) fn point_between(now: Vec3, past: Vec3, back: f32) -> Vec3 {
    let between = now + (past - now) * back;
    if between.as_array().iter().all(|part| part.is_finite()) { between } else { now }
}

/// Unfused, whatever the build's flags.
fn dot(a: Vec3, b: Vec3) -> f32 {
    a.x * b.x + a.y * b.y + a.z * b.z
}
