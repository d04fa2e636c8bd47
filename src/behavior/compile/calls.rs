//! Which trees of a set call which, and how large each becomes.

use std::cell::Cell;
use std::collections::{BTreeMap, BTreeSet};

use crate::Suggestion;
use crate::behavior::describe::Diagnostics;
use crate::behavior::{
    Diagnostic, MAX_DEPTH, MAX_NODES, NodeModel, NodeRef, PortModel, Severity, TreeSet,
};
use crate::expr::excerpt;

/// The most bytes of attributes in a tree, with its subtrees in place.
const MAX_TEXT: usize = 4 << 20;

/// Once this many names have been compared, errors come without a suggestion.
const MOST_COMPARISONS: usize = 50_000;

/// A tree with its subtrees in place.
#[derive(Clone, Copy, Default)]
struct Extent {
    nodes: usize,
    depth: usize,
    text: usize,
}

#[derive(Clone, Copy)]
enum Progress {
    New,
    Open,
    /// `None` if it, or a tree that it calls, passes a limit.
    Done(Option<Extent>),
}

pub(super) struct Calls<'a> {
    pub set: &'a TreeSet,
    trees: Vec<(&'a str, NodeRef<'a>)>,
    by_id: BTreeMap<&'a str, usize>,
    /// Each with the names of its ports.
    models: BTreeMap<&'a str, (&'a NodeModel, BTreeSet<&'a str>)>,
    /// The names of the declared variables.
    pub variables: BTreeSet<&'a str>,
    progress: Vec<Progress>,
    /// When each was done. A call to one that was done later, or to itself, closes a cycle.
    order: Vec<usize>,
    called: Vec<bool>,
    /// The bytes of each one's ports in its model, which every call of it may take on.
    port_text: Vec<usize>,
    comparisons: Cell<usize>,
}

fn error(node: NodeRef<'_>, cause: impl std::fmt::Display) -> Diagnostic {
    Diagnostic::new(Severity::Error, node.location(), cause)
}

impl<'a> Calls<'a> {
    pub fn new(set: &'a TreeSet, diagnostics: &mut Diagnostics) -> Self {
        let trees: Vec<_> = set.trees().map(|(id, root)| (id, root.as_ref())).collect();
        let mut by_id = BTreeMap::new();
        for (index, &(id, root)) in trees.iter().enumerate() {
            if *by_id.entry(id).or_insert(index) != index && !id.is_empty() {
                diagnostics.push(error(root, format_args!("there is already a tree `{id}`")));
            }
        }
        let count = trees.len();
        let names = |model: &'a NodeModel| model.ports.iter().map(|port| &*port.name).collect();
        let models = set.models().iter().map(|model| (&*model.id, (model, names(model)))).collect();
        let mut calls = Self {
            set,
            trees,
            by_id,
            models,
            variables: set.variables().iter().map(|variable| &*variable.name).collect(),
            progress: vec![Progress::New; count],
            order: vec![0; count],
            called: vec![false; count],
            port_text: vec![0; count],
            comparisons: Cell::new(0),
        };
        for (id, &tree) in &calls.by_id {
            let ports = calls.model(id).map_or(&[][..], |model| &model.ports);
            let bytes = |port: &PortModel| {
                port.name.len() + port.default.as_ref().map_or(0, String::len) + 1
            };
            calls.port_text[tree] = ports.iter().map(bytes).sum();
        }
        let too_deep: Vec<_> = set.trees().map(|(_, root)| root.is_too_deep()).collect();
        let mut done = 0;
        (0..count).for_each(|tree| calls.search(tree, &too_deep, &mut done, diagnostics));
        calls
    }

    /// Depth first, with a stack of its own.
    fn search(
        &mut self,
        start: usize,
        too_deep: &[bool],
        done: &mut usize,
        diagnostics: &mut Diagnostics,
    ) {
        let Progress::New = self.progress[start] else { return };
        self.progress[start] = Progress::Open;
        let mut path = vec![(start, self.root(start).descendants())];
        while let Some((tree, nodes)) = path.last_mut() {
            let tree = *tree;
            let Some(call) = nodes.find(|node| node.id() == "SubTree") else {
                path.pop();
                *done += 1;
                self.order[tree] = *done;
                self.progress[tree] =
                    Progress::Done(self.measure(tree, too_deep[tree], diagnostics));
                continue;
            };
            let id = call.attribute("ID").unwrap_or_default();
            match self.by_id.get(id).map(|&callee| (callee, self.progress[callee])) {
                None => {
                    let nearest = self.suggest(id, self.by_id.keys().copied());
                    diagnostics.push(error(call, format_args!("there is no tree `{id}`{nearest}")));
                }
                Some((callee, Progress::Open)) => {
                    const MOST_LISTED: usize = 16;
                    let members = path.iter().rev().take(MOST_LISTED).map(|(member, _)| *member);
                    let mut members: Vec<_> = members
                        .take_while(|&member| member != callee)
                        .map(|member| excerpt(self.trees[member].0))
                        .collect();
                    members.extend((members.len() == MOST_LISTED).then(|| "...".to_owned()));
                    let cycle: Vec<_> = [excerpt(id)]
                        .into_iter()
                        .chain(members.into_iter().rev())
                        .chain([excerpt(id)])
                        .collect();
                    diagnostics.push(error(
                        call,
                        format_args!("tree `{id}` calls itself: {}", cycle.join(" -> ")),
                    ));
                }
                Some((callee, progress)) => {
                    self.called[callee] = true;
                    if let Progress::New = progress {
                        self.progress[callee] = Progress::Open;
                        path.push((callee, self.root(callee).descendants()));
                    }
                }
            }
        }
    }

    fn measure(
        &self,
        tree: usize,
        too_deep: bool,
        diagnostics: &mut Diagnostics,
    ) -> Option<Extent> {
        let (id, root) = self.trees[tree];
        let mut extent = Extent::default();
        let mut nodes = vec![(root, 1)];
        while let Some((node, depth)) = nodes.pop() {
            let callee = node
                .attribute("ID")
                .filter(|_| node.id() == "SubTree")
                .and_then(|id| self.by_id.get(id));
            let below = match callee.map(|&callee| self.progress[callee]) {
                Some(Progress::Done(below)) => below?,
                _ => Extent::default(),
            };
            let attributes = node.attributes().map(|(name, value)| name.len() + value.len() + 1);
            let text =
                attributes.sum::<usize>() + callee.map_or(0, |&callee| self.port_text[callee]);
            extent.nodes += 1 + below.nodes;
            extent.text = extent.text.saturating_add(node.id().len() + text + below.text);
            extent.depth = extent.depth.max(depth + below.depth);
            if extent.nodes > MAX_NODES || extent.text > MAX_TEXT {
                break;
            }
            nodes.extend(node.children().map(|child| (child, depth + 1)));
        }
        let excess = match extent {
            _ if too_deep || extent.depth > MAX_DEPTH => {
                format!("is more than {MAX_DEPTH} nodes deep")
            }
            _ if extent.nodes > MAX_NODES => format!("has more than {MAX_NODES} nodes"),
            _ if extent.text > MAX_TEXT => {
                format!("has more than {} MiB of attributes", MAX_TEXT >> 20)
            }
            _ => return Some(extent),
        };
        diagnostics.push(error(
            root,
            format_args!("with its subtrees in place, tree `{id}` {excess}, which is the limit"),
        ));
        None
    }

    /// The nearest of `known`, until so many names are wrong that this would take quadratic time.
    pub fn suggest<'k>(&self, wrong: &str, known: impl Iterator<Item = &'k str>) -> Suggestion {
        if self.comparisons.get() >= MOST_COMPARISONS {
            return Suggestion::default();
        }
        Suggestion::among(
            wrong,
            known.inspect(|_| self.comparisons.set(self.comparisons.get() + 1)),
        )
    }

    fn extent(&self, tree: usize) -> Option<Extent> {
        if let Progress::Done(extent) = self.progress[tree] { extent } else { None }
    }

    /// What compiling a tree costs, in nodes with short attributes.
    pub fn work(&self, tree: usize) -> usize {
        self.extent(tree).map_or(0, |extent| extent.nodes + extent.text / 16)
    }

    pub fn root(&self, tree: usize) -> NodeRef<'a> {
        self.trees[tree].1
    }

    pub fn model(&self, id: &str) -> Option<&'a NodeModel> {
        self.models.get(id).map(|&(model, _)| model)
    }

    /// The ports of a model.
    pub fn port_names(&self, id: &str) -> Option<&BTreeSet<&'a str>> {
        self.models.get(id).map(|(_, names)| names)
    }

    /// The tree that a `SubTree` of `caller` stands for, unless that is missing or closes a cycle.
    pub fn callee(&self, caller: usize, id: &str) -> Option<usize> {
        self.by_id.get(id).copied().filter(|&callee| self.order[callee] < self.order[caller])
    }

    /// The trees within the limits that no other calls.
    pub fn roots(&self) -> impl Iterator<Item = usize> {
        (0..self.trees.len()).filter(|&tree| !self.called[tree] && self.extent(tree).is_some())
    }

    /// The tree to compile. If there is none, a diagnostic says why.
    pub fn main(&self, severity: Severity, diagnostics: &mut Diagnostics) -> Option<usize> {
        let uncalled: Vec<_> = (0..self.trees.len()).filter(|&tree| !self.called[tree]).collect();
        let cause = match (self.set.main(), &uncalled[..]) {
            (None, &[main]) => return self.extent(main).map(|_| main),
            (Some(id), _) => match self.by_id.get(id) {
                Some(&main) => return self.extent(main).map(|_| main),
                None => format!(
                    "there is no tree `{id}` to be the main one{}",
                    Suggestion::among(id, self.by_id.keys().copied())
                ),
            },
            (None, []) => "there is no tree".to_owned(),
            (None, &[first, second, ..]) => {
                let [first, second] = [first, second].map(|tree| self.trees[tree].0);
                format!(
                    "there are several trees, such as `{first}` and `{second}`, and none is named as the main one"
                )
            }
        };
        let file = self
            .trees
            .last()
            .and_then(|(_, root)| root.location())
            .map(|at| crate::behavior::Location::new(at.file(), 0));
        diagnostics.push(Diagnostic::new(severity, file.as_ref(), cause));
        None
    }
}
