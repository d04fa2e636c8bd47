//! A hierarchy of transforms, updated in batch passes.
//!
#![doc = include_str!("../../docs/scene.md")]

mod edit;
mod kernel;
mod links;
mod local;
mod persist;
mod prefab;
mod query;
mod slots;
mod transforms;
mod update;

pub use edit::Keep;
pub use local::Local;
pub use prefab::Prefab;
pub use query::Traversal;

use std::fmt;

use crate::heap::flat;
use crate::{Handle, LengthError, Rows};
use links::Links;
use slots::Slots;

/// Names a node of a [`Scene`], wherever the scene moves it.
#[derive(
    Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash, bytemuck::Pod, bytemuck::Zeroable,
)]
#[repr(transparent)]
pub struct SceneNode(Handle);

impl SceneNode {
    /// A number below [`Scene::index_count`] that no other living node has, and that never changes:
    /// a place for the node in arrays of your own, such as an instance buffer.
    #[inline]
    pub fn index(self) -> usize {
        self.0.row()
    }

    /// The node as one number, for storing outside Rust. The default, which names no node, is 0.
    #[inline]
    pub fn to_bits(self) -> u64 {
        self.0.to_bits()
    }

    /// The inverse of [`SceneNode::to_bits`].
    #[inline]
    pub fn from_bits(bits: u64) -> Self {
        Self(Handle::from_bits(bits))
    }
}

impl fmt::Debug for SceneNode {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// A scene or a prefab refused a call, and changed nothing.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages say what each field is")]
pub enum SceneError {
    #[error("node {node:?} is not in the scene")]
    #[non_exhaustive]
    Stale { node: SceneNode },
    #[error("node {node:?} cannot go under {parent:?}, which is itself or below it")]
    #[non_exhaustive]
    Cycle { node: SceneNode, parent: SceneNode },
    #[error(
        "node {node:?} cannot keep its world transform under {parent:?}, whose own has no inverse"
    )]
    #[non_exhaustive]
    SingularParent { node: SceneNode, parent: SceneNode },
    #[error("a prefab's node cannot have parent {parent}, with only {count} nodes before it")]
    #[non_exhaustive]
    UnknownParent { parent: usize, count: usize },
    #[error(transparent)]
    Length(#[from] LengthError),
}

/// Nodes with transforms, names and children.
///
/// ```
/// use phalanx::Executor;
/// use phalanx::math::{Transform, Vec3};
/// use phalanx::scene::Scene;
///
/// let mut scene = Scene::new();
/// let cart = scene.add(None, Transform::IDENTITY)?;
/// let lamp = scene.add(cart, Transform::from_xyz(0.0, 2.0, 0.0))?;
/// scene.set_translation(cart, Vec3::unit_x())?;
/// scene.update(&Executor::serial());
/// assert_eq!(scene.world(lamp)?.translation(), Vec3::new(1.0, 2.0, 0.0));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Scene {
    rows: Rows,
    /// What is known by a node's index, which never changes.
    links: Links,
    names: Vec<Option<std::sync::Arc<str>>>,
    hidden: Vec<bool>,
    /// Whether a hidden node has been shown since [`take_revealed`](Self::take_revealed).
    has_revealed: bool,
    /// What an update reads and writes, in topological order.
    slots: Slots,
    /// Nodes that were put under a parent in a later slot.
    misplaced: Vec<SceneNode>,
    pass: update::Pass,
}

impl Scene {
    /// No nodes.
    pub fn new() -> Self {
        Self::default()
    }

    /// Makes its handles those of a [family](crate::Rows::join_family).
    ///
    /// # Errors
    /// Something has been added to it.
    pub fn join_family(&mut self, family: u8) -> Result<(), crate::HasSpawned> {
        self.rows.join_family(family)
    }

    /// How many nodes there are.
    pub fn len(&self) -> usize {
        self.rows.alive_count()
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// One more than the greatest [`SceneNode::index`] so far.
    pub fn index_count(&self) -> usize {
        self.rows.row_count()
    }

    /// Whether a node is in the scene.
    pub fn contains(&self, node: SceneNode) -> bool {
        self.rows.contains(node.0)
    }

    /// The bytes that it holds on the heap. A name that nodes share counts for each of them.
    pub fn heap_bytes(&self) -> usize {
        // Two reference counts come before a name's text.
        let name_bytes = |name: &str| {
            (name.len() + size_of::<[usize; 2]>()).next_multiple_of(align_of::<usize>())
        };
        self.rows.heap_bytes()
            + self.links.heap_bytes()
            + flat(&self.names)
            + self.names.iter().flatten().map(|name| name_bytes(name)).sum::<usize>()
            + flat(&self.hidden)
            + self.slots.heap_bytes()
            + flat(&self.misplaced)
            + self.pass.heap_bytes()
    }

    #[inline]
    fn index(&self, node: SceneNode) -> Result<usize, SceneError> {
        self.rows.row(node.0).map_err(|_| SceneError::Stale { node })
    }

    #[inline]
    fn slot(&self, node: SceneNode) -> Result<usize, SceneError> {
        Ok(self.slots.of(self.index(node)?))
    }

    #[inline]
    fn node(&self, index: usize) -> SceneNode {
        self.slots.nodes[self.slots.of(index)]
    }
}
