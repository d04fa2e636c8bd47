//! The names of one sort of thing in a crowd, and the ids that stand for them.

use std::ops::Range;

use super::CrowdError;
use super::ids::{Id, MAX_IDS};
use crate::Suggestion;
use crate::hash::name_hash;
use crate::heap::{flat, nested};

#[derive(Clone, Debug)]
pub(crate) struct Names<I> {
    /// The sort, for messages.
    pub what: &'static str,
    names: Vec<String>,
    /// No two have the same hash.
    ids: Vec<I>,
    /// Indices, by name and then ascending.
    by_name: Vec<u16>,
    /// Indices, by the hash in their ids.
    by_hash: Vec<u16>,
}

impl<I: Id> Names<I> {
    pub fn new(what: &'static str) -> Self {
        let (names, ids, by_name, by_hash) = Default::default();
        Self { what, names, ids, by_name, by_hash }
    }

    /// With one name, whose id is that of slot 0 in every crowd.
    pub fn starting_with(what: &'static str, name: &str) -> Self {
        let (names, ids) = (vec![name.to_owned()], vec![I::new(0, 0)]);
        Self { what, names, ids, by_name: vec![0], by_hash: vec![0] }
    }

    pub fn all(&self) -> &[String] {
        &self.names
    }

    #[inline(always)]
    pub fn len(&self) -> usize {
        self.ids.len()
    }

    #[inline(always)]
    pub fn id(&self, index: usize) -> I {
        self.ids[index]
    }

    /// Whether more than one has this name.
    pub fn is_shared(&self, name: &str) -> bool {
        self.search(name).len() > 1
    }

    /// The first of this name.
    pub fn find(&self, name: &str) -> Result<I, CrowdError> {
        self.first(name).ok_or_else(|| CrowdError::UnknownName {
            what: self.what,
            name: name.to_owned(),
            suggestion: Suggestion::among(name, self.names.iter().map(String::as_str)),
        })
    }

    /// The index here of what an id names, wherever it is from.
    #[inline(always)]
    pub fn index(&self, id: I) -> Result<usize, CrowdError> {
        match self.ids.get(id.slot()) {
            Some(own) if own.name_hash() == id.name_hash() || id.name_hash() == 0 => Ok(id.slot()),
            _ => self.index_by_name(id),
        }
    }

    /// The id here of what an id names.
    #[inline(always)]
    pub fn own(&self, id: I) -> Result<I, CrowdError> {
        Ok(self.ids[self.index(id)?])
    }

    #[cold]
    fn index_by_name(&self, id: I) -> Result<usize, CrowdError> {
        if id.name_hash() == 0 {
            return CrowdError::check_index(self.what, id.slot(), self.len());
        }
        let found = self.search_hash(id.name_hash()).map(|at| self.by_hash[at].into());
        found.map_err(|_| CrowdError::ForeignId { what: self.what })
    }

    pub fn check_room(&self, more: usize) -> Result<(), CrowdError> {
        if self.len() + more > MAX_IDS {
            return Err(CrowdError::TooMany { what: self.what, limit: MAX_IDS });
        }
        Ok(())
    }

    /// Adds a name, even if it is there already. The nth of one name has the same hash everywhere.
    pub fn push(&mut self, name: &str) -> Result<I, CrowdError> {
        self.check_room(1)?;
        let (index, namesakes) = (self.len(), self.search(name));
        let mut hashes = (namesakes.len() as u64..).map(|nth| name_hash(name, nth));
        let free = hashes.find_map(|hash| Some((hash, self.search_hash(hash).err()?)));
        let (hash, place) = free.expect("few hashes are taken");
        self.by_hash.insert(place, index as u16);
        self.by_name.insert(namesakes.end, index as u16);
        self.names.push(name.to_owned());
        self.ids.push(I::new(index, hash));
        Ok(self.ids[index])
    }

    pub fn push_unique(&mut self, name: &str) -> Result<I, CrowdError> {
        if self.first(name).is_some() {
            return Err(CrowdError::NameTaken { what: self.what, name: name.to_owned() });
        }
        self.push(name)
    }

    pub fn find_or_push(&mut self, name: &str) -> Result<I, CrowdError> {
        self.first(name).map_or_else(|| self.push(name), Ok)
    }

    fn first(&self, name: &str) -> Option<I> {
        self.by_name[self.search(name)].first().map(|&index| self.ids[usize::from(index)])
    }

    /// The part of `by_name` that has this name.
    fn search(&self, name: &str) -> Range<usize> {
        let own = |&index: &u16| self.names[usize::from(index)].as_str();
        self.by_name.partition_point(|it| own(it) < name)
            ..self.by_name.partition_point(|it| own(it) <= name)
    }

    fn search_hash(&self, hash: u32) -> Result<usize, usize> {
        self.by_hash.binary_search_by_key(&hash, |&index| self.ids[usize::from(index)].name_hash())
    }

    pub fn heap_bytes(&self) -> usize {
        let Self { what: _, names, ids, by_name, by_hash } = self;
        nested(names, String::capacity) + flat(ids) + flat(by_name) + flat(by_hash)
    }
}
