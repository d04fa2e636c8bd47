//! Why the demo stopped.

use crate::animation::{ClipError, CrowdError};
use crate::behavior::AgentsError;
use crate::blackboard::BlackboardError;
use crate::snapshot::SnapshotError;
use crate::world::WorldError;

/// The demo could not be set up or run.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each is named after its source")]
pub enum DemoError {
    #[error(transparent)]
    World(#[from] WorldError),
    #[error(transparent)]
    Crowd(#[from] CrowdError),
    #[error(transparent)]
    Clip(#[from] ClipError),
    #[error(transparent)]
    Agents(#[from] AgentsError),
    #[error(transparent)]
    Blackboard(#[from] BlackboardError),
    #[error(transparent)]
    Snapshot(#[from] SnapshotError),
    #[error("the model has no joints")]
    NoJoints,
}
