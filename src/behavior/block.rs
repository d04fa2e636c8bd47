//! What a user's node sees of the agents that reach it.

use std::fmt;
use std::time::Duration;

use bytemuck::Pod;

use super::ports::{Source, from_value, to_value};
use super::walk::{Frame, Worker};
use super::{EventKind, Input, Outcome, Output, ScriptFault, Status};
use crate::Handle;
use crate::blackboard::{Change, Data, Scope, Text, Type, Value, View};
use crate::expr::FaultKind;
use crate::math::Random;
use crate::rows::Bits;
use crate::simd::masks::{self, Compare};

/// How many rows a [`Block`] has: one for each bit of a mask.
pub const BLOCK: usize = crate::simd::BLOCK;

/// The agents, among 64 neighbouring rows, that a [`UserNode`](super::UserNode) is called for.
///
/// An agent is named by its index in the block's columns, which is also its bit in a mask. The
/// masks that these methods return hold only agents of [`Block::mask`].
///
/// # Panics
/// A method that takes a column wants one of the block's, and panics on more than 64 rows. One
/// that takes an agent panics if that is 64 or more.
pub struct Block<'a, X = ()> {
    pub(super) frame: &'a Frame<'a>,
    pub(super) context: &'a X,
    pub(super) view: View<'a>,
    pub(super) worker: &'a mut Worker,
    pub(super) node: u32,
    /// Among the population's blocks.
    pub(super) index: usize,
    pub(super) mask: u64,
}

impl<X> fmt::Debug for Block<'_, X> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut block = f.debug_struct("Block");
        block.field("first_row", &self.row(0)).field("mask", &self.mask).finish_non_exhaustive()
    }
}

impl<'a, X> Block<'a, X> {
    /// Bit `i` is set if the call is for agent `i`.
    #[inline(always)]
    pub fn mask(&self) -> u64 {
        self.mask
    }

    /// The same block, with only those of its agents that are in `mask`.
    #[inline(always)]
    pub fn only(&mut self, mask: u64) -> Block<'_, X> {
        Block { mask: self.mask & mask, view: self.view.reborrow(), worker: self.worker, ..*self }
    }

    /// The agents of the mask, lowest first.
    #[inline(always)]
    pub fn agents(&self) -> impl Iterator<Item = usize> + use<X> {
        Bits(self.mask)
    }

    /// Asks `tick` about each agent in turn. It answers with a [`Status`] or a `bool`.
    #[inline(always)]
    pub fn each<S: Into<Status>>(
        &mut self,
        mut tick: impl FnMut(&mut Self, usize) -> S,
    ) -> Outcome {
        let (mut success, mut running, mut skipped) = (0, 0, 0);
        for agent in self.agents() {
            let status = tick(self, agent).into();
            success |= u64::from(status == Status::Success) << agent;
            running |= u64::from(status == Status::Running) << agent;
            skipped |= u64::from(status == Status::Skipped) << agent;
        }
        Outcome::new(Status::Success, success)
            | Outcome::new(Status::Running, running)
            | Outcome::new(Status::Skipped, skipped)
            | Outcome::new(Status::Failure, self.mask & !(success | running | skipped))
    }

    /// An agent's row in the whole population.
    #[inline(always)]
    pub fn row(&self, agent: usize) -> usize {
        assert!(agent < BLOCK, "a block has no agent {agent}");
        self.index * BLOCK + agent
    }

    /// An agent's handle.
    #[inline]
    pub fn handle(&self, agent: usize) -> Handle {
        self.frame.rows.handle(self.row(agent)).unwrap_or(Handle::NONE)
    }

    /// An agent's team.
    #[inline]
    pub fn team(&self, agent: usize) -> u16 {
        self.view.team(self.row(agent))
    }

    /// What the host passed for all agents to read.
    #[inline(always)]
    pub fn context(&self) -> &'a X {
        self.context
    }

    /// The place of the node in its tree.
    #[inline(always)]
    pub(crate) fn node_index(&self) -> u32 {
        self.node
    }

    /// What a world lends to the nodes during its tick.
    pub(crate) fn lent(&self) -> Option<&'a dyn std::any::Any> {
        Some(self.frame.lent?)
    }

    /// In a tick, the simulated time since the agent last thought. In the hook of a phase, that
    /// phase's step; at any other time, zero.
    #[inline(always)]
    pub fn dt(&self, agent: usize) -> Duration {
        self.frame.dt_of(self.row(agent))
    }

    /// In a tick, the simulated time so far, less the agent's pauses. It grows by [`Block::dt`] from
    /// one thought to the next, so a node can tell whether it was ticked in the one before.
    #[inline(always)]
    pub fn clock(&self, agent: usize) -> Option<Duration> {
        let missed = self.frame.schedule?.missed(self.row(agent));
        Some(Duration::from_nanos(self.frame.now - missed))
    }

    /// An agent's own stream of random numbers.
    #[inline]
    pub fn random(&mut self, agent: usize) -> &mut Random {
        self.view.random(self.row(agent))
    }

    /// Adds an [`EventKind::Emit`] to the tick's events. It is how a node acts on other agents.
    pub fn emit(&mut self, agent: usize, event: &Text, value: Option<Value>) {
        self.report(agent, EventKind::Emit { event: event.clone(), value });
    }

    /// Adds an [`EventKind::Fault`] to the tick's events.
    pub fn fault(&mut self, agent: usize, kind: FaultKind) {
        self.report(agent, EventKind::Fault(ScriptFault { kind, place: None }));
    }

    pub(crate) fn affect(&mut self, agent: usize, deed: super::Deed) {
        self.report(agent, EventKind::Effect(super::Effect(deed)));
    }

    fn report(&mut self, agent: usize, kind: EventKind) {
        self.worker.report(self.frame, self.row(agent), self.node, kind);
    }
}

/// Variables. A write to a team's or a global one takes effect after the tick.
impl<X> Block<'_, X> {
    /// A port's value for an agent, or the port's default while it has none.
    #[inline(always)]
    pub fn get<T: Data>(&self, port: &Input<T>, agent: usize) -> T {
        self.try_get(port, agent).unwrap_or_else(|| port.fallback.clone())
    }

    /// A port's value for an agent, unless its variable is unset or holds a number that does not
    /// fit the port.
    #[inline(always)]
    pub fn try_get<T: Data>(&self, port: &Input<T>, agent: usize) -> Option<T> {
        let row = self.row(agent);
        match port.source {
            Source::Constant => Some(port.fallback.clone()),
            Source::Variable(variable) => self.view.get(self.view.slot(variable), row).cloned(),
            Source::Converted(variable, ty) => {
                from_value(ty, &self.view.value(self.view.slot(variable), row).ok()?)
            }
        }
    }

    /// The block's column of a port that is bound to a variable of the agents' own, of its own
    /// type, for the comparisons below. Rows that are unset hold no meaningful value.
    #[inline(always)]
    pub fn column<T: Data>(&self, port: &Input<T>) -> Option<&[T; BLOCK]> {
        let Source::Variable(variable) = port.source else { return None };
        let slot = self.view.slot(variable);
        (slot.scope == Scope::Agent).then(|| self.view.block(slot, self.index))
    }

    /// Writes a port for an agent. A number that does not fit its variable is reported as a fault.
    #[inline(always)]
    pub fn set<T: Data>(&mut self, port: &Output<T>, agent: usize, value: T) {
        let (row, queue) = (self.row(agent), &mut self.worker.workspace.queue);
        match port.source {
            Source::Constant => {}
            Source::Variable(variable) => self.view.set(queue, variable, row, value),
            Source::Converted(variable, ty) => {
                let origin = Worker::origin_of_node(self.node);
                let change = to_value(ty, &value).map(Change::Set);
                if change.is_none_or(|change| {
                    self.view.change(queue, variable, row, change, origin).is_err()
                }) {
                    self.fault(agent, FaultKind::DoesNotFit);
                }
            }
        }
    }

    /// Writes one value for every agent. A byte takes a few instructions for all of them.
    #[inline(always)]
    pub fn set_all<T: Data>(&mut self, port: &Output<T>, value: T) {
        if let Source::Variable(variable) = port.source
            && let slot = self.view.slot(variable)
            && slot.scope == Scope::Agent
        {
            let cells = self.view.block_mut::<T>(slot, self.index, self.mask);
            return masks::fill_any(cells, self.mask, value);
        }
        self.agents().for_each(|agent| self.set(port, agent, value.clone()));
    }

    /// Binds a variable of the root blackboard by name, if there is one of this type or both are
    /// numbers. It searches, so prefer a port wherever the name is known beforehand.
    pub fn bind<T: Data + Default>(&self, name: &str) -> Option<Output<T>> {
        let variable = self.view.lookup(name.strip_prefix('@').unwrap_or(name))?;
        let source = match (self.view.slot(variable).ty, Type::of::<T>()) {
            (found, ty) if found == ty => Source::Variable(variable),
            (found, ty) if found.is_number() && ty.is_number() => Source::Converted(variable, ty),
            _ => return None,
        };
        Some(Output(Input { source, fallback: T::default() }))
    }
}

/// Whole columns.
impl<X> Block<'_, X> {
    /// The agents whose flag is set.
    #[inline(always)]
    pub fn is_true(&self, column: &[bool]) -> u64 {
        self.mask_of(column, masks::pack)
    }

    /// The agents whose value is `< limit`. As with the operators, no comparison holds for NaN.
    #[inline(always)]
    pub fn less(&self, column: &[f32], limit: f32) -> u64 {
        self.compare::<false, false>(column, limit)
    }

    /// The agents whose value is `<= limit`.
    #[inline(always)]
    pub fn less_equal(&self, column: &[f32], limit: f32) -> u64 {
        self.compare::<true, false>(column, limit)
    }

    /// The agents whose value is `> limit`.
    #[inline(always)]
    pub fn greater(&self, column: &[f32], limit: f32) -> u64 {
        self.compare::<false, true>(column, limit)
    }

    /// The agents whose value is `>= limit`.
    #[inline(always)]
    pub fn greater_equal(&self, column: &[f32], limit: f32) -> u64 {
        self.compare::<true, true>(column, limit)
    }

    /// Stores `value` for each agent. A column of bytes takes a few instructions for all of them.
    #[inline(always)]
    pub fn fill<T: Pod>(&self, column: &mut [T], value: T) {
        if let &[byte] = bytemuck::bytes_of(&value)
            && let Ok(bytes) = bytemuck::cast_slice_mut::<T, u8>(column).try_into()
        {
            return masks::fill(bytes, self.mask, byte);
        }
        assert_one_block(column.len());
        self.agents().for_each(|agent| column[agent] = value);
    }

    /// Dispatches by itself, so that it is as fast in a leaf that was not inlined into the walk.
    #[inline(always)]
    fn compare<const OR_EQUAL: bool, const FLIPPED: bool>(
        &self,
        column: &[f32],
        limit: f32,
    ) -> u64 {
        let executor = self.frame.executor;
        self.mask_of(column, |values| {
            executor.run_nested(Compare::<OR_EQUAL, FLIPPED> { values, limit })
        })
    }

    #[inline(always)]
    fn mask_of<T: Copy + Default>(&self, column: &[T], bits: impl Fn(&[T; BLOCK]) -> u64) -> u64 {
        let short;
        let whole = match column.try_into() {
            Ok(whole) => whole,
            Err(_) => {
                short = padded(column);
                &short
            }
        };
        self.mask & bits(whole)
    }
}

/// The last block of a population may be short.
#[cold]
fn padded<T: Copy + Default>(column: &[T]) -> [T; BLOCK] {
    assert_one_block(column.len());
    let mut whole = [T::default(); BLOCK];
    whole[..column.len()].copy_from_slice(column);
    whole
}

#[inline(always)]
fn assert_one_block(rows: usize) {
    assert!(rows <= BLOCK, "a column of {rows} rows is not one of the block's");
}
