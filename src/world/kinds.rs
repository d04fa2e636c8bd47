//! A world's kinds, with what their blackboards share.
//!
//! The host may change one kind's team and global variables through `&mut`, and the world's next
//! call may take `&self`. So a kind is *lent*, and whichever call comes next settles the others.

use std::ops::Deref;
use std::sync::{Mutex, OnceLock, PoisonError};

use super::Kind;
use crate::blackboard::{Conflict, Links};

#[derive(Clone, Debug)]
pub(super) struct Settled<N> {
    pub all: Vec<Kind<N>>,
    pub links: Links,
}

impl<N> Settled<N> {
    /// Call it after one kind's variables have been changed.
    #[inline]
    pub fn settle(&mut self, changed: usize) {
        self.links.settle(&mut self.all, Kind::blackboard_mut, changed);
    }

    /// Call it after kinds have come, gone or been restored.
    pub fn relink(&mut self, conflict: impl FnMut(Conflict)) {
        self.links.relink(&mut self.all, Kind::blackboard_mut, conflict);
    }
}

/// Exactly one of its fields holds them.
#[derive(Debug)]
pub(super) struct Kinds<N> {
    settled: OnceLock<Settled<N>>,
    /// With the index of the one that is lent.
    lent: Mutex<Option<(Settled<N>, usize)>>,
}

impl<N> Kinds<N> {
    pub fn new() -> Self {
        Self::of(Settled { all: Vec::new(), links: Links::default() })
    }

    fn of(settled: Settled<N>) -> Self {
        Self { settled: settled.into(), lent: Mutex::new(None) }
    }

    #[inline]
    pub fn settled(&self) -> &Settled<N> {
        self.settled.get_or_init(|| {
            let lent = self.lent.lock().unwrap_or_else(PoisonError::into_inner).take();
            let (mut kinds, changed) = lent.expect("they are in one place or the other");
            kinds.settle(changed);
            kinds
        })
    }

    /// The caller settles what it changes.
    #[inline]
    pub fn settled_mut(&mut self) -> &mut Settled<N> {
        self.settled();
        self.settled.get_mut().expect("they have just been settled")
    }

    /// There is such a kind.
    #[inline]
    pub fn lend(&mut self, index: usize) -> &mut Kind<N> {
        self.settled();
        let kinds = self.settled.take().expect("they have just been settled");
        let lent = self.lent.get_mut().unwrap_or_else(PoisonError::into_inner);
        &mut lent.insert((kinds, index)).0.all[index]
    }
}

impl<N> Deref for Kinds<N> {
    type Target = [Kind<N>];

    #[inline]
    fn deref(&self) -> &[Kind<N>] {
        &self.settled().all
    }
}

impl<N: Clone> Clone for Kinds<N> {
    fn clone(&self) -> Self {
        Self::of(self.settled().clone())
    }
}
