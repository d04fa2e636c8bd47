//! Files: glTF 2.0 with the feature `gltf`, BVH with `bvh`, and behaviour trees with `xml`.
//!
//! `Model` is the way in for the first two, and `TreeFiles` for trees. [`DependencyGraph`] needs no
//! feature.

#[cfg(feature = "bvh")]
mod bvh;
#[cfg(feature = "gltf")]
mod gltf;
#[cfg(feature = "xml")]
mod trees;
#[cfg(feature = "xml")]
mod xml;

#[cfg(any(feature = "gltf", feature = "bvh"))]
mod budget;
#[cfg(any(feature = "gltf", feature = "bvh"))]
mod build;
#[cfg(any(feature = "gltf", feature = "bvh", feature = "xml"))]
#[cfg_attr(not(any(feature = "gltf", feature = "bvh")), allow(dead_code, reason = "for models"))]
mod error;
#[cfg(any(feature = "gltf", feature = "bvh"))]
mod file;
mod graph;
#[cfg(any(feature = "gltf", feature = "bvh"))]
mod model;
#[cfg(any(feature = "gltf", feature = "bvh"))]
mod options;
#[cfg(any(feature = "gltf", feature = "bvh"))]
mod primitive;
#[cfg(feature = "xml")]
mod replace;
#[cfg(any(feature = "gltf", feature = "bvh", feature = "xml"))]
mod text;

pub use graph::{CycleError, DependencyGraph};
#[cfg(feature = "inspector")]
pub(crate) use {
    error::quoted, replace::Replacement, trees::pinned::PinnedFiles, xml::bytes_of_text,
    xml::read as read_document,
};
#[cfg(any(feature = "gltf", feature = "bvh"))]
pub use {
    error::{LoadError, LoadErrorKind},
    model::Model,
    options::LoadOptions,
    primitive::{NoVertices, Primitive},
};
#[cfg(feature = "xml")]
pub use {
    replace::{check_replaceable, replace_file},
    trees::{TreeFiles, TreeWatcher},
    xml::{Document, Element, Outline},
};
