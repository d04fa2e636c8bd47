//! The part of glTF's schema that moves things.
//!
//! Scenes, textures, cameras, extras and all of a material but its name are skipped unread, so
//! nothing in them can stop a model from loading.
//!
//! The `gltf` crate's types would: they also refuse channels with no node,
//! integers written as `3.0`, and required extensions that only a renderer needs.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde::de::IgnoredAny;

use super::json::{self, Link, Natural, list};
use super::{extensions, vrm};
use crate::formats::budget::Budget;
use crate::formats::error::quoted;
use crate::formats::{LoadError, file};

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Document {
    asset: Option<Asset>,
    #[serde(deserialize_with = "list")]
    extensions_required: Vec<String>,
    #[serde(deserialize_with = "list")]
    pub buffers: Vec<Buffer>,
    #[serde(deserialize_with = "list")]
    pub buffer_views: Vec<View>,
    #[serde(deserialize_with = "list")]
    pub accessors: Vec<Accessor>,
    #[serde(deserialize_with = "list")]
    pub nodes: Vec<Node>,
    #[serde(deserialize_with = "list")]
    pub skins: Vec<Skin>,
    #[serde(deserialize_with = "list")]
    pub meshes: Vec<Mesh>,
    #[serde(deserialize_with = "list")]
    pub animations: Vec<Animation>,
    #[serde(deserialize_with = "list")]
    pub materials: Vec<Material>,
    #[serde(deserialize_with = "json::or_default")]
    pub extensions: vrm::Extensions,
}

#[derive(Deserialize)]
pub(super) struct Material {
    pub name: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Asset {
    #[serde(deserialize_with = "json::string_or_number")]
    version: String,
    /// The oldest version whose readers can load it.
    #[serde(default, deserialize_with = "json::string_or_number")]
    min_version: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Buffer {
    pub uri: Option<String>,
    pub byte_length: Natural,
    pub extensions: Option<MeshoptExtensions<Fallback>>,
}

/// The two extensions have one schema.
#[derive(Deserialize)]
pub(super) struct MeshoptExtensions<T> {
    #[serde(rename = "EXT_meshopt_compression", alias = "KHR_meshopt_compression")]
    pub meshopt: Option<T>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Fallback {
    pub fallback: bool,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct View {
    pub buffer: Natural,
    #[serde(default)]
    pub byte_offset: Natural,
    pub byte_length: Natural,
    #[serde(default)]
    pub byte_stride: Link,
    pub extensions: Option<MeshoptExtensions<Compressed>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Compressed {
    pub buffer: Natural,
    #[serde(default)]
    pub byte_offset: Natural,
    pub byte_length: Natural,
    pub byte_stride: Natural,
    pub count: Natural,
    pub mode: String,
    pub filter: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Accessor {
    #[serde(default)]
    pub buffer_view: Link,
    #[serde(default)]
    pub byte_offset: Natural,
    pub component_type: Natural,
    #[serde(default)]
    pub normalized: bool,
    pub count: Natural,
    #[serde(rename = "type")]
    pub shape: Shape,
    pub sparse: Option<Box<Sparse>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
pub(super) enum Shape {
    Scalar,
    Vec2,
    Vec3,
    Vec4,
    Mat2,
    Mat3,
    Mat4,
}

#[derive(Deserialize)]
pub(super) struct Sparse {
    pub count: Natural,
    pub indices: SparseIndices,
    pub values: SparseValues,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct SparseIndices {
    pub buffer_view: Natural,
    #[serde(default)]
    pub byte_offset: Natural,
    pub component_type: Natural,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct SparseValues {
    pub buffer_view: Natural,
    #[serde(default)]
    pub byte_offset: Natural,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Node {
    pub name: Option<String>,
    #[serde(deserialize_with = "list")]
    pub children: Vec<Natural>,
    pub matrix: Option<Box<[f32; 16]>>,
    pub translation: Option<[f32; 3]>,
    pub rotation: Option<[f32; 4]>,
    pub scale: Option<[f32; 3]>,
    pub mesh: Link,
    pub skin: Link,
    #[serde(deserialize_with = "list")]
    pub weights: Vec<f32>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Skin {
    pub name: Option<String>,
    #[serde(deserialize_with = "list")]
    pub joints: Vec<Natural>,
    #[serde(default)]
    pub inverse_bind_matrices: Link,
}

#[derive(Deserialize)]
pub(super) struct Mesh {
    #[serde(deserialize_with = "list")]
    pub primitives: Vec<Primitive>,
    #[serde(default, deserialize_with = "list")]
    pub weights: Vec<f32>,
}

#[derive(Deserialize)]
pub(super) struct Primitive {
    pub attributes: BTreeMap<String, Link>,
    #[serde(default)]
    pub indices: Link,
    pub mode: Option<Natural>,
    #[serde(default)]
    pub material: Link,
    #[serde(default, deserialize_with = "list")]
    pub targets: Vec<Target>,
    pub extensions: Option<PrimitiveExtensions>,
}

#[derive(Default, Deserialize, PartialEq, Eq, PartialOrd, Ord)]
#[serde(default, rename_all = "UPPERCASE")]
pub(super) struct Target {
    pub position: Link,
    pub normal: Link,
    pub tangent: Link,
}

#[derive(Deserialize)]
pub(super) struct PrimitiveExtensions {
    #[serde(rename = "KHR_draco_mesh_compression")]
    pub draco: Option<IgnoredAny>,
}

#[derive(Deserialize)]
pub(super) struct Animation {
    pub name: Option<String>,
    #[serde(default, deserialize_with = "list")]
    pub channels: Vec<Channel>,
    #[serde(default, deserialize_with = "list")]
    pub samplers: Vec<Sampler>,
}

#[derive(Deserialize)]
pub(super) struct Channel {
    pub sampler: Natural,
    pub target: ChannelTarget,
}

#[derive(Deserialize)]
pub(super) struct ChannelTarget {
    #[serde(default)]
    pub node: Link,
    pub path: String,
    pub extensions: Option<TargetExtensions>,
}

#[derive(Deserialize)]
pub(super) struct TargetExtensions {
    #[serde(rename = "KHR_animation_pointer")]
    pub pointer: Option<Pointer>,
}

#[derive(Deserialize)]
pub(super) struct Pointer {
    pub pointer: String,
}

#[derive(Deserialize)]
pub(super) struct Sampler {
    pub input: Natural,
    pub output: Natural,
    pub interpolation: Option<String>,
}

impl Document {
    pub fn parse(bytes: &[u8], budget: &Budget) -> Result<Self, LoadError> {
        json::pay_for(bytes, budget)?;
        let text = file::text(bytes, budget)?;
        let text = text.trim_start_matches(file::MARK);
        let document = serde_json::from_str::<Self>(text).map_err(|e| explain(text, &e))?;
        let asset = document.asset.as_ref();
        asset
            .ok_or_else(|| LoadError::malformed("it is JSON, but has no glTF `asset`"))?
            .check()?;
        extensions::check_required(&document.extensions_required)?;
        Ok(document)
    }
}

impl Asset {
    fn check(&self) -> Result<(), LoadError> {
        let Self { version, min_version } = self;
        if version.split('.').next() != Some("2") {
            let cause = format!("it is glTF {}, and only 2 is read", quoted(version));
            return Err(LoadError::unsupported(cause).at("asset.version"));
        }
        if !(min_version.is_empty() || min_version.parse().is_ok_and(|it: f32| it <= 2.0)) {
            let cause = format!("it needs glTF {}, and only 2.0 is read", quoted(min_version));
            return Err(LoadError::unsupported(cause).at("asset.minVersion"));
        }
        Ok(())
    }
}

/// Parses again to find the fault's path, which is too slow to track in sound files.
fn explain(text: &str, error: &serde_json::Error) -> LoadError {
    #[derive(Deserialize)]
    struct Versioned {
        asset: Asset,
    }

    let message = error.to_string();
    if message.starts_with(json::TOO_MANY) {
        return LoadError::too_large(message);
    }
    // glTF 1 has another schema, so its version is the real cause.
    if let Ok(Err(version)) = serde_json::from_str::<Versioned>(text).map(|v| v.asset.check()) {
        return version;
    }
    let found = json::unseen_character(text, error).map(|c| format!(", found U+{:04X}", c as u32));
    let error = LoadError::malformed(format!("bad JSON: {message}{}", found.unwrap_or_default()));
    let mut json = serde_json::Deserializer::from_str(text);
    let Err(traced) = serde_path_to_error::deserialize::<_, Document>(&mut json) else {
        return error;
    };
    // A fault between two keys ends the path with `?`.
    match traced.path().to_string().trim_end_matches(['?', '.']) {
        "" => error,
        path => error.at(path),
    }
}
