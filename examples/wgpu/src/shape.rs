//! Meshes as the GPU takes them.

use bytemuck::{Pod, Zeroable};
use phalanx::animation::skinning::Mesh;

/// For each level of detail, how far its surface may stray, as a share of the mesh's size.
const ERRORS: [f32; LEVELS] = [0.0, 0.003, 0.008, 0.02];
pub const LEVELS: usize = 4;

/// Colours are linear.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Material {
    pub color: [f32; 3],
    /// How much of the team's colour is multiplied in.
    pub team: f32,
    pub metal: f32,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Vertex {
    pub position: [f32; 3],
    /// Zero if the mesh has none, which is then shaded flat.
    pub normal: [f32; 3],
    /// Counted from the character's first matrix.
    pub joints: [u32; 4],
    pub weights: [f32; 4],
    pub material: Material,
    /// The bit of its rigid part, or 0.
    pub part: u32,
}

/// A mesh that one skin deforms.
pub struct Part {
    pub mesh: Mesh,
    pub triangles: Vec<[u32; 3]>,
    /// `None` if the skeleton has no skins, so that the palette has the joints' own matrices.
    pub skin: Option<usize>,
    /// Its index among the skeleton's rigid parts, if a character may lack it.
    pub rigid: Option<usize>,
    /// Where the skin starts within a character's palette.
    pub first_matrix: u32,
    /// One a vertex.
    pub materials: Vec<Material>,
}

impl Part {
    /// Each keeps its four heaviest influences.
    pub fn vertices(&self) -> impl Iterator<Item = Vertex> {
        let (mesh, count) = (&self.mesh, self.mesh.influences_per_vertex());
        (0..mesh.vertex_count()).map(move |vertex| {
            let (mut joints, mut weights) = ([self.first_matrix; 4], [0.0; 4]);
            for i in 0..count.min(4) {
                joints[i] += mesh.joints()[vertex * count + i];
                weights[i] = mesh.weights()[vertex * count + i];
            }
            if count == 0 {
                weights[0] = 1.0;
            }
            let total: f32 = weights.iter().sum();
            Vertex {
                position: mesh.positions()[vertex].into(),
                normal: mesh.normals().get(vertex).copied().unwrap_or_default().into(),
                joints,
                weights: weights.map(|weight| weight / total),
                material: self.materials[vertex],
                part: self.rigid.and_then(|it| 1u32.checked_shl(it as u32)).unwrap_or(0),
            }
        })
    }
}

/// Parts joined into one mesh, so that a level of detail is one draw call.
pub struct Shape {
    pub vertices: Vec<Vertex>,
    /// Triangles over those vertices, from finest to coarsest.
    pub levels: [Vec<u32>; LEVELS],
}

impl Shape {
    pub fn new(parts: &[Part]) -> Self {
        let (mut vertices, mut indices) = (Vec::new(), Vec::new());
        for part in parts {
            let first = vertices.len() as u32;
            indices.extend(part.triangles.as_flattened().iter().map(|index| first + index));
            vertices.extend(part.vertices());
        }
        let positions: Vec<_> = vertices.iter().map(|vertex| vertex.position).collect();
        let levels = ERRORS.map(|error| {
            let mut kept = indices.clone();
            if error > 0.0 {
                let len = meshopt_rs::simplify::simplify(&mut kept, &indices, &positions, 0, error);
                kept.truncate(len);
            }
            kept
        });
        Self { vertices, levels }
    }
}
