//! Files: glTF 2.0 and VRM with the feature `gltf`, BVH with `bvh`, FBX with `fbx`, and behaviour
//! trees with `xml`.
//!
//! `Model` is the way in for models, `load_level` for levels, and `TreeFiles` for trees. [`DependencyGraph`] needs no feature.

#[cfg(feature = "bvh")]
mod bvh;
#[cfg(feature = "fbx")]
mod fbx;
#[cfg(feature = "gltf")]
mod gltf;
#[cfg(feature = "xml")]
mod trees;
#[cfg(feature = "xml")]
mod xml;

#[cfg(models)]
mod budget;
#[cfg(models)]
mod build;
#[cfg(any(models, feature = "xml"))]
#[cfg_attr(not(models), allow(dead_code, reason = "for models"))]
mod error;
#[cfg(models)]
mod file;
mod graph;
#[cfg(models)]
mod level;
#[cfg(models)]
mod model;
#[cfg(models)]
mod options;
#[cfg(models)]
mod primitive;
#[cfg(feature = "xml")]
mod replace;
#[cfg(any(models, feature = "xml"))]
mod text;

#[cfg(any(feature = "inspector", feature = "project"))]
pub(crate) use error::quoted;
pub use graph::{CycleError, DependencyGraph};
#[cfg(all(models, feature = "project"))]
pub(crate) use level::{is_map, level_from_bytes_with};
#[cfg(models)]
pub use {
    error::{LoadError, LoadErrorKind},
    level::{level_from_bytes, load_level},
    model::Model,
    options::LoadOptions,
    primitive::{NoVertices, Primitive},
};
#[cfg(feature = "inspector")]
pub(crate) use {
    replace::Replacement, trees::pinned::PinnedFiles, xml::bytes_of_text,
    xml::read as read_document,
};
#[cfg(feature = "xml")]
pub use {
    replace::{check_replaceable, replace_file},
    trees::{TreeFiles, TreeWatcher},
    xml::{Document, Element, Outline},
};
#[cfg(feature = "project")]
pub(crate) use {
    text::{NotText, decode as decode_text},
    trees::tidy,
};
