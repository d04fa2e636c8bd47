//! Working memory for calls that take `&self`.

use std::sync::{Mutex, MutexGuard, PoisonError};

/// Lends a `T` to each caller, and keeps it for the next. It holds as many as there have been
/// callers at once. A clone starts empty.
#[derive(Debug, Default)]
pub(crate) struct Pool<T>(Mutex<Vec<Box<T>>>);

impl<T: Default> Pool<T> {
    /// If `work` panics, its `T` is dropped, so nothing half done is lent again.
    pub fn with<R>(&self, work: impl FnOnce(&mut T) -> R) -> R {
        let spare = self.lock().pop();
        let mut item = spare.unwrap_or_default();
        let result = work(&mut item);
        self.lock().push(item);
        result
    }

    /// `each` gives what one holds on the heap.
    pub fn heap_bytes(&self, each: impl Fn(&T) -> usize) -> usize {
        crate::heap::nested(&self.lock(), |item| size_of::<T>() + each(item))
    }

    fn lock(&self) -> MutexGuard<'_, Vec<Box<T>>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl<T: Default> Clone for Pool<T> {
    fn clone(&self) -> Self {
        Self::default()
    }
}
