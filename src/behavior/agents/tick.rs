//! A population's frame: signals, thinking, and the hooks of the phases.

use std::any::Any;
use std::time::Duration;

use super::{Agents, AgentsError, Schedule, nanoseconds};
use crate::behavior::columns::Remaining;
use crate::behavior::group::{GROUP, GROUP_ROWS, Masks, State};
use crate::behavior::tree::Sense;
use crate::behavior::walk::{Frame, Group, Walk, Worker};
use crate::behavior::{Columns, Hook, Signal, UserNode};
use crate::blackboard::{Frozen, Others};
use crate::math::Affine;
use crate::rows::Bits;
use crate::simd::{BLOCK, StandardFloats};
use crate::{Executor, Handle, StaleHandle};

/// With cheap nodes, ticking this many groups takes no longer than waking a thread.
const SERIAL_GROUPS: usize = 32;

/// A part of an engine's frame.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Phase {
    /// Once a frame.
    #[default]
    Update,
    /// Once for each step of the physics.
    FixedUpdate,
    /// Once a frame, after everything has moved.
    LateUpdate,
}

/// What agents can know of others while they are walked.
#[derive(Clone, Copy)]
pub(crate) struct Surroundings<'a> {
    /// One, or one for each family.
    pub others: &'a [Frozen],
    /// For the user's nodes.
    pub lent: Option<&'a (dyn Any + Sync)>,
    /// Whether any such node is likely to take several times as long as a built-in one.
    pub is_costly: bool,
}

impl<N> Agents<N> {
    /// Chooses in which phase [`Agents::run_phase`] ticks the tree.
    pub fn set_phase(&mut self, phase: Phase) {
        self.phase = phase;
    }

    /// Makes an agent think only on every `interval`th tick, with the `dt` of all of them. Agents
    /// with one interval are spread evenly over its ticks.
    ///
    /// # Errors
    /// It is not alive, or the interval is not from 1 to 1,024.
    pub fn set_interval(&mut self, agent: Handle, interval: usize) -> Result<(), AgentsError> {
        let row = self.row(agent)?;
        if !(1..=Schedule::LONGEST_INTERVAL).contains(&interval) {
            return Err(AgentsError::BadInterval { interval });
        }
        self.schedule.set_interval(row, interval, self.now);
        Ok(())
    }

    /// Sends a signal to an agent's nodes, at the start of the next tick or phase. It is dropped if
    /// the agent is then paused or gone.
    ///
    /// # Errors
    /// It is not alive.
    pub fn post(&mut self, agent: Handle, signal: Signal) -> Result<(), StaleHandle> {
        self.row(agent)?;
        self.signals.push((agent, self.signals.len(), signal));
        Ok(())
    }

    /// Advances simulated time by `dt`, then ticks the tree once for every agent that is due. An
    /// agent whose tree has ended starts it again.
    ///
    /// Once its buffers have grown, only making strings allocates.
    ///
    /// # Errors
    /// A column is too short, or the blackboard was replaced or spawned in. A script's fault is an event.
    pub fn tick<C: Columns, X: Sync>(
        &mut self,
        dt: Duration,
        columns: C,
        context: &X,
        executor: &Executor,
    ) -> Result<(), AgentsError>
    where
        N: UserNode<C, X>,
    {
        self.frame(true, None, dt, columns, context, executor)
    }

    /// Call this in each of the engine's phases. It ticks if this is the one that was chosen with
    /// [`Agents::set_phase`], and then gives running nodes the phase's hook, if it has one.
    ///
    /// # Errors
    /// A column is too short, or the blackboard was replaced or spawned in. A script's fault is an event.
    pub fn run_phase<C: Columns, X: Sync>(
        &mut self,
        phase: Phase,
        dt: Duration,
        columns: C,
        context: &X,
        executor: &Executor,
    ) -> Result<(), AgentsError>
    where
        N: UserNode<C, X>,
    {
        let hook = match phase {
            Phase::Update => None,
            Phase::FixedUpdate => Some(Hook::FixedUpdate),
            Phase::LateUpdate => Some(Hook::LateUpdate),
        };
        self.frame(phase == self.phase, hook, dt, columns, context, executor)
    }

    fn frame<C: Columns, X: Sync>(
        &mut self,
        think: bool,
        hook: Option<Hook>,
        dt: Duration,
        columns: C,
        context: &X,
        executor: &Executor,
    ) -> Result<(), AgentsError>
    where
        N: UserNode<C, X>,
    {
        let _floats = StandardFloats::enter();
        self.sense(None)?;
        let mut frozen = None;
        if !self.tree.code.fields.is_empty() {
            let frozen = frozen.insert(std::mem::take(&mut self.frozen));
            frozen.update(&self.board, &self.tree.code.fields, None);
        }
        let around = Surroundings { others: frozen.as_slice(), lent: None, is_costly: false };
        let walked = self.walk((think, hook), dt, (columns, context, around), executor);
        if let Some(frozen) = frozen {
            self.frozen = frozen;
            self.frozen.release();
        }
        walked?;
        self.finish_walk(think);
        if think && !self.tree.code.claims.is_empty() {
            let mut claims = std::mem::take(&mut self.claims);
            claims.settle(std::slice::from_mut(self), |agents| agents);
            self.claims = claims;
        }
        Ok(())
    }

    /// Writes `self` for the scripts that read it, and with `roots` also `position` and `facing`.
    pub(crate) fn sense(&mut self, roots: Option<&[Affine]>) -> Result<(), AgentsError> {
        self.check_board()?;
        for &(variable, sense) in &self.tree.code.sensed {
            let (rows, mut view) = self.board.view();
            let slot = view.slot(variable);
            for (block, &alive) in rows.alive_mask().iter().enumerate().filter(|it| *it.1 != 0) {
                let row = |agent| block * BLOCK + agent;
                match (sense, roots) {
                    (Sense::Handle, _) => {
                        let cells = view.block_mut(slot, block, alive);
                        Bits(alive)
                            .for_each(|at| cells[at] = rows.handle(row(at)).unwrap_or_default());
                    }
                    (Sense::Root(field), Some(roots)) => {
                        let cells = view.block_mut(slot, block, alive);
                        Bits(alive).for_each(|at| {
                            cells[at] = field.of_root(&roots[row(at)]).unwrap_or_default()
                        });
                    }
                    (Sense::Root(_), None) => {}
                }
            }
        }
        Ok(())
    }

    /// The first half of a frame, which leaves shared variables as they are and grants no claim. The
    /// blackboard has been checked.
    pub(crate) fn walk<C: Columns, X: Sync>(
        &mut self,
        (think, hook): (bool, Option<Hook>),
        dt: Duration,
        (columns, context, around): (C, &X, Surroundings<'_>),
        executor: &Executor,
    ) -> Result<(), AgentsError>
    where
        N: UserNode<C, X>,
    {
        let mut columns = Remaining::new(columns, self.rows().row_count())?;
        if think {
            self.events.drain(..self.published);
            self.now = self.now.saturating_add(nanoseconds(dt));
        }
        self.signals.retain(|(agent, ..)| self.board.rows.contains(*agent));
        self.signals.sort_unstable_by_key(|(agent, position, _)| (agent.row(), *position));

        let Self { tree, board, schedule, signals, now, .. } = self;
        let (tree, schedule, now, (rows, mut view)) = (&**tree, &*schedule, *now, board.view());
        view.others = Others::Frozen(around.others);
        let at_rest = Frame {
            code: &tree.code,
            rows,
            executor,
            schedule: None,
            lent: around.lent,
            dt: Duration::ZERO,
            seconds: 0.0,
            now,
        };
        let in_phase = Frame { dt, seconds: dt.as_secs_f32(), ..at_rest };
        let in_tick = Frame { schedule: Some(schedule), ..in_phase };
        let group_count = rows.row_count().div_ceil(GROUP_ROWS);
        let groups = match rows.alive_count().div_ceil(GROUP_ROWS) {
            4.. if around.is_costly && !tree.code.user_steps.is_empty() => {
                executor.task_size(group_count, 2)
            }
            ..=SERIAL_GROUPS => group_count.max(1),
            _ => executor.task_size(group_count, 8),
        };
        let task_count = group_count.div_ceil(groups);
        if self.workers.len() < task_count {
            self.workers.resize_with(task_count, Worker::default);
        }
        let probed = self.probes.as_ref().filter(|_| think).map(|probes| &probes.code);
        if let Some(code) = probed {
            self.workers.iter_mut().for_each(|worker| worker.notes.begin(code.steps.len()));
        }
        let tasks = self.state.chunks_mut(groups * tree.code.planes).zip(&mut self.workers);
        let tasks = tasks.map(|(state, worker)| {
            (state, worker, view.take(groups * GROUP), columns.take(groups * GROUP_ROWS))
        });
        executor.for_each(tasks, |(state, worker, mut view, mut columns)| {
            for state in state.chunks_exact_mut(tree.code.planes) {
                let (first_row, first_block) = (columns.first_row(), columns.first_row() / BLOCK);
                let alive = Masks::from_blocks(&rows.alive_mask()[first_block..]);
                if !alive.any() {
                    columns.take(GROUP_ROWS);
                    continue;
                }
                let (mut awake, mut thinking) = (alive, alive);
                if !schedule.is_plain() {
                    awake = Masks::from_fn(|block| {
                        alive[block] & !schedule.paused(first_block + block)
                    });
                    thinking = Masks::from_fn(|block| {
                        schedule.thinking(first_block + block, alive[block])
                    });
                }
                let group = Group {
                    frame: &at_rest,
                    state: State(state),
                    view: view.reborrow(),
                    worker,
                    first_row,
                };
                let mut walk = Walk::new(tree, group, &mut columns, context);
                walk.greet(Masks::ALL);
                let first_signal = signals.partition_point(|(agent, ..)| agent.row() < first_row);
                for (agent, _, signal) in signals[first_signal..]
                    .iter()
                    .take_while(|(agent, ..)| agent.row() < first_row + GROUP_ROWS)
                {
                    walk.tell(
                        Hook::Signal(*signal),
                        0..u32::MAX,
                        Masks::of_agent(agent.row() - first_row) & awake,
                    );
                }
                if think {
                    (walk.group.frame, walk.code) = (&in_tick, probed.unwrap_or(&tree.code));
                    walk.think(thinking);
                }
                if let Some(hook) = hook {
                    walk.group.frame = &in_phase;
                    walk.tell(hook, 0..u32::MAX, awake);
                }
            }
        });

        self.signals.clear();
        Ok(())
    }

    /// Whether a walk has left writes to shared variables.
    pub(crate) fn has_shared_writes(&self) -> bool {
        self.workers.iter().any(|worker| !worker.workspace.queue.is_empty())
    }

    /// The second half of a frame. After a tick, claims must then be settled.
    pub(crate) fn finish_walk(&mut self, think: bool) {
        for worker in &mut self.workers {
            worker.finish(&self.tree.code, &mut self.board, &mut self.events);
        }
        if think {
            if let Some(probes) = &mut self.probes {
                probes.collect(&self.workers, self.board.rows());
            }
            self.schedule.end_tick(self.now);
            self.published = self.events.len();
        }
    }
}
