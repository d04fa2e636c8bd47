//! The names of one kind of thing in a crowd.

use std::ops::Range;

use super::CrowdError;
use super::heap::{flat, nested};
use super::ids::MAX_IDS;
use crate::Suggestion;

#[derive(Clone, Debug)]
pub(super) struct Names {
    /// The kind, for messages.
    what: &'static str,
    names: Vec<String>,
    /// Indices, by name and then ascending.
    sorted: Vec<u16>,
}

impl Names {
    pub fn new(what: &'static str) -> Self {
        Self { what, names: Vec::new(), sorted: Vec::new() }
    }

    pub fn all(&self) -> &[String] {
        &self.names
    }

    /// Only clips can share a name.
    pub fn find(&self, name: &str) -> Result<usize, CrowdError> {
        match self.sorted[self.search(name)] {
            [only] => Ok(only.into()),
            [] => Err(CrowdError::UnknownName {
                what: self.what,
                name: name.to_owned(),
                suggestion: Suggestion::among(name, self.names.iter().map(String::as_str)),
            }),
            _ => Err(CrowdError::AmbiguousClip { name: name.to_owned() }),
        }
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
        self.sorted.insert(self.search(name).end, self.names.len() as u16);
        self.names.push(name.to_owned());
        Ok(self.names.len() - 1)
    }

    pub fn push_unique(&mut self, name: &str) -> Result<usize, CrowdError> {
        if !self.search(name).is_empty() {
            return Err(CrowdError::NameTaken { what: self.what, name: name.to_owned() });
        }
        self.push(name)
    }

    pub fn find_or_push(&mut self, name: &str) -> Result<usize, CrowdError> {
        match self.sorted[self.search(name)] {
            [first, ..] => Ok(first.into()),
            [] => self.push(name),
        }
    }

    /// The part of `sorted` that has this name.
    fn search(&self, name: &str) -> Range<usize> {
        let own = |&index: &u16| self.names[usize::from(index)].as_str();
        self.sorted.partition_point(|it| own(it) < name)
            ..self.sorted.partition_point(|it| own(it) <= name)
    }

    pub fn heap_bytes(&self) -> usize {
        nested(&self.names, String::capacity) + flat(&self.sorted)
    }
}
