//! What each character owns, so that its despawn finds those things without a search.

use super::KindId;
use crate::Handle;
use crate::heap::flat;

const NONE: u32 = u32::MAX;

/// A doubly linked list for each character, of items that come with dense indices of their own.
#[derive(Clone, Debug)]
pub(super) struct Lists<T> {
    /// By kind, then by row.
    heads: Vec<Vec<u32>>,
    links: Vec<Option<Link<T>>>,
}

#[derive(Clone, Copy, Debug)]
struct Link<T> {
    owner: Handle,
    item: T,
    previous: u32,
    next: u32,
}

impl<T> Default for Lists<T> {
    fn default() -> Self {
        Self { heads: Vec::new(), links: Vec::new() }
    }
}

impl<T: Copy> Lists<T> {
    /// It replaces any item that has this index.
    pub fn insert(&mut self, owner: Handle, index: usize, item: T) {
        self.remove(index);
        let next = std::mem::replace(self.head(owner), index as u32);
        if let Some(next) = self.link(next) {
            next.previous = index as u32;
        }
        *grown(&mut self.links, index, None) = Some(Link { owner, item, previous: NONE, next });
    }

    pub fn remove(&mut self, index: usize) -> Option<T> {
        let Link { owner, item, previous, next } = self.links.get_mut(index)?.take()?;
        match self.link(previous) {
            Some(previous) => previous.next = next,
            None => *self.head(owner) = next,
        }
        if let Some(next) = self.link(next) {
            next.previous = previous;
        }
        Some(item)
    }

    /// Removes any one of a character's items.
    pub fn pop(&mut self, owner: Handle) -> Option<T> {
        let first = *self.heads.get(usize::from(owner.family()))?.get(owner.row())?;
        self.remove(first as usize)
    }

    /// The items of whoever has a row of a kind, with that owner.
    #[inline]
    pub fn of_row(&self, kind: usize, row: usize) -> impl Iterator<Item = (Handle, T)> {
        let link = |index: u32| self.links.get(index as usize)?.as_ref();
        let first = self.heads.get(kind).and_then(|heads| link(*heads.get(row)?));
        std::iter::successors(first, move |own| link(own.next)).map(|own| (own.owner, own.item))
    }

    /// How many of a kind's first rows may have items.
    pub fn row_count(&self, kind: usize) -> usize {
        self.heads.get(kind).map_or(0, Vec::len)
    }

    /// Everyone's items with their owners, by index.
    pub fn iter(&self) -> impl Iterator<Item = (Handle, T)> + Clone {
        self.links.iter().flatten().map(|link| (link.owner, link.item))
    }

    /// Returns the memory of a kind whose characters have no items.
    pub fn free(&mut self, kind: KindId) {
        self.heads.get_mut(kind.index()).map(std::mem::take);
    }

    pub fn clear(&mut self) {
        self.heads.iter_mut().for_each(Vec::clear);
        self.links.clear();
    }

    pub fn heap_bytes(&self) -> usize {
        let heads: usize = self.heads.iter().map(flat).sum();
        heads + flat(&self.heads) + flat(&self.links)
    }

    fn head(&mut self, owner: Handle) -> &mut u32 {
        grown(grown(&mut self.heads, owner.family().into(), Vec::new()), owner.row(), NONE)
    }

    fn link(&mut self, index: u32) -> Option<&mut Link<T>> {
        self.links.get_mut(index as usize)?.as_mut()
    }
}

fn grown<T: Clone>(column: &mut Vec<T>, index: usize, filler: T) -> &mut T {
    if index >= column.len() {
        column.resize(index + 1, filler);
    }
    &mut column[index]
}
