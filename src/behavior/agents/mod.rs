//! A population that shares one tree.

mod claims;
mod lifecycle;
mod matching;
mod persist;
mod probes;
mod reload;
mod schedule;
mod tick;

use std::sync::Arc;
use std::time::Duration;

use super::group::{self, GROUP_ROWS, Masks, NEWBORN_PLANE};
use super::tree::{Code, Literal};
use super::walk::Worker;
use super::{Event, NodeId, Registry, Signal, Status, Tree, TreeError, TreeSet};
use crate::blackboard::{Blackboard, Frozen};
use crate::heap::flat;
use crate::{Handle, LengthError, Rows, StaleHandle};
pub(crate) use claims::Claims;
pub use lifecycle::{Reset, Who};
pub(crate) use persist::{LooseEnds, SavedAgents};
#[cfg(feature = "inspector")]
pub(crate) use probes::Breakpoint;
pub(super) use schedule::Schedule;
pub use tick::Phase;
pub(crate) use tick::Surroundings;

/// A population refused a call, and changed nothing.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages say what each field is")]
pub enum AgentsError {
    #[error(transparent)]
    Stale(#[from] StaleHandle),
    #[error(transparent)]
    Length(#[from] LengthError),
    #[error(transparent)]
    Tree(#[from] TreeError),
    #[error("the tree has no node {node:?}")]
    #[non_exhaustive]
    UnknownNode { node: NodeId },
    #[error("the tree was compiled for a blackboard with other variables")]
    ForeignBlackboard,
    #[error("agents were spawned or despawned on the blackboard, and not through their population")]
    BypassedPopulation,
    #[error(
        "an agent thinks every 1 to {} ticks, not every {interval}",
        Schedule::LONGEST_INTERVAL
    )]
    #[non_exhaustive]
    BadInterval { interval: usize },
}

/// Agents that share a [`Tree`]: their blackboard, and where each of them is in the tree.
///
/// Calls that may reach your nodes take your `columns`, with at least [`Rows::row_count`] elements
/// each, and the `context` that all may read. Both can be `()`. A crowd that sees the same spawns
/// and despawns gives the same handles, so its playback can be one of the columns.
///
/// ```
/// use std::time::Duration;
///
/// use phalanx::Executor;
/// use phalanx::behavior::{Agents, Node, Registry, Status};
/// use phalanx::blackboard::Blackboard;
///
/// let mut board = Blackboard::new();
/// let hp = board.add("hp", 10.0_f32)?;
/// let heal = Node::sequence([Node::condition("hp < 50"), Node::script("hp += 5")]);
/// let mut agents = Agents::compile(&heal.into(), &Registry::<()>::new(), board)?;
///
/// let agent = agents.spawn();
/// agents.tick(Duration::from_millis(16), (), &(), &Executor::serial())?;
/// assert_eq!(agents.status(agent)?, Some(Status::Success));
/// assert_eq!(*agents.blackboard().get(hp, agent)?, 15.0);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct Agents<N> {
    tree: Arc<Tree<N>>,
    board: Blackboard,
    /// The blackboard's rows and its living, unless the host has gone around this type.
    counts: (usize, usize),
    /// Group after group. A free row's state is that of a new agent.
    state: Vec<Masks>,
    schedule: Schedule,
    phase: Phase,
    /// Simulated nanoseconds.
    now: u64,
    /// Each with its position here, which keeps an agent's in order through an unstable sort.
    signals: Vec<(Handle, usize, Signal)>,
    events: Vec<Event>,
    /// How many of `events` were there at the end of the latest tick.
    published: usize,
    /// One for each task.
    workers: Vec<Worker>,
    chosen: Vec<(usize, Masks)>,
    claims: Claims,
    /// For a tick with no world around it.
    frozen: Frozen,
    probes: Option<Box<probes::Probes>>,
}

impl<N> Agents<N> {
    /// Compiles a tree for a blackboard, which may have variables of the host's already. Agents
    /// that it has become this population's.
    ///
    /// # Errors
    /// The trees do not compile.
    pub fn compile(
        set: &TreeSet,
        registry: &Registry<N>,
        mut board: Blackboard,
    ) -> Result<Self, AgentsError> {
        Self::new(Tree::compile(set, registry, &mut board)?, board)
    }

    /// A population for a tree and the blackboard that it was compiled against. To share a tree,
    /// pass an `Arc` of it and a clone of that blackboard.
    ///
    /// # Errors
    /// The blackboard has other variables than the tree was compiled for.
    pub fn new(tree: impl Into<Arc<Tree<N>>>, mut board: Blackboard) -> Result<Self, AgentsError> {
        let tree = tree.into();
        if !board.has_schema(tree.code.schema) {
            return Err(AgentsError::ForeignBlackboard);
        }
        prepare_board(&tree.code, &mut board, |_| true);
        let mut agents = Self {
            tree,
            counts: (0, 0),
            board,
            state: Vec::new(),
            schedule: Schedule::default(),
            phase: Phase::default(),
            now: 0,
            signals: Vec::new(),
            events: Vec::new(),
            published: 0,
            workers: vec![Worker::default()],
            chosen: Vec::new(),
            claims: Claims::default(),
            frozen: Frozen::default(),
            probes: None,
        };
        agents.count();
        agents.board.rows.clone().handles().for_each(|agent| agents.note_newborn(agent.row()));
        Ok(agents)
    }

    /// The tree that they run.
    pub fn tree(&self) -> &Arc<Tree<N>> {
        &self.tree
    }

    /// Their variables.
    pub fn blackboard(&self) -> &Blackboard {
        &self.board
    }

    /// Their variables, to write or add to. Spawn and despawn through the population, never here.
    pub fn blackboard_mut(&mut self) -> &mut Blackboard {
        &mut self.board
    }

    /// Who is alive, and how long the columns must be.
    pub fn rows(&self) -> &Rows {
        self.board.rows()
    }

    /// Makes its handles those of a [family](crate::Rows::join_family).
    ///
    /// # Errors
    /// Something has been spawned in it.
    pub fn join_family(&mut self, family: u8) -> Result<(), crate::HasSpawned> {
        self.board.join_family(family)
    }

    /// The sum of all ticks' `dt`.
    pub fn elapsed(&self) -> Duration {
        Duration::from_nanos(self.now)
    }

    /// Adds an agent in the lowest free row. Its spawn hooks wait for the next call that has its
    /// columns, so there is time to fill in those and its variables.
    pub fn spawn(&mut self) -> Handle {
        let is_whole = self.check_board().is_ok();
        let agent = self.board.spawn();
        self.note_newborn(agent.row());
        if is_whole {
            self.count();
        }
        agent
    }

    /// Takes in one whom a world has just spawned in the rows.
    pub(crate) fn admit(&mut self, agent: Handle) {
        self.board.admit(agent);
        self.note_newborn(agent.row());
        self.count();
    }

    /// Call it after the rows have been changed for the population.
    pub(crate) fn count(&mut self) {
        self.counts = (self.rows().row_count(), self.rows().alive_count());
    }

    /// The row of one that was spawned through the population.
    fn row(&self, agent: Handle) -> Result<usize, StaleHandle> {
        self.rows()
            .row(agent)
            .ok()
            .filter(|&row| row < self.counts.0)
            .ok_or(StaleHandle { handle: agent })
    }

    fn note_newborn(&mut self, row: usize) {
        let planes = self.tree.code.planes;
        let len = self.state.len().max(self.rows().row_count().div_ceil(GROUP_ROWS) * planes);
        self.state.resize(len, Masks::NONE);
        self.state[row / GROUP_ROWS * planes + NEWBORN_PLANE].insert(row % GROUP_ROWS);
    }

    /// What the root last answered for an agent, or `None` before its first tick or after a halt.
    ///
    /// # Errors
    /// It is not alive.
    pub fn status(&self, agent: Handle) -> Result<Option<Status>, AgentsError> {
        self.node_status(agent, self.tree.code.info[0].id)
    }

    /// What a node last answered for an agent, or `None` if it has not run or was halted.
    ///
    /// # Errors
    /// It is not alive, or the tree has no such node.
    pub fn node_status(&self, agent: Handle, node: NodeId) -> Result<Option<Status>, AgentsError> {
        let (row, code) = (self.row(agent)?, &self.tree.code);
        let planes = &self.state[row / GROUP_ROWS * code.planes..];
        Ok(group::status(planes, &code.steps[self.index_of(node)?], row % GROUP_ROWS))
    }

    fn index_of(&self, node: NodeId) -> Result<usize, AgentsError> {
        self.tree.code.by_id.get(&node).copied().ok_or(AgentsError::UnknownNode { node })
    }

    /// The events of the latest tick, in the order of their agents' rows, and around them those of
    /// the calls before and since. Each is among the events of exactly one tick.
    pub fn events(&self) -> &[Event] {
        &self.events
    }

    /// The bytes that it holds on the heap, with its [blackboard's](Blackboard::heap_bytes) and its
    /// buffers. The tree, which populations share, does not count.
    pub fn heap_bytes(&self) -> usize {
        let workers = self.workers.iter().map(Worker::heap_bytes).sum::<usize>();
        (self.board.heap_bytes() + self.frozen.heap_bytes() + self.schedule.heap_bytes())
            + (flat(&self.state) + flat(&self.signals) + flat(&self.events))
            + (flat(&self.chosen) + self.claims.heap_bytes())
            + (flat(&self.workers) + workers)
    }

    /// Refuses a blackboard that the host has replaced, or has spawned on.
    pub(crate) fn check_board(&self) -> Result<(), AgentsError> {
        if !self.board.has_schema(self.tree.code.schema) {
            return Err(AgentsError::ForeignBlackboard);
        }
        if (self.rows().row_count(), self.rows().alive_count()) == self.counts {
            Ok(())
        } else {
            Err(AgentsError::BypassedPopulation)
        }
    }
}

/// Gives a blackboard what a tree needs of it. Living agents get the literal ports of those
/// subtrees that are `new`.
fn prepare_board(code: &Code, board: &mut Blackboard, new: impl Fn(u32) -> bool) {
    code.tracked.iter().for_each(|&variable| board.track(variable));
    code.unsettable.iter().for_each(|&variable| board.allow_unset(variable));
    for first in &code.defaults {
        match &first.value {
            Literal::Value(value) => board.set_default(first.variable, value),
            Literal::Bytes(bytes) => board.set_default_bytes(first.variable, bytes),
        }
        if first.node.is_some_and(&new) {
            board.reset_column(first.variable);
        }
    }
}

/// Simulated time is whole nanoseconds, and stops after 584 years.
pub(super) fn nanoseconds(duration: Duration) -> u64 {
    duration.as_nanos().try_into().unwrap_or(u64::MAX)
}
