//! Why a crowd refuses a call.

use super::DeriveError;
use crate::{LengthError, StaleHandle, Suggestion};

/// A crowd refused a call, and changed nothing.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages say what each field is")]
pub enum CrowdError {
    #[error(transparent)]
    Navigation(#[from] crate::navigation::NavError),
    #[error(transparent)]
    Stale(#[from] StaleHandle),
    #[error(transparent)]
    Length(#[from] LengthError),
    #[error("{cause}")]
    #[non_exhaustive]
    ForeignClip { name: String, cause: Box<DeriveError> },
    #[error("there is no {what} {index}; the count is {count}")]
    #[non_exhaustive]
    UnknownIndex { what: &'static str, index: usize, count: usize },
    #[error("the id is of another crowd, and this one has no {what} of its name")]
    #[non_exhaustive]
    ForeignId { what: &'static str },
    #[error("there is no {what} named `{name}`{suggestion}")]
    #[non_exhaustive]
    UnknownName { what: &'static str, name: String, suggestion: Suggestion },
    #[error(
        "several clips are named `{name}`; give each its own name as you add it, with \
         `Clip::with_name` or `phx_model_copy_clip`"
    )]
    #[non_exhaustive]
    AmbiguousClip { name: String },
    #[error("another {what} is named `{name}`")]
    #[non_exhaustive]
    NameTaken { what: &'static str, name: String },
    #[error("there is no room for another {what}; the limit is {limit}")]
    #[non_exhaustive]
    TooMany { what: &'static str, limit: usize },
    #[error("blend space `{name}`: {cause}")]
    #[non_exhaustive]
    BadBlendSpace { name: String, cause: String },
    #[error("IK chain `{name}`: {cause}")]
    #[non_exhaustive]
    BadIk { name: String, cause: String },
    #[error("event `{name}` is at {time} s, but clip `{clip}` runs from {start} to {end}")]
    #[non_exhaustive]
    EventOutsideClip { name: String, time: f32, clip: String, start: f32, end: f32 },
    #[error("`{name}` is a blend space, and only a clip will do here")]
    #[non_exhaustive]
    NotAClip { name: String },
    #[error(
        "{culprit} scales or shears joint `{joint}` unevenly, which a rotation, a translation and one \
         scale cannot say; choose a layout of matrices"
    )]
    #[non_exhaustive]
    UnevenScale { culprit: String, joint: String },
    #[error("level {level} reaches {distance}, but must reach at least {nearer}")]
    #[non_exhaustive]
    LevelOutOfOrder { level: usize, distance: f32, nearer: f32 },
    #[error(
        "camera {camera} has an eye or a plane that is not finite, or a zoom that is not above zero"
    )]
    #[non_exhaustive]
    BadCamera { camera: usize },
    #[error("shared poses need at least {frames} frames and {bytes} bytes; raise their limits")]
    #[non_exhaustive]
    SharedPosesTooLarge { frames: usize, bytes: usize },
    #[error("the base layer has no weight of its own")]
    BaseLayerWeight,
    #[error("the {what} is not finite")]
    #[non_exhaustive]
    NotFinite { what: &'static str },
    #[error("the {what} is {size}, but must be finite and not negative")]
    #[non_exhaustive]
    BadSize { what: &'static str, size: f32 },
    #[error("the time step is {dt}, but must be finite")]
    #[non_exhaustive]
    BadTimeStep { dt: f32 },
    #[error("a history of {steps} steps is too long; the limit is {limit}")]
    #[non_exhaustive]
    HistoryTooLong { steps: usize, limit: usize },
    #[error("{steps_ago} steps ago is too far back; the history reaches {kept}")]
    #[non_exhaustive]
    TooFarBack { steps_ago: usize, kept: usize },
}

impl CrowdError {
    #[inline]
    pub(crate) fn check_index(
        what: &'static str,
        index: usize,
        count: usize,
    ) -> Result<usize, Self> {
        if index < count { Ok(index) } else { Err(Self::UnknownIndex { what, index, count }) }
    }

    pub(crate) fn check_size(what: &'static str, size: f32) -> Result<f32, Self> {
        if size.is_finite() && size >= 0.0 { Ok(size) } else { Err(Self::BadSize { what, size }) }
    }

    #[inline]
    pub(crate) fn check_finite(what: &'static str, values: &[f32]) -> Result<(), Self> {
        let finite = values.iter().all(|value| value.is_finite());
        if finite { Ok(()) } else { Err(Self::NotFinite { what }) }
    }
}
