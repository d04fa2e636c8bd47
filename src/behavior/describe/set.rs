//! Trees that can call each other, with what is declared beside them.

use std::collections::BTreeMap;

use super::{Builtin, COMMON_ATTRIBUTES, Location, Node, NodeKind, NodeModel, NodeRef};
use crate::blackboard::{Scope, Type};

/// A variable that trees declare. The host's blackboard may have it already.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct VariableDef {
    /// Its name.
    pub name: String,
    /// Its type, which is a built-in one.
    pub ty: Type,
    /// Whose it is.
    pub scope: Scope,
    /// Its first value, written as a port's constant is. Without one it starts unset.
    pub default: Option<String>,
    /// Where it is in its file.
    pub location: Option<Location>,
}

impl VariableDef {
    /// A variable of each agent's that starts unset.
    pub fn new(name: impl Into<String>, ty: Type) -> Self {
        Self { name: name.into(), ty, scope: Scope::Agent, default: None, location: None }
    }
}

/// What one file and those that it includes describe. A [`Node`] converts to a set of one tree.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct TreeSet {
    trees: Vec<(String, Node)>,
    main: Option<String>,
    variables: Vec<VariableDef>,
    models: Vec<NodeModel>,
}

impl TreeSet {
    /// No trees.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a tree. Two of one id are an error when the set is compiled.
    pub fn add_tree(&mut self, id: impl Into<String>, root: Node) {
        self.trees.push((id.into(), root));
    }

    /// Chooses the tree that is compiled.
    pub fn set_main(&mut self, id: impl Into<String>) {
        self.main = Some(id.into());
    }

    /// Declares a variable.
    pub fn add_variable(&mut self, variable: VariableDef) {
        self.variables.push(variable);
    }

    /// Declares a type of node, or the ports of a subtree.
    pub fn add_model(&mut self, model: NodeModel) {
        self.models.push(model);
    }

    /// Each tree's id and root.
    pub fn trees(&self) -> impl ExactSizeIterator<Item = (&str, &Node)> {
        self.trees.iter().map(|(id, root)| (id.as_str(), root))
    }

    /// The id that was chosen. If none was, the main tree is the only one that no other calls.
    pub fn main(&self) -> Option<&str> {
        self.main.as_deref()
    }

    /// The declared variables.
    pub fn variables(&self) -> &[VariableDef] {
        &self.variables
    }

    /// The declared types of node.
    pub fn models(&self) -> &[NodeModel] {
        &self.models
    }

    /// The types of node that its trees use and a host must register, by name. The kind of one that
    /// is not declared is guessed from its children and its tag. One with a game node's name is among them if
    /// it is declared, or if it lacks a port that the game node needs and has one that it has not.
    pub fn host_nodes(&self) -> Vec<NodeModel> {
        let declared = self.models.iter().filter(|model| model.kind != NodeKind::SubTree);
        let declared: BTreeMap<_, _> = declared.map(|model| (model.id.as_str(), model)).collect();
        let mut used = BTreeMap::new();
        for node in self.trees.iter().flat_map(|(_, root)| root.as_ref().descendants()) {
            let (id, model) = (node.id(), declared.get(node.id()).copied());
            let replaces = |builtin: &Builtin| {
                builtin.replaceable && (model.is_some() || is_unlike(node, builtin))
            };
            if Builtin::find(id).is_none_or(replaces) {
                let kind = match node.children().next() {
                    Some(_) => NodeKind::Composite,
                    None if node.marks().is_condition => NodeKind::Condition,
                    None => NodeKind::Action,
                };
                let first = || model.cloned().unwrap_or_else(|| NodeModel::new(id, kind));
                let known: &mut NodeModel = used.entry(id).or_insert_with(first);
                if model.is_none() && (known.kind, kind) == (NodeKind::Action, NodeKind::Condition)
                {
                    known.kind = kind;
                }
            }
        }
        used.into_values().collect()
    }
}

fn is_unlike(node: NodeRef<'_>, builtin: &Builtin) -> bool {
    let is_known =
        |name| COMMON_ATTRIBUTES.contains(&name) || builtin.ports().any(|port| port.0 == name);
    builtin.ports().any(|(name, _, default)| default.is_none() && node.attribute(name).is_none())
        && node.attributes().any(|(name, _)| !is_known(name))
}

impl From<Node> for TreeSet {
    fn from(root: Node) -> Self {
        Self { trees: vec![("Main".to_owned(), root)], ..Self::default() }
    }
}
