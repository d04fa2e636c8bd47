//! Renaming a variable of the root blackboard.

use super::wire::Renamed;
use super::{Draft, Refusal, Workspace};

impl Workspace {
    pub fn rename(&self, _: Draft) -> Result<Renamed, Refusal> {
        Err(Refusal::not_found("renaming is not available yet"))
    }
}
