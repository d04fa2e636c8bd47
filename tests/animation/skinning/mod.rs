//! CPU skinning.

mod errors;
mod known;
mod random;

use crate::common;
use phalanx::Executor;
use phalanx::animation::skinning::{Mesh, VertexBuffers};
use phalanx::math::{Affine, Vec3, Vec4};

/// Equal only if every bit is.
struct Skinned {
    positions: Vec<Vec3>,
    normals: Vec<Vec3>,
    tangents: Vec<Vec4>,
}

impl Skinned {
    /// Full of NaN, so that a vertex that is left out shows.
    fn blank(mesh: &Mesh) -> Self {
        Self {
            positions: vec![Vec3::broadcast(f32::NAN); mesh.vertex_count()],
            normals: vec![Vec3::broadcast(f32::NAN); mesh.normals().len()],
            tangents: vec![Vec4::broadcast(f32::NAN); mesh.tangents().len()],
        }
    }

    fn buffers(&mut self) -> VertexBuffers<'_> {
        VertexBuffers::new(&mut self.positions)
            .with_normals(&mut self.normals)
            .with_tangents(&mut self.tangents)
    }

    fn floats(&self) -> [&[f32]; 3] {
        use bytemuck::cast_slice;
        [cast_slice(&self.positions), cast_slice(&self.normals), cast_slice(&self.tangents)]
    }
}

impl PartialEq for Skinned {
    fn eq(&self, other: &Self) -> bool {
        self.floats().map(common::bits) == other.floats().map(common::bits)
    }
}

/// Also checks that all back ends and thread counts agree.
fn skin(mesh: &Mesh, palette: &[Affine], morph_weights: &[f32]) -> Skinned {
    common::same_everywhere(|executor: &Executor| {
        let mut out = Skinned::blank(mesh);
        mesh.skin(palette, morph_weights, out.buffers(), executor).unwrap();
        out
    })
}
