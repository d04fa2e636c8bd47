//! One [`Rows`] for several owners of columns.

use std::ops::Deref;
use std::sync::Arc;

use super::Rows;

static NO_ROWS: Rows = Rows::EMPTY;

/// The rows of a crowd or a blackboard. In a world, both of a kind point to the same.
///
/// To spawn, the world has one owner [release](SharedRows::release) them, changes them through the
/// other, and shares them again. Changing them in any other way makes a private copy.
#[derive(Clone, Debug, Default)]
pub(crate) struct SharedRows(Option<Arc<Rows>>);

impl SharedRows {
    pub fn make_mut(&mut self) -> &mut Rows {
        Arc::make_mut(self.0.get_or_insert_default())
    }

    /// Leaves this owner with no rows.
    pub fn release(&mut self) {
        self.0 = None;
    }

    pub fn is_shared_with(&self, other: &Self) -> bool {
        std::ptr::eq::<Rows>(&**self, &**other)
    }

    /// This owner's part of the memory.
    pub fn heap_share(&self) -> usize {
        let whole = self.heap_bytes() + size_of::<([usize; 2], Rows)>();
        self.0.as_ref().map_or(0, |rows| whole / Arc::strong_count(rows))
    }
}

impl From<Rows> for SharedRows {
    fn from(rows: Rows) -> Self {
        Self(Some(Arc::new(rows)))
    }
}

impl Deref for SharedRows {
    type Target = Rows;

    #[inline(always)]
    fn deref(&self) -> &Rows {
        self.0.as_deref().unwrap_or(&NO_ROWS)
    }
}
