//! From the elements of a `<BehaviorTree>` to nodes.

use std::collections::BTreeSet;

use super::declarations::Models;
use super::version::{Draft, Version, is_sharing_switch};
use super::{Findings, kind_named};
use crate::behavior::describe::{Builtin, Marks, wrong_children};
use crate::behavior::{MAX_DEPTH, MAX_NODES, Node, NodeKind};
use crate::formats::Element;
use crate::formats::error::quoted;

/// What all the files define.
pub struct Names<'a> {
    pub trees: BTreeSet<&'a str>,
    pub models: &'a Models,
}

/// The tree's root. After an error it is a stand-in, so that all else can still be checked.
pub fn read_tree(
    id: &str,
    tree: Element,
    version: Version,
    names: &Names,
    findings: &mut Findings,
) -> Node {
    let mut reader = Reader { tree: id, version, names, findings };
    let count = tree.descendants().count() - 1;
    let (cause, roots) = if count > MAX_NODES {
        (format!("has {count} nodes, and the limit is {MAX_NODES}"), Vec::new())
    } else {
        match tree.children().map(|root| reader.nodes(root)).collect::<Option<Vec<_>>>() {
            Some(mut roots) if roots.len() == 1 => return roots.remove(0),
            Some(roots) => (format!("needs exactly 1 child, and has {}", roots.len()), roots),
            None => (format!("is deeper than the limit of {MAX_DEPTH} nodes"), Vec::new()),
        }
    };
    findings.error(tree, format!("the tree {} {cause}", quoted(id)));
    stand_in(tree, !roots.is_empty()).with_children(roots)
}

/// A node that is sound in the place of one that is not.
fn stand_in(element: Element, has_children: bool) -> Node {
    let id = if has_children { "Sequence" } else { "AlwaysFailure" };
    Node::from_file(id.to_owned(), Vec::new(), element.location(), Marks::default())
}

struct Reader<'a> {
    tree: &'a str,
    version: Version,
    names: &'a Names<'a>,
    findings: &'a mut Findings,
}

impl Reader<'_> {
    /// `None` if they are too deep.
    fn nodes(&mut self, root: Element) -> Option<Node> {
        let mut path = vec![(self.node(root), root.children())];
        loop {
            let (parent, children) = path.last_mut()?;
            let is_subtree = parent.as_ref().id() == "SubTree";
            match children.find(|child| !(is_subtree && child.name() == "remap")) {
                Some(_) if path.len() == MAX_DEPTH => return None,
                Some(child) => path.push((self.node(child), child.children())),
                None => {
                    let (node, _) = path.pop()?;
                    let Some((parent, siblings)) = path.pop() else { return Some(node) };
                    path.push((parent.with_children([node]), siblings));
                }
            }
        }
    }

    fn node(&mut self, element: Element) -> Node {
        let attributes = element.attributes().map(|(name, value)| (name.into(), value.into()));
        let mut draft = Draft { id: element.name().to_owned(), attributes: attributes.collect() };
        let kind = kind_named(element.name());
        if kind.is_some() {
            let Some(id) = self.findings.required(element, "ID") else {
                return stand_in(element, element.children().next().is_some());
            };
            if kind != Some(NodeKind::SubTree) {
                draft.take("ID");
                draft.id = id;
            }
        }
        let declared = self.names.models.kind(&draft.id).is_some_and(|k| k != NodeKind::SubTree);
        let may_be_tree = kind.is_none() || self.version == Version::Three;
        if may_be_tree && !declared && self.calls_tree(&draft.id, element) {
            draft.take("ID");
            let id = std::mem::replace(&mut draft.id, "SubTree".to_owned());
            draft.attributes.insert(0, ("ID".to_owned(), id));
        }
        draft.translate(self.version, declared);
        if draft.id == "SubTree" {
            self.add_remaps(element, &mut draft);
        } else if let Some(kind) = kind
            // The compiler counts the children of the nodes that it knows.
            && !declared
            && Builtin::find(&draft.id).is_none()
            && let Some(cause) = wrong_children(kind.children(), element.children().count())
        {
            self.findings.error(element, format!("{}: {cause}", quoted(&draft.id)));
        }
        let marks = Marks {
            is_condition: kind == Some(NodeKind::Condition) && Builtin::find(&draft.id).is_none(),
            is_version_3: draft.runs_as_version_3(self.version),
        };
        Node::from_file(draft.id, draft.attributes, element.location(), marks)
    }

    /// Whether a node's type is a tree's name. In the tree of that name it is the host's node.
    fn calls_tree(&self, id: &str, element: Element) -> bool {
        self.names.trees.contains(id)
            && id != self.tree
            && Builtin::find(id).is_none_or(|builtin| builtin.replaceable)
            && element.children().all(|child| child.name() == "remap")
    }

    /// The first form of remapping: `<remap internal="port" external="key"/>`.
    fn add_remaps(&mut self, subtree: Element, draft: &mut Draft) {
        let mut taken: BTreeSet<_> =
            draft.attributes.iter().map(|(name, _)| name.clone()).collect();
        for remap in subtree.children().filter(|child| child.name() == "remap") {
            let ends = ["internal", "external"].map(|end| self.findings.required(remap, end));
            let [Some(port), Some(key)] = ends else { continue };
            if is_sharing_switch(&port) {
                self.findings
                    .warning(remap, format!("{} is no port, and is ignored", quoted(&port)));
            } else if taken.insert(port.clone()) {
                draft.attributes.push((port, format!("{{{key}}}")));
            } else {
                self.findings.error(remap, format!("the subtree has {} already", quoted(&port)));
            }
        }
    }
}
