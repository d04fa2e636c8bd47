//! Vectors, quaternions and matrices as arrays.

use std::array::from_fn;

use phalanx::math::Affine;

pub type Vector = [f64; 3];
pub type Quaternion = [f64; 4];
/// Three axes and a place.
pub type Matrix = [Vector; 4];

pub const IDENTITY: Matrix = [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0], [0.0; 3]];

pub fn wide<const N: usize>(floats: impl Into<[f32; N]>) -> [f64; N] {
    floats.into().map(f64::from)
}

pub fn matrix(affine: Affine) -> Matrix {
    affine.columns().map(wide)
}

/// `a + b * times`.
pub fn add<const N: usize>(a: [f64; N], b: [f64; N], times: f64) -> [f64; N] {
    from_fn(|i| a[i] + b[i] * times)
}

pub fn minus<const N: usize>(a: [f64; N], b: [f64; N]) -> [f64; N] {
    add(a, b, -1.0)
}

pub fn mix<const N: usize>(a: [f64; N], b: [f64; N], share: f64) -> [f64; N] {
    add(a, minus(b, a), share)
}

pub fn dot<const N: usize>(a: [f64; N], b: [f64; N]) -> f64 {
    (0..N).map(|i| a[i] * b[i]).sum()
}

pub fn length<const N: usize>(a: [f64; N]) -> f64 {
    dot(a, a).sqrt()
}

pub fn unit<const N: usize>(a: [f64; N]) -> [f64; N] {
    add([0.0; N], a, 1.0 / length(a))
}

pub fn cross(a: Vector, b: Vector) -> Vector {
    from_fn(|i| a[(i + 1) % 3] * b[(i + 2) % 3] - a[(i + 2) % 3] * b[(i + 1) % 3])
}

pub fn angle(a: Vector, b: Vector) -> f64 {
    libm::atan2(length(cross(a, b)), dot(a, b))
}

pub fn about(axis: Vector, angle: f64) -> Quaternion {
    let [x, y, z] = add([0.0; 3], unit(axis), libm::sin(angle / 2.0));
    [x, y, z, libm::cos(angle / 2.0)]
}

pub fn conjugate([x, y, z, w]: Quaternion) -> Quaternion {
    [-x, -y, -z, w]
}

pub fn product([a @ .., a_w]: Quaternion, [b @ .., b_w]: Quaternion) -> Quaternion {
    let [x, y, z] = add(add(cross(a, b), b, a_w), a, b_w);
    [x, y, z, a_w * b_w - dot(a, b)]
}

pub fn rotate(turn: Quaternion, [x, y, z]: Vector) -> Vector {
    let [turned @ .., _] = product(product(turn, [x, y, z, 0.0]), conjugate(turn));
    turned
}

/// A straight line along the shorter way, normalised.
pub fn nlerp(a: Quaternion, b: Quaternion, share: f64) -> Quaternion {
    unit(mix(a, add([0.0; 4], b, dot(a, b).signum()), share))
}

pub fn compose(place: Vector, turn: Quaternion, scale: Vector) -> Matrix {
    from_fn(|i| if i < 3 { add([0.0; 3], rotate(turn, IDENTITY[i]), scale[i]) } else { place })
}

pub fn direction(matrix: Matrix, vector: Vector) -> Vector {
    (0..3).fold([0.0; 3], |sum, i| add(sum, matrix[i], vector[i]))
}

pub fn multiply(a: Matrix, b: Matrix) -> Matrix {
    from_fn(|i| add(direction(a, b[i]), a[3], if i == 3 { 1.0 } else { 0.0 }))
}

#[track_caller]
pub fn assert_agree(got: &[f64], want: &[f64], tolerance: f64) {
    assert_eq!(got.len(), want.len());
    let close = got.iter().zip(want).all(|(got, want)| (got - want).abs() <= tolerance);
    assert!(close, "{got:?} is not within {tolerance} of {want:?}");
}
