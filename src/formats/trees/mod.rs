//! Behaviour trees in the XML of BehaviorTree.CPP and Groot.

mod declarations;
mod includes;
mod nodes;
#[cfg(feature = "inspector")]
pub(super) mod pinned;
mod source;
mod version;
mod watch;
mod write;

use std::fmt::Display;
use std::io;
use std::path::{Path, PathBuf};
use std::str::FromStr;

use super::error::quoted;
use super::{DependencyGraph, Document, Element};
use crate::Suggestion;
use crate::behavior::describe::Diagnostics;
use crate::behavior::{Diagnostic, NodeKind, Severity, TreeError, TreeSet};
use includes::{File, Found};
use source::{Disk, Host, Source};

pub(crate) use source::tidy;
pub use watch::TreeWatcher;

/// The elements that give a node's kind, and have its type in `ID`.
const KINDS: [(&str, NodeKind); 6] = [
    ("Action", NodeKind::Action),
    ("Condition", NodeKind::Condition),
    ("Decorator", NodeKind::Decorator),
    ("Control", NodeKind::Composite),
    ("SubTree", NodeKind::SubTree),
    ("SubTreePlus", NodeKind::SubTree),
];

fn kind_named(element: &str) -> Option<NodeKind> {
    KINDS.iter().find(|(name, _)| *name == element).map(|&(_, kind)| kind)
}

/// A file of trees or a Groot2 project, with all that it includes.
///
/// Loading finds what is wrong with the files. What is wrong with the trees in them, such as a bad
/// script or a missing subtree, is found by [`TreeSet::check`], or when they are compiled.
#[doc = ""]
#[doc = include_str!("../../../docs/tree-files.md")]
#[derive(Clone, Debug)]
pub struct TreeFiles {
    trees: TreeSet,
    /// Each after those that it includes.
    documents: Vec<Document>,
    graph: DependencyGraph<PathBuf>,
    warnings: Vec<Diagnostic>,
}

impl TreeFiles {
    /// The most files that are loaded together.
    pub const MAX_FILES: usize = 1024;

    /// The most bytes in the files that are loaded together.
    pub const MAX_BYTES: usize = 32 << 20;

    /// Reads a file and its includes from the file system.
    ///
    /// # Errors
    /// A file cannot be read, is no file of trees, or is past a limit.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, TreeError> {
        Self::from_source(path.as_ref(), &mut Disk::new(path.as_ref()))
    }

    /// Reads text or a file's bytes, and touches no file system.
    ///
    /// `resolve` is asked once for each included file. It gets the include's path, joined to the
    /// folder of the including file's name, with `/` between its parts and `.` and `..` resolved.
    /// An include with a `ros_pkg` is asked for as `package://PACKAGE/PATH`.
    ///
    /// # Errors
    /// A file cannot be read, is no file of trees, or is past a limit.
    pub fn from_bytes(
        name: &str,
        bytes: impl AsRef<[u8]>,
        resolve: impl FnMut(&str) -> io::Result<Vec<u8>>,
    ) -> Result<Self, TreeError> {
        let name = tidy(name);
        Self::from_source(name.as_ref(), &mut Host { first: Some(bytes.as_ref()), resolve })
    }

    /// What all the files describe, in the terms of version 4.
    pub fn trees(&self) -> &TreeSet {
        &self.trees
    }

    /// The same, without the files.
    pub fn into_trees(self) -> TreeSet {
        self.trees
    }

    /// Every file once, after those that it includes. The last is the one that was asked for.
    pub fn documents(&self) -> &[Document] {
        &self.documents
    }

    /// Which file includes which.
    pub fn graph(&self) -> &DependencyGraph<PathBuf> {
        &self.graph
    }

    /// What was ignored in the files.
    pub fn warnings(&self) -> &[Diagnostic] {
        &self.warnings
    }

    fn from_source(path: &Path, source: &mut dyn Source) -> Result<Self, TreeError> {
        let mut findings = Findings::default();
        let Found { files, graph } = includes::follow(path, source, &mut findings);
        let whole = !findings.0.has_errors();
        let trees = describe(&files, &mut findings);
        if whole && findings.0.has_errors() {
            // The caller will get no trees to check. With a file missing, this would mislead.
            findings.0.extend(trees.check());
        }
        let warnings = TreeError::check(findings.0.into_vec())?;
        let documents = files.into_iter().map(|file| file.document).collect();
        Ok(Self { trees, documents, graph, warnings })
    }
}

/// Reads the XML of one file that includes no other.
impl FromStr for TreeSet {
    type Err = TreeError;

    fn from_str(xml: &str) -> Result<Self, TreeError> {
        let refuse = |_: &str| Err(io::Error::other("text has no folder; use `TreeFiles`"));
        TreeFiles::from_bytes("<text>", super::xml::bytes_of_text(xml), refuse)
            .map(TreeFiles::into_trees)
    }
}

fn describe(files: &[File], findings: &mut Findings) -> TreeSet {
    const SECTIONS: [&str; 4] = ["BehaviorTree", "TreeNodesModel", "Blackboard", "include"];
    let mut set = TreeSet::new();
    let mut models = declarations::Models::default();
    let (mut trees, mut unnamed) = (Vec::new(), 0..);
    for file in files {
        for section in file.document.root().children() {
            match section.name() {
                "BehaviorTree" => {
                    let id = section.attribute("ID").filter(|id| !id.is_empty());
                    let numbered = || format!("BehaviorTree_{}", unnamed.next().unwrap_or(0));
                    trees.push((id.map_or_else(numbered, String::from), section, file.version));
                }
                "TreeNodesModel" => models.read(section, file.version, findings),
                "Blackboard" => declarations::read_variables(section, &mut set, findings),
                "include" => {}
                _ => findings.ignored(section, &SECTIONS),
            }
        }
    }
    let names =
        nodes::Names { trees: trees.iter().map(|tree| &*tree.0).collect(), models: &models };
    for (id, element, version) in &trees {
        set.add_tree(id, nodes::read_tree(id, *element, *version, &names, findings));
    }
    if let Some(main) = main_tree(files, &names) {
        set.set_main(main);
    }
    models.into_iter().for_each(|model| set.add_model(model));
    set
}

/// The choice of the first file. A project, which has no trees, takes the one its files agree on.
fn main_tree(files: &[File], names: &nodes::Names) -> Option<String> {
    let choice = |file: &File| {
        let id = file.document.root().attribute("main_tree_to_execute")?;
        (!id.is_empty()).then(|| id.into_owned())
    };
    let (first, included) = files.split_last()?;
    let is_project = first.document.root().children().all(|child| child.name() != "BehaviorTree");
    choice(first).or_else(|| {
        let mut choices =
            included.iter().filter_map(choice).filter(|id| names.trees.contains(&**id));
        choices.next().filter(|id| is_project && choices.all(|other| other == *id))
    })
}

/// The errors and warnings so far.
#[derive(Default)]
struct Findings(Diagnostics);

impl Findings {
    fn error(&mut self, element: Element, message: impl Display) {
        self.0.push(Diagnostic::new(Severity::Error, Some(&element.location()), message));
    }

    fn warning(&mut self, element: Element, message: impl Display) {
        self.0.push(Diagnostic::new(Severity::Warning, Some(&element.location()), message));
    }

    fn ignored(&mut self, element: Element, known: &[&str]) {
        let nearest = Suggestion::among(element.name(), known.iter().copied());
        let name = quoted(element.name());
        self.warning(element, format!("the element {name} is unknown here, and ignored{nearest}"));
    }

    /// The value of an attribute that must be there.
    fn required(&mut self, element: Element, attribute: &str) -> Option<String> {
        let value = element.attribute(attribute).filter(|value| !value.is_empty());
        if value.is_none() {
            self.error(element, format!("`{}` needs the attribute `{attribute}`", element.name()));
        }
        value.map(String::from)
    }
}
