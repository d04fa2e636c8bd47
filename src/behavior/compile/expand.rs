//! A tree with its subtrees in place, and what each variable's name means in each.

use std::collections::BTreeMap;

use super::calls::Calls;
use super::literal::{parse_bool, pointer};
use crate::StateHasher;
use crate::behavior::alignment::Sketch;
use crate::behavior::describe::Diagnostics;
use crate::behavior::{Diagnostic, NodeId, NodeRef, PortModel, Severity};

/// One place of a node.
pub(super) struct Site<'a> {
    pub node: NodeRef<'a>,
    pub parent: Option<usize>,
    pub children: Vec<u32>,
    /// One past the last site of its subtree.
    pub end: usize,
    /// Where its attributes' variables are looked up.
    pub scope: usize,
    /// For a `SubTree`, the scope of what is below it.
    pub inner_scope: Option<usize>,
    /// Unique within its scope.
    pub label: String,
}

/// The variables of the root, or of one place of a subtree.
#[derive(Default)]
pub(super) struct Scope<'a> {
    parent: usize,
    /// What the names of its own variables start with on the blackboard.
    pub prefix: String,
    /// The caller's names of its remapped ports.
    pub remapped: BTreeMap<&'a str, &'a str>,
    /// Its ports that are given as text.
    pub literals: BTreeMap<&'a str, &'a str>,
    /// The ports that its tree's model declares.
    pub declared: BTreeMap<&'a str, &'a PortModel>,
    autoremap: bool,
    labels: BTreeMap<String, usize>,
}

pub(super) struct Expansion<'a> {
    /// Depth first.
    pub sites: Vec<Site<'a>>,
    pub scopes: Vec<Scope<'a>>,
}

const ROOT_SCOPE: usize = 0;

/// The most bytes in a name that a subtree's port is remapped to. Every use of the port copies it.
const LONGEST_NAME: usize = 1024;

impl<'a> Expansion<'a> {
    /// `tree` is within the limits, which bound the recursion.
    pub fn new(calls: &Calls<'a>, tree: usize, diagnostics: &mut Diagnostics) -> Self {
        let mut expansion = Self { sites: Vec::new(), scopes: vec![Scope::default()] };
        expansion.place(calls, (tree, calls.root(tree)), None, ROOT_SCOPE, diagnostics);
        expansion
    }

    fn place(
        &mut self,
        calls: &Calls<'a>,
        (tree, node): (usize, NodeRef<'a>),
        parent: Option<usize>,
        scope: usize,
        diagnostics: &mut Diagnostics,
    ) {
        let (site, label) = (self.sites.len(), self.scopes[scope].label(node));
        self.sites.push(Site {
            node,
            parent,
            children: Vec::new(),
            end: 0,
            scope,
            inner_scope: None,
            label,
        });
        if let Some(parent) = parent {
            self.sites[parent].children.push(site as u32);
        }
        if node.id() != "SubTree" {
            node.children()
                .for_each(|child| self.place(calls, (tree, child), Some(site), scope, diagnostics));
        } else if let Some(callee) = calls.callee(tree, node.attribute("ID").unwrap_or_default()) {
            let inner = self.open_scope(calls, site, diagnostics);
            self.place(calls, (callee, calls.root(callee)), Some(site), inner, diagnostics);
        }
        self.sites[site].end = self.sites.len();
    }

    fn open_scope(
        &mut self,
        calls: &Calls<'a>,
        site: usize,
        diagnostics: &mut Diagnostics,
    ) -> usize {
        /// Beyond this, a prefix is replaced by its hash.
        const LONGEST_PREFIX: usize = 200;
        let Site { node, scope: parent, ref label, .. } = self.sites[site];
        let mut prefix = format!("{}{label}/", self.scopes[parent].prefix);
        if prefix.len() > LONGEST_PREFIX {
            prefix = format!("{:016x}/", StateHasher::new().bytes(prefix.as_bytes()).finish());
        }
        let autoremap = node.attribute("_autoremap").and_then(parse_bool).unwrap_or(false);
        let mut scope = Scope { parent, prefix, autoremap, ..Scope::default() };
        let is_port = |name: &str| !name.starts_with('_') && name != "ID" && name != "name";
        let mut ports: BTreeMap<_, _> =
            node.attributes().filter(|(name, _)| is_port(name)).collect();
        let model = calls.model(node.attribute("ID").unwrap_or_default());
        let declared = model.iter().flat_map(|model| &model.ports).filter(|it| is_port(&it.name));
        scope.declared = declared.clone().map(|port| (&*port.name, port)).collect();
        for port in declared.filter(|_| !autoremap) {
            match port.default.as_deref().filter(|default| !default.is_empty()) {
                Some(default) => _ = ports.entry(&port.name).or_insert(default),
                None if ports.contains_key(port.name.as_str()) => {}
                None => {
                    let cause = format_args!("`SubTree` is not given its port `{}`", port.name);
                    diagnostics.push(Diagnostic::new(Severity::Warning, node.location(), cause));
                }
            }
        }
        for (port, text) in ports {
            match pointer(text, port) {
                Some(outer) if outer.len() > LONGEST_NAME => {
                    let cause = format_args!(
                        "`SubTree`: a variable's name has more than {LONGEST_NAME} bytes, which is the limit"
                    );
                    diagnostics.push(Diagnostic::new(Severity::Error, node.location(), cause));
                    None
                }
                Some(outer) => scope.remapped.insert(port, outer),
                None => scope.literals.insert(port, text),
            };
        }
        self.sites[site].inner_scope = Some(self.scopes.len());
        self.scopes.push(scope);
        self.scopes.len() - 1
    }

    /// A variable's name on the blackboard.
    pub fn resolve(&self, mut scope: usize, name: &str) -> String {
        let mut name = name;
        loop {
            if let Some(of_root) = name.strip_prefix('@') {
                return of_root.to_owned();
            }
            let here = &self.scopes[scope];
            let inherited =
                here.autoremap && !name.starts_with('_') && !here.literals.contains_key(name);
            match here.remapped.get(name) {
                Some(outer) => name = outer,
                None if inherited => {}
                None => return format!("{}{name}", here.prefix),
            }
            scope = here.parent;
        }
    }

    /// A name that no other site has.
    pub fn path(&self, site: usize) -> String {
        format!("{}{}", self.scopes[self.sites[site].scope].prefix, self.sites[site].label)
    }

    pub fn sketch(&self) -> Vec<Sketch> {
        let hash = |text: &str| StateHasher::new().bytes(text.as_bytes()).finish();
        let sketch = |&Site { node, end, .. }: &Site<'_>| Sketch {
            kind: hash(node.id()),
            description: description(node),
            name: node.attribute("name").filter(|name| !name.is_empty()).map(hash),
            end,
        };
        self.sites.iter().map(sketch).collect()
    }

    pub fn id(&self, site: usize) -> NodeId {
        NodeId(StateHasher::new().bytes(self.path(site).as_bytes()).finish())
    }
}

/// A hash of a node's type, and of those of its attributes that have an effect.
pub(super) fn description(node: NodeRef<'_>) -> u64 {
    let meant =
        |(name, _): &(&str, &str)| !matches!(*name, "name" | "_description" | "_uid" | "_fullPath");
    let attributes = BTreeMap::from_iter(node.attributes().filter(meant));
    let mut hasher = StateHasher::new();
    for text in attributes.into_iter().flat_map(<[&str; 2]>::from).chain([node.id()]) {
        hasher.integer(text.len() as u64).bytes(text.as_bytes());
    }
    hasher.integer(node.marks().is_version_3.into()).finish()
}

impl Scope<'_> {
    /// `Sequence`, `Sequence[name]`, or for a subtree its tree's id; then `#2` and so on for repeats.
    fn label(&mut self, node: NodeRef<'_>) -> String {
        const LONGEST_WORD: usize = 48;
        let plain = |c: &char| !matches!(c, '/' | '#');
        let word = |text: &str| text.chars().filter(plain).take(LONGEST_WORD).collect::<String>();
        let kind =
            word(node.attribute("ID").filter(|_| node.id() == "SubTree").unwrap_or(node.id()));
        let label =
            node.attribute("name").map_or(kind.clone(), |name| format!("{kind}[{}]", word(name)));
        let count = self.labels.entry(label.clone()).or_default();
        *count += 1;
        if *count == 1 { label } else { format!("{label}#{count}") }
    }
}
