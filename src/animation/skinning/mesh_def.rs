//! A mesh as its source describes it, before it is checked.

use crate::math::{Vec3, Vec4};

/// What a morph weight of 1 adds to each vertex, before skinning. An empty list adds nothing.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct MorphTarget {
    pub(super) positions: Vec<Vec3>,
    pub(super) normals: Vec<Vec3>,
    pub(super) tangents: Vec<Vec3>,
}

impl MorphTarget {
    /// A target that changes nothing.
    pub fn new() -> Self {
        Self::default()
    }

    /// Moves the vertices, with one delta each.
    #[must_use]
    pub fn with_positions(self, deltas: impl Into<Vec<Vec3>>) -> Self {
        Self { positions: deltas.into(), ..self }
    }

    /// Changes the normals, if the mesh has any, with one delta each.
    #[must_use]
    pub fn with_normals(self, deltas: impl Into<Vec<Vec3>>) -> Self {
        Self { normals: deltas.into(), ..self }
    }

    /// Changes the tangents, if the mesh has any, with one delta each.
    #[must_use]
    pub fn with_tangents(self, deltas: impl Into<Vec<Vec3>>) -> Self {
        Self { tangents: deltas.into(), ..self }
    }

    /// One delta for each position, or none.
    pub fn positions(&self) -> &[Vec3] {
        &self.positions
    }

    /// One delta for each normal, or none.
    pub fn normals(&self) -> &[Vec3] {
        &self.normals
    }

    /// One delta for each tangent, or none.
    pub fn tangents(&self) -> &[Vec3] {
        &self.tangents
    }
}

/// Vertices in their bind pose, and what moves them. [`Mesh::new`](super::Mesh::new) builds it.
#[derive(Clone, Debug, Default)]
pub struct MeshDef {
    pub(super) positions: Vec<Vec3>,
    pub(super) normals: Vec<Vec3>,
    pub(super) tangents: Vec<Vec4>,
    pub(super) influences_per_vertex: usize,
    pub(super) joints: Vec<u32>,
    pub(super) weights: Vec<f32>,
    pub(super) morph_targets: Vec<MorphTarget>,
}

impl MeshDef {
    /// A rigid mesh with nothing but positions.
    pub fn new(positions: impl Into<Vec<Vec3>>) -> Self {
        Self { positions: positions.into(), ..Self::default() }
    }

    /// Gives each vertex a normal. An empty list means none.
    #[must_use]
    pub fn with_normals(self, normals: impl Into<Vec<Vec3>>) -> Self {
        Self { normals: normals.into(), ..self }
    }

    /// Gives each vertex a tangent, whose `w` is its handedness, 1 or -1. An empty list means none.
    #[must_use]
    pub fn with_tangents(self, tangents: impl Into<Vec<Vec4>>) -> Self {
        Self { tangents: tangents.into(), ..self }
    }

    /// Binds the vertices to a palette: `joints` and `weights` hold `per_vertex` values for one
    /// vertex after another. A joint is an index into the palette.
    ///
    /// Each vertex's weights are divided by their sum. A weight of zero or less counts for nothing,
    /// and its joint may be any number. A vertex with no weight at all follows its first joint,
    /// or joint 0 if that is beyond all the joints that have weight.
    #[must_use]
    pub fn with_influences(
        self,
        per_vertex: usize,
        joints: impl Into<Vec<u32>>,
        weights: impl Into<Vec<f32>>,
    ) -> Self {
        let (joints, weights) = (joints.into(), weights.into());
        Self { influences_per_vertex: per_vertex, joints, weights, ..self }
    }

    /// Adds a morph target, after any earlier ones.
    #[must_use]
    pub fn with_morph_target(mut self, target: MorphTarget) -> Self {
        self.morph_targets.push(target);
        self
    }

    /// The same in other units.
    #[cfg(any(feature = "gltf", feature = "fbx"))]
    pub(crate) fn scaled(mut self, scale: f32) -> Self {
        let deltas = self.morph_targets.iter_mut().flat_map(|target| &mut target.positions);
        deltas.chain(&mut self.positions).for_each(|vector| *vector *= scale);
        self
    }
}

/// A [`MeshDef`] does not describe a mesh.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages say what each field is")]
pub enum MeshError {
    #[error("the mesh has {found} {what}, but its positions call for {needed}")]
    #[non_exhaustive]
    Count { what: &'static str, needed: usize, found: usize },
    #[error("morph target {target} has {found} {what} deltas, but there are {needed} vertices")]
    #[non_exhaustive]
    DeltaCount { target: usize, what: &'static str, needed: usize, found: usize },
    #[error("vertex {vertex} has a {what} that is not finite")]
    #[non_exhaustive]
    NotFinite { vertex: usize, what: &'static str },
    #[error("morph target {target} has a position delta for vertex {vertex} that is not finite")]
    #[non_exhaustive]
    DeltaNotFinite { target: usize, vertex: usize },
    #[error("vertex {vertex} uses joint {joint}, but no skin has more than {limit} joints")]
    #[non_exhaustive]
    UnknownJoint { vertex: usize, joint: u32, limit: usize },
}
