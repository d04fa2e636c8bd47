//! What is wrong with a project's files.

use std::fmt;
use std::path::Path;

use crate::behavior::describe::Diagnostics;
use crate::behavior::{Diagnostic, Location, Severity, TreeError};

/// Files cannot be loaded, or added to a world. It prints all of its errors, each with its file and line.
#[derive(Clone, PartialEq, Eq, thiserror::Error)]
#[error(transparent)]
pub struct ProjectError(TreeError);

impl ProjectError {
    /// All that was found: at least one error, and any warnings.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        self.0.diagnostics()
    }

    pub(super) fn about(file: &Path, cause: impl fmt::Display) -> Self {
        let location = Location::new(file.to_string_lossy(), 0);
        Self(Diagnostic::new(Severity::Error, Some(&location), cause).into())
    }

    /// Passes on the findings if they are all warnings.
    pub(super) fn check(found: Diagnostics, folder: &Path) -> Result<Vec<Diagnostic>, Self> {
        TreeError::check(placed(found, folder)).map_err(Self)
    }
}

/// The findings, with their files' names joined to the project's folder.
pub(super) fn placed(found: Diagnostics, folder: &Path) -> Vec<Diagnostic> {
    let place = |it: &Location| Location::new(folder.join(it.file()).to_string_lossy(), it.line());
    let all = found.into_vec().into_iter();
    all.map(|it| Diagnostic::new(it.severity(), it.location().map(place).as_ref(), it.message()))
        .collect()
}

/// As `Display`, since this is what `main` and `unwrap` show.
impl fmt::Debug for ProjectError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
