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
    /// It is no tick, but the present after a change since the tick of that step.
    edited: bool,
    #[serde(serialize_with = "letters")]
    statuses: Vec<u8>,
    values: Vec<Reading>,
    joints: Vec<f32>,
    layers: Vec<super::layers::LayerView>,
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

    /// Adds the tick of a step that has just been taken, in place of any that a rollback has
    /// outdated. An agent that has gone keeps its ticks.
    pub fn record<N>(&mut self, kind: &mut Kind<N>, variables: &[ShownVariable], step: u64) {
        if !kind.agents().rows().contains(self.agent) {
            return;
        }
        let kept = self.ticks.partition_point(|tick| tick.step < step);
        let spare = match kept {
            MOST_TICKS => self.ticks.pop_front(),
            _ => self.ticks.drain(kept..).next(),
        };
        let mut shared = spare.unwrap_or_default();
        self.fill(Arc::make_mut(&mut shared), kind, variables, step);
        self.ticks.push_back(shared);
    }

    /// The present of a living agent, if it is no longer as its latest tick left it.
    pub fn edits<N>(
        &mut self,
        kind: &mut Kind<N>,
        variables: &[ShownVariable],
        step: u64,
    ) -> Option<Arc<Tick>> {
        if self.ticks.back().is_none_or(|last| last.step != step) {
            self.record(kind, variables, step);
            return None;
        }
        let mut now = Tick { edited: true, ..Tick::default() };
        self.fill(&mut now, kind, variables, step);
        let last = self.ticks.back()?;
        let is_same = now.statuses.eq_ignore_ascii_case(&last.statuses)
            && now.layers == last.layers
            && now.values.iter().zip(&last.values).all(|(now, then)| now.is_like(then))
            && now.joints.iter().zip(&last.joints).all(|(a, b)| a.to_bits() == b.to_bits());
        (!is_same).then(|| Arc::new(now))
    }

    fn fill<N>(
        &mut self,
        tick: &mut Tick,
        kind: &mut Kind<N>,
        variables: &[ShownVariable],
        step: u64,
    ) {
        let agent = self.agent;
        tick.step = step;
        tick.statuses.clear();
        tick.statuses.extend(kind.agents().statuses(agent.row()).map(letter));
        kind.agents()
            .ticked(agent.row())
            .for_each(|node| tick.statuses[node].make_ascii_uppercase());
        tick.values.clear();
        let board = kind.blackboard();
        tick.values.extend(variables.iter().map(|shown| Reading::new(board, shown, agent)));
        self.matrices.resize(kind.crowd().skeleton().joint_count(), Affine::IDENTITY);
        // Only a kind that the host has broken refuses, and the joints then stay as they were.
        let _ = kind.crowd_mut().write_joints(agent, &mut self.matrices);
        tick.layers = super::layers::layers(kind, agent);
        tick.joints.clear();
        tick.joints.extend(self.matrices.iter().flat_map(|joint| *joint.translation().as_array()));
    }

    /// Puts its ticks in the terms of a new tree, given the old index of each node and variable.
    pub fn translate(&mut self, nodes: &[Option<usize>], variables: &[Option<usize>]) {
        for tick in self.ticks.iter_mut().map(Arc::make_mut) {
            let status = |old: &Option<usize>| old.map_or(letter(None), |old| tick.statuses[old]);
            tick.statuses = nodes.iter().map(status).collect();
            let value =
                |old: &Option<usize>| old.map_or(Reading::Unset, |it| tick.values[it].clone());
            tick.values = variables.iter().map(value).collect();
        }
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
