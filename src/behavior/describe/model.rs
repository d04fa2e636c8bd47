//! What is declared about a type of node.

use super::Builtin;
use crate::blackboard::Type;

/// What a node does with children.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum NodeKind {
    /// A leaf that may run for many ticks, and is halted if it loses its place meanwhile.
    Action,
    /// A leaf that answers at once. If it answers `Running`, that counts as a failure.
    Condition,
    /// It has one child.
    Decorator,
    /// It has one child or more.
    Composite,
    /// It stands for another tree.
    SubTree,
}

/// Which way a port's value goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Direction {
    /// The node reads it.
    Input,
    /// The node writes it.
    Output,
    /// Both.
    InOut,
}

/// A port of a [`NodeModel`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct PortModel {
    /// The attribute that sets it.
    pub name: String,
    /// Which way its value goes.
    pub direction: Direction,
    /// Its type, in the words of whoever declared it. May be empty.
    pub ty: String,
    /// The attribute's text when it is left out.
    pub default: Option<String>,
}

impl PortModel {
    /// A port with no type and no default.
    pub fn new(name: impl Into<String>, direction: Direction) -> Self {
        Self { name: name.into(), direction, ty: String::new(), default: None }
    }

    /// The built-in type that it names, in our words or in those of C++.
    pub(crate) fn builtin_type(&self) -> Option<Type> {
        let name = self.ty.trim().to_ascii_lowercase();
        let name = name.trim_start_matches("std::").trim_end_matches("_t");
        let name = match name {
            "float" => "f32".into(),
            "double" => "f64".into(),
            "short" => "i16".into(),
            "int" => "i32".into(),
            "long" | "long long" => "i64".into(),
            "unsigned short" => "u16".into(),
            "unsigned" | "unsigned int" => "u32".into(),
            "unsigned long" | "size" => "u64".into(),
            _ => name.replacen("uint", "u", 1).replacen("int", "i", 1),
        };
        Type::builtins().find(|ty| ty.name() == name)
    }
}

/// A type of node, or the ports of a subtree.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct NodeModel {
    /// The name that trees know it by.
    pub id: String,
    /// What it does with children.
    pub kind: NodeKind,
    /// Its ports.
    pub ports: Vec<PortModel>,
}

impl NodeModel {
    /// One with no ports.
    pub fn new(id: impl Into<String>, kind: NodeKind) -> Self {
        Self { id: id.into(), kind, ports: Vec::new() }
    }

    /// The nodes that need no registering.
    pub fn builtins() -> impl Iterator<Item = Self> {
        Builtin::ALL.iter().map(Builtin::model)
    }
}

impl NodeKind {
    /// The fewest and the most children that a user's node of this kind takes.
    pub(crate) fn children(self) -> (usize, usize) {
        match self {
            Self::Decorator => (1, 1),
            Self::Composite => (1, usize::MAX),
            _ => (0, 0),
        }
    }
}

/// What is wrong with a node's number of children, if anything.
pub(crate) fn wrong_children((fewest, most): (usize, usize), count: usize) -> Option<String> {
    let wanted = match (fewest, most) {
        _ if (fewest..=most).contains(&count) => return None,
        (0, 0) => "no children".to_owned(),
        (1, 1) => "one child".to_owned(),
        (1, usize::MAX) => "one child or more".to_owned(),
        (_, usize::MAX) => format!("{fewest} children or more"),
        _ if fewest == most => format!("{fewest} children"),
        _ => format!("{fewest} or {most} children"),
    };
    Some(format!("it takes {wanted}, but has {count}"))
}
