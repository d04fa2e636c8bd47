//! From trees to a document of version 4.

use std::collections::BTreeSet;

use super::declarations::{PORTS, SCOPES};
use super::version::NODE_VERSION;
use super::{KINDS, TreeFiles, kind_named};
use crate::behavior::describe::Marks;
use crate::behavior::{
    Diagnostic, Location, MAX_DEPTH, NodeKind, NodeModel, NodeRef, Severity, TreeError, TreeSet,
    VariableDef,
};
use crate::blackboard::{Scope, Type};
use crate::formats::Document;
use crate::formats::error::quoted;
use crate::formats::xml::escape::{is_allowed, is_name, push_value};

impl Document {
    /// A new file of version 4 that describes the trees, with their variables and models.
    ///
    /// # Errors
    /// No file can hold them, as when an attribute's name has a space.
    pub fn from_trees(set: &TreeSet) -> Result<Self, TreeError> {
        let mut writer = Writer {
            out: "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n".to_owned(),
            trees: set.trees().map(|(id, _)| id).collect(),
            ..Writer::default()
        };
        let main = set.main().map(|main| ("main_tree_to_execute", main));
        writer.open("root", [("BTCPP_format", "4")].into_iter().chain(main));
        if !set.variables().is_empty() {
            writer.open("Blackboard", []);
            set.variables().iter().for_each(|variable| writer.variable(variable));
            writer.close();
        }
        for (id, root) in set.trees() {
            writer.location = root.as_ref().location();
            if root.is_too_deep() {
                let id = quoted(id);
                writer
                    .error(format!("the tree {id} is deeper than the limit of {MAX_DEPTH} nodes"));
            }
            writer.open("BehaviorTree", [("ID", id)]);
            writer.nodes(root.as_ref());
            writer.close();
        }
        if !set.models().is_empty() {
            writer.location = None;
            writer.open("TreeNodesModel", []);
            set.models().iter().for_each(|model| writer.model(model));
            writer.close();
        }
        writer.close();
        TreeError::check(writer.errors)?;
        // The loader has the last word, as on a `SubTree` with no `ID`. Nothing is included.
        let mut files = TreeFiles::from_bytes("<trees>", writer.out, |_| Ok(Vec::new()))?;
        Ok(files.documents.remove(0))
    }
}

#[derive(Default)]
struct Writer<'a> {
    out: String,
    /// The elements that are not closed yet.
    path: Vec<&'a str>,
    /// Whether the innermost of them has nothing in it so far.
    empty: bool,
    trees: BTreeSet<&'a str>,
    /// Of what is being written.
    location: Option<&'a Location>,
    errors: Vec<Diagnostic>,
}

impl<'a> Writer<'a> {
    fn nodes(&mut self, root: NodeRef<'a>) {
        self.node(root);
        let mut path = vec![root.children()];
        while let Some(children) = path.last_mut() {
            if let Some(child) = children.next() {
                self.node(child);
                path.push(child.children());
            } else {
                self.close();
                path.pop();
            }
        }
    }

    fn node(&mut self, node: NodeRef<'a>) {
        self.location = node.location();
        let id = node.id();
        let misread = kind_named(id).is_some() || self.trees.contains(id) || id.contains(':');
        let Marks { is_condition, is_version_3 } = node.marks();
        if id == "SubTree" || is_name(id) && !misread && !is_condition {
            let version = is_version_3.then_some((NODE_VERSION, "3"));
            return self.open(id, node.attributes().chain(version));
        }
        if id.is_empty() || node.attribute("ID").is_some() {
            self.error(format!("the type {} cannot be written as this node's `ID`", quoted(id)));
        }
        let leaf = if is_condition { NodeKind::Condition } else { NodeKind::Action };
        let kind = [leaf, NodeKind::Decorator, NodeKind::Composite];
        let element = spelling(&KINDS, kind[node.children().take(2).count()]);
        self.open(element, [("ID", id)].into_iter().chain(node.attributes()));
    }

    fn variable(&mut self, variable: &'a VariableDef) {
        let VariableDef { name, ty, scope, default, location } = variable;
        self.location = location.as_ref();
        if let Type::Other(ty) = ty {
            self.error(format!("{} has the type `{ty}`, which is not built in", quoted(name)));
        }
        let scope = (*scope != Scope::Agent).then(|| ("scope", spelling(&SCOPES, *scope)));
        let default = default.as_deref().map(|default| ("default", default));
        let attributes = [("name", name.as_str()), ("type", ty.name())];
        self.open("Variable", attributes.into_iter().chain(scope).chain(default));
        self.close();
    }

    fn model(&mut self, model: &'a NodeModel) {
        self.open(spelling(&KINDS, model.kind), [("ID", model.id.as_str())]);
        for port in &model.ports {
            let ty = (!port.ty.is_empty()).then_some(("type", port.ty.as_str()));
            let default = port.default.as_deref().map(|default| ("default", default));
            let attributes = [("name", port.name.as_str())].into_iter().chain(ty).chain(default);
            self.open(spelling(&PORTS, port.direction), attributes);
            self.close();
        }
        self.close();
    }

    fn open(&mut self, element: &'a str, attributes: impl IntoIterator<Item = (&'a str, &'a str)>) {
        self.out.push_str(if self.empty { ">\n" } else { "" });
        self.out.extend([&"  ".repeat(self.path.len()), "<", element]);
        for (name, value) in attributes {
            if !is_name(name) {
                self.error(format!("{} cannot be an attribute's name in XML", quoted(name)));
            }
            if let Some(code) = value.chars().find(|&c| !is_allowed(c)).map(u32::from) {
                let name = quoted(name);
                self.error(format!("{name} has the character U+{code:04X}, which XML cannot hold"));
            }
            self.out.extend([" ", name, "=\""]);
            push_value(&mut self.out, value);
            self.out.push('"');
        }
        self.path.push(element);
        self.empty = true;
    }

    fn close(&mut self) {
        let element = self.path.pop().unwrap_or_default();
        if std::mem::take(&mut self.empty) {
            self.out.push_str("/>\n");
        } else {
            self.out.extend([&"  ".repeat(self.path.len()), "</", element, ">\n"]);
        }
    }

    fn error(&mut self, cause: String) {
        self.errors.push(Diagnostic::new(Severity::Error, self.location, cause));
    }
}

fn spelling<T: PartialEq>(words: &[(&'static str, T)], meaning: T) -> &'static str {
    words.iter().find(|(_, known)| *known == meaning).map_or("", |(word, _)| word)
}
