//! Strings as variables hold them.

use std::fmt;
use std::ops::Deref;
use std::sync::Arc;

use crate::snapshot::{Field, SnapshotError};

/// An immutable string of at most [`Text::MAX_BYTES`]. Copies share their memory, which is freed
/// with the last of them.
#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Text(
    /// `None` is the only empty string.
    Option<Arc<str>>,
);

/// A string is longer than [`Text::MAX_BYTES`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("a string of {bytes} bytes is too long; the limit is {}", Text::MAX_BYTES)]
#[non_exhaustive]
pub struct TextTooLong {
    /// Its length.
    pub bytes: usize,
}

impl Text {
    /// The most bytes in one.
    pub const MAX_BYTES: usize = 4096;

    /// Copies a string.
    ///
    /// # Errors
    /// It is longer than [`Text::MAX_BYTES`].
    pub fn new(text: &str) -> Result<Self, TextTooLong> {
        match text.len() {
            0 => Ok(Self(None)),
            1..=Self::MAX_BYTES => Ok(Self(Some(text.into()))),
            bytes => Err(TextTooLong { bytes }),
        }
    }

    /// The string.
    pub fn as_str(&self) -> &str {
        self.0.as_deref().unwrap_or("")
    }

    /// Its part of the memory that its copies share.
    pub(crate) fn heap_share(&self) -> f64 {
        let share = |text: &Arc<str>| {
            let bytes = size_of::<[usize; 2]>() + text.len().next_multiple_of(size_of::<usize>());
            bytes as f64 / Arc::strong_count(text) as f64
        };
        self.0.as_ref().map_or(0.0, share)
    }

    /// Whether a field holds `count` of them.
    pub(crate) fn check_field(field: Field<'_>, count: usize) -> Result<(), SnapshotError> {
        let too_long = field.counting(count)?.texts()?.find(|text| text.len() > Self::MAX_BYTES);
        too_long.map_or(Ok(()), |text| Err(field.malformed(TextTooLong { bytes: text.len() })))
    }

    /// Stores a checked field in some rows. Only a string that is neither there already nor in the
    /// row before allocates.
    pub(crate) fn restore_field(
        field: Field<'_>,
        cells: &mut [Self],
        rows: impl Iterator<Item = usize>,
    ) -> Result<(), SnapshotError> {
        let mut before = 0;
        for (row, text) in rows.zip(field.texts()?) {
            if *cells[row] != *text {
                let shared = (*cells[before] == *text).then(|| Ok(cells[before].clone()));
                cells[row] =
                    shared.unwrap_or_else(|| Self::new(text)).map_err(|e| field.malformed(e))?;
            }
            before = row;
        }
        Ok(())
    }

    pub(crate) fn join(&self, other: &Self) -> Result<Self, TextTooLong> {
        Self::new(&[self.as_str(), other.as_str()].concat())
    }
}

impl Deref for Text {
    type Target = str;

    fn deref(&self) -> &str {
        self.as_str()
    }
}

impl PartialEq<str> for Text {
    fn eq(&self, other: &str) -> bool {
        self.as_str() == other
    }
}

impl PartialEq<&str> for Text {
    fn eq(&self, other: &&str) -> bool {
        self.as_str() == *other
    }
}

impl fmt::Display for Text {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.as_str().fmt(f)
    }
}

impl fmt::Debug for Text {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.as_str().fmt(f)
    }
}
