//! The error that all subsystems share.

/// A buffer is too short or too long for the call that it was given to.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("`{buffer}` has {found} elements, but {needed} are needed")]
#[non_exhaustive]
pub struct LengthError {
    /// The argument's name.
    pub buffer: &'static str,
    /// The length that the call needs.
    pub needed: usize,
    /// The length that it got.
    pub found: usize,
}

impl LengthError {
    pub(crate) fn exactly(buffer: &'static str, needed: usize, found: usize) -> Result<(), Self> {
        if found == needed { Ok(()) } else { Err(Self { buffer, needed, found }) }
    }

    pub(crate) fn at_least(buffer: &'static str, needed: usize, found: usize) -> Result<(), Self> {
        if found >= needed { Ok(()) } else { Err(Self { buffer, needed, found }) }
    }
}
