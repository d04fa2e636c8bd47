//! Noticing that a project's files have changed.

use std::collections::BTreeMap;
use std::path::PathBuf;

use super::files::{Source, Stamp, read_first};
use super::{Project, ProjectError, ProjectOptions, load};

/// Loads a project again whenever any of its files has changed: a character, a model, a clip, a tree or the level.
///
/// It starts no thread. It reads files of up to 1 MiB to compare them, so poll a few times a second, and not on every frame.
#[derive(Clone, Debug)]
pub struct ProjectWatcher {
    path: PathBuf,
    options: ProjectOptions,
    /// What the latest load saw, whether it succeeded or not.
    seen: BTreeMap<PathBuf, Stamp>,
}

impl ProjectWatcher {
    /// Reads nothing yet.
    pub fn new(path: impl Into<PathBuf>, options: &ProjectOptions) -> Self {
        Self { path: path.into(), options: options.clone(), seen: BTreeMap::new() }
    }

    /// Loads the files, and from then on watches them as they are now.
    ///
    /// # Errors
    /// As for [`Project::load`].
    pub fn load(&mut self) -> Result<Project, ProjectError> {
        self.seen = [(self.path.clone(), Stamp::of(&self.path))].into();
        let refusal = |cause| ProjectError::about(&self.path, cause);
        let bytes = read_first(&self.path).map_err(refusal)?;
        // A link's files lie beside its target.
        let path = if self.path.is_symlink() {
            self.path.canonicalize().map_err(refusal)?
        } else {
            self.path.clone()
        };
        load::load((&path, &bytes), Source::Disk, &self.options, &mut self.seen)
    }

    /// The files that the latest load read, or looked for.
    pub fn files(&self) -> impl Iterator<Item = &std::path::Path> {
        self.seen.keys().map(PathBuf::as_path)
    }

    /// Loads the files, unless they are as the latest load found them. So an error comes once, and the edit that mends it is noticed.
    pub fn poll(&mut self) -> Option<Result<Project, ProjectError>> {
        let has_changed =
            self.seen.is_empty() || self.seen.iter().any(|(path, stamp)| Stamp::of(path) != *stamp);
        has_changed.then(|| self.load())
    }
}
