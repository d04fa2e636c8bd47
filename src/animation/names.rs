//! The names of one kind of thing in a crowd.

use super::CrowdError;
use super::heap::{flat, nested};
use super::ids::MAX_IDS;
use crate::Suggestion;

#[derive(Clone, Debug)]
pub(super) struct Names {
    /// The kind, for messages.
    what: &'static str,
    names: Vec<String>,
    /// The index of the first of each name, in the order of the names.
    sorted: Vec<u16>,
}

impl Names {
    pub fn new(what: &'static str) -> Self {
        Self { what, names: Vec::new(), sorted: Vec::new() }
    }

    pub fn all(&self) -> &[String] {
        &self.names
    }

    pub fn find(&self, name: &str) -> Result<usize, CrowdError> {
        self.search(name).map_err(|_| CrowdError::UnknownName {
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
        if let Err(place) = self.search(name) {
            self.sorted.insert(place, self.names.len() as u16);
        }
        self.names.push(name.to_owned());
        Ok(self.names.len() - 1)
    }

    pub fn push_unique(&mut self, name: &str) -> Result<usize, CrowdError> {
        if self.search(name).is_ok() {
            return Err(CrowdError::NameTaken { what: self.what, name: name.to_owned() });
        }
        self.push(name)
    }

    pub fn find_or_push(&mut self, name: &str) -> Result<usize, CrowdError> {
        self.search(name).or_else(|_| self.push(name))
    }

    /// The index of the first with this name, or else the name's place in `sorted`.
    fn search(&self, name: &str) -> Result<usize, usize> {
        let order = |&index: &u16| self.names[usize::from(index)].as_str().cmp(name);
        self.sorted.binary_search_by(order).map(|place| self.sorted[place].into())
    }

    pub fn heap_bytes(&self) -> usize {
        nested(&self.names, String::capacity) + flat(&self.sorted)
    }
}
