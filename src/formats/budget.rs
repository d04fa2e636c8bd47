//! A bound on the time and memory that one file can ask for.
//!
//! A few bytes of a file can stand for any amount of data: by naming the same bytes many times, by
//! compression, or by declaring zeros. So readers pay here before they allocate.

use std::cell::Cell;
use std::fmt::Display;

use super::{LoadError, LoadOptions};

/// By default a file gets the least of these, each a number of bytes and what every byte of input
/// adds. Compression may expand a small file greatly; a large one is mostly plain data.
const ALLOWANCES: [(u64, u64); 3] = [(64 << 20, 64), (512 << 20, 16), (4 << 30, 0)];

/// Ends a refusal for size.
const ADVICE: &str =
    "raise it with `LoadOptions::with_max_bytes`, or `--max-bytes` on the command line";

/// Counts bytes.
pub(super) struct Budget {
    chosen: Option<usize>,
    input: Cell<u64>,
    spent: Cell<usize>,
}

impl Budget {
    pub fn new(options: &LoadOptions) -> Self {
        Self { chosen: options.max_bytes, input: Cell::new(0), spent: Cell::new(0) }
    }

    /// Pays for bytes that really are in a file, which earn room for what they decode to.
    pub fn admit(&self, bytes: usize) -> Result<(), LoadError> {
        self.input.set(self.input.get().saturating_add(bytes as u64));
        self.spend::<u8>(bytes)
    }

    fn limit(&self) -> usize {
        let allow = |(base, growth): (u64, u64)| {
            base.saturating_add(self.input.get().saturating_mul(growth))
        };
        let default = || ALLOWANCES.into_iter().map(allow).fold(isize::MAX as u64, u64::min);
        self.chosen.map_or_else(|| default() as usize, |limit| limit.min(isize::MAX as usize))
    }

    /// The error for something that does not fit in what is left.
    pub fn refusal(&self, cause: impl Display) -> LoadError {
        let limit = self.limit();
        LoadError::too_large(format!("{cause}, and the limit for the model is {limit}; {ADVICE}"))
    }

    /// What has not been spent.
    pub fn left(&self) -> usize {
        self.limit() - self.spent.get()
    }

    /// Pays for `count` values.
    pub fn spend<T>(&self, count: usize) -> Result<(), LoadError> {
        let spent = self.spent.get().saturating_add(count.saturating_mul(size_of::<T>()));
        if spent > self.limit() {
            return Err(self.refusal(format_args!("it needs at least {spent} bytes")));
        }
        self.spent.set(spent);
        Ok(())
    }
}
