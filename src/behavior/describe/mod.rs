//! Trees as their authors describe them, in code or in files: names and attributes, all text.

mod attributes;
mod diagnostic;
mod diagnostics;
mod model;
mod node;
mod set;

pub use diagnostic::{Diagnostic, Location, Severity, TreeError};
pub use model::{Direction, NodeKind, NodeModel, PortModel};
pub use node::{Abort, Node, NodeRef};
pub use set::{TreeSet, VariableDef};

pub(crate) use super::compile::Builtin;
pub(crate) use attributes::COMMON_ATTRIBUTES;
#[cfg(feature = "inspector")]
pub(crate) use attributes::CONDITION_ATTRIBUTES;
pub(crate) use diagnostics::{Binding, Diagnostics};
pub(crate) use model::wrong_children;
#[cfg(feature = "xml")]
pub(crate) use node::Marks;

/// The most nodes on a path from a tree's root to a leaf, with its subtrees in place.
pub const MAX_DEPTH: usize = 128;

/// The most nodes in a tree, with its subtrees in place.
pub const MAX_NODES: usize = 65_536;
