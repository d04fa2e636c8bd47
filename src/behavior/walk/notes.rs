//! What one task notes of a probed tick.

use super::Group;
use crate::behavior::Status;
use crate::behavior::group::Masks;
use crate::behavior::tree::Step;
use crate::heap::flat;

/// The agents of one group that a node was ticked for.
#[derive(Clone, Debug)]
pub(in crate::behavior) struct Visit {
    pub node: usize,
    pub first_row: usize,
    pub agents: Masks,
    /// Those that began a run there, past its pre-conditions.
    pub entered: Masks,
    /// Successes and failures. A loop may end a node twice for one agent.
    pub ends: [u64; 2],
}

#[derive(Clone, Debug, Default)]
pub(in crate::behavior) struct Notes {
    /// Group after group, and within one in the order in which it reached the nodes.
    pub visits: Vec<Visit>,
    /// For each node, where its latest visit was put. That may have been in an earlier tick.
    latest: Vec<usize>,
}

impl Notes {
    pub fn begin(&mut self, nodes: usize) {
        self.visits.clear();
        self.latest.resize(nodes, 0);
    }

    pub fn heap_bytes(&self) -> usize {
        flat(&self.visits) + flat(&self.latest)
    }

    fn visit(&mut self, step: &Step, first_row: usize) -> &mut Visit {
        let (node, none) = (step.index as usize, Masks::NONE);
        let latest = &mut self.latest[node];
        if self.visits.get(*latest).is_none_or(|it| (it.node, it.first_row) != (node, first_row)) {
            *latest = self.visits.len();
            self.visits.push(Visit { node, first_row, agents: none, entered: none, ends: [0; 2] });
        }
        &mut self.visits[*latest]
    }
}

impl Group<'_> {
    /// `going` are those of `agents` that the node's pre-conditions let through.
    #[inline(never)]
    pub(super) fn note_entry(&mut self, step: &Step, agents: &Masks, going: &Masks) {
        let visit = self.worker.notes.visit(step, self.first_row);
        visit.agents |= *agents;
        visit.entered |= *going & !self.state.running(step);
    }

    #[inline(never)]
    pub(super) fn note_answers(&mut self, step: &Step, agents: &Masks) {
        let answers = self.state.recorded(step, *agents);
        let [successes, failures] = &mut self.worker.notes.visit(step, self.first_row).ends;
        *successes += answers[Status::Success].count();
        *failures += answers[Status::Failure].count();
    }
}
