//! A watched agent's recent ticks.

use std::collections::VecDeque;
use std::sync::Arc;

use serde::{Serialize, Serializer};

use super::frame::ShownVariable;
use super::values::Reading;
use crate::Handle;
use crate::behavior::Status;
use crate::math::Affine;
use crate::world::Kind;

const MOST_TICKS: usize = 600;

#[derive(Clone, Default, Serialize)]
pub(super) struct Tick {
    step: u64,
    #[serde(serialize_with = "letters")]
    statuses: Vec<u8>,
    values: Vec<Reading>,
    joints: Vec<f32>,
}

fn letters<S: Serializer>(ascii: &[u8], to: S) -> Result<S::Ok, S::Error> {
    to.serialize_str(&String::from_utf8_lossy(ascii))
}

pub(super) struct Trail {
    pub agent: Handle,
    /// Oldest first. The server's threads share those that they are sending.
    ticks: VecDeque<Arc<Tick>>,
    matrices: Vec<Affine>,
}

impl Trail {
    pub fn new(agent: Handle) -> Self {
        Self { agent, ticks: VecDeque::new(), matrices: Vec::new() }
    }

    /// Adds the present, in place of any ticks that an edit or a rollback has outdated. Returns
    /// whether the agent is still there.
    pub fn record<N>(
        &mut self,
        kind: &mut Kind<N>,
        variables: &[ShownVariable],
        step: u64,
    ) -> bool {
        let agent = self.agent;
        self.matrices.resize(kind.crowd().skeleton().joint_count(), Affine::IDENTITY);
        if !kind.agents().rows().contains(agent)
            || kind.crowd_mut().write_joints(agent, &mut self.matrices).is_err()
        {
            return false;
        }
        let kept = self.ticks.partition_point(|tick| tick.step < step);
        let spare = match kept {
            MOST_TICKS => self.ticks.pop_front(),
            _ => self.ticks.drain(kept..).next(),
        };
        let mut shared = spare.unwrap_or_default();
        let tick = Arc::make_mut(&mut shared);
        tick.step = step;
        tick.statuses.clear();
        tick.statuses.extend(kind.agents().statuses(agent.row()).map(letter));
        kind.agents()
            .ticked(agent.row())
            .for_each(|node| tick.statuses[node].make_ascii_uppercase());
        tick.values.clear();
        let board = kind.blackboard();
        tick.values.extend(variables.iter().map(|shown| Reading::new(board, shown, agent)));
        tick.joints.clear();
        tick.joints.extend(self.matrices.iter().flat_map(|joint| *joint.translation().as_array()));
        self.ticks.push_back(shared);
        true
    }

    /// The ticks after a step, and in any case the last.
    pub fn since(&self, step: i64) -> Vec<Arc<Tick>> {
        let seen = self.ticks.partition_point(|tick| i128::from(tick.step) <= step.into());
        self.ticks.range(seen.min(self.ticks.len().saturating_sub(1))..).cloned().collect()
    }
}

fn letter(status: Option<Status>) -> u8 {
    match status {
        None => b'.',
        Some(Status::Running) => b'r',
        Some(Status::Success) => b's',
        Some(Status::Failure) => b'f',
        Some(Status::Skipped) => b'k',
    }
}
