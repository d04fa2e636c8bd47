//! Writing a file so that no reader, and no crash, sees a part of it.

use std::fs::{self, File, Metadata};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

#[cfg(not(target_os = "unknown"))]
use atomic_write_file::AtomicWriteFile;

/// Bare WebAssembly has no files, so opening one fails before anything is written.
#[cfg(target_os = "unknown")]
type AtomicWriteFile = File;

/// Creates or replaces a file atomically: it holds either all of its old bytes or all of the new.
///
/// It keeps its permissions, and where the system allows that its owner and extended attributes,
/// which on Linux hold its access control list. A symbolic link stays one, and the file that it
/// leads to is replaced.
///
/// # Errors
///
/// The file is read-only or not a regular one, or its folder is missing or cannot be written.
pub fn replace_file(path: impl AsRef<Path>, bytes: impl AsRef<[u8]>) -> io::Result<()> {
    Replacement::prepare(path.as_ref(), bytes.as_ref())?.commit()
}

/// Finds out, before long work, whether [`replace_file`] could write its result. Changes nothing.
///
/// # Errors
///
/// Those of [`replace_file`].
pub fn check_replaceable(path: impl AsRef<Path>) -> io::Result<()> {
    Replacement::prepare(path.as_ref(), &[]).map(drop)
}

/// New bytes that wait in their file's folder, on Linux without a name. Dropping it leaves the file
/// as it was.
pub(crate) struct Replacement(AtomicWriteFile);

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
        let mut draft = AtomicWriteFile::open(&target)?;
        if let Some(old) = old {
            copy_access(&target, &old, &draft)?;
        }
        draft.write_all(bytes)?;
        draft.sync_all()?;
        Ok(Self(draft))
    }

    pub fn commit(self) -> io::Result<()> {
        #[cfg(not(target_os = "unknown"))]
        self.0.commit()?;
        Ok(())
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

/// What [`AtomicWriteFile`] leaves out: the group of another user's file, and extended attributes.
#[cfg(unix)]
fn copy_access(path: &Path, old: &Metadata, draft: &File) -> io::Result<()> {
    use std::os::unix::fs::{MetadataExt, fchown};
    use xattr::FileExt;

    // With this list, a mode's group bits are its mask. Without it they would be the group's rights.
    const ACL: &str = "system.posix_acl_access";
    let _ = fchown(draft, None, Some(old.gid()));
    // The draft may have inherited a list from its folder.
    let _ = draft.remove_xattr(ACL);
    for name in xattr::list(path).into_iter().flatten() {
        let value = xattr::get(path, &name).map(Option::unwrap_or_default);
        let copied = value.and_then(|value| draft.set_xattr(&name, &value));
        if name == ACL {
            copied?;
        }
    }
    draft.set_permissions(old.permissions())
}

#[cfg(not(unix))]
fn copy_access(_: &Path, old: &Metadata, draft: &File) -> io::Result<()> {
    draft.set_permissions(old.permissions())
}
