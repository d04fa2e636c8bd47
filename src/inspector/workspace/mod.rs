//! The files behind one kind's trees, and the calls that edit them.
//!
//! The set of files is fixed when it is opened. No request names a path.

mod align;
mod check;
mod draft;
mod file;
mod manual;
mod models;
mod rename;
mod save;
mod wire;

use std::fmt::Display;
use std::path::{self, Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};

use base64::Engine;
use base64::engine::general_purpose::STANDARD;

use super::TreeSource;
use super::server::Refusal;
use crate::behavior::describe::CONDITION_ATTRIBUTES;
use crate::behavior::{
    Diagnostic, Location, NodeModel, Review, Severity, TreeError, TreeSet, VariableDef,
};
use crate::blackboard::{Blackboard, Type};
use crate::controller::is_machine_variable;
use crate::formats::{Document, PinnedFiles, read_document};
use draft::Edited;
use file::{History, Revision, version_of};
use wire::{Element, Opened, TreeFile, Versions};

pub(super) use align::Running;
pub(super) use check::check_expression;
pub(super) use wire::Draft;

pub(super) type Offers = std::collections::BTreeMap<&'static str, Vec<String>>;

/// What runs the trees, or would. The server's threads call it.
pub(super) trait TreeHost: Send + Sync {
    /// Its own types of node, with the animation nodes if it has them.
    fn models(&self) -> Vec<NodeModel>;

    fn review(&self, trees: &TreeSet) -> Review;

    fn variables(&self) -> Vec<VariableDef> {
        Vec::new()
    }

    fn constants(&self) -> Vec<String> {
        Vec::new()
    }

    /// For ports of the animation nodes, such as `clip`, all the names that they can take.
    fn offers(&self) -> Offers {
        Offers::new()
    }

    /// `None` where no world runs.
    fn running(&self) -> Option<Running> {
        None
    }

    fn reload(&self, _: TreeSet) -> Reload {
        Reload::Refused
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Reload {
    Queued,
    /// The trees have errors, or no world runs.
    Refused,
    /// The host is not taking requests now.
    Later,
}

pub(super) struct Workspace {
    /// The same in each run on the same files.
    pub identity: String,
    pinned: PinnedFiles,
    /// Where each file is, whatever the current folder becomes; empty if the trees are in memory.
    paths: Vec<PathBuf>,
    files: Mutex<Vec<History>>,
    /// Whether the host has yet to be offered the newest files. It changes only under their lock.
    has_news: AtomicBool,
    host: Box<dyn TreeHost>,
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
                let revisions: Vec<_> =
                    names().map(|name| Revision::read(name)).collect::<Result<_, _>>()?;
                let paths =
                    names().map(|name| path::absolute(name).unwrap_or(name.clone())).collect();
                (pinned, paths, revisions)
            }
            TreeSource::Text(text) => in_memory(crate::formats::bytes_of_text(&text))?,
            TreeSource::Trees(trees) => in_memory(Document::from_trees(&trees)?.to_bytes())?,
        };
        let identity = match paths.first() {
            Some(path) => version_of(
                path.canonicalize().as_ref().unwrap_or(path).as_os_str().as_encoded_bytes(),
            ),
            None => revisions[0].version.clone(),
        };
        let files = Mutex::new(revisions.into_iter().map(History::new).collect());
        Ok(Self { identity, pinned, paths, files, has_news: AtomicBool::new(false), host })
    }

    /// Takes up what has changed on disk, and has the world run it.
    pub fn follow_disk(&self) -> Versions {
        let mut files = self.lock();
        let error = self.read_changes(&mut files).err().map(|error| error.to_string());
        if error.is_none() && self.has_news.load(Ordering::Relaxed) {
            self.reload(&files);
        }
        let versions = files.iter().map(|file| file.newest().version.clone()).collect();
        Versions { versions, error }
    }

    /// A file that is gone, or is no XML of trees, stays as it was last read.
    fn read_changes(&self, files: &mut [History]) -> Result<(), TreeError> {
        let mut outcome = Ok(());
        for (file, path) in files.iter_mut().zip(&self.paths).filter(|(_, path)| path.exists()) {
            let read = match read_document(path) {
                Ok(bytes) if bytes == file.newest().bytes => continue,
                Ok(bytes) => Revision::new(path, bytes),
                Err(cause) => Err(file_error(path, cause)),
            };
            self.has_news.fetch_or(read.is_ok(), Ordering::Relaxed);
            outcome = outcome.and(read.map(|revision| file.push(revision)));
        }
        outcome
    }

    /// Returns whether the world will run the files.
    fn reload(&self, files: &[History]) -> bool {
        let (trees, findings) = self.pinned.describe(&newest_bytes(files));
        let is_sound = findings.iter().all(|found| found.severity() != Severity::Error);
        let outcome = if is_sound { self.host.reload(trees) } else { Reload::Refused };
        self.has_news.store(outcome == Reload::Later, Ordering::Relaxed);
        outcome != Reload::Refused
    }

    /// A file that cannot be read now is given as it last could be.
    pub fn opened(&self, kinds: Vec<String>, live: bool) -> Opened {
        self.follow_disk();
        let files = self.lock().clone();
        let (trees, _) = self.pinned.describe(&newest_bytes(&files));
        let mut variables = self.host.variables();
        variables.retain(|own| trees.variables().iter().all(|declared| declared.name != own.name));
        let documents = files.iter().map(|file| &file.newest().document);
        Opened {
            live,
            identity: self.identity.clone(),
            kinds,
            on_disk: !self.paths.is_empty(),
            files: self.tree_files(&files),
            models: models::offering(
                models::list(&self.host.models(), &trees, documents),
                &self.host.offers(),
            ),
            host_variables: variables.into_iter().map(Into::into).collect(),
            constants: self.host.constants(),
            types: Type::builtins().map(|ty| ty.name()).collect(),
            conditions: CONDITION_ATTRIBUTES,
            aborts: &["self", "lower", "both"],
        }
    }

    fn lock(&self) -> MutexGuard<'_, Vec<History>> {
        self.files.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn tree_files(&self, files: &[History]) -> Vec<TreeFile> {
        let formats = self.pinned.versions(&newest_bytes(files));
        let tree_file = |(id, file): (usize, &History)| {
            let Revision { version, bytes, document } = file.newest();
            TreeFile {
                id,
                name: self.name(id),
                version: version.clone(),
                format: formats[id],
                bytes: STANDARD.encode(bytes),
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
}

fn newest_bytes(files: &[History]) -> Vec<&[u8]> {
    files.iter().map(|file| &*file.newest().bytes).collect()
}

pub(super) fn file_error(file: &Path, cause: impl Display) -> TreeError {
    let location = Location::new(file.to_string_lossy(), 0);
    Diagnostic::new(Severity::Error, Some(&location), cause).into()
}

/// Those that no tree has added, and that scripts can name.
pub(super) fn host_variables(board: &Blackboard) -> Vec<VariableDef> {
    let define = |variable| VariableDef {
        scope: board.scope(variable),
        ..VariableDef::new(board.name(variable), board.ty(variable))
    };
    board.host_variables().filter(|&it| !is_machine_variable(board.name(it))).map(define).collect()
}
