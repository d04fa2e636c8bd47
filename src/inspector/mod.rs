//! A tree editor and a debugger, served to a browser on this machine.
//!
#![doc = include_str!("../../docs/debugger.md")]

mod editor;
mod live;
#[cfg(feature = "project")]
mod project;
mod server;
mod workspace;

use std::io;
use std::path::PathBuf;

use crate::behavior::{TreeError, TreeSet};
use crate::world::WorldError;

pub use editor::Editor;
pub use live::Inspector;

/// Where the trees that the page shows come from.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum TreeSource {
    /// A file and its includes, which saving writes.
    File(PathBuf),
    /// The XML of one file. Saving changes it in memory, and the page offers a download.
    Text(String),
    /// Trees that were built in code, which are treated as their XML.
    Trees(TreeSet),
}

/// How the page is served. By default it is on a free port, and opens in a browser.
#[derive(Clone, Debug)]
pub struct InspectorOptions {
    port: u16,
    browser: bool,
    printed_url: bool,
}

impl Default for InspectorOptions {
    fn default() -> Self {
        Self { port: 0, browser: true, printed_url: true }
    }
}

impl InspectorOptions {
    /// The same on this port of 127.0.0.1; 0 is a free one, which if possible is the same in each run on
    /// the same trees. A browser keeps unsaved edits for each port.
    #[must_use]
    pub fn with_port(self, port: u16) -> Self {
        Self { port, ..self }
    }

    /// The same, and it tries to open the page in the user's browser, or does not.
    #[must_use]
    pub fn with_browser(self, browser: bool) -> Self {
        Self { browser, ..self }
    }

    /// The same, and an [`Inspector`] prints its URL on standard output, as by default, or does not.
    #[must_use]
    pub fn with_printed_url(self, printed_url: bool) -> Self {
        Self { printed_url, ..self }
    }
}

/// The page cannot be served.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum InspectorError {
    /// The trees cannot be read, or their file cannot be created.
    #[error(transparent)]
    Tree(#[from] TreeError),
    /// A character file or a scenario cannot be loaded.
    #[cfg(feature = "project")]
    #[error(transparent)]
    Project(#[from] crate::project::ProjectError),
    /// A kind is not the world's.
    #[error(transparent)]
    World(#[from] WorldError),
    /// No kind was given, or one was given twice.
    #[error("an inspector needs at least one kind with a tree, and each only once")]
    Kinds,
    /// The system refused the port, a thread or random numbers.
    #[error("cannot serve the page on port {port}: {cause}")]
    #[non_exhaustive]
    Serve {
        /// The one that was asked for.
        port: u16,
        /// What the system said.
        cause: io::Error,
    },
}
