//! 3x4 matrices.

use std::ops::Mul;

use bytemuck::{Pod, Zeroable};

use super::{Mat4, Quat, Transform, Vec3, formula};
use crate::simd::Lanes;

/// Any affine transform, shear and mirroring included. `a * b` applies `b` first.
///
/// In memory it is three rows of four floats, each ending with its translation.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Affine {
    rows: [[f32; 4]; 3],
}

impl Affine {
    /// Changes nothing.
    pub const IDENTITY: Self =
        Self::from_rows([[1.0, 0.0, 0.0, 0.0], [0.0, 1.0, 0.0, 0.0], [0.0, 0.0, 1.0, 0.0]]);

    /// From the top three rows of a 4x4 matrix.
    #[inline]
    pub const fn from_rows(rows: [[f32; 4]; 3]) -> Self {
        Self { rows }
    }

    /// From the images of the three axes and of the origin.
    pub fn from_columns(x: Vec3, y: Vec3, z: Vec3, translation: Vec3) -> Self {
        Self::from_rows([0, 1, 2].map(|row| [x[row], y[row], z[row], translation[row]]))
    }

    /// From a column-major 4x4 matrix, whose last row is ignored.
    pub fn from_columns_4x4(matrix: &[f32; 16]) -> Self {
        Self::from_rows([0, 1, 2].map(|row| [0, 4, 8, 12].map(|column| matrix[column + row])))
    }

    /// A translation alone.
    pub fn from_translation(translation: Vec3) -> Self {
        Self::from_columns(Vec3::unit_x(), Vec3::unit_y(), Vec3::unit_z(), translation)
    }

    /// The top three rows.
    #[inline]
    pub const fn rows(&self) -> &[[f32; 4]; 3] {
        &self.rows
    }

    /// The images of the three axes, then the translation.
    #[inline]
    pub fn columns(&self) -> [Vec3; 4] {
        let [a, b, c] = &self.rows;
        [0, 1, 2, 3].map(|column| Vec3::new(a[column], b[column], c[column]))
    }

    /// As a column-major 4x4 matrix.
    #[inline]
    pub fn to_columns_4x4(&self) -> [f32; 16] {
        let [x, y, z, t] = self.columns();
        [x.x, x.y, x.z, 0.0, y.x, y.y, y.z, 0.0, z.x, z.y, z.z, 0.0, t.x, t.y, t.z, 1.0]
    }

    /// Where the origin goes.
    #[inline]
    pub fn translation(&self) -> Vec3 {
        self.columns()[3]
    }

    /// Moves the origin's image, and keeps the axes.
    #[inline]
    pub fn set_translation(&mut self, translation: Vec3) {
        for (row, value) in self.rows.iter_mut().zip(translation.as_array()) {
            row[3] = *value;
        }
    }

    /// Applies the whole transform.
    #[inline]
    pub fn transform_point(&self, point: Vec3) -> Vec3 {
        self.transform_vector(point) + self.translation()
    }

    /// Applies all but the translation.
    #[inline]
    pub fn transform_vector(&self, vector: Vec3) -> Vec3 {
        let [x, y, z, _] = self.columns();
        x * vector.x + y * vector.y + z * vector.z
    }

    /// The factor by which volumes grow; negative if the transform mirrors.
    pub fn determinant(&self) -> f32 {
        let [x, y, z, _] = self.columns();
        x.dot(y.cross(z))
    }

    /// The transform that undoes this one, or `None` if this one flattens space or is not finite.
    pub fn inverse(&self) -> Option<Self> {
        // In `f64`, so that very small and very large scales neither overflow nor lose digits.
        let m = self.rows.map(|row| row.map(f64::from));
        let cofactor = |row: usize, column: usize| {
            let (r1, r2, c1, c2) =
                ((row + 1) % 3, (row + 2) % 3, (column + 1) % 3, (column + 2) % 3);
            m[r1][c1] * m[r2][c2] - m[r1][c2] * m[r2][c1]
        };
        let determinant: f64 = (0..3).map(|column| m[0][column] * cofactor(0, column)).sum();
        let inverse = Self::from_rows([0, 1, 2].map(|row| {
            let [x, y, z] = [0, 1, 2].map(|column| cofactor(column, row) / determinant);
            [x, y, z, -(x * m[0][3] + y * m[1][3] + z * m[2][3])].map(|value| value as f32)
        }));
        inverse.is_finite().then_some(inverse)
    }

    /// The same transform as `T * R * S`, or `None` if it has shear or a zero scale. A mirror
    /// becomes a negative x scale.
    pub fn to_transform(&self) -> Option<Transform> {
        /// The cosine between two axes that still counts as a right angle.
        const SQUARE: f32 = 1e-5;
        let [x, y, z, translation] = self.columns();
        let scale = Vec3::new(x.mag().copysign(self.determinant()), y.mag(), z.mag());
        let (x, y, z) = (x / scale.x, y / scale.y, z / scale.z);
        let square = [x.dot(y), y.dot(z), z.dot(x)].iter().all(|cosine| cosine.abs() <= SQUARE);
        let transform = Transform { translation, rotation: Quat::from_basis(x, y, z), scale };
        (square && transform.is_finite()).then_some(transform)
    }

    /// A `T * R * S`, and the matrix to apply before it to get this one. That has no translation,
    /// and is near the identity if the axes are near right angles, also where they have no length.
    pub(crate) fn to_transform_and_shear(self) -> (Transform, Self) {
        let unit = |v: Vec3| (v.mag() != 0.0).then(|| v / v.mag());
        let mirror = Vec3::new(if self.determinant() < 0.0 { -1.0 } else { 1.0 }, 1.0, 1.0);
        let [x, y, z, translation] = self.columns();
        let [x, y, z] = [x * mirror.x, y, z].map(|axis| unit(axis).unwrap_or_default());
        let [x, y, z] = [(x, y, z), (y, z, x), (z, x, y)]
            .map(|(axis, next, last)| unit(axis).or(unit(next.cross(last))).unwrap_or_default());
        let rotation = Quat::from_basis(x, y, z);

        // Whatever the rotation, each row that it leaves is a scale times a row of the shear.
        let unturned = Transform::IDENTITY.with_rotation(rotation.inverse()).to_affine() * self;
        let (mut scale, mut shear) = (mirror, Self::IDENTITY);
        for (axis, [x, y, z, _]) in unturned.rows.into_iter().enumerate() {
            scale[axis] *= Vec3::new(x, y, z).mag();
            if scale[axis] != 0.0 {
                shear.rows[axis] = [x, y, z, 0.0].map(|element| element / scale[axis]);
            }
        }
        (Transform { translation, rotation, scale }, shear)
    }

    /// Whether no element is infinite or NaN.
    pub fn is_finite(&self) -> bool {
        self.rows.as_flattened().iter().all(|element| element.is_finite())
    }
}

impl Default for Affine {
    fn default() -> Self {
        Self::IDENTITY
    }
}

impl Mul for Affine {
    type Output = Self;

    #[inline]
    fn mul(self, other: Self) -> Self {
        Self::from_rows(formula::multiply(&self.rows, &other.rows))
    }
}

impl From<Mat4> for Affine {
    fn from(matrix: Mat4) -> Self {
        Self::from_columns_4x4(matrix.as_array())
    }
}

impl From<Affine> for Mat4 {
    fn from(affine: Affine) -> Self {
        affine.to_columns_4x4().into()
    }
}

impl From<mint::ColumnMatrix4<f32>> for Affine {
    fn from(matrix: mint::ColumnMatrix4<f32>) -> Self {
        Self::from_columns_4x4(matrix.as_ref())
    }
}

impl From<Affine> for mint::ColumnMatrix4<f32> {
    fn from(affine: Affine) -> Self {
        affine.to_columns_4x4().into()
    }
}

impl Affine {
    /// A matrix in each lane.
    #[inline(always)]
    pub(crate) fn gather<'a, L: Lanes>(of_lane: impl Fn(usize) -> &'a Self) -> [[L; 4]; 3] {
        let mut matrix = [[L::splat(0.0); 4]; 3];
        for row in 0..3 {
            matrix[row] = L::gather_lanes(
                #[inline(always)]
                |lane| of_lane(lane).rows[row],
            );
        }
        matrix
    }

    /// Gives `take` the matrices of the lanes whose bit is set.
    #[inline(always)]
    pub(crate) fn scatter<L: Lanes>(
        [x, y, z]: [[L; 4]; 3],
        lanes: u64,
        mut take: impl FnMut(usize, Self),
    ) {
        let rows = [L::whole_quads(x), L::whole_quads(y), L::whole_quads(z)];
        for lane in 0..L::WIDTH {
            if lanes >> lane & 1 == 1 {
                let [x, y, z] = &rows;
                take(
                    lane,
                    Self::from_rows([
                        L::quad_of(x, lane),
                        L::quad_of(y, lane),
                        L::quad_of(z, lane),
                    ]),
                );
            }
        }
    }
}
