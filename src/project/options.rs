//! Choices that are the host's, and not a file's.

use std::path::PathBuf;

use crate::Executor;
use crate::animation::{Matrices, PaletteOptions};

/// How a [`Project`](super::Project) is loaded, and what its kinds write.
#[derive(Clone, Debug)]
pub struct ProjectOptions {
    pub(super) allowed_folder: Option<PathBuf>,
    pub(super) palettes: Option<PaletteOptions>,
    pub(super) executor: Executor,
    /// An editor opens the trees itself.
    pub(crate) reads_trees: bool,
}

impl Default for ProjectOptions {
    fn default() -> Self {
        let palettes = Some(PaletteOptions::default().with_matrices(Matrices::SkinsAndParts));
        Self { allowed_folder: None, palettes, executor: Executor::default(), reads_trees: true }
    }
}

impl ProjectOptions {
    /// Lets it name files anywhere below this folder, as well as below that of its first file.
    #[must_use]
    pub fn with_allowed_folder(self, folder: impl Into<PathBuf>) -> Self {
        Self { allowed_folder: Some(folder.into()), ..self }
    }

    /// Chooses its kinds' matrices. The default is [`Matrices::SkinsAndParts`]. With `None`, as on a server, none are written.
    #[must_use]
    pub fn with_palettes(self, palettes: impl Into<Option<PaletteOptions>>) -> Self {
        Self { palettes: palettes.into(), ..self }
    }

    /// The threads that make its level.
    #[must_use]
    pub fn with_executor(self, executor: &Executor) -> Self {
        Self { executor: executor.clone(), ..self }
    }
}
