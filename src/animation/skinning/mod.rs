//! Deforming meshes on the CPU: morph targets, then linear blend skinning.
//!
//! ```
//! use phalanx::Executor;
//! use phalanx::animation::skinning::{Mesh, MeshDef, VertexBuffers};
//! use phalanx::math::{Affine, Vec3};
//!
//! // One vertex, shared equally by two joints.
//! let def = MeshDef::new([Vec3::new(1.0, 0.0, 0.0)]).with_influences(2, [0, 1], [0.5, 0.5]);
//! let mesh = Mesh::new(def)?;
//!
//! let palette = [Affine::IDENTITY, Affine::from_translation(Vec3::new(0.0, 2.0, 0.0))];
//! let mut positions = vec![Vec3::zero(); mesh.vertex_count()];
//! mesh.skin(&palette, &[], VertexBuffers::new(&mut positions), &Executor::serial())?;
//! assert_eq!(positions, [Vec3::new(1.0, 1.0, 0.0)]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod blocks;
mod buffers;
mod influences;
mod kernel;
mod mesh;
mod mesh_def;

pub use buffers::VertexBuffers;
pub use mesh::Mesh;
pub use mesh_def::{MeshDef, MeshError, MorphTarget};
