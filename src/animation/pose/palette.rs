//! Which matrices a crowd writes, and in what form.

/// Which matrices each character gets.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Matrices {
    /// `joint * inverse bind` for each joint of the skin with this index.
    Skin(usize),
    /// The same for every skin, one after another.
    AllSkins,
    /// Those of [`Matrices::AllSkins`], and then the matrix of each
    /// [rigid part](crate::animation::Skeleton::parts)'s joint. That of a part which the character does
    /// not [wear](crate::animation::Character::wear) shrinks it to a point.
    SkinsAndParts,
    /// Each joint's own matrix, with no inverse bind, for all joints in the skeleton's order.
    Joints,
}

/// What the matrices are relative to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Space {
    /// The character: its root transform is left out.
    Model,
    /// The world: its root transform is multiplied in.
    World,
}

/// The order of a matrix's floats.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Layout {
    /// Three rows of four, as an [`Affine`](crate::math::Affine) has them.
    RowMajor3x4,
    /// Four columns of three, the last being the translation.
    ColumnMajor3x4,
    /// Four columns of four, with 0, 0, 0, 1 as the last row.
    ColumnMajor4x4,
    /// 32 bytes: a unit quaternion as x, y, z and w, a translation, and one scale, which is negative if
    /// it mirrors. A rig or a clip that scales or shears unevenly is refused. Of a root that does, the
    /// mean scale is taken.
    Similarity,
}

impl Layout {
    /// Floats in one matrix.
    pub const fn floats(self) -> usize {
        match self {
            Self::RowMajor3x4 | Self::ColumnMajor3x4 => 12,
            Self::ColumnMajor4x4 => 16,
            Self::Similarity => 8,
        }
    }
}

/// Where in the output a character's matrices go. It keeps that place for as long as it is shown.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Placement {
    /// At its row.
    ByRow,
    /// At the lowest place that is free when it comes into view, so that hidden characters take no
    /// room. [`Crowd::packed_place`](crate::animation::Crowd::packed_place) says which that is.
    Packed,
}

/// What a [`Crowd`](crate::animation::Crowd) writes. The default is all skins, in world space, row-major, by row.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PaletteOptions {
    pub(crate) matrices: Matrices,
    pub(crate) space: Space,
    pub(crate) layout: Layout,
    pub(crate) placement: Placement,
}

impl Default for PaletteOptions {
    fn default() -> Self {
        Self {
            matrices: Matrices::AllSkins,
            space: Space::World,
            layout: Layout::RowMajor3x4,
            placement: Placement::ByRow,
        }
    }
}

impl PaletteOptions {
    /// The same with other matrices.
    #[must_use]
    pub fn with_matrices(self, matrices: Matrices) -> Self {
        Self { matrices, ..self }
    }

    /// The same in another space.
    #[must_use]
    pub fn with_space(self, space: Space) -> Self {
        Self { space, ..self }
    }

    /// The same in another layout.
    #[must_use]
    pub fn with_layout(self, layout: Layout) -> Self {
        Self { layout, ..self }
    }

    /// Where characters go in the output.
    pub fn placement(&self) -> Placement {
        self.placement
    }

    /// The same in other places.
    #[must_use]
    pub fn with_placement(self, placement: Placement) -> Self {
        Self { placement, ..self }
    }
}
