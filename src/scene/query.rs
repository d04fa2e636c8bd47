//! Finding nodes, and going from one to another.

use std::ops::ControlFlow;

use super::{Scene, SceneError, SceneNode};

impl Scene {
    /// A node's name, which may be empty.
    ///
    /// # Errors
    /// The node is not in the scene.
    pub fn name(&self, node: SceneNode) -> Result<&str, SceneError> {
        Ok(self.name_at(self.index(node)?))
    }

    pub(super) fn name_at(&self, index: usize) -> &str {
        self.names[index].as_deref().unwrap_or_default()
    }

    /// A node's parent, unless it is a root.
    ///
    /// # Errors
    /// The node is not in the scene.
    pub fn parent(&self, node: SceneNode) -> Result<Option<SceneNode>, SceneError> {
        Ok(self.links.parent(self.index(node)?).map(|parent| self.node(parent)))
    }

    /// A node's children, in the order that they were added.
    ///
    /// # Errors
    /// The node is not in the scene.
    pub fn children(&self, node: SceneNode) -> Result<impl Iterator<Item = SceneNode>, SceneError> {
        Ok(self.links.children(Some(self.index(node)?)).map(|child| self.node(child)))
    }

    /// How many children a node has.
    ///
    /// # Errors
    /// The node is not in the scene.
    pub fn child_count(&self, node: SceneNode) -> Result<usize, SceneError> {
        Ok(self.links.child_count(self.index(node)?))
    }

    /// The nodes with no parent, in the order that they were added.
    pub fn roots(&self) -> impl Iterator<Item = SceneNode> {
        self.links.children(None).map(|root| self.node(root))
    }

    /// A node, its parent, and so on up to a root.
    ///
    /// # Errors
    /// The node is not in the scene.
    pub fn lineage(&self, node: SceneNode) -> Result<impl Iterator<Item = SceneNode>, SceneError> {
        Ok(self.links.lineage(self.index(node)?).map(|index| self.node(index)))
    }

    /// Offers an event to a node and then to each above it, until `handler` breaks. Returns where
    /// it did, and with what.
    ///
    /// # Errors
    /// The node is not in the scene.
    pub fn bubble<T>(
        &self,
        node: SceneNode,
        mut handler: impl FnMut(SceneNode) -> ControlFlow<T>,
    ) -> Result<Option<(SceneNode, T)>, SceneError> {
        Ok(self.lineage(node)?.find_map(|node| Some((node, handler(node).break_value()?))))
    }

    /// Goes depth first through `top` and all that are below it, or with `None` the whole scene.
    ///
    /// # Errors
    /// The node is not in the scene.
    pub fn traverse(&self, top: impl Into<Option<SceneNode>>) -> Result<Traversal<'_>, SceneError> {
        Ok(self.traversal(self.parent_index(top.into())?))
    }

    fn traversal(&self, top: Option<usize>) -> Traversal<'_> {
        Traversal { scene: self, top, latest: None, next: top.or(self.links.first_child(None)) }
    }

    /// The first node with this name, depth first, among `top` and all that are below it, or with
    /// `None` in the whole scene. It searches, so keep the result.
    pub fn find(&self, top: impl Into<Option<SceneNode>>, name: &str) -> Option<SceneNode> {
        self.traverse(top).ok()?.find(|node| self.name_at(node.index()) == name)
    }

    /// Follows names such as `knight/hand/sword` down from the children of `top`, or with `None`
    /// from the roots. Where several children have a name, the first is taken. `..` is the parent.
    pub fn find_path(&self, top: impl Into<Option<SceneNode>>, path: &str) -> Option<SceneNode> {
        let mut at = self.parent_index(top.into()).ok()?;
        for name in path.split('/').filter(|name| !name.is_empty()) {
            at = match name {
                ".." => self.links.parent(at?),
                _ => Some(self.links.children(at).find(|&child| self.name_at(child) == name)?),
            };
        }
        at.map(|index| self.node(index))
    }

    /// Whether a node itself is hidden.
    ///
    /// # Errors
    /// The node is not in the scene.
    pub fn is_hidden(&self, node: SceneNode) -> Result<bool, SceneError> {
        Ok(self.hidden[self.index(node)?])
    }

    /// Whether neither a node nor any above it is hidden.
    ///
    /// # Errors
    /// The node is not in the scene.
    pub fn is_visible(&self, node: SceneNode) -> Result<bool, SceneError> {
        Ok(self.links.lineage(self.index(node)?).all(|index| !self.hidden[index]))
    }

    /// The visible nodes, depth first. Hidden subtrees cost nothing.
    pub fn visible(&self) -> impl Iterator<Item = SceneNode> {
        let mut nodes = self.traversal(None);
        std::iter::from_fn(move || {
            loop {
                let node = nodes.next()?;
                if !self.hidden[node.index()] {
                    return Some(node);
                }
                nodes.skip_subtree();
            }
        })
    }
}

/// Nodes depth first, with children in the order that they were added. It does not allocate.
#[derive(Clone, Debug)]
pub struct Traversal<'a> {
    scene: &'a Scene,
    top: Option<usize>,
    latest: Option<usize>,
    next: Option<usize>,
}

impl Traversal<'_> {
    /// Leaves out all that is below the node that was returned last.
    pub fn skip_subtree(&mut self) {
        if let Some(latest) = self.latest {
            self.next = self.scene.links.after_subtree(latest, self.top);
        }
    }
}

impl Iterator for Traversal<'_> {
    type Item = SceneNode;

    fn next(&mut self) -> Option<SceneNode> {
        let (index, links) = (self.next?, &self.scene.links);
        self.latest = Some(index);
        self.next = links.first_child(Some(index)).or_else(|| links.after_subtree(index, self.top));
        Some(self.scene.node(index))
    }
}
