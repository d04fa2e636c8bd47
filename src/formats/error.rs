//! Why a file cannot be loaded.

use std::fmt::{self, Display};
use std::path::{Path, PathBuf};

/// A file cannot be loaded. It displays as `file: place: cause`.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub struct LoadError {
    kind: LoadErrorKind,
    file: Option<PathBuf>,
    place: String,
    cause: String,
}

/// What a caller can do about a [`LoadError`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum LoadErrorKind {
    /// The file, or one that it refers to, is missing or cannot be read.
    Io,
    /// It is truncated, breaks its format's rules or contradicts itself.
    Malformed,
    /// It may be sound, but has a format, version or extension that is not read.
    Unsupported,
    /// It is past a limit.
    TooLarge,
}

impl LoadError {
    /// The sort of fault.
    pub fn kind(&self) -> LoadErrorKind {
        self.kind
    }

    /// The file, if it was loaded from a path.
    pub fn file(&self) -> Option<&Path> {
        self.file.as_deref()
    }

    /// Where the fault is, such as `line 12` or `skins[0], accessors[3]`. Empty if it concerns the
    /// whole file.
    pub fn place(&self) -> &str {
        &self.place
    }

    fn new(kind: LoadErrorKind, cause: impl Display) -> Self {
        Self { kind, file: None, place: String::new(), cause: cause.to_string() }
    }

    pub(super) fn io(cause: impl Display) -> Self {
        Self::new(LoadErrorKind::Io, cause)
    }

    pub(super) fn malformed(cause: impl Display) -> Self {
        Self::new(LoadErrorKind::Malformed, cause)
    }

    pub(super) fn unsupported(cause: impl Display) -> Self {
        Self::new(LoadErrorKind::Unsupported, cause)
    }

    pub(super) fn too_large(cause: impl Display) -> Self {
        Self::new(LoadErrorKind::TooLarge, cause)
    }

    /// Puts a place in front of the one that it has, so that they read from the outside in.
    pub(super) fn at(self, outer: impl Display) -> Self {
        let comma = if self.place.is_empty() { "" } else { ", " };
        Self { place: format!("{outer}{comma}{}", self.place), ..self }
    }

    pub(super) fn in_file(self, file: &Path) -> Self {
        Self { file: Some(file.to_owned()), ..self }
    }
}

impl Display for LoadError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(file) = &self.file {
            write!(f, "{}: ", file.display())?;
        }
        if !self.place.is_empty() {
            write!(f, "{}: ", self.place)?;
        }
        f.write_str(&self.cause)
    }
}

/// Text from a file, quoted and cut to a length that suits a message.
pub(crate) fn quoted(text: &str) -> String {
    const MAX_CHARS: usize = 80;
    match text.char_indices().nth(MAX_CHARS) {
        Some((end, _)) => format!("`{}...`", &text[..end]),
        None => format!("`{text}`"),
    }
}
