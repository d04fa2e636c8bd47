//! Swapping a changed tree under living agents.

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;
use std::time::Duration;

use super::{Agents, AgentsError, prepare_board};
use crate::behavior::columns::Remaining;
use crate::behavior::group::{CELL_PLANES, GROUP, GROUP_ROWS, Masks, STATUS_PLANES, State};
use crate::behavior::op::Op;
use crate::behavior::op::sequence_planes::{MARKS, PLACED};
use crate::behavior::tree::{Code, Step};
use crate::behavior::walk::{Frame, Group, Walk, Worker};
use crate::behavior::{Columns, Hook, Registry, Tree, TreeSet, UserNode};
use crate::{Executor, StateHasher};

impl<N> Agents<N> {
    /// Compiles a changed set of trees and runs it from now on. If that fails, the old tree stays.
    ///
    /// Variables keep their values. A node is kept, with its state, if its type and attributes are
    /// unchanged and its parent is kept. An agent that is running only in kept nodes goes on; any
    /// other is halted, and starts from the root. Your nodes that go get the despawn hook, and
    /// those that come get the spawn hook.
    pub fn reload<C: Columns, X>(
        &mut self,
        set: &TreeSet,
        registry: &Registry<N>,
        columns: C,
        context: &X,
    ) -> Result<(), AgentsError>
    where
        N: UserNode<C, X>,
    {
        self.check_board()?;
        let mut columns = Remaining::new(columns, self.rows.row_count())?;
        let new = Arc::new(Tree::compile(set, registry, &mut self.board)?);
        let old = std::mem::replace(&mut self.tree, new.clone());
        let matching = Matching::new(&old.code, &new.code);

        let executor = &Executor::serial();
        let old_frame = Frame {
            code: &old.code,
            rows: &self.rows,
            executor,
            schedule: None,
            dt: Duration::ZERO,
            now: self.now,
        };
        let new_frame = Frame { code: &new.code, ..old_frame };
        let alive = |group: usize| {
            Masks::from_fn(|block| {
                self.rows.alive_mask().get(group * GROUP + block).copied().unwrap_or(0)
            })
        };
        let mut state = vec![Masks::NONE; self.state.len() / old.code.planes * new.code.planes];
        let (mut worker, mut parts) = (Worker::default(), Vec::new());
        let (_, mut view) = self.board.view();
        for (group, planes) in self.state.chunks_exact_mut(old.code.planes).enumerate() {
            let first_row = group * GROUP_ROWS;
            let walked = Group {
                frame: &old_frame,
                state: State(planes),
                view: view.reborrow(),
                worker: &mut worker,
                first_row,
            };
            let mut walk = Walk::new(&old, walked, &mut columns, context);
            walk.greet(alive(group));
            let displaced = matching.displaced(&mut walk.group.state);
            walk.halt(&old.code.steps[0], displaced);
            for &node in old.code.user_steps.iter().filter(|&&node| !matching.kept[node as usize]) {
                walk.tell(Hook::Despawn, node..node + 1, alive(group));
            }
            parts.push(walk.into_columns());
            matching.carry_over(planes, &mut state[group * new.code.planes..][..new.code.planes]);
        }
        worker.finish(&old.code, &mut self.board, &mut self.events);

        let is_new = |node: u32| matching.origins[node as usize].is_none();
        prepare_board(&new.code, &mut self.board, is_new);
        for &(variable, _) in new.code.state_variables.iter().filter(|(_, node)| is_new(*node)) {
            self.board.reset_column(variable);
        }
        let (_, mut view) = self.board.view();
        for ((group, planes), columns) in
            state.chunks_exact_mut(new.code.planes).enumerate().zip(parts)
        {
            let first_row = group * GROUP_ROWS;
            let walked = Group {
                frame: &new_frame,
                state: State(planes),
                view: view.reborrow(),
                worker: &mut worker,
                first_row,
            };
            let mut walk = Walk::with_columns(&new, walked, columns, context);
            for &node in new.code.user_steps.iter().filter(|&&node| is_new(node)) {
                walk.tell(Hook::Spawn, node..node + 1, alive(group));
            }
        }
        worker.finish(&new.code, &mut self.board, &mut self.events);
        self.state = state;
        Ok(())
    }
}

/// Which nodes of an old tree live on in a new one.
struct Matching<'a> {
    old: &'a Code,
    new: &'a Code,
    /// For each new node, the old one that it continues.
    origins: Vec<Option<&'a Step>>,
    /// For each old node, whether one does.
    kept: Vec<bool>,
}

impl<'a> Matching<'a> {
    fn new(old: &'a Code, new: &'a Code) -> Self {
        let (old_shapes, new_shapes) = (shapes(old), shapes(new));
        let mut matching = Self {
            old,
            new,
            origins: vec![None; new.steps.len()],
            kept: vec![false; old.steps.len()],
        };
        matching.link(&old.steps[0], &new.steps[0]);
        // A parent comes before its children, so it has been linked by the time that it is reached.
        for parent in &new.steps {
            let Some(before) = matching.origins[parent.index as usize] else { continue };
            if !may_rearrange(parent) {
                old.children(before)
                    .zip(new.children(parent))
                    .for_each(|(before, after)| matching.link(before, after));
                continue;
            }
            // Whole branches that are unchanged pair off first, wherever they have moved.
            matching.pair_off(
                before,
                parent,
                |step| old_shapes[step.index as usize],
                |step| new_shapes[step.index as usize],
            );
            matching.pair_off(before, parent, |step| step.signature, |step| step.signature);
        }
        matching
    }

    fn link(&mut self, before: &'a Step, after: &Step) {
        if before.signature == after.signature
            && (may_rearrange(after) || before.children.len() == after.children.len())
        {
            self.origins[after.index as usize] = Some(before);
            self.kept[before.index as usize] = true;
        }
    }

    /// Links, in order, the children that are still single and have equal keys.
    fn pair_off(
        &mut self,
        before: &Step,
        after: &Step,
        old_key: impl Fn(&Step) -> u64,
        new_key: impl Fn(&Step) -> u64,
    ) {
        let (old, new) = (self.old, self.new);
        let mut single: BTreeMap<u64, VecDeque<&Step>> = BTreeMap::new();
        for child in old.children(before).filter(|child| !self.kept[child.index as usize]) {
            single.entry(old_key(child)).or_default().push_back(child);
        }
        for child in new.children(after) {
            if self.origins[child.index as usize].is_none()
                && let Some(partner) = single.get_mut(&new_key(child)).and_then(VecDeque::pop_front)
            {
                self.link(partner, child);
            }
        }
    }

    /// The agents that are running in a node that goes, or are about to.
    fn displaced(&self, state: &mut State<'_>) -> Masks {
        let mut displaced = Masks::NONE;
        for step in &self.old.steps {
            let running = state.running(step);
            if !self.kept[step.index as usize] {
                displaced |= running;
            } else if let Op::Sequence(_) = step.op {
                for (position, _) in self
                    .old
                    .children(step)
                    .enumerate()
                    .filter(|(_, child)| !self.kept[child.index as usize])
                {
                    displaced |= running & *state.plane(step, MARKS + position);
                }
            }
        }
        displaced
    }

    /// Copies one group's state of the kept nodes.
    fn carry_over(&self, from: &[Masks], into: &mut [Masks]) {
        into[self.new.ran_index..].fill(Masks::ALL);
        for (after, before) in self.new.steps.iter().zip(&self.origins) {
            let Some(before) = before else { continue };
            let (source, target) = (before.planes.start as usize, after.planes.start as usize);
            let Op::Sequence(_) = after.op else {
                let count = after.planes.len() + after.cells as usize * CELL_PLANES;
                into[target..][..count].copy_from_slice(&from[source..][..count]);
                continue;
            };
            let marks = STATUS_PLANES + MARKS;
            into[target..][..marks].copy_from_slice(&from[source..][..marks]);
            let old_children =
                &self.old.children[before.children.start as usize..before.children.end as usize];
            let mut placed = Masks::NONE;
            for (position, child) in self.new.children(after).enumerate() {
                if let Some(was_at) = self.origins[child.index as usize]
                    .and_then(|child| old_children.binary_search(&child.index).ok())
                {
                    into[target + marks + position] = from[source + marks + was_at];
                    placed |= from[source + marks + was_at];
                }
            }
            into[target + STATUS_PLANES + PLACED] = placed;
        }
    }
}

/// Whether a node's state still means something when its children are added to, removed or moved.
fn may_rearrange(step: &Step) -> bool {
    matches!(step.op, Op::Sequence(_) | Op::Reactive { .. })
}

/// For each node, a hash of it and all that are below it.
fn shapes(code: &Code) -> Vec<u64> {
    let mut shapes = vec![0; code.steps.len()];
    for step in code.steps.iter().rev() {
        let mut hasher = StateHasher::new();
        hasher.integer(step.signature);
        code.children(step).for_each(|child| _ = hasher.integer(shapes[child.index as usize]));
        shapes[step.index as usize] = hasher.finish();
    }
    shapes
}
