//! A node's transform relative to its parent.

use crate::math::{Affine, Quat, Transform, Vec3};

/// A node's transform relative to its parent. A [`Transform`] and an [`Affine`] convert to it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Local {
    /// Translation, rotation and scale.
    Transform(Transform),
    /// Any matrix, which may have shear.
    Matrix(Affine),
}

impl Local {
    /// As a matrix.
    #[inline]
    pub fn to_affine(&self) -> Affine {
        match self {
            Self::Transform(transform) => transform.to_affine(),
            Self::Matrix(matrix) => *matrix,
        }
    }

    /// As translation, rotation and scale. A matrix loses its shear: it keeps the lengths of its
    /// axes, the direction of X, and the plane of X and Y.
    pub fn to_transform(&self) -> Transform {
        let matrix = match self {
            Self::Transform(transform) => return *transform,
            Self::Matrix(matrix) => matrix,
        };
        let [x, y, z, translation] = matrix.columns();
        let mirror = if matrix.determinant() < 0.0 { -1.0 } else { 1.0 };
        let scale = Vec3::new(x.mag() * mirror, y.mag(), z.mag());
        let x = x / scale.x;
        let z = x.cross(y).normalized();
        let rotation =
            Some(Quat::from_basis(x, z.cross(x), z)).filter(|rotation| rotation.is_finite());
        Transform { translation, rotation: rotation.unwrap_or_default(), scale }
    }
}

impl From<Transform> for Local {
    #[inline]
    fn from(transform: Transform) -> Self {
        Self::Transform(transform)
    }
}

impl From<Affine> for Local {
    #[inline]
    fn from(matrix: Affine) -> Self {
        Self::Matrix(matrix)
    }
}
