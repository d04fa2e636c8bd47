//! A population that shares one tree.

use std::sync::Arc;
use std::time::Duration;

use super::block::Frame;
use super::columns::Remaining;
use super::group::{GROUP, Masks};
use super::tree::nanoseconds;
use super::walk::Walk;
use super::{BLOCK, Columns, Leaf, Status, Tree};
use crate::simd::{Kernel, Lanes};
use crate::{Executor, Handle, LengthError, Rows, StaleHandle};

/// With cheap leaves, ticking this many blocks takes no longer than waking a thread.
const SERIAL_BLOCKS: usize = 32 * GROUP;

/// The fewest blocks that are worth handing to a thread that is awake.
const TASK_BLOCKS: usize = 8 * GROUP;

/// An agent was not despawned, and nothing has changed.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum DespawnError {
    /// It is not alive.
    #[error(transparent)]
    Stale(#[from] StaleHandle),
    /// A column is too short.
    #[error(transparent)]
    Length(#[from] LengthError),
}

/// Agents that share a [`Tree`], and where each of them is in it.
///
/// An agent's data is the host's: row [`Handle::row`] of the columns that each tick is given. A
/// crowd that sees the same spawns and despawns gives the same handles.
#[derive(Clone, Debug)]
pub struct Agents<L> {
    tree: Arc<Tree<L>>,
    rows: Rows,
    /// Block after block, in whole groups. A free row's state is that of a new agent.
    state: Vec<u64>,
    /// Simulated nanoseconds.
    now: u64,
}

impl<L> Agents<L> {
    /// No agents yet. Pass an `Arc` to share the tree with other populations.
    pub fn new(tree: impl Into<Arc<Tree<L>>>) -> Self {
        Self { tree: tree.into(), rows: Rows::new(), state: Vec::new(), now: 0 }
    }

    /// The tree that they run.
    pub fn tree(&self) -> &Arc<Tree<L>> {
        &self.tree
    }

    /// Who is alive, and how long the columns must be.
    pub fn rows(&self) -> &Rows {
        &self.rows
    }

    /// The sum of all ticks' `dt`.
    pub fn elapsed(&self) -> Duration {
        Duration::from_nanos(self.now)
    }

    /// Adds an agent in the lowest free row. Its first tick starts at the root.
    pub fn spawn(&mut self) -> Handle {
        let handle = self.rows.spawn();
        let groups = self.rows.alive_mask().len().div_ceil(GROUP);
        self.state.resize(groups * self.tree.layout.group_words(), 0);
        handle
    }

    /// Halts the agent's running action, on this thread, and frees its row. `columns` and `context`
    /// are as for [`Agents::tick`].
    pub fn despawn<C: Columns, X>(
        &mut self,
        handle: Handle,
        columns: C,
        context: &X,
    ) -> Result<(), DespawnError>
    where
        L: Leaf<C, X>,
    {
        let mut columns = Remaining::new(columns, self.rows.row_count())?;
        let row = self.rows.despawn(handle)?;
        let (group, own_block) = (row / BLOCK / GROUP, row / BLOCK % GROUP);
        let agent = Masks::from_fn(|block| u64::from(block == own_block) << (row % BLOCK));
        columns.take(group * GROUP * BLOCK);
        let executor = &Executor::serial();
        let frame = Frame { context, executor, dt: Duration::ZERO, now: self.now };
        let words = self.tree.layout.group_words();
        let state = &mut self.state[group * words..][..words];
        Walk::new(&self.tree, &frame, state, &mut columns).reset(agent);
        Ok(())
    }

    /// Advances simulated time by `dt`, then ticks the tree once for every agent. An agent whose
    /// tree has ended starts it again. Does not allocate.
    ///
    /// Every column needs at least [`Rows::row_count`] elements; if one is short, nothing changes.
    /// Leaves read `context` through [`Block::context`](super::Block::context).
    pub fn tick<C: Columns, X: Sync>(
        &mut self,
        dt: Duration,
        columns: C,
        context: &X,
        executor: &Executor,
    ) -> Result<(), LengthError>
    where
        L: Leaf<C, X>,
    {
        let mut columns = Remaining::new(columns, self.rows.row_count())?;
        self.now = self.now.saturating_add(nanoseconds(dt));
        let (tree, frame) = (&*self.tree, &Frame { context, executor, dt, now: self.now });
        let alive = self.rows.alive_mask();
        let least = if alive.len() <= SERIAL_BLOCKS { SERIAL_BLOCKS } else { TASK_BLOCKS };
        let blocks = executor.task_size(alive.len(), least);
        let states = self.state.chunks_mut(blocks * tree.layout.block_words());
        let tasks = alive.chunks(blocks).zip(states).map(|(alive, state)| Task {
            tree,
            frame,
            alive,
            state,
            columns: columns.take(blocks * BLOCK),
        });
        executor.for_each(tasks, |task| executor.run(task));
        Ok(())
    }

    /// What the root answered in the agent's latest tick, or `None` before its first.
    pub fn status(&self, handle: Handle) -> Result<Option<Status>, StaleHandle> {
        Ok(self.tree.layout.status(&self.state, self.rows.row(handle)?))
    }
}

/// A run of whole groups, for one thread.
struct Task<'a, N, C, X> {
    tree: &'a Tree<N>,
    frame: &'a Frame<'a, X>,
    alive: &'a [u64],
    state: &'a mut [u64],
    columns: Remaining<C>,
}

impl<N: Leaf<C, X>, C: Columns, X> Kernel for Task<'_, N, C, X> {
    type Output = ();

    #[inline(always)]
    fn run<L: Lanes>(self) {
        let Self { tree, frame, alive, state, mut columns } = self;
        let states = state.chunks_exact_mut(tree.layout.group_words());
        for (alive, state) in alive.chunks(GROUP).zip(states) {
            let alive = Masks::from_fn(|block| alive.get(block).copied().unwrap_or(0));
            Walk::new(tree, frame, state, &mut columns).tick::<L>(alive);
        }
    }
}
