//! VRM avatars and animations: their table of human bones, and which way they face.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::json::{Link, list};
use crate::math::Quat;

/// The root's extensions.
#[derive(Default, Deserialize)]
pub(super) struct Extensions {
    #[serde(rename = "VRM")]
    version_0: Option<Vrm<BoneList>>,
    #[serde(rename = "VRMC_vrm")]
    version_1: Option<Vrm<BoneMap>>,
    #[serde(rename = "VRMC_vrm_animation")]
    animation: Option<Vrm<BoneMap>>,
}

#[derive(Deserialize)]
struct Vrm<T> {
    humanoid: Option<T>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct BoneList {
    #[serde(default, deserialize_with = "list")]
    human_bones: Vec<Bone>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct BoneMap {
    #[serde(default)]
    human_bones: BTreeMap<String, Option<Bone>>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Bone {
    /// Only in version 0.
    bone: String,
    node: Link,
}

impl Extensions {
    /// The human bone that each node is.
    pub fn human_bones(&self) -> BTreeMap<usize, &str> {
        let listed = self.version_0.iter().flat_map(|vrm| &vrm.humanoid);
        let listed = listed.flat_map(|table| &table.human_bones).map(|bone| (&bone.bone, bone));
        let mapped = self.version_1.iter().chain(&self.animation).flat_map(|vrm| &vrm.humanoid);
        let mapped = mapped.flat_map(|table| &table.human_bones);
        let bones = listed.chain(mapped.filter_map(|(name, bone)| Some((name, bone.as_ref()?))));
        bones.filter_map(|(name, bone)| Some((bone.node.0?, name.as_str()))).collect()
    }

    /// What makes the model face +Z. An avatar of version 0 faces -Z.
    pub fn turn(&self) -> Quat {
        match self.version_0.is_some() && self.version_1.is_none() {
            true => Quat::from_xyzw(0.0, 1.0, 0.0, 0.0),
            false => Quat::IDENTITY,
        }
    }
}
