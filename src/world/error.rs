//! Why a world refuses a call.

use crate::animation::CrowdError;
use crate::behavior::AgentsError;
use crate::blackboard::BlackboardError;
use crate::navigation::NavError;
use crate::scene::SceneError;
use crate::spatial::SpatialError;
use crate::timer::RateError;
use crate::{Handle, LengthError, StaleHandle};

/// A world refused a call.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages say what each field is")]
pub enum WorldError {
    #[error(transparent)]
    Stale(#[from] StaleHandle),
    #[error(transparent)]
    Length(#[from] LengthError),
    #[error(transparent)]
    Crowd(#[from] CrowdError),
    #[error(transparent)]
    Agents(#[from] AgentsError),
    #[error(transparent)]
    Blackboard(#[from] BlackboardError),
    #[error(transparent)]
    Scene(#[from] SceneError),
    #[error(transparent)]
    Spatial(#[from] SpatialError),
    #[error(transparent)]
    Navigation(#[from] NavError),
    #[error(transparent)]
    Controller(#[from] crate::controller::ControllerError),
    #[error(transparent)]
    Eval(#[from] crate::expr::EvalError),
    #[error(transparent)]
    Snapshot(#[from] crate::snapshot::SnapshotError),
    #[error(transparent)]
    Rate(#[from] RateError),
    #[error("there is no kind {kind}; the count is {count}")]
    #[non_exhaustive]
    UnknownKind { kind: usize, count: usize },
    #[error("kind {kind} has been removed")]
    #[non_exhaustive]
    RemovedKind { kind: usize },
    #[error("team {team} can only be allied to itself")]
    #[non_exhaustive]
    OwnTeam { team: u16 },
    #[error("kind `{name}` cannot be added: {cause}")]
    #[non_exhaustive]
    BadKind { name: String, cause: &'static str },
    #[error("characters of kind `{name}` were spawned or despawned, but not through the world")]
    #[non_exhaustive]
    Bypassed { name: String },
    #[error("there are {limit} timers already, which is the limit")]
    #[non_exhaustive]
    TooManyTimers { limit: usize },
    #[error("{rider:?} cannot ride {mount:?}, which is itself or rides on it")]
    #[non_exhaustive]
    RidesItself { rider: Handle, mount: Handle },
}
