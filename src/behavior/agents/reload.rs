//! Swapping a changed tree under living agents.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Duration;

use super::matching::Matching;
use super::{Agents, AgentsError, prepare_board};
use crate::Executor;
use crate::behavior::columns::Remaining;
use crate::behavior::group::{GROUP, GROUP_ROWS, Masks, State};
use crate::behavior::tree::Code;
use crate::behavior::walk::{Frame, Group, Walk, Worker};
use crate::behavior::{Columns, Hook, Registry, Tree, TreeSet, UserNode, Who, alignment};
use crate::blackboard::{Blackboard, Variable};
use crate::simd::StandardFloats;

impl<N> Agents<N> {
    /// Compiles a changed set of trees and runs it from now on. If that fails, the old tree stays.
    ///
    /// Variables keep their values. A node is kept, with its state, if its type and attributes are
    /// unchanged and its parent is kept. An agent that is running only in kept nodes goes on; any
    /// other is halted, and starts from the root. Your nodes that go get the despawn hook, and
    /// those that come get the spawn hook.
    ///
    /// The variables are then those of a population that was built from the new tree. One that the
    /// tree added, and now gives another type or scope, is replaced by a new one with the values that
    /// fit; keys of the old one no longer reach the tree. One that it no longer has is emptied, and is
    /// no longer saved.
    ///
    /// # Errors
    /// The trees do not compile, or a column is too short.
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
        let mut columns = Remaining::new(columns, self.rows().row_count())?;
        let (rows, _floats) = (self.board.rows.clone(), StandardFloats::enter());
        let mut revised = self.board.begin_revision();
        let new = Arc::new(Tree::compile(set, registry, &mut revised)?);
        let (replaced, unused) = revised.end_revision();
        self.board = revised;
        let old = std::mem::replace(&mut self.tree, new.clone());
        let identities = alignment::origins(&old.code.sketch, &new.code.sketch);
        self.carry_probes(&identities);
        let matching = Matching::new(&old.code, &new.code, &identities);

        let executor = &Executor::serial();
        let old_frame = Frame {
            code: &old.code,
            rows: &rows,
            lent: None,
            executor,
            schedule: None,
            dt: Duration::ZERO,
            seconds: 0.0,
            now: self.now,
        };
        let new_frame = Frame { code: &new.code, ..old_frame };
        let alive = |group: usize| {
            Masks::from_fn(|block| {
                rows.alive_mask().get(group * GROUP + block).copied().unwrap_or(0)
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
            take_leave(&mut walk, &matching, alive(group));
            parts.push(walk.into_columns());
            matching.carry_over(planes, &mut state[group * new.code.planes..][..new.code.planes]);
        }
        worker.finish(&old.code, &mut self.board, &mut self.events);

        move_variables(&mut self.board, &new.code, &matching, replaced);
        unused.into_iter().for_each(|variable| self.board.retire(variable));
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
            for &node in new.code.user_steps.iter().filter(|&&node| matching.is_new(node)) {
                walk.tell(Hook::Spawn, node..node + 1, alive(group));
            }
        }
        worker.finish(&new.code, &mut self.board, &mut self.events);
        self.state = state;
        Ok(())
    }

    /// The first half of a reload, for agents whose state goes to `heir` through a snapshot.
    pub(crate) fn make_way_for<C: Columns, X>(
        &mut self,
        heir: &Self,
        columns: C,
        context: &X,
    ) -> Result<(), AgentsError>
    where
        N: UserNode<C, X>,
    {
        let (old, new) = (self.tree.clone(), &heir.tree.code);
        let matching =
            Matching::new(&old.code, new, &alignment::origins(&old.code.sketch, &new.sketch));
        self.choose(Who::All, None)?;
        self.visit_chosen(columns, context, |walk, agents| take_leave(walk, &matching, agents))
    }
}

/// Halts those of a group who are running in nodes that go, and tells these nodes.
fn take_leave<N: UserNode<C, X>, C: Columns, X>(
    walk: &mut Walk<'_, N, C, X>,
    matching: &Matching<'_>,
    alive: Masks,
) {
    let (old, displaced) = (walk.code, matching.displaced(&mut walk.group.state));
    walk.halt(&old.steps[0], displaced);
    for &node in old.user_steps.iter().filter(|&&node| !matching.is_kept(node)) {
        walk.tell(Hook::Despawn, node..node + 1, alive);
    }
}

/// Takes values from the old tree's variables to the new one's, and resets what new nodes own.
/// `moves` has the variables that were replaced, each with its successor.
fn move_variables(
    board: &mut Blackboard,
    new: &Code,
    matching: &Matching<'_>,
    mut moves: Vec<(Variable, Variable)>,
) {
    let continued = matching.locals().filter_map(|(from, to)| Some((from?, to)));
    moves.extend(continued.filter(|(from, to)| from != to));
    prepare_board(new, board, |_| false);
    board.copy_variables(&moves);

    // A new subtree may have the name of one that has moved, but not its values.
    let vacated: BTreeSet<_> = moves.iter().map(|&(from, _)| from).collect();
    let inherited = matching.locals().filter(|(from, to)| from.is_none() && vacated.contains(to));
    let fresh = new.state_variables.iter().filter(|&&(_, node)| matching.is_new(node));
    for variable in inherited.map(|(_, to)| to).chain(fresh.map(|&(variable, _)| variable)) {
        board.reset_column(variable);
    }
    prepare_board(new, board, |node| matching.is_new(node));
}
