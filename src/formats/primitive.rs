//! The geometry of a model.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::animation::skinning::Mesh;
use crate::animation::{Part, Skeleton};
use crate::math::Aabb;

/// One set: a pair for each vertex, or none.
pub(super) type TextureCoordinates = Arc<[[f32; 2]]>;

/// One part of the mesh on one node. Nodes and parts with the same vertices share them.
#[derive(Clone, Debug)]
pub struct Primitive {
    pub(super) joint: usize,
    pub(super) index: usize,
    pub(super) skin: Option<usize>,
    pub(super) part: Option<usize>,
    pub(super) mesh: Result<Arc<Mesh>, NoVertices>,
    pub(super) triangles: Arc<[[u32; 3]]>,
    pub(super) texture_coordinates: Vec<TextureCoordinates>,
    pub(super) material: Option<usize>,
}

/// Why a [`Primitive`] has no vertices.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum NoVertices {
    /// They are stored only in `KHR_draco_mesh_compression`.
    #[error("the vertices are compressed with Draco, which is not decoded; export without it")]
    Draco,
    /// The file gives it no `POSITION` attribute.
    #[error("the primitive has no POSITION attribute")]
    NoPositions,
}

impl Primitive {
    /// The joint that its node became, which has its morph weights.
    pub fn joint(&self) -> usize {
        self.joint
    }

    /// Its position among the primitives of the node's mesh.
    pub fn index(&self) -> usize {
        self.index
    }

    /// The skin whose palette moves it. With `None` it is rigid, and moves with its joint.
    pub fn skin(&self) -> Option<usize> {
        self.skin
    }

    /// For a rigid one with vertices, its index among the skeleton's
    /// [parts](crate::animation::Skeleton::parts).
    pub fn part(&self) -> Option<usize> {
        self.part
    }

    /// Its vertices.
    ///
    /// # Errors
    /// It has none that can be read.
    pub fn mesh(&self) -> Result<&Arc<Mesh>, NoVertices> {
        self.mesh.as_ref().map_err(|reason| *reason)
    }

    /// Indices of vertices, with strips and fans unrolled. Empty for points and lines.
    ///
    /// They are kept here and not in the [`Mesh`], which parts with other triangles may share.
    pub fn triangles(&self) -> &[[u32; 3]] {
        &self.triangles
    }

    /// A pair for each vertex, with (0, 0) at an image's top left corner. Sets count from 0.
    ///
    /// It is empty if the file has no such set, or one that does not fit the vertices. A transform
    /// that a material gives its textures is not applied.
    pub fn texture_coordinates(&self, set: usize) -> &[[f32; 2]] {
        self.texture_coordinates.get(set).map_or(&[], |set| set)
    }

    /// An index of the file's materials, and of [`Model::materials`](super::Model::materials).
    pub fn material(&self) -> Option<usize> {
        self.material
    }
}

/// A part for each node with rigid primitives, which are told its index. A node's are neighbours.
pub(super) fn rigid_parts(skeleton: &Skeleton, primitives: &mut [Primitive]) -> Vec<Part> {
    let (mut parts, mut measured) = (Vec::<Part>::new(), BTreeMap::new());
    for primitive in primitives.iter_mut().filter(|primitive| primitive.skin.is_none()) {
        let Ok(mesh) = &primitive.mesh else { continue };
        let measure = || mesh.vertex_bounds().fold(Aabb::EMPTY, Aabb::union);
        let bounds = *measured.entry(Arc::as_ptr(mesh)).or_insert_with(measure);
        if !bounds.is_finite() {
            continue;
        }
        let source = skeleton.source_indices()[primitive.joint];
        match parts.last_mut().filter(|part| part.joint == source) {
            Some(part) => part.bounds = part.bounds.union(bounds),
            None => parts.push(Part::new(&skeleton.names()[primitive.joint], source, bounds)),
        }
        primitive.part = Some(parts.len() - 1);
    }
    parts
}
