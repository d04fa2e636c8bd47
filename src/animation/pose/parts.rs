//! Rigid parts that a character does not wear.

use super::{Layout, PoseRequest};
use crate::animation::assets::set::Assets;
use crate::rows::Bits;

/// Shrinks them to the origins of their joints, in a palette that ends with the parts' matrices.
pub(crate) fn collapse_parts(
    assets: &Assets,
    PoseRequest { states, row, .. }: PoseRequest<'_>,
    layout: Layout,
    palette: &mut [f32],
) {
    let first = palette.len() / layout.floats() - assets.part_names.len();
    for (cell, &removed) in states.removed_parts.row(row).iter().enumerate() {
        for part in Bits(removed.into()).map(|bit| cell * 32 + bit) {
            let matrix = &mut palette[(first + part) * layout.floats()..][..layout.floats()];
            match layout {
                Layout::RowMajor3x4 => {
                    matrix.chunks_exact_mut(4).for_each(|row| row[..3].fill(0.0))
                }
                Layout::ColumnMajor3x4 => matrix[..9].fill(0.0),
                Layout::ColumnMajor4x4 => matrix[..12].fill(0.0),
                Layout::Similarity => matrix[7] = 0.0,
            }
        }
    }
}
