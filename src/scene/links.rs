//! Who is whose child, by the nodes' indices. Every change takes constant time.

use std::iter::successors;

/// An index that may be absent, in four bytes.
#[derive(Clone, Copy, Debug, Default)]
struct Link(u32);

impl Link {
    #[inline]
    fn get(self) -> Option<usize> {
        (self.0 as usize).checked_sub(1)
    }
}

impl From<Option<usize>> for Link {
    #[inline]
    fn from(index: Option<usize>) -> Self {
        Self(index.map_or(0, |index| index as u32 + 1))
    }
}

#[derive(Clone, Copy, Debug, Default)]
struct Children {
    first: Link,
    last: Link,
    count: u32,
}

#[derive(Clone, Copy, Debug, Default)]
struct Family {
    parent: Link,
    previous: Link,
    next: Link,
    children: Children,
}

/// Where a parent is `None`, its children are the roots.
#[derive(Clone, Debug, Default)]
pub(super) struct Links {
    families: Vec<Family>,
    roots: Children,
}

impl Links {
    pub fn heap_bytes(&self) -> usize {
        crate::heap::flat(&self.families)
    }

    /// Starts again with that many indices, all detached.
    pub fn reset(&mut self, index_count: usize) {
        self.families.clear();
        self.families.resize(index_count, Family::default());
        self.roots = Children::default();
    }

    /// Adds a node with no children, at an index that `Rows` just gave out.
    pub fn add(&mut self, index: usize, parent: Option<usize>) {
        crate::rows::put(&mut self.families, index, Family::default());
        self.attach(index, parent);
    }

    /// Makes a detached node the last child of `parent`.
    pub fn attach(&mut self, index: usize, parent: Option<usize>) {
        let (link, siblings) = (Link::from(Some(index)), self.children_mut(parent));
        let previous = std::mem::replace(&mut siblings.last, link);
        siblings.count += 1;
        match previous.get() {
            Some(previous) => self.families[previous].next = link,
            None => siblings.first = link,
        }
        let family = &mut self.families[index];
        (family.parent, family.previous, family.next) = (parent.into(), previous, Link::default());
    }

    pub fn detach(&mut self, index: usize) {
        let Family { parent, previous, next, .. } = self.families[index];
        self.children_mut(parent.get()).count -= 1;
        match previous.get() {
            Some(previous) => self.families[previous].next = next,
            None => self.children_mut(parent.get()).first = next,
        }
        match next.get() {
            Some(next) => self.families[next].previous = previous,
            None => self.children_mut(parent.get()).last = previous,
        }
    }

    fn children_mut(&mut self, parent: Option<usize>) -> &mut Children {
        parent.map_or(&mut self.roots, |parent| &mut self.families[parent].children)
    }

    #[inline]
    pub fn prefetch(&self, index: usize) {
        crate::simd::prefetch(&self.families[index].children);
    }

    #[inline]
    pub fn parent(&self, index: usize) -> Option<usize> {
        self.families[index].parent.get()
    }

    /// A node, its parent, and so on.
    pub fn lineage(&self, index: usize) -> impl Iterator<Item = usize> {
        successors(Some(index), |&index| self.parent(index))
    }

    pub fn child_count(&self, index: usize) -> usize {
        self.families[index].children.count as usize
    }

    #[inline]
    pub fn first_child(&self, parent: Option<usize>) -> Option<usize> {
        parent.map_or(self.roots, |parent| self.families[parent].children).first.get()
    }

    pub fn children(&self, parent: Option<usize>) -> impl Iterator<Item = usize> {
        successors(self.first_child(parent), |&child| self.families[child].next.get())
    }

    /// What comes after a node's subtree, depth first, without leaving that of `top`.
    #[inline]
    pub fn after_subtree(&self, mut index: usize, top: Option<usize>) -> Option<usize> {
        while Some(index) != top {
            match self.families[index].next.get() {
                Some(next) => return Some(next),
                None => index = self.parent(index)?,
            }
        }
        None
    }

    /// A node and all that are below it, or with `None` every node, depth first.
    #[inline]
    pub fn subtree(&self, top: Option<usize>) -> impl Iterator<Item = usize> {
        let next = move |&index: &usize| {
            self.first_child(Some(index)).or_else(|| self.after_subtree(index, top))
        };
        successors(top.or_else(|| self.first_child(None)), next)
    }
}
