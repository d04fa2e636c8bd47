//! Why navigation refuses a call.

use crate::{LengthError, StaleHandle};

/// A level cannot be built or changed, or a mover refused a call.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages say what each field is")]
pub enum NavError {
    #[error(transparent)]
    Stale(#[from] StaleHandle),
    #[error(transparent)]
    Length(#[from] LengthError),
    #[error("the {what} must be {needs}")]
    #[non_exhaustive]
    BadValue { what: &'static str, needs: &'static str },
    #[error("the level is too large: it has {count} {what}, and the limit is {limit}")]
    #[non_exhaustive]
    TooLarge { what: &'static str, count: u64, limit: u64 },
    #[error("triangle {triangle} names vertex {vertex}, but there are only {count}")]
    #[non_exhaustive]
    UnknownVertex { triangle: usize, vertex: u32, count: usize },
    #[error("nothing in the level is walkable; if it is geometry, check that Y is up")]
    NothingWalkable,
    #[error("line {line}: {cause}")]
    #[non_exhaustive]
    BadMap { line: usize, cause: String },
    #[error("the level has no such {what}")]
    #[non_exhaustive]
    Unknown { what: &'static str },
    #[error("the kind does not move by orders; call `Crowd::set_movement` first")]
    NoMovement,
}

impl NavError {
    pub(crate) fn check(holds: bool, what: &'static str, needs: &'static str) -> Result<(), Self> {
        if holds { Ok(()) } else { Err(Self::BadValue { what, needs }) }
    }

    pub(crate) fn check_limit(what: &'static str, count: u64, limit: u64) -> Result<(), Self> {
        if count <= limit { Ok(()) } else { Err(Self::TooLarge { what, count, limit }) }
    }
}

/// No length, speed or coordinate is larger, so their squares and products stay finite.
pub(super) const LARGEST: f32 = 1e9;

pub(super) fn check_positive(what: &'static str, value: f32) -> Result<(), NavError> {
    NavError::check((1e-6..=LARGEST).contains(&value), what, "from 1e-6 to 1e9")
}

pub(super) fn check_size(what: &'static str, value: f32) -> Result<(), NavError> {
    NavError::check((0.0..=LARGEST).contains(&value), what, "from 0 to 1e9")
}

#[inline]
pub(super) fn check_point(what: &'static str, parts: &[f32]) -> Result<(), NavError> {
    NavError::check(parts.iter().all(|part| part.abs() <= LARGEST), what, "finite, and within 1e9")
}
