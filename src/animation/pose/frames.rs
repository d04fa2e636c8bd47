//! Bind frames: each joint's own, turned and scaled by its inverse bind.
//!
//! The axes of such a frame are those of the joint's skinning matrix, which saves a product of
//! matrices for each. They follow from the skeleton alone, so every plan gives a joint the same bits.

use crate::animation::assets::Skeleton;
use crate::animation::assets::evenness::ROUNDING;
use crate::animation::assets::tiny::{flush_tiny, flush_tiny_matrix};
use crate::math::formula::{quat_product, rigid_matrix, splat_quad};
use crate::math::similarity::Similarity;
use crate::math::vector::{Vector, combine, splat};
use crate::math::{Affine, Vec3};
use crate::simd::{Quad, Real};

/// A joint's bind frame, in that joint's space.
#[derive(Clone, Copy, Debug)]
pub(super) struct Frame {
    rotation: Quad,
    scale: f32,
}

impl Frame {
    const IDENTITY: Self = Self { rotation: [0.0, 0.0, 0.0, 1.0], scale: 1.0 };

    /// Each joint's, from the first skin that has it.
    pub fn all(skeleton: &Skeleton) -> Vec<Self> {
        let mut frames = vec![Self::IDENTITY; skeleton.joint_count()];
        for skin in skeleton.skins().iter().rev() {
            for (&joint, bind) in skin.joints().iter().zip(skin.inverse_binds()) {
                if bind.is_similarity(ROUNDING) {
                    let Similarity { rotation, scale, .. } = Similarity::of_matrix(*bind.rows());
                    frames[joint] = Self { rotation: rotation.map(flush_tiny), scale };
                }
            }
        }
        frames
    }

    fn conjugate(self) -> Quad {
        let [x, y, z, w] = self.rotation;
        [-x, -y, -z, w]
    }

    /// From the joint's space to this frame.
    fn inverse(self) -> Affine {
        let rows = rigid_matrix(&self.conjugate(), &[0.0; 4]);
        flush_tiny_matrix(Affine::from_rows(rows.map(|row| row.map(|it| it / self.scale))))
    }

    /// What this frame's matrix is multiplied by to give its joint's times `offset`.
    pub fn offset(self, offset: Option<Affine>) -> Offset {
        let offset = self.inverse() * offset.unwrap_or(Affine::IDENTITY);
        let is_near = |row: usize, column: usize| {
            (offset.rows()[row][column] - f32::from(row == column)).abs() <= ROUNDING
        };
        match (0..9).all(|at| is_near(at / 3, at % 3)) {
            true => Offset::Shift(offset.translation().map(flush_tiny)),
            false => Offset::Matrix(flush_tiny_matrix(offset)),
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Offset {
    /// Only a translation, as for the inverse bind that the frame comes from.
    Shift(Vec3),
    Matrix(Affine),
}

/// Takes a joint's local transform to that between its parent's bind frame and its own.
#[derive(Clone, Copy, Debug)]
pub(super) struct Fold {
    /// The columns of a linear map of quaternions, unless it changes none.
    rotation: Option<[Quad; 4]>,
    translation: [Vec3; 3],
    scale: f32,
}

impl Fold {
    pub fn all(skeleton: &Skeleton, frames: &[Frame]) -> Vec<Self> {
        let fold = |(joint, own): (usize, &Frame)| {
            let parent = skeleton.parent(joint).map_or(Frame::IDENTITY, |parent| frames[parent]);
            let units: [Quad; 4] = [0, 1, 2, 3].map(|i| [0, 1, 2, 3].map(|j| f32::from(i == j)));
            let columns = units.map(|unit| {
                let turned = quat_product(&quat_product(&parent.conjugate(), &unit), &own.rotation);
                turned.map(flush_tiny)
            });
            let [x, y, z, _] = parent.inverse().columns();
            Self {
                rotation: (columns != units).then_some(columns),
                translation: [x, y, z],
                scale: own.scale / parent.scale,
            }
        };
        frames.iter().enumerate().map(fold).collect()
    }

    #[inline(always)]
    pub fn rotation<R: Real>(&self, rotation @ [x, y, z, w]: [R; 4]) -> [R; 4] {
        let Some([a, b, c, d]) = &self.rotation else { return rotation };
        let [a, b, c, d] = [splat_quad(a), splat_quad(b), splat_quad(c), splat_quad(d)];
        let mut turned = rotation;
        for i in 0..4 {
            turned[i] = (x * a[i] + y * b[i]) + (z * c[i] + w * d[i]);
        }
        turned
    }

    #[inline(always)]
    pub fn translation<R: Real>(&self, [x, y, z, _]: [R; 4]) -> Vector<R> {
        let [a, b, c] = self.translation;
        combine([splat(a), splat(b), splat(c)], [x, y, z])
    }

    /// The scale is even, so its first component stands for all.
    #[inline(always)]
    pub fn scale<R: Real>(&self, [x, ..]: [R; 4]) -> R {
        x * R::splat(self.scale)
    }
}
