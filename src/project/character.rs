//! One kind of a project.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::decl::CharacterDecl;
use super::document::Lines;
use crate::animation::{Clip, Cycle, Skeleton};
use crate::behavior::TreeSet;
use crate::controller::ControllerDef;
use crate::math::Aabb;

/// What is made from a character's models, and is all that a baked file keeps of them.
#[derive(Clone, Debug)]
pub(super) struct Rig {
    pub skeleton: Arc<Skeleton>,
    /// For each joint, a box in its space around the vertices that it moves.
    pub hulls: Vec<Aabb>,
    pub clips: Vec<Arc<Clip>>,
    /// Those of the locomotion blend.
    pub cycles: Vec<Cycle>,
    /// The names of clips that could not be made, and are empty. What is wrong only because of that is no error.
    pub failed: Vec<String>,
}

/// A character file, with all that it names.
#[derive(Debug)]
pub(super) struct CharacterFile {
    pub lines: Lines,
    pub decl: CharacterDecl,
    pub rig: Rig,
    pub trees: Option<TreeSet>,
}

/// A kind, as its character file declares it.
#[derive(Clone, Debug)]
pub struct DeclaredKind {
    pub(super) name: String,
    pub(super) file: Arc<CharacterFile>,
    pub(super) model: PathBuf,
    pub(super) tree: Option<PathBuf>,
}

impl DeclaredKind {
    /// The name that it has in a world.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Its joints and skins.
    pub fn skeleton(&self) -> &Arc<Skeleton> {
        &self.file.rig.skeleton
    }

    /// Its clips, without its blends.
    pub fn clips(&self) -> &[Arc<Clip>] {
        &self.file.rig.clips
    }

    /// Its state machines. A base layer that declares none loops the locomotion blend, or else a clip named `idle`.
    pub fn controller(&self) -> ControllerDef {
        super::build::controller(&self.file).0
    }

    /// Its behaviour trees, if it has any.
    pub fn trees(&self) -> Option<&TreeSet> {
        self.file.trees.as_ref()
    }

    /// The file of those, if it was read from the disk.
    pub fn tree_path(&self) -> Option<&Path> {
        self.tree.as_deref()
    }

    /// The file with its meshes, for a renderer. A baked file has none, and names one as if it lay in the place of its source.
    pub fn model_path(&self) -> &Path {
        &self.model
    }

    /// The scale and the turn that it gives that file.
    pub fn model_transform(&self) -> crate::math::Transform {
        let scale = crate::math::Vec3::broadcast(self.file.decl.scale.unwrap_or(1.0));
        crate::math::Transform {
            scale,
            ..crate::math::Transform::IDENTITY.with_rotation(self.file.decl.turn.0)
        }
    }

    /// The options with which that file gives meshes for its skeleton.
    #[cfg(models)]
    pub fn model_options(&self) -> crate::formats::LoadOptions {
        super::import::conversion(self.file.decl.scale, self.file.decl.turn)
    }
}
