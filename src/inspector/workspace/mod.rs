//! The files behind one kind's trees, and the calls that edit them.
//!
//! The set of files is fixed when it is opened. No request names a path.

mod check;
mod file;
mod manual;
mod models;
mod rename;
mod save;
mod wire;

use std::fmt::Display;
use std::path::{self, Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use super::TreeSource;
use super::server::Refusal;
use crate::behavior::describe::CONDITION_ATTRIBUTES;
use crate::behavior::{Diagnostic, Location, NodeModel, Severity, TreeError, TreeSet, VariableDef};
use crate::blackboard::Type;
use crate::formats::{Document, Outline, PinnedFiles};
use file::{History, Revision};
use wire::{Element, Opened, TreeFile};

pub(super) use check::check_expression;
pub(super) use wire::Draft;

/// What runs the trees, or would. The server's threads call it.
pub(super) trait TreeHost: Send + Sync {
    /// Its own types of node, with the animation nodes if it has them.
    fn models(&self) -> Vec<NodeModel>;

    fn variables(&self) -> Vec<VariableDef>;

    fn constants(&self) -> Vec<String>;

    fn check(&self, trees: &TreeSet) -> Vec<Diagnostic>;

    /// Queues trees that have no errors; false where no world runs.
    fn reload(&self, trees: TreeSet) -> bool;
}

pub(super) struct Workspace {
    pinned: PinnedFiles,
    /// Where each file is, whatever the current folder becomes; empty if the trees are in memory.
    paths: Vec<PathBuf>,
    files: Mutex<Vec<History>>,
    host: Box<dyn TreeHost>,
}

/// A file as the page has it.
struct Edited {
    version: String,
    root: Outline,
}

impl Workspace {
    /// Fails only if a file is not XML of trees. Other errors are for the page to show.
    pub fn open(source: TreeSource, host: Box<dyn TreeHost>) -> Result<Self, TreeError> {
        let in_memory = |bytes| {
            let name = Path::new("tree.xml");
            Revision::new(name, bytes)
                .map(|only| (PinnedFiles::alone(name), Vec::new(), vec![only]))
        };
        let (pinned, paths, revisions) = match source {
            TreeSource::File(path) => {
                let pinned = PinnedFiles::find(&path);
                let names = || pinned.names().iter();
                let revisions =
                    names().map(|name| Revision::read(name)).collect::<Result<_, _>>()?;
                let paths =
                    names().map(|name| path::absolute(name).unwrap_or(name.clone())).collect();
                (pinned, paths, revisions)
            }
            TreeSource::Text(text) => in_memory(crate::formats::bytes_of_text(&text))?,
            TreeSource::Trees(trees) => in_memory(Document::from_trees(&trees)?.to_bytes())?,
        };
        let files = Mutex::new(revisions.into_iter().map(History::new).collect());
        Ok(Self { pinned, paths, files, host })
    }

    /// Reads the files again, since the page is how a user takes up what has changed on disk.
    pub fn opened(&self, kinds: Vec<String>, live: bool) -> Result<Opened, Refusal> {
        let files = {
            let mut files = self.lock();
            for (file, path) in files.iter_mut().zip(&self.paths).filter(|(_, path)| path.exists())
            {
                file.push(Revision::read(path).map_err(Refusal::conflict)?);
            }
            files.clone()
        };
        let trees = self.describe(&files);
        let mut variables = self.host.variables();
        variables.retain(|own| trees.variables().iter().all(|declared| declared.name != own.name));
        let documents = files.iter().map(|file| &file.newest().document);
        Ok(Opened {
            live,
            kinds,
            on_disk: !self.paths.is_empty(),
            files: self.tree_files(&files),
            models: models::list(&self.host.models(), &trees, documents),
            host_variables: variables.into_iter().map(Into::into).collect(),
            constants: self.host.constants(),
            types: Type::builtins().map(|ty| ty.name()).collect(),
            conditions: CONDITION_ATTRIBUTES,
            aborts: &["self", "lower", "both"],
        })
    }

    fn lock(&self) -> MutexGuard<'_, Vec<History>> {
        self.files.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn describe(&self, files: &[History]) -> TreeSet {
        let contents: Vec<_> = files.iter().map(|file| &file.newest().bytes).collect();
        self.pinned.describe(&contents).0
    }

    fn tree_files(&self, files: &[History]) -> Vec<TreeFile> {
        let tree_file = |(id, file): (usize, &History)| {
            let Revision { version, document, .. } = file.newest();
            TreeFile {
                id,
                name: self.name(id),
                version: version.clone(),
                root: Element::root_of(document),
            }
        };
        files.iter().enumerate().map(tree_file).collect()
    }

    /// A file's path from the folder of the first, if it is in that.
    fn name(&self, id: usize) -> String {
        let names = self.pinned.names();
        let short = names[0].parent().and_then(|folder| names[id].strip_prefix(folder).ok());
        short.unwrap_or(&names[id]).to_string_lossy().into_owned()
    }

    /// The draft's files, by id.
    fn edited(&self, mut files: Vec<TreeFile>) -> Result<Vec<Edited>, Refusal> {
        files.sort_by_key(|file| file.id);
        if !files.iter().map(|file| file.id).eq(0..self.pinned.names().len()) {
            return Err(Refusal::bad_request("a draft has each opened file once, and no other"));
        }
        Ok(files
            .into_iter()
            .map(|file| Edited { version: file.version, root: file.root.into() })
            .collect())
    }
}

pub(super) fn file_error(file: &Path, cause: impl Display) -> TreeError {
    let location = Location::new(file.to_string_lossy(), 0);
    Diagnostic::new(Severity::Error, Some(&location), cause).into()
}
