//! Where files come from: the file system, or the host.

use std::collections::BTreeMap;
use std::path::{Component, Path, PathBuf};
use std::{env, fs, io};

use xxhash_rust::xxh3::xxh3_128;

use crate::formats::xml;

/// An `<include>`.
pub struct Include<'a> {
    /// The file that has it.
    pub from: &'a Path,
    /// With `/` between its parts.
    pub path: &'a str,
    pub package: Option<&'a str>,
}

pub trait Source {
    /// The included file's name, which is the same however the include spells it.
    fn locate(&mut self, include: &Include) -> io::Result<PathBuf>;

    fn read(&mut self, name: &Path) -> io::Result<Vec<u8>>;
}

/// A first file in memory, and the host's function for the rest.
pub struct Host<'a, F> {
    pub first: Option<&'a [u8]>,
    pub resolve: F,
}

impl<F: FnMut(&str) -> io::Result<Vec<u8>>> Source for Host<'_, F> {
    fn locate(&mut self, &Include { from, path, package }: &Include) -> io::Result<PathBuf> {
        let from = from.to_string_lossy();
        let joined = match (package, from.rsplit_once('/')) {
            _ if path.starts_with('/') => path.to_owned(),
            (Some(package), _) => format!("package://{package}/{path}"),
            (None, Some((folder, _))) => format!("{folder}/{path}"),
            (None, None) => path.to_owned(),
        };
        Ok(tidy(&joined).into())
    }

    fn read(&mut self, name: &Path) -> io::Result<Vec<u8>> {
        match self.first.take() {
            // One byte too many is enough to have it refused.
            Some(bytes) => Ok(bytes[..bytes.len().min(xml::Document::MAX_BYTES + 1)].to_vec()),
            None => (self.resolve)(&name.to_string_lossy()),
        }
    }
}

/// Resolves `.` and `..` by the text alone.
pub fn tidy(name: &str) -> String {
    let mut parts = Vec::new();
    for part in name.split(['/', '\\']) {
        match part {
            "." => {}
            ".." if parts.last().is_some_and(|last| !matches!(*last, ".." | "")) => {
                parts.pop();
            }
            _ => parts.push(part),
        }
    }
    parts.join("/")
}

/// What a file held, or `None` if it could not be read.
pub type Fingerprint = Option<u128>;

pub fn fingerprint(read: &io::Result<Vec<u8>>) -> Fingerprint {
    read.as_deref().ok().map(xxh3_128)
}

/// The file system.
pub struct Disk {
    first: PathBuf,
    /// The name by which each real file was first reached.
    names: BTreeMap<PathBuf, PathBuf>,
    /// Every path that was read, or looked for in vain.
    pub seen: BTreeMap<PathBuf, Fingerprint>,
}

impl Disk {
    pub fn new(first: &Path) -> Self {
        let names = fs::canonicalize(first).map(|real| (real, first.to_owned()));
        Self { first: first.to_owned(), names: names.into_iter().collect(), seen: BTreeMap::new() }
    }

    /// The folders that an include's path may start from, likeliest first. A symbolic link's
    /// target comes before the link.
    fn folders(&self, include: &Include) -> Vec<PathBuf> {
        let folder = |file: &Path| file.parent().unwrap_or(file).to_owned();
        let Some(package) = include.package.filter(|_| Path::new(include.path).is_relative())
        else {
            // Early releases of version 3 started every include from the first file.
            let files = [include.from, &self.first].into_iter().flat_map(|file| {
                let target = file.is_symlink().then(|| fs::canonicalize(file).ok()).flatten();
                target.into_iter().chain([file.to_owned()])
            });
            return files.map(|file| folder(&file)).collect();
        };
        let listed = |variable| {
            env::var_os(variable).map_or(Vec::new(), |list| env::split_paths(&list).collect())
        };
        let installed = listed("AMENT_PREFIX_PATH").into_iter().map(|prefix| prefix.join("share"));
        let real = fs::canonicalize(include.from).unwrap_or_default();
        let above = real.ancestors().skip(1).map(Path::to_owned);
        let parents = installed.chain(listed("ROS_PACKAGE_PATH")).chain(above);
        parents.map(|parent| parent.join(package)).filter(|folder| folder.is_dir()).collect()
    }
}

impl Source for Disk {
    fn locate(&mut self, include: &Include) -> io::Result<PathBuf> {
        let mut likeliest = None;
        for folder in self.folders(include) {
            let path: PathBuf = folder.join(include.path).components().collect();
            if let Ok(real) = fs::canonicalize(&path) {
                let name = self.names.entry(real).or_insert_with_key(|real| shorten(path, real));
                return Ok(name.clone());
            }
            self.seen.insert(path.clone(), None);
            likeliest.get_or_insert(path);
        }
        likeliest.ok_or_else(|| {
            let cause = "its ROS package is not in AMENT_PREFIX_PATH, ROS_PACKAGE_PATH or a folder \
                         above this file";
            io::Error::new(io::ErrorKind::NotFound, cause)
        })
    }

    fn read(&mut self, name: &Path) -> io::Result<Vec<u8>> {
        let read = xml::read(name);
        self.seen.insert(name.to_owned(), fingerprint(&read));
        read
    }
}

/// The path without `.` and `..`, unless a symbolic link makes that another file than `real`.
fn shorten(path: PathBuf, real: &Path) -> PathBuf {
    let mut short = PathBuf::new();
    for part in path.components() {
        match part {
            Component::CurDir => {}
            Component::ParentDir if short.file_name().is_some() => {
                short.pop();
            }
            _ => short.push(part),
        }
    }
    if fs::canonicalize(&short).is_ok_and(|same| same == real) { short } else { path }
}
