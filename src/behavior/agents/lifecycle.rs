//! Pausing, halting, resetting and despawning. All of it runs on the calling thread.

use std::time::Duration;

use super::{Agents, AgentsError};
use crate::behavior::columns::Remaining;
use crate::behavior::group::{GROUP, GROUP_ROWS, Masks, Outcomes, State};
use crate::behavior::tree::Step;
use crate::behavior::walk::{Frame, Group, Walk};
use crate::behavior::{Columns, Hook, NodeId, UserNode};
use crate::blackboard::Scope;
use crate::simd::{BLOCK, StandardFloats};
use crate::{Executor, Handle};

/// Some agents. A handle, a slice of them and an array of them all convert to it.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Who<'a> {
    /// One.
    One(Handle),
    /// These, in any order.
    Some(&'a [Handle]),
    /// All who are alive.
    All,
}

impl From<Handle> for Who<'_> {
    fn from(agent: Handle) -> Self {
        Self::One(agent)
    }
}

impl<'a, T: AsRef<[Handle]> + ?Sized> From<&'a T> for Who<'a> {
    fn from(agents: &'a T) -> Self {
        Self::Some(agents.as_ref())
    }
}

/// What [`Agents::reset`] returns to its first state.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Reset {
    /// The tree, with the state of your nodes.
    Tree,
    /// That, and the agent's own variables.
    TreeAndBlackboard,
    /// One node and those below it. If it was running, its parent starts it again on the next tick.
    Branch(NodeId),
}

impl<N> Agents<N> {
    /// Whether an agent is paused.
    ///
    /// # Errors
    /// It is not alive.
    pub fn is_paused(&self, agent: Handle) -> Result<bool, AgentsError> {
        let row = self.row(agent)?;
        Ok(self.schedule.paused(row / BLOCK) >> (row % BLOCK) & 1 == 1)
    }

    /// Stops ticking some agents, and tells their running nodes. Their timed nodes stand still.
    ///
    /// # Errors
    /// An agent is not alive, or a column is too short.
    pub fn pause<'w, C: Columns, X>(
        &mut self,
        who: impl Into<Who<'w>>,
        columns: C,
        context: &X,
    ) -> Result<(), AgentsError>
    where
        N: UserNode<C, X>,
    {
        self.choose(who.into(), Some(false))?;
        self.visit_chosen(columns, context, |walk, agents| {
            walk.tell(Hook::Pause, 0..u32::MAX, agents)
        })?;
        for &(group, agents) in &self.chosen {
            agents.for_each(|agent| self.schedule.pause(group * GROUP_ROWS + agent, self.now));
        }
        Ok(())
    }

    /// Lets paused agents go on, and tells their running nodes.
    ///
    /// # Errors
    /// An agent is not alive, or a column is too short.
    pub fn resume<'w, C: Columns, X>(
        &mut self,
        who: impl Into<Who<'w>>,
        columns: C,
        context: &X,
    ) -> Result<(), AgentsError>
    where
        N: UserNode<C, X>,
    {
        self.choose(who.into(), Some(true))?;
        self.visit_chosen(columns, context, |walk, agents| {
            walk.tell(Hook::Resume, 0..u32::MAX, agents)
        })?;
        for &(group, agents) in &self.chosen {
            agents.for_each(|agent| self.schedule.resume(group * GROUP_ROWS + agent));
        }
        Ok(())
    }

    /// Halts a node and those below it, where it is running. Its parent starts it again on the
    /// next tick. What outlasts a halt, such as a cooldown, stays.
    ///
    /// # Errors
    /// An agent is not alive, the tree has no such node, or a column is too short.
    pub fn halt<'w, C: Columns, X>(
        &mut self,
        who: impl Into<Who<'w>>,
        node: NodeId,
        columns: C,
        context: &X,
    ) -> Result<(), AgentsError>
    where
        N: UserNode<C, X>,
    {
        let node = self.index_of(node)?;
        self.choose(who.into(), None)?;
        self.visit_chosen(columns, context, |walk, agents| {
            walk.halt(&walk.code.steps[node], agents)
        })
    }

    /// Halts what is running, returns to the first state, and then tells the nodes. A paused agent
    /// stays paused.
    ///
    /// # Errors
    /// An agent is not alive, the tree has no such branch, or a column is too short.
    pub fn reset<'w, C: Columns, X>(
        &mut self,
        who: impl Into<Who<'w>>,
        what: Reset,
        columns: C,
        context: &X,
    ) -> Result<(), AgentsError>
    where
        N: UserNode<C, X>,
    {
        let node = if let Reset::Branch(node) = what { self.index_of(node)? } else { 0 };
        self.choose(who.into(), None)?;
        self.visit_chosen(columns, context, |walk, agents| {
            let step = &walk.code.steps[node];
            walk.halt(step, agents);
            walk.group.erase(step, agents);
            if what == Reset::TreeAndBlackboard {
                agents.for_each(|agent| walk.group.view.reset_all(walk.group.first_row + agent));
            }
            walk.tell(Hook::Reset, step.index..step.end, agents);
        })
    }

    /// Halts what is running, tells all nodes, and frees the rows.
    ///
    /// # Errors
    /// An agent is not alive, or a column is too short.
    pub fn despawn<'w, C: Columns, X>(
        &mut self,
        who: impl Into<Who<'w>>,
        columns: C,
        context: &X,
    ) -> Result<(), AgentsError>
    where
        N: UserNode<C, X>,
    {
        self.dismiss(who.into(), columns, context)?;
        let rows = self.board.rows.make_mut();
        for &(group, agents) in &self.chosen {
            agents.for_each(|agent| {
                _ = rows.handle(group * GROUP_ROWS + agent).map(|it| rows.despawn(it))
            });
        }
        self.count();
        Ok(())
    }

    /// All of a despawn but freeing the rows. It leaves them `chosen`.
    pub(crate) fn dismiss<C: Columns, X>(
        &mut self,
        who: Who<'_>,
        columns: C,
        context: &X,
    ) -> Result<(), AgentsError>
    where
        N: UserNode<C, X>,
    {
        self.choose(who, None)?;
        self.visit_chosen(columns, context, |walk, agents| {
            let root = &walk.code.steps[0];
            walk.halt(root, agents);
            walk.tell(Hook::Despawn, 0..u32::MAX, agents);
            walk.group.erase(root, agents);
        })?;
        for &(group, agents) in &self.chosen {
            agents.for_each(|agent| {
                let row = group * GROUP_ROWS + agent;
                self.schedule.remove(row);
                self.board.clear_row(Scope::Agent, row);
            });
        }
        Ok(())
    }

    /// Fills `chosen` with a mask for each group, in order: of all that are named, or of those of
    /// them that are or are not `paused`.
    pub(super) fn choose(&mut self, who: Who<'_>, paused: Option<bool>) -> Result<(), AgentsError> {
        self.chosen.clear();
        let named = match &who {
            Who::One(agent) => std::slice::from_ref(agent),
            Who::Some(agents) => agents,
            Who::All => {
                let masks = |blocks: &[u64]| {
                    Masks::from_fn(|block| blocks.get(block).copied().unwrap_or(0))
                };
                self.chosen
                    .extend(self.board.rows.alive_mask().chunks(GROUP).map(masks).enumerate());
                &[]
            }
        };
        for &agent in named {
            let row = self.row(agent)?;
            let at = self
                .chosen
                .binary_search_by_key(&(row / GROUP_ROWS), |(group, _)| *group)
                .unwrap_or_else(|at| {
                    self.chosen.insert(at, (row / GROUP_ROWS, Masks::NONE));
                    at
                });
            self.chosen[at].1.insert(row % GROUP_ROWS);
        }
        if let Some(paused) = paused {
            for (group, agents) in &mut self.chosen {
                let are_paused =
                    Masks::from_fn(|block| self.schedule.paused(*group * GROUP + block));
                *agents &= if paused { are_paused } else { !are_paused };
            }
        }
        Ok(())
    }

    /// Moves the deadlines of the chosen who are paused by the time that has passed them by. A halt
    /// can tick nodes, so this comes before any visit, and not only before they resume.
    fn postpone_deadlines(&mut self) {
        let code = &self.tree.code;
        for &(group, agents) in &self.chosen {
            let paused =
                agents & Masks::from_fn(|block| self.schedule.paused(group * GROUP + block));
            if !paused.any() {
                continue;
            }
            let mut missed = [0; GROUP_ROWS];
            paused.for_each(|agent| {
                missed[agent] = self.schedule.catch_up(group * GROUP_ROWS + agent, self.now)
            });
            let mut state = State(&mut self.state[group * code.planes..]);
            for step in code.steps.iter().filter(|step| step.is_timed) {
                let deadlines = state.cells(step, 0);
                paused.for_each(|agent| {
                    deadlines[agent] = deadlines[agent].saturating_add(missed[agent])
                });
            }
        }
    }

    /// Calls `visit` for each group of `chosen`, then applies what the nodes queued.
    pub(super) fn visit_chosen<C: Columns, X>(
        &mut self,
        columns: C,
        context: &X,
        mut visit: impl FnMut(&mut Walk<'_, N, C, X>, Masks),
    ) -> Result<(), AgentsError>
    where
        N: UserNode<C, X>,
    {
        self.check_board()?;
        let mut columns = Remaining::new(columns, self.rows().row_count())?;
        self.postpone_deadlines();
        let (tree, executor, _floats) = (&*self.tree, &Executor::serial(), StandardFloats::enter());
        let ((rows, mut view), worker) = (self.board.view(), &mut self.workers[0]);
        let frame = &Frame {
            code: &tree.code,
            rows,
            lent: None,
            executor,
            schedule: None,
            dt: Duration::ZERO,
            seconds: 0.0,
            now: self.now,
        };
        for &(group, agents) in &self.chosen {
            let (first_row, state) =
                (group * GROUP_ROWS, State(&mut self.state[group * tree.code.planes..]));
            columns.take(first_row - columns.first_row());
            let group = Group { frame, state, view: view.reborrow(), worker, first_row };
            let mut walk = Walk::new(tree, group, &mut columns, context);
            walk.greet(agents);
            visit(&mut walk, agents);
        }
        worker.finish(&tree.code, &mut self.board, &mut self.events);
        Ok(())
    }
}

impl Group<'_> {
    /// Returns a subtree that is not running to its first state.
    fn erase(&mut self, root: &Step, agents: Masks) {
        let code = self.frame.code;
        for step in code.subtree(root) {
            self.state.record(step, agents, &Outcomes::NONE);
            self.state.forget(step, agents);
        }
        for &(variable, _) in
            code.state_variables.iter().filter(|(_, node)| (root.index..root.end).contains(node))
        {
            agents.for_each(|agent| self.view.reset(variable, self.first_row + agent));
        }
    }
}
