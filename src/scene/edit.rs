//! Changing the hierarchy.

use std::sync::Arc;

use super::{Local, Scene, SceneError, SceneNode};
use crate::math::Affine;
use crate::rows::put;

/// What stays the same when a node gets another parent.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Keep {
    /// Its local transform, so it jumps to the new parent.
    Local,
    /// Its world transform, so it stays where it is. Its local one becomes a matrix if it needs shear.
    World,
}

impl Scene {
    /// Adds a visible node with no name, as the last child of `parent`, or with `None` as a root.
    ///
    /// # Errors
    /// The parent is not in the scene.
    pub fn add(
        &mut self,
        parent: impl Into<Option<SceneNode>>,
        local: impl Into<Local>,
    ) -> Result<SceneNode, SceneError> {
        let parent = self.parent_index(parent.into())?;
        Ok(self.insert(parent, local.into(), None, false))
    }

    /// As [`Scene::add`], with a name.
    ///
    /// # Errors
    /// The parent is not in the scene.
    pub fn add_named(
        &mut self,
        parent: impl Into<Option<SceneNode>>,
        name: &str,
        local: impl Into<Local>,
    ) -> Result<SceneNode, SceneError> {
        let node = self.add(parent, local)?;
        self.set_name(node, name).map(|()| node)
    }

    pub(super) fn parent_index(
        &self,
        parent: Option<SceneNode>,
    ) -> Result<Option<usize>, SceneError> {
        parent.map(|parent| self.index(parent)).transpose()
    }

    pub(super) fn insert(
        &mut self,
        parent: Option<usize>,
        local: Local,
        name: Option<Arc<str>>,
        hidden: bool,
    ) -> SceneNode {
        let node = SceneNode(self.rows.spawn());
        self.links.add(node.index(), parent);
        put(&mut self.names, node.index(), name);
        put(&mut self.hidden, node.index(), hidden);
        self.slots.add(node, parent, local);
        node
    }

    /// Removes a node and all that are below it.
    ///
    /// # Errors
    /// It is not in the scene.
    pub fn remove(&mut self, node: SceneNode) -> Result<(), SceneError> {
        let top = self.index(node)?;
        self.links.detach(top);
        for index in self.links.subtree(Some(top)) {
            let slot = self.slots.of(index);
            self.rows.despawn(self.slots.nodes[slot].0).expect("a linked node is alive");
            self.slots.vacate(slot);
            self.names[index] = None;
        }
        Ok(())
    }

    /// Makes a node the last child of `parent`, or with `None` the last root.
    ///
    /// # Errors
    /// Either is not in the scene, the parent is the node or below it, or the world transform is to be kept
    /// under a parent that has no inverse.
    pub fn reparent(
        &mut self,
        node: SceneNode,
        parent: impl Into<Option<SceneNode>>,
        keep: Keep,
    ) -> Result<(), SceneError> {
        let (index, parent) = (self.index(node)?, parent.into());
        let parent_index = self.parent_index(parent)?;
        if let Some(parent) = parent
            && (parent == node
                || self.links.child_count(index) > 0
                    && self.links.lineage(parent.index()).any(|above| above == index))
        {
            return Err(SceneError::Cycle { node, parent });
        }
        let slot = self.slots.of(index);
        if keep == Keep::World {
            let undo = |parent| {
                self.world(parent)?.inverse().ok_or(SceneError::SingularParent { node, parent })
            };
            let local = parent.map_or(Ok(Affine::IDENTITY), undo)? * self.world(node)?;
            self.slots.locals.set(slot, local.to_transform().map_or(local.into(), Local::from));
        }
        self.links.detach(index);
        self.links.attach(index, parent_index);
        self.slots.set_parent(slot, parent_index);
        if parent_index.is_some_and(|parent| self.slots.of(parent) > slot) {
            self.misplaced.push(node);
        }
        Ok(())
    }

    /// Names a node. Names need not differ.
    ///
    /// # Errors
    /// It is not in the scene.
    pub fn set_name(&mut self, node: SceneNode, name: &str) -> Result<(), SceneError> {
        let index = self.index(node)?;
        self.names[index] = (!name.is_empty()).then(|| name.into());
        Ok(())
    }

    /// Hides a node with all that are below it, or stops hiding it. Hidden nodes still move.
    ///
    /// # Errors
    /// It is not in the scene.
    #[inline]
    pub fn set_hidden(&mut self, node: SceneNode, hidden: bool) -> Result<(), SceneError> {
        let index = self.index(node)?;
        self.has_revealed |= std::mem::replace(&mut self.hidden[index], hidden) && !hidden;
        Ok(())
    }

    /// Whether a hidden node has been shown since the last call.
    pub(crate) fn take_revealed(&mut self) -> bool {
        std::mem::take(&mut self.has_revealed)
    }
}
