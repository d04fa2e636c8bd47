//! Trees of nodes that are put in a scene many times.

use std::sync::Arc;

use super::{Local, Scene, SceneError, SceneNode};

/// Nodes outside any scene, parents first, such as a file's.
#[derive(Clone, Debug, Default)]
pub struct Prefab(Vec<Part>);

#[derive(Clone, Debug)]
struct Part {
    parent: Option<usize>,
    name: Option<Arc<str>>,
    local: Local,
    hidden: bool,
}

impl Prefab {
    /// No nodes.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a node under an earlier one, or with `None` at the top, and returns its position.
    ///
    /// # Errors
    /// There is no such earlier node.
    pub fn add(
        &mut self,
        parent: Option<usize>,
        name: &str,
        local: impl Into<Local>,
    ) -> Result<usize, SceneError> {
        let count = self.0.len();
        if let Some(parent) = parent.filter(|&parent| parent >= count) {
            return Err(SceneError::UnknownParent { parent, count });
        }
        self.0.push(Part {
            parent,
            name: (!name.is_empty()).then(|| name.into()),
            local: local.into(),
            hidden: false,
        });
        Ok(count)
    }
}

impl Scene {
    /// Adds a prefab's nodes under `parent`, or with `None` as roots, and returns them in its order.
    ///
    /// # Errors
    /// The parent is not in the scene.
    pub fn instantiate(
        &mut self,
        prefab: &Prefab,
        parent: impl Into<Option<SceneNode>>,
    ) -> Result<Vec<SceneNode>, SceneError> {
        let top = self.parent_index(parent.into())?;
        let mut nodes: Vec<SceneNode> = Vec::with_capacity(prefab.0.len());
        for part in &prefab.0 {
            let parent = part.parent.map(|parent| nodes[parent].index()).or(top);
            nodes.push(self.insert(parent, part.local, part.name.clone(), part.hidden));
        }
        Ok(nodes)
    }

    /// A node and all that are below it, depth first, with their names and whether they are hidden.
    ///
    /// # Errors
    /// It is not in the scene.
    pub fn prefab(&self, top: SceneNode) -> Result<Prefab, SceneError> {
        let mut parts = Vec::new();
        // The index and the position of each node from the top down to the latest.
        let mut path: Vec<(usize, usize)> = Vec::new();
        for index in self.links.subtree(Some(self.index(top)?)) {
            while path.pop_if(|(above, _)| Some(*above) != self.links.parent(index)).is_some() {}
            let (parent, local) = (
                path.last().map(|&(_, position)| position),
                self.slots.locals.get(self.slots.of(index)),
            );
            path.push((index, parts.len()));
            parts.push(Part {
                parent,
                name: self.names[index].clone(),
                local,
                hidden: self.hidden[index],
            });
        }
        Ok(Prefab(parts))
    }

    /// Copies a node and all that are below it, and returns the copy of that node.
    ///
    /// # Errors
    /// The node or the parent is not in the scene.
    pub fn copy(
        &mut self,
        top: SceneNode,
        parent: impl Into<Option<SceneNode>>,
    ) -> Result<SceneNode, SceneError> {
        Ok(self.instantiate(&self.prefab(top)?, parent)?[0])
    }
}
