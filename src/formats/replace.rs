//! Writing a file so that no reader, and no crash, sees a part of it.

use std::fs::{self, File, Metadata};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

/// Creates or replaces a file atomically: it holds either all of its old bytes or all of the new.
///
/// It keeps its permissions, and its owner where the system allows that. A symbolic link stays one,
/// and the file that it leads to is replaced. A read-only file is refused.
pub fn replace_file(path: impl AsRef<Path>, bytes: impl AsRef<[u8]>) -> io::Result<()> {
    Replacement::prepare(path.as_ref(), bytes.as_ref())?.commit()
}

/// New bytes that wait beside their file. Dropping it leaves the file as it was.
pub(crate) struct Replacement {
    /// `None` once it has been renamed.
    draft: Option<PathBuf>,
    target: PathBuf,
}

impl Replacement {
    /// Does all that is likely to fail.
    pub fn prepare(path: &Path, bytes: &[u8]) -> io::Result<Self> {
        let target = follow_links(path)?;
        let old = match fs::metadata(&target) {
            Ok(old) if !old.is_file() => return Err(io::Error::other("it is not a regular file")),
            Ok(old) if old.permissions().readonly() => {
                return Err(io::Error::new(ErrorKind::PermissionDenied, "it is read-only"));
            }
            Ok(old) => Some(old),
            Err(error) if error.kind() == ErrorKind::NotFound => None,
            Err(error) => return Err(error),
        };
        let (draft, file) = create_beside(&target)?;
        let replacement = Self { draft: Some(draft), target };
        fill(file, old, bytes).map(|()| replacement)
    }

    pub fn commit(mut self) -> io::Result<()> {
        self.draft.iter().try_for_each(|draft| fs::rename(draft, &self.target))?;
        self.draft = None;
        Ok(())
    }
}

impl Drop for Replacement {
    fn drop(&mut self) {
        let _ = self.draft.as_ref().map(fs::remove_file);
    }
}

/// Unlike `canonicalize`, this also follows a link to a file that is not there yet.
fn follow_links(path: &Path) -> io::Result<PathBuf> {
    const MAX_LINKS: usize = 40;
    let mut path = path.to_owned();
    for _ in 0..MAX_LINKS {
        let Ok(next) = fs::read_link(&path) else { return Ok(path) };
        path.pop();
        path.push(next);
    }
    Err(io::Error::other("its symbolic links go in a circle"))
}

/// A new file in the same folder, since only a rename within one file system is atomic.
fn create_beside(target: &Path) -> io::Result<(PathBuf, File)> {
    let mut number = 0_u64;
    loop {
        let draft = target.with_file_name(format!(".phalanx-{number}.tmp"));
        match File::create_new(&draft) {
            Err(error) if error.kind() == ErrorKind::AlreadyExists => number += 1,
            created => return Ok((draft, created?)),
        }
    }
}

fn fill(mut file: File, old: Option<Metadata>, bytes: &[u8]) -> io::Result<()> {
    if let Some(old) = old {
        #[cfg(unix)]
        {
            use std::os::unix::fs::{MetadataExt, fchown};
            // Most users may not give a file away, though they may keep its group.
            let _ = fchown(&file, Some(old.uid()), Some(old.gid()))
                .or_else(|_| fchown(&file, None, Some(old.gid())));
        }
        file.set_permissions(old.permissions())?;
    }
    file.write_all(bytes)?;
    file.sync_all()
}
