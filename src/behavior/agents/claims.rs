//! Granting claims on limited resources after a tick, to those who have waited longest.
//!
//! Who holds what is counted anew from the nodes' own state, so there is no ledger to keep true
//! through halts, despawns and reloads.

use std::cmp::Reverse;

use super::Agents;
use crate::Handle;
use crate::behavior::group::{GROUP_ROWS, Masks, State};
use crate::behavior::op::Op;
use crate::behavior::op::claim_state::*;
use crate::behavior::tree::Step;
use crate::blackboard::Type;
use crate::heap::flat;

/// What is claimed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Thing {
    /// The hash of its resource's name, or else its population and node.
    resource: u64,
    /// The value of `per`.
    key: u64,
}

/// Sorts by what it wants, then by its place in the line.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Claimant {
    thing: Thing,
    /// It has stayed away too long for a place to be kept for it.
    is_absent: bool,
    waited: Reverse<u64>,
    population: usize,
    row: usize,
    node: u32,
    /// The places that were held before this tick's grants.
    held: u64,
}

/// Working memory.
#[derive(Clone, Debug, Default)]
pub(crate) struct Claims {
    /// One for each holder, sorted.
    held: Vec<Thing>,
    claimants: Vec<Claimant>,
}

/// One `Claim` node, for one group of one population.
struct Site<'a> {
    population: usize,
    now: u64,
    first_row: usize,
    resource: u64,
    step: &'a Step,
    state: State<'a>,
}

impl Site<'_> {
    fn plane(&mut self, plane: usize) -> &mut Masks {
        self.state.plane(self.step, plane)
    }

    fn cell(&mut self, cell: usize, agent: usize) -> u64 {
        self.state.cells(self.step, cell)[agent]
    }

    fn thing(&mut self, agent: usize) -> Thing {
        Thing { resource: self.resource, key: self.cell(KEY_CELL, agent) }
    }
}

impl Claims {
    /// Resources of one name span the populations.
    pub fn settle<T, N>(&mut self, owners: &mut [T], reach: fn(&mut T) -> &mut Agents<N>) {
        let mut is_wanted = false;
        each_site(owners, reach, |mut site| {
            is_wanted |= (*site.plane(ASKING) | *site.plane(REFUSED)).any()
        });
        if !is_wanted {
            return;
        }
        let Self { held, claimants } = self;
        held.clear();
        each_site(owners, reach, |mut site| {
            (*site.plane(HOLDING)).for_each(|agent| held.push(site.thing(agent)))
        });
        held.sort_unstable();

        claimants.clear();
        each_site(owners, reach, |mut site| {
            let (asking, refused, queued) =
                (*site.plane(ASKING), *site.plane(REFUSED), *site.plane(QUEUED));
            let mut latest = None;
            (asking | refused | queued).for_each(|agent| {
                let is_absent = !queued.has(agent) || site.cell(UNTIL_CELL, agent) < site.now;
                if is_absent && !refused.has(agent) && !asking.has(agent) {
                    return;
                }
                let thing = site.thing(agent);
                let count = || {
                    held.partition_point(|it| *it <= thing) - held.partition_point(|it| *it < thing)
                };
                let held = latest
                    .filter(|&(last, _)| last == thing)
                    .map_or_else(|| count() as u64, |it| it.1);
                latest = Some((thing, held));
                if held < site.cell(LIMIT_CELL, agent) {
                    let waited = Reverse(site.now.saturating_sub(site.cell(SINCE_CELL, agent)));
                    let (population, row, node) =
                        (site.population, site.first_row + agent, site.step.index);
                    let waited = if is_absent { Reverse(0) } else { waited };
                    claimants.push(Claimant {
                        thing,
                        is_absent,
                        waited,
                        population,
                        row,
                        node,
                        held,
                    });
                }
            });
        });
        claimants.sort_unstable();

        for line in claimants.chunk_by(|a, b| a.thing == b.thing) {
            let mut taken = line[0].held;
            for &Claimant { is_absent, population, row, node, .. } in line {
                let Agents { tree, state, .. } = reach(&mut owners[population]);
                let mut state = State(&mut state[row / GROUP_ROWS * tree.code.planes..]);
                let (step, agent) = (&tree.code.steps[node as usize], row % GROUP_ROWS);
                if taken >= state.cells(step, LIMIT_CELL)[agent] {
                    continue;
                }
                // One that is not asking now finds the place kept for it when it next comes.
                let (one, is_asking) =
                    (Masks::of_agent(agent), state.plane(step, ASKING).has(agent));
                *state.plane(step, REFUSED) &= !one;
                if is_asking {
                    *state.plane(step, ASKING) &= !one;
                    *state.plane(step, QUEUED) &= !one;
                    *state.plane(step, HOLDING) |= one;
                }
                taken += u64::from(is_asking || !is_absent);
            }
        }
        each_site(owners, reach, |mut site| {
            let refused = std::mem::take(site.plane(ASKING));
            *site.plane(REFUSED) |= refused;
        });
    }

    pub fn heap_bytes(&self) -> usize {
        flat(&self.held) + flat(&self.claimants)
    }
}

fn each_site<T, N>(
    owners: &mut [T],
    reach: fn(&mut T) -> &mut Agents<N>,
    mut visit: impl FnMut(Site<'_>),
) {
    for (population, owner) in owners.iter_mut().enumerate() {
        let Agents { tree, state, now, .. } = reach(owner);
        for &(node, name) in &tree.code.claims {
            let resource = name.unwrap_or((population as u64) << 32 | u64::from(node));
            let step = &tree.code.steps[node as usize];
            for (group, planes) in state.chunks_exact_mut(tree.code.planes).enumerate() {
                let (now, first_row, state) = (*now, group * GROUP_ROWS, State(planes));
                visit(Site { population, now, first_row, resource, step, state });
            }
        }
    }
}

impl<N> Agents<N> {
    /// Replaces each handle that is in a variable, or is claimed.
    pub(crate) fn map_handles(&mut self, map: impl Fn(Handle) -> Handle) {
        self.board.map_handles(&map);
        let tree = self.tree.clone();
        each_site(
            std::slice::from_mut(self),
            |agents| agents,
            |mut site| {
                if let Op::Claim { per, .. } = site.step.op
                    && tree.code.scripts[per as usize].0.ty() == Type::Handle
                {
                    for key in site.state.cells(site.step, KEY_CELL) {
                        *key = map(Handle::from_bits(*key)).to_bits();
                    }
                }
            },
        );
    }
}
