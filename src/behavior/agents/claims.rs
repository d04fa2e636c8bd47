//! Granting claims on limited resources, after a tick and in the order of the rows.
//!
//! Who holds what is counted anew from the nodes' own state, so there is no ledger to keep true
//! through halts, despawns and reloads.

use super::Agents;
use crate::behavior::group::{GROUP_ROWS, Masks, State};
use crate::behavior::op::claim_state::{ASKING, HOLDING, KEY_CELL, LIMIT_CELL, REFUSED};
use crate::behavior::tree::Code;

/// Sorts by key, then holders first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Claimant {
    key: u64,
    asking: bool,
    row: usize,
    node: u32,
}

impl<N> Agents<N> {
    pub(super) fn settle_claims(&mut self) {
        let code = &self.tree.code;
        for nodes in &code.claims {
            let mut wanted = false;
            each_state(code, &mut self.state, nodes, |state, node, _| {
                wanted |= (*state.plane(&code.steps[node], ASKING)
                    | *state.plane(&code.steps[node], REFUSED))
                .any();
            });
            if !wanted {
                continue;
            }
            let claimants = &mut self.claimants;
            claimants.clear();
            each_state(code, &mut self.state, nodes, |state, node, first_row| {
                let step = &code.steps[node];
                let asking = *state.plane(step, ASKING);
                (asking | *state.plane(step, HOLDING)).for_each(|agent| {
                    let key = state.cells(step, KEY_CELL)[agent];
                    claimants.push(Claimant {
                        key,
                        asking: asking.has(agent),
                        row: first_row + agent,
                        node: node as u32,
                    });
                });
            });
            claimants.sort_unstable();

            // Grants, and keeps only the holders.
            let mut holders = (0, 0);
            claimants.retain(|&Claimant { key, asking, row, node }| {
                let held = if holders.0 == key { holders.1 } else { 0 };
                let mut state = State(&mut self.state[row / GROUP_ROWS * code.planes..]);
                let (step, agent) = (&code.steps[node as usize], row % GROUP_ROWS);
                let holds = !asking || held < state.cells(step, LIMIT_CELL)[agent];
                state.plane(step, if holds { HOLDING } else { REFUSED }).insert(agent);
                holders = (key, held + u64::from(holds));
                holds
            });
            each_state(code, &mut self.state, nodes, |state, node, _| {
                let step = &code.steps[node];
                let asked = std::mem::take(state.plane(step, ASKING));
                let waiting = *state.plane(step, REFUSED) & !asked;
                let has_room = waiting.filter(|agent| {
                    let key = state.cells(step, KEY_CELL)[agent];
                    let held = claimants.partition_point(|holder| holder.key <= key)
                        - claimants.partition_point(|holder| holder.key < key);
                    (held as u64) < state.cells(step, LIMIT_CELL)[agent]
                });
                *state.plane(step, REFUSED) &= !has_room;
            });
        }
    }
}

/// Calls `visit` with each group's state, each of `nodes`, and the group's first row.
fn each_state(
    code: &Code,
    state: &mut [Masks],
    nodes: &[u32],
    mut visit: impl FnMut(&mut State<'_>, usize, usize),
) {
    for (group, planes) in state.chunks_exact_mut(code.planes).enumerate() {
        nodes.iter().for_each(|&node| visit(&mut State(planes), node as usize, group * GROUP_ROWS));
    }
}
