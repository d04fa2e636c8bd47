//! A bound on the time and memory that one file can ask for.
//!
//! A few bytes of a file can stand for any amount of data: by naming the same bytes many times, by
//! compression, or by declaring zeros. So readers pay here before they allocate.

use std::cell::Cell;

use super::{LoadError, LoadOptions};

/// What the default allows to the smallest file.
const FLOOR: usize = 64 << 20;
/// What the default adds for each byte of input: the most that meshopt's vertex codec expands.
const GROWTH: usize = 64;
/// The most that the default allows.
const CEILING: usize = 512 << 20;

/// Counts bytes.
pub(super) struct Budget {
    allowed: Cell<usize>,
    ceiling: usize,
    spent: Cell<usize>,
}

impl Budget {
    pub fn new(options: &LoadOptions) -> Self {
        Self {
            allowed: Cell::new(options.max_bytes.unwrap_or(FLOOR)),
            ceiling: options.max_bytes.unwrap_or(CEILING),
            spent: Cell::new(0),
        }
    }

    /// Pays for bytes that really are in a file, which earn room for what they decode to.
    pub fn admit(&self, bytes: usize) -> Result<(), LoadError> {
        let earned = self.allowed.get().saturating_add(bytes.saturating_mul(GROWTH));
        self.allowed.set(earned.min(self.ceiling));
        self.spend::<u8>(bytes)
    }

    /// What has not been spent.
    pub fn left(&self) -> usize {
        self.allowed.get() - self.spent.get()
    }

    /// Pays for `count` values.
    pub fn spend<T>(&self, count: usize) -> Result<(), LoadError> {
        let spent = self.spent.get().saturating_add(count.saturating_mul(size_of::<T>()));
        let limit = self.allowed.get().min(isize::MAX as usize);
        if spent > limit {
            return Err(LoadError::too_large(format!(
                "the model needs at least {spent} bytes, and the limit for it is {limit}"
            )));
        }
        self.spent.set(spent);
        Ok(())
    }
}
