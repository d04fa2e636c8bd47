//! A tree editor and a debugger, served to a browser on this machine.

mod editor;
mod server;
mod workspace;

use std::io;
use std::path::PathBuf;

use crate::behavior::{TreeError, TreeSet};

pub use editor::Editor;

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

/// How the page is served. The default is any free port, and no browser.
#[derive(Clone, Debug, Default)]
pub struct InspectorOptions {
    port: u16,
    browser: bool,
}

impl InspectorOptions {
    /// The same on this port of 127.0.0.1; 0 is any free one.
    pub fn with_port(self, port: u16) -> Self {
        Self { port, ..self }
    }

    /// The same, and it tries to open the page in the user's browser, or does not.
    pub fn with_browser(self, browser: bool) -> Self {
        Self { browser, ..self }
    }
}

/// The page cannot be served.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum InspectorError {
    /// The trees cannot be read, or their file cannot be created.
    #[error(transparent)]
    Trees(#[from] TreeError),
    /// The system refused the port, a thread or random numbers.
    #[error("cannot serve the page on port {port}: {cause}")]
    Serve {
        /// The one that was asked for.
        port: u16,
        /// What the system said.
        cause: io::Error,
    },
}
