//! The debugger on the kinds of a project.

use super::{Inspector, InspectorError, InspectorOptions, TreeSource};
use crate::behavior::{Node, Registry};
use crate::project::{DeclaredKind, Project};
use crate::world::{AnimationNode, World};

impl Project {
    /// Opens the editor and debugger on its kinds, in a world that it has been [added to](Project::add_to) with these `nodes`.
    ///
    /// # Errors
    /// As for [`Inspector::open`].
    pub fn inspect<N: Send + Sync + 'static, X>(
        &self,
        world: &World<N, X>,
        nodes: impl Fn(Registry<AnimationNode>) -> Registry<N>,
        options: &InspectorOptions,
    ) -> Result<Inspector<N>, InspectorError> {
        let shown = self.kinds().iter().filter_map(|kind| {
            let id = world.find_kind(kind.name())?;
            Some((id, kind.into(), nodes(world.kind(id).ok()?.animation_nodes())))
        });
        Inspector::open(world, shown, options)
    }
}

/// Its tree's file, or else the trees that it holds. One with none shows a tree that does nothing.
impl From<&DeclaredKind> for TreeSource {
    fn from(kind: &DeclaredKind) -> Self {
        match (kind.tree_path(), kind.trees()) {
            (Some(path), _) => Self::File(path.to_owned()),
            (None, Some(trees)) => Self::Trees(trees.clone()),
            (None, None) => Self::Trees(Node::new("AlwaysSuccess").into()),
        }
    }
}
