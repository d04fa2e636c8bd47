//! A file and its includes as they were found once, to be read again with other contents.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};

use super::includes::File;
use super::source::{Disk, Include, Source};
use super::version::Version;
use super::{Findings, describe, includes};
use crate::behavior::{Diagnostic, TreeSet};

/// The file that has an include, its path and its package.
type Spelling = (PathBuf, String, Option<String>);

/// The names of some files, and which of them each include means.
pub struct PinnedFiles {
    /// The first includes the others.
    names: Vec<PathBuf>,
    includes: BTreeMap<Spelling, PathBuf>,
}

impl PinnedFiles {
    /// A file with no includes.
    pub fn alone(name: &Path) -> Self {
        Self { names: vec![name.to_owned()], includes: BTreeMap::new() }
    }

    /// A file, and those of its includes that can be read.
    pub fn find(first: &Path) -> Self {
        let mut recorder = Recorder { disk: Disk::new(first), files: Self::alone(first) };
        includes::follow(first, &mut recorder, &mut Findings::default());
        recorder.files
    }

    pub fn names(&self) -> &[PathBuf] {
        &self.names
    }

    /// What the files would describe with these contents, as far as their errors allow, and what
    /// is wrong with them. It touches no file system.
    pub fn describe(&self, contents: &[impl AsRef<[u8]>]) -> (TreeSet, Vec<Diagnostic>) {
        let mut findings = Findings::default();
        let files = self.follow(contents, &mut findings);
        (describe(&files, &mut findings), findings.0.into_vec())
    }

    /// The version of the format that each file would be read as, if it would be read.
    pub fn versions(&self, contents: &[impl AsRef<[u8]>]) -> Vec<Option<u8>> {
        let files = self.follow(contents, &mut Findings::default());
        let number = |file: &File| if file.version == Version::Three { 3 } else { 4 };
        let numbers = BTreeMap::from_iter(files.iter().map(|it| (it.document.name(), number(it))));
        self.names.iter().map(|name| numbers.get(&*name.to_string_lossy()).copied()).collect()
    }

    fn follow(&self, contents: &[impl AsRef<[u8]>], findings: &mut Findings) -> Vec<File> {
        let contents =
            self.names.iter().map(PathBuf::as_path).zip(contents.iter().map(AsRef::as_ref));
        let mut source = Replay { includes: &self.includes, contents: contents.collect() };
        includes::follow(&self.names[0], &mut source, findings).files
    }
}

fn spelling(include: &Include) -> Spelling {
    (include.from.to_owned(), include.path.to_owned(), include.package.map(str::to_owned))
}

struct Recorder {
    disk: Disk,
    files: PinnedFiles,
}

impl Source for Recorder {
    fn locate(&mut self, include: &Include) -> io::Result<PathBuf> {
        let name = self.disk.locate(include)?;
        self.files.includes.insert(spelling(include), name.clone());
        Ok(name)
    }

    fn read(&mut self, name: &Path) -> io::Result<Vec<u8>> {
        let bytes = self.disk.read(name)?;
        if name != self.files.names[0] {
            self.files.names.push(name.to_owned());
        }
        Ok(bytes)
    }
}

struct Replay<'a> {
    includes: &'a BTreeMap<Spelling, PathBuf>,
    contents: BTreeMap<&'a Path, &'a [u8]>,
}

impl Source for Replay<'_> {
    fn locate(&mut self, include: &Include) -> io::Result<PathBuf> {
        self.includes.get(&spelling(include)).cloned().ok_or_else(not_pinned)
    }

    fn read(&mut self, name: &Path) -> io::Result<Vec<u8>> {
        self.contents.get(name).map(|bytes| bytes.to_vec()).ok_or_else(not_pinned)
    }
}

fn not_pinned() -> io::Error {
    io::Error::other("it was not found when the editor started, which is when includes are opened")
}
