//! Where a project's files come from. Their names start from the folder of the first, and have `/` between their parts.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{self, Path, PathBuf};
use std::time::SystemTime;

use xxhash_rust::xxh3::xxh3_128;

use super::{baked, document};
use crate::Suggestion;
use crate::formats::tidy;

/// That of a model, a level or a baked file.
pub(super) const MAX_BYTES: u64 = 4 << 30;
const OUTSIDE: &str = "it lies outside the project's folder; name a wider one with `ProjectOptions::with_allowed_folder`, or `--allow-folder` on the command line";

pub(super) enum Source<'a> {
    Disk,
    Host(&'a mut dyn FnMut(&str) -> io::Result<Vec<u8>>),
    Baked(&'a [(&'a str, &'a [u8])]),
}

pub(super) struct Files<'a> {
    pub source: Source<'a>,
    pub folder: PathBuf,
    pub allowed: Option<&'a Path>,
    /// Every path that was read from the disk, or looked for in vain.
    pub seen: BTreeMap<PathBuf, Stamp>,
}

/// The name of the file that another names.
pub(super) fn beside(file: &str, path: &str) -> String {
    match file.rsplit_once('/') {
        Some((folder, _)) if !is_absolute(path) => tidy(&format!("{folder}/{path}")),
        _ => tidy(path),
    }
}

/// It has the same rules on every platform, so a colon is a drive or a scheme.
fn is_absolute(path: &str) -> bool {
    path.starts_with(['/', '\\']) || path.contains(':')
}

impl Files<'_> {
    /// Reads a file of at most so many bytes.
    pub fn read(&mut self, name: &str, most: u64) -> io::Result<Vec<u8>> {
        let path = self.folder.join(name);
        let is_below = !is_absolute(name) && name.split('/').next() != Some("..");
        // First by the text alone, so that an error does not tell which files there are outside.
        let is_allowed = |allowed: &Path, path: &Path| {
            let [allowed, path] = [allowed, path].map(|it| tidy(&it.to_string_lossy()));
            Path::new(&path).starts_with(allowed)
                && (!path.starts_with("..") || self.allowed.is_some_and(|it| it.starts_with("..")))
        };
        match &mut self.source {
            Source::Baked(texts) => {
                let text = texts.iter().find(|it| it.0 == name).map(|it| it.1.to_vec());
                text.ok_or_else(|| io::Error::other("the baked file lacks it"))
            }
            Source::Host(supply)
                if is_below || self.allowed.is_some_and(|it| is_allowed(it, &path)) =>
            {
                supply(&tidy(&path.to_string_lossy()))
            }
            Source::Host(_) => Err(io::Error::other(OUTSIDE)),
            Source::Disk => {
                let folders = [Some(self.folder.join(".")), self.allowed.map(Path::to_owned)]
                    .into_iter()
                    .flatten();
                let whole = path::absolute(&path)?;
                if !folders
                    .clone()
                    .any(|it| path::absolute(it).is_ok_and(|it| is_allowed(&it, &whole)))
                {
                    return Err(io::Error::other(OUTSIDE));
                }
                self.seen.insert(whole, Stamp::of(&path));
                let real = fs::canonicalize(&path).map_err(|cause| with_nearest(&path, cause))?;
                if !folders
                    .filter_map(|it| fs::canonicalize(it).ok())
                    .any(|it| real.starts_with(it))
                {
                    return Err(io::Error::other(OUTSIDE));
                }
                read(&real, most)
            }
        }
    }
}

/// A character file, a scenario or a baked file.
pub(super) fn read_first(path: &Path) -> io::Result<Vec<u8>> {
    let mut start = Vec::new();
    open(path)
        .map_err(|cause| with_nearest(path, cause))?
        .0
        .take(baked::MAGIC.len() as u64)
        .read_to_end(&mut start)?;
    read(path, if start == baked::MAGIC { MAX_BYTES } else { document::MAX_BYTES as u64 })
}

fn open(path: &Path) -> io::Result<(File, u64)> {
    // Before opening, which waits for ever on a pipe that has no writer.
    let metadata = fs::metadata(path)?;
    if !metadata.is_file() {
        return Err(io::Error::other("it is not a regular file"));
    }
    Ok((File::open(path)?, metadata.len()))
}

fn read(path: &Path, most: u64) -> io::Result<Vec<u8>> {
    let (file, length) = open(path)?;
    if length > most {
        return Err(io::Error::other(format!("it is past the limit of {} MiB", most >> 20)));
    }
    let mut bytes = Vec::with_capacity(length as usize);
    file.take(length).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// Names a neighbour of a file that is missing, such as one in another letter case.
fn with_nearest(path: &Path, cause: io::Error) -> io::Error {
    const MOST_LISTED: usize = 4096;
    if cause.kind() != io::ErrorKind::NotFound {
        return cause;
    }
    let mut parts = path
        .ancestors()
        .filter_map(|it| Some((it.file_name()?, fs::read_dir(it.parent()?.join(".")).ok()?)));
    let nearest = parts.next().map(|(wanted, neighbors)| {
        let names = Vec::from_iter(
            neighbors.take(MOST_LISTED).filter_map(|it| it.ok()?.file_name().into_string().ok()),
        );
        Suggestion::among(&wanted.to_string_lossy(), names.iter().map(String::as_str))
    });
    io::Error::new(cause.kind(), format!("there is no such file{}", nearest.unwrap_or_default()))
}

/// What a file was like.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Stamp {
    Missing,
    /// The hash of a small one, so that no edit is too quick to notice.
    Content(u128),
    Large(u64, Option<SystemTime>),
}

impl Stamp {
    pub fn of(path: &Path) -> Self {
        const SMALL: u64 = 1 << 20;
        match fs::metadata(path) {
            Ok(metadata) if metadata.len() > SMALL => {
                Self::Large(metadata.len(), metadata.modified().ok())
            }
            _ => read(path, SMALL).map_or(Self::Missing, |bytes| Self::Content(xxh3_128(&bytes))),
        }
    }
}
