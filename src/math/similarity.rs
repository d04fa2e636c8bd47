//! Transforms that only turn, move and scale evenly, and so are a quaternion, a vector and a number.

use super::Affine;
use super::formula::{Matrix, dot};
use super::vector::{self, Vector};
use crate::simd::{Lanes, Portable, Real};

/// `T * R * scale`. A negative scale mirrors.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Similarity<R> {
    pub rotation: [R; 4],
    pub translation: Vector<R>,
    pub scale: R,
}

impl<R: Real> Similarity<R> {
    /// The one with a matrix's translation, mean scale and, near enough, rotation. That has unit length.
    #[inline(always)]
    pub fn of_matrix([[a, b, c, x], [d, e, f, y], [g, h, i, z]]: Matrix<R>) -> Self {
        let rows = [[a, b, c], [d, e, f], [g, h, i]];
        let squares = vector::dot(rows[0], rows[0])
            + vector::dot(rows[1], rows[1])
            + vector::dot(rows[2], rows[2]);
        let (zero, one, size) = (R::splat(0.0), R::splat(1.0), (squares / R::splat(3.0)).sqrt());
        let determinant = vector::dot(rows[0], vector::cross(rows[1], rows[2]));
        let scale = determinant.select_less(zero, zero - size, size);

        // Day, "Converting a Rotation Matrix to a Quaternion", 2015: start from a large component.
        let (xy, xz, yz, wx, wy, wz) = (b + d, c + g, f + h, h - f, c - g, d - b);
        let of_x = [(scale + a) - (e + i), xy, xz, wx];
        let of_y = [xy, (scale + e) - (a + i), yz, wy];
        let of_z = [xz, yz, (scale + i) - (a + e), wz];
        let of_w = [wx, wy, wz, (scale + a) + (e + i)];
        let (a, e, i) = (a.flip_sign(scale), e.flip_sign(scale), i.flip_sign(scale));
        let long = select(i, zero, select(e, a, of_x, of_y), select(a, zero - e, of_z, of_w));
        let square = dot(&long, &long);
        let length = square.sqrt().flip_sign(scale);
        let unit = [long[0] / length, long[1] / length, long[2] / length, long[3] / length];
        let rotation = select(R::splat(f32::MIN_POSITIVE), square, unit, [zero, zero, zero, one]);
        Self { rotation, translation: [x, y, z], scale }
    }
}

/// `then` where `low < high`.
#[inline(always)]
fn select<R: Real>(low: R, high: R, then: [R; 4], otherwise: [R; 4]) -> [R; 4] {
    [
        low.select_less(high, then[0], otherwise[0]),
        low.select_less(high, then[1], otherwise[1]),
        low.select_less(high, then[2], otherwise[2]),
        low.select_less(high, then[3], otherwise[3]),
    ]
}

impl Affine {
    /// Whether its axes have one length and meet at right angles, to within a part of their size. That
    /// size is between 1e-9 and 1e9.
    #[inline(always)]
    pub(crate) fn is_similarity(&self, tolerance: f32) -> bool {
        const NEXT: i32 = 0b11_00_10_01;
        let &[a, b, c] = self.rows();
        let (a, b, c) = (Portable::new(a), Portable::new(b), Portable::new(c));
        let next = |row: Portable| row.shuffle_quads::<NEXT>(row);
        let (squares, across) = (a * a + b * b + c * c, a * next(a) + b * next(b) + c * next(c));
        let error = (squares - next(squares)).abs() * 0.5 + across.abs();
        let fits = error.less_equal_bits(squares * tolerance)
            & Portable::splat(1e-18).less_bits(squares)
            & squares.less_bits(Portable::splat(1e18));
        fits & 0b111 == 0b111
    }
}
