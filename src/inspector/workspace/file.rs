//! One file of a workspace, and what it has held lately.

use std::collections::VecDeque;
use std::path::Path;
use std::sync::Arc;

use xxhash_rust::xxh3::xxh3_128;

use super::file_error;
use crate::behavior::TreeError;
use crate::formats::{Document, quoted, read_document};

/// Names some bytes.
pub fn version_of(bytes: &[u8]) -> String {
    format!("{:032x}", xxh3_128(bytes))
}

/// What a file held at one time.
pub struct Revision {
    pub version: String,
    pub bytes: Vec<u8>,
    pub document: Document,
}

impl Revision {
    pub fn new(name: &Path, bytes: Vec<u8>) -> Result<Self, TreeError> {
        let document = Document::from_bytes(&name.to_string_lossy(), &bytes)?;
        if document.root().name() != "root" {
            let found = quoted(document.root().name());
            return Err(file_error(
                name,
                format_args!("a file of trees starts with `root`, not {found}"),
            ));
        }
        Ok(Self { version: version_of(&bytes), bytes, document })
    }

    pub fn read(path: &Path) -> Result<Self, TreeError> {
        Self::new(path, read_document(path).map_err(|cause| file_error(path, cause))?)
    }
}

/// The newest first. A draft that starts from an older one has to bring its bytes along.
#[derive(Clone)]
pub struct History(VecDeque<Arc<Revision>>);

impl History {
    const LENGTH: usize = 8;

    pub fn new(first: Revision) -> Self {
        Self([Arc::new(first)].into())
    }

    pub fn newest(&self) -> &Revision {
        &self.0[0]
    }

    pub fn find(&self, version: &str) -> Option<&Arc<Revision>> {
        self.0.iter().find(|revision| revision.version == version)
    }

    pub fn push(&mut self, newest: Revision) {
        self.0.retain(|older| older.version != newest.version);
        self.0.truncate(Self::LENGTH - 1);
        self.0.push_front(Arc::new(newest));
    }
}
