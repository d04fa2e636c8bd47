//! Readers of files: glTF 2.0 with the feature `gltf`, and BVH with `bvh`.
//!
//! [`Model`] is the way in for both.

#[cfg(feature = "bvh")]
mod bvh;
#[cfg(feature = "gltf")]
mod gltf;

mod budget;
mod build;
mod error;
mod file;
mod model;
mod options;
mod primitive;
mod text;

pub use error::{LoadError, LoadErrorKind};
pub use model::Model;
pub use options::LoadOptions;
pub use primitive::{NoVertices, Primitive};
