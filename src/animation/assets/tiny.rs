//! Numbers such as 5e-29, which exporters write where they mean zero.
//!
//! Their products are subnormal, and each of those stalls an Intel CPU for as long as hundreds of
//! other operations take.

use crate::math::Affine;

/// A product of three numbers of this size is still normal.
const LEAST: f32 = 1e-12;

/// Never gives -0.
pub(crate) fn flush_tiny(value: f32) -> f32 {
    if value.abs() < LEAST { 0.0 } else { value }
}

/// A row that shrinks things keeps numbers that are smaller in proportion.
pub(crate) fn flush_tiny_matrix(matrix: Affine) -> Affine {
    Affine::from_rows(matrix.rows().map(|row| {
        let size = row[..3].iter().fold(0.0_f32, |size, value| size.max(value.abs()));
        row.map(|value| if value.abs() < LEAST * size.min(1.0) { 0.0 } else { value })
    }))
}
