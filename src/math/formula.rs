//! The formulas that scalar code and kernels share, so that both round alike.

use crate::simd::Real;

/// A row-major 3x4 matrix; the row below is 0, 0, 0, 1.
pub(crate) type Matrix<R> = [[R; 4]; 3];

#[inline(always)]
pub(crate) fn splat_quad<R: Real>(quad: &[f32; 4]) -> [R; 4] {
    [R::splat(quad[0]), R::splat(quad[1]), R::splat(quad[2]), R::splat(quad[3])]
}

#[inline(always)]
pub(crate) fn splat_matrix<R: Real>(matrix: &Matrix<f32>) -> Matrix<R> {
    [splat_quad(&matrix[0]), splat_quad(&matrix[1]), splat_quad(&matrix[2])]
}

#[inline(always)]
pub(crate) fn dot<R: Real>(a: &[R; 4], b: &[R; 4]) -> R {
    (a[0] * b[0] + a[1] * b[1]) + (a[2] * b[2] + a[3] * b[3])
}

/// `a * b` for quaternions.
#[inline(always)]
pub(crate) fn quat_product<R: Real>(a: &[R; 4], b: &[R; 4]) -> [R; 4] {
    [
        (a[3] * b[0] + a[0] * b[3]) + (a[1] * b[2] - a[2] * b[1]),
        (a[3] * b[1] + a[1] * b[3]) + (a[2] * b[0] - a[0] * b[2]),
        (a[3] * b[2] + a[2] * b[3]) + (a[0] * b[1] - a[1] * b[0]),
        (a[3] * b[3] - a[0] * b[0]) - (a[1] * b[1] + a[2] * b[2]),
    ]
}

/// `T * R`. The rotation may have any length but zero: dividing by its square normalises it.
#[inline(always)]
pub(crate) fn rigid_matrix<R: Real>(rotation: &[R; 4], translation: &[R; 4]) -> Matrix<R> {
    normalized_matrix(rotation, normalizer(rotation), translation)
}

/// The slow first half of [`rigid_matrix`].
#[inline(always)]
pub(crate) fn normalizer<R: Real>(rotation: &[R; 4]) -> R {
    R::splat(2.0) / dot(rotation, rotation)
}

/// The second half of [`rigid_matrix`], where `n` is the rotation's [`normalizer`].
#[inline(always)]
pub(crate) fn normalized_matrix<R: Real>(
    rotation: &[R; 4],
    n: R,
    translation: &[R; 4],
) -> Matrix<R> {
    let &[x, y, z, _] = translation;
    scaled_matrix(rotation, [n, R::splat(1.0)], &[x, y, z])
}

/// `T * R * scale`, where `n` is the rotation's [`normalizer`] times that scale.
#[inline(always)]
pub(crate) fn scaled_matrix<R: Real>(
    rotation: &[R; 4],
    [n, scale]: [R; 2],
    translation: &[R; 3],
) -> Matrix<R> {
    let [x, y, z, w] = *rotation;
    let (xn, yn, zn) = (x * n, y * n, z * n);
    let (xx, yy, zz) = (x * xn, y * yn, z * zn);
    let (xy, xz, yz) = (x * yn, x * zn, y * zn);
    let (wx, wy, wz) = (w * xn, w * yn, w * zn);
    [
        [scale - (yy + zz), xy - wz, xz + wy, translation[0]],
        [xy + wz, scale - (xx + zz), yz - wx, translation[1]],
        [xz - wy, yz + wx, scale - (xx + yy), translation[2]],
    ]
}

/// `matrix *= S`.
#[inline(always)]
pub(crate) fn scale_columns<R: Real>(matrix: &mut Matrix<R>, scale: &[R; 4]) {
    for row in matrix {
        *row = [row[0] * scale[0], row[1] * scale[1], row[2] * scale[2], row[3]];
    }
}

/// One element of a product, from that row of its left factor.
#[inline(always)]
pub(crate) fn element<R: Real>(row: &[R; 4], right: &Matrix<R>, column: usize) -> R {
    let (xy, z) =
        (row[0] * right[0][column] + row[1] * right[1][column], row[2] * right[2][column]);
    if column == 3 { xy + (z + row[3]) } else { xy + z }
}

/// One row of a product, from that row of its left factor.
#[inline(always)]
pub(crate) fn row_times<R: Real>(row: &[R; 4], right: &Matrix<R>) -> [R; 4] {
    [element(row, right, 0), element(row, right, 1), element(row, right, 2), element(row, right, 3)]
}

#[inline(always)]
pub(crate) fn multiply<R: Real>(left: &Matrix<R>, right: &Matrix<R>) -> Matrix<R> {
    [row_times(&left[0], right), row_times(&left[1], right), row_times(&left[2], right)]
}

/// `matrix *= shear`, where `shear` has no translation.
#[inline(always)]
pub(crate) fn shear_columns<R: Real>(matrix: &mut Matrix<R>, shear: &Matrix<R>) {
    for row in matrix {
        let [x, y, z, _] = row_times(row, shear);
        *row = [x, y, z, row[3]];
    }
}

/// The nearest whole number, for values below 2^22 in size.
#[inline(always)]
fn round<R: Real>(value: R) -> R {
    let big = R::splat(12_582_912.0);
    (value + big) - big
}

/// The sine and cosine, within 2e-7 up to 10,000 radians. They are finite for any finite angle.
#[inline(always)]
pub(crate) fn sin_cos<R: Real>(angle: R) -> (R, R) {
    /// Cody and Waite's reduction: pi in parts whose first products are exact.
    const PI: [f32; 3] = [3.140_625, 9.675_026e-4, 1.509_958e-7];
    const SIN: [f32; 6] = [
        1.0 / 6_227_020_800.0,
        -1.0 / 39_916_800.0,
        1.0 / 362_880.0,
        -1.0 / 5040.0,
        1.0 / 120.0,
        -1.0 / 6.0,
    ];
    const COS: [f32; 6] =
        [1.0 / 479_001_600.0, -1.0 / 3_628_800.0, 1.0 / 40_320.0, -1.0 / 720.0, 1.0 / 24.0, -0.5];

    let (one, most) = (R::splat(1.0), R::splat(1.6));
    let halves = round(angle * R::splat(std::f32::consts::FRAC_1_PI));
    let rest =
        angle - halves * R::splat(PI[0]) - halves * R::splat(PI[1]) - halves * R::splat(PI[2]);
    let rest = most.select_less(rest.magnitude(), most.flip_sign(rest), rest);
    let turns = halves * R::splat(0.5);
    let sign = R::splat(0.25) - (turns - round(turns)).magnitude();
    let square = rest * rest;
    let (sin, cos) =
        (rest + rest * square * polynomial(SIN, square), one + square * polynomial(COS, square));
    (sin.flip_sign(sign), cos.flip_sign(sign))
}

/// The highest power comes first. Estrin's scheme leaves fewer steps to wait for than Horner's.
#[inline(always)]
fn polynomial<R: Real>([a, b, c, d, e, f]: [f32; 6], x: R) -> R {
    let (high, middle) = (R::splat(a) * x + R::splat(b), R::splat(c) * x + R::splat(d));
    (high * (x * x) + middle) * (x * x) + (R::splat(e) * x + R::splat(f))
}

/// Moves a root along its own axes.
#[inline(always)]
pub(crate) fn translate<R: Real>(root: &mut Matrix<R>, [x, y, z]: [R; 3]) {
    for row in root {
        row[3] = row[3] + (row[0] * x + row[1] * y + row[2] * z);
    }
}

/// Turns a root about its own Y axis. Where `turn` is 0, it changes no bit.
#[inline(always)]
pub(crate) fn turn_in_place<R: Real>(root: &mut Matrix<R>, turn: R) {
    let ((sin, cos), zero) = (sin_cos(turn * R::splat(0.5)), R::splat(0.0));
    let (sin, versine) = ((sin + sin) * cos, (sin + sin) * sin);
    for row in root {
        let [left, _, ahead, _] = *row;
        row[0] = zero.select_less(turn.magnitude(), left - (left * versine + ahead * sin), left);
        row[2] = zero.select_less(turn.magnitude(), ahead - (ahead * versine - left * sin), ahead);
    }
}
