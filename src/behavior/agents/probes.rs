//! Looking into a population without changing it. A node is its index among the tree's.
//!
//! A probed tick walks a copy of the code in which every node has guards, and takes its notes where
//! those are handled. So an ordinary tick has not even a branch for it.
#![cfg_attr(not(feature = "inspector"), allow(dead_code))]

use std::collections::BTreeMap;

use super::Agents;
use crate::behavior::Status;
use crate::behavior::group::{self, GROUP_ROWS, Masks};
use crate::behavior::tree::Code;
use crate::behavior::walk::{Visit, Worker};
use crate::blackboard::Variable;
use crate::{Handle, Rows};

/// Watches for an agent, or for any, to begin a run of a node.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Breakpoint {
    pub node: usize,
    pub agent: Option<Handle>,
}

#[derive(Clone, Debug)]
pub(crate) struct Probes {
    pub(super) code: Code,
    /// For each node, its successes and failures.
    pub ends: Vec<[u64; 2]>,
    pub breakpoints: Vec<Breakpoint>,
    /// The agents that met a breakpoint at each node, in the first tick with any since this was
    /// cleared. They are in the order of their rows.
    pub hits: BTreeMap<usize, Vec<Handle>>,
}

impl Probes {
    fn new(code: &Code) -> Self {
        let mut code = code.clone();
        code.steps.iter_mut().for_each(|step| step.guards.get_or_insert_default().probed = true);
        let ends = vec![[0; 2]; code.steps.len()];
        Self { ends, code, breakpoints: Vec::new(), hits: BTreeMap::new() }
    }

    /// Adds up the notes of a tick.
    pub(super) fn collect(&mut self, workers: &[Worker], rows: &Rows) {
        for Visit { node, ends: [successes, failures], .. } in visits(workers) {
            self.ends[*node][0] += successes;
            self.ends[*node][1] += failures;
        }
        if !self.hits.is_empty() {
            return;
        }
        for visit in visits(workers) {
            let here = self.breakpoints.iter().filter(|breakpoint| breakpoint.node == visit.node);
            let wanted = here.fold(Masks::NONE, |all, it| all | it.agents(visit.first_row, rows));
            let entrants = (visit.entered & wanted).agents();
            for agent in entrants.filter_map(|agent| rows.handle(visit.first_row + agent)) {
                self.hits.entry(visit.node).or_default().push(agent);
            }
        }
    }
}

impl Breakpoint {
    /// Those of a group that it is for.
    fn agents(&self, first_row: usize, rows: &Rows) -> Masks {
        let Some(agent) = self.agent else { return Masks::ALL };
        let index = rows.row(agent).ok().and_then(|row| row.checked_sub(first_row));
        index.filter(|&index| index < GROUP_ROWS).map_or(Masks::NONE, Masks::of_agent)
    }
}

fn visits(workers: &[Worker]) -> impl Iterator<Item = &Visit> {
    workers.iter().flat_map(|worker| &worker.notes.visits)
}

impl<N> Agents<N> {
    /// Probes its ticks from now until they are stopped.
    pub(crate) fn probe(&mut self) -> &mut Probes {
        self.probes.get_or_insert_with(|| Box::new(Probes::new(&self.tree.code)))
    }

    pub(crate) fn stop_probing(&mut self) {
        self.probes = None;
        self.workers.iter_mut().for_each(|worker| worker.notes = Default::default());
    }

    /// Takes the counts to a tree that was just swapped in, given each of its nodes' origin.
    pub(super) fn carry_probes(&mut self, origins: &[Option<usize>]) {
        let Some(old) = self.probes.take() else { return };
        self.stop_probing();
        let ends = origins.iter().map(|origin| origin.map_or([0; 2], |node| old.ends[node]));
        self.probe().ends = ends.collect();
    }

    /// The nodes that were ticked for a row in the latest tick, if that was probed.
    pub(crate) fn ticked(&self, row: usize) -> impl Iterator<Item = usize> {
        let (first_row, agent) = (row - row % GROUP_ROWS, row % GROUP_ROWS);
        visits(&self.workers)
            .filter(move |visit| visit.first_row == first_row && visit.agents.has(agent))
            .map(|visit| visit.node)
    }

    /// Each node's latest answer to a row that is in use.
    pub(crate) fn statuses(&self, row: usize) -> impl Iterator<Item = Option<Status>> {
        let code = &self.tree.code;
        let planes = &self.state[row / GROUP_ROWS * code.planes..];
        code.steps.iter().map(move |step| group::status(planes, step, row % GROUP_ROWS))
    }

    /// For each node, how many agents are running in it.
    pub(crate) fn running_counts(&self) -> Vec<u64> {
        let mut counts = vec![0; self.tree.code.steps.len()];
        self.each_running(|node, _, agents| counts[node] += agents.count());
        counts
    }

    /// The agents that are running in a node, by row.
    pub(crate) fn running_in(&self, node: usize) -> impl Iterator<Item = Handle> {
        let code = &self.tree.code;
        let plane = code.steps[node].planes.start as usize;
        let groups = self.state.chunks_exact(code.planes).zip((0..).step_by(GROUP_ROWS));
        groups
            .flat_map(move |(planes, first)| planes[plane].agents().map(move |agent| first + agent))
            .filter_map(|row| self.board.rows.handle(row))
    }

    /// For each row, the first leaf that is running, or else `u16::MAX`.
    pub(crate) fn running_leaves(&self) -> Vec<u16> {
        let mut leaves = vec![u16::MAX; self.board.rows.row_count()];
        self.each_running(|node, first_row, agents| {
            if let (true, Ok(node)) =
                (self.tree.code.steps[node].children.is_empty(), node.try_into())
            {
                let leaves = &mut leaves[first_row..];
                agents.for_each(|agent| leaves[agent] = leaves[agent].min(node));
            }
        });
        leaves
    }

    /// Visits each node with each group's first row and running agents, and passes idle subtrees by.
    fn each_running(&self, mut visit: impl FnMut(usize, usize, Masks)) {
        let code = &self.tree.code;
        for (group, planes) in self.state.chunks_exact(code.planes).enumerate() {
            let mut node = 0;
            while let Some(step) = code.steps.get(node) {
                let running = planes[step.planes.start as usize];
                if running.any() {
                    visit(node, group * GROUP_ROWS, running);
                    node += 1;
                } else {
                    node = step.end as usize;
                }
            }
        }
    }

    /// The variables that have a name now, without those that are nodes' own state.
    pub(crate) fn named_variables(&self) -> Vec<Variable> {
        let mut named = std::collections::BTreeSet::from_iter(self.board.current_variables());
        self.tree.code.state_variables.iter().for_each(|(state, _)| _ = named.remove(state));
        named.into_iter().collect()
    }
}
