//! The names of one kind of thing in a crowd.

use std::collections::BTreeMap;

use super::CrowdError;
use super::ids::MAX_IDS;
use crate::Suggestion;

#[derive(Clone, Debug)]
pub(super) struct Names {
    /// The kind, for messages.
    what: &'static str,
    names: Vec<String>,
    /// The first of each name.
    indices: BTreeMap<String, usize>,
}

impl Names {
    pub fn new(what: &'static str) -> Self {
        Self { what, names: Vec::new(), indices: BTreeMap::new() }
    }

    pub fn all(&self) -> &[String] {
        &self.names
    }

    pub fn find(&self, name: &str) -> Result<usize, CrowdError> {
        self.indices.get(name).copied().ok_or_else(|| CrowdError::UnknownName {
            what: self.what,
            name: name.to_owned(),
            suggestion: Suggestion::among(name, self.names.iter().map(String::as_str)),
        })
    }

    #[inline]
    pub fn check(&self, index: usize) -> Result<usize, CrowdError> {
        CrowdError::check_index(self.what, index, self.names.len())
    }

    pub fn check_room(&self, more: usize) -> Result<(), CrowdError> {
        if self.names.len() + more > MAX_IDS {
            return Err(CrowdError::TooMany { what: self.what, limit: MAX_IDS });
        }
        Ok(())
    }

    /// Adds a name, even if it is there already.
    pub fn push(&mut self, name: &str) -> Result<usize, CrowdError> {
        self.check_room(1)?;
        self.indices.entry(name.to_owned()).or_insert(self.names.len());
        self.names.push(name.to_owned());
        Ok(self.names.len() - 1)
    }

    pub fn push_unique(&mut self, name: &str) -> Result<usize, CrowdError> {
        if self.indices.contains_key(name) {
            return Err(CrowdError::NameTaken { what: self.what, name: name.to_owned() });
        }
        self.push(name)
    }

    pub fn find_or_push(&mut self, name: &str) -> Result<usize, CrowdError> {
        self.indices.get(name).copied().map_or_else(|| self.push(name), Ok)
    }
}
