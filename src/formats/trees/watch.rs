//! Noticing that files have changed.

use std::collections::BTreeMap;
use std::path::PathBuf;

use super::TreeFiles;
use super::source::{Disk, Fingerprint, fingerprint};
use crate::behavior::TreeError;
use crate::formats::xml;

/// Loads a file of trees again whenever it, or a file that it includes, has changed.
///
/// It starts no thread. It compares contents, so no edit is too quick for it, and saving a file
/// unchanged is no change. That reads every file: poll a few times a second, not on every frame.
#[derive(Clone, Debug)]
pub struct TreeWatcher {
    path: PathBuf,
    /// What the latest load saw, whether it succeeded or not.
    seen: Option<BTreeMap<PathBuf, Fingerprint>>,
}

impl TreeWatcher {
    /// Reads nothing yet.
    pub fn new(path: impl Into<PathBuf>) -> Self {
        Self { path: path.into(), seen: None }
    }

    /// Loads the files, and from then on watches them as they are now.
    ///
    /// # Errors
    /// A file cannot be read, is no file of trees, or is past a limit.
    pub fn load(&mut self) -> Result<TreeFiles, TreeError> {
        let mut disk = Disk::new(&self.path);
        let loaded = TreeFiles::from_source(&self.path, &mut disk);
        self.seen = Some(disk.seen);
        loaded
    }

    /// Loads the files, unless they are as the latest load found them. So an error comes once, and
    /// the edit that mends it is noticed.
    pub fn poll(&mut self) -> Option<Result<TreeFiles, TreeError>> {
        let same = |(path, seen): (&PathBuf, &Fingerprint)| fingerprint(&xml::read(path)) == *seen;
        let unchanged = self.seen.as_ref().is_some_and(|seen| seen.iter().all(same));
        (!unchanged).then(|| self.load())
    }
}
