//! Ticking a node for several agents at once.

use super::ports::Source;
use super::{Block, Input, Outcome, Output, Values};
use crate::blackboard::{Data, Scope};
use crate::lanes::{Floats, Group, Vectors, Width};
use crate::math::Vec3;
use crate::rows::Bits;
use crate::simd::{BLOCK, Kernel, Lanes};

/// The part of a node that works on a [group](Group) of agents. [`Block::in_lanes`] runs it, and the
/// [`lanes`](crate::lanes) module has an example.
pub trait LaneWork<C, X = ()> {
    /// Answers for the group's agents. Mark it, and all that it calls with lanes, `#[inline(always)]`:
    /// what is left out of line is right but slow.
    fn run<W: Width>(&self, group: Group<W>, block: &mut Block<'_, X>, columns: &mut C) -> Outcome;
}

struct InLanes<'r, 'a, T, C, X> {
    work: &'r T,
    block: &'r mut Block<'a, X>,
    columns: &'r mut C,
}

impl<T: LaneWork<C, X>, C, X> Kernel for InLanes<'_, '_, T, C, X> {
    type Output = Outcome;

    #[inline(always)]
    fn run<L: Lanes>(self) -> Outcome {
        let Self { work, block, columns } = self;
        let (all, mut outcome) = (block.mask, Outcome::default());
        let mut left = all;
        while let Some(group) = Group::<L>::take(&mut left) {
            block.mask = group.mask();
            outcome = outcome | work.run(group, block, columns).only(group.mask());
        }
        block.mask = all;
        outcome
    }
}

/// Lanes.
impl<X> Block<'_, X> {
    /// Runs some work for the block's agents, a group at a time, and joins its answers. Meanwhile the
    /// block has only that group's agents.
    #[inline(always)]
    pub fn in_lanes<C>(&mut self, work: &impl LaneWork<C, X>, columns: &mut C) -> Outcome {
        self.frame.executor.run_nested(InLanes { work, block: self, columns })
    }

    /// [`Block::get`] for a group.
    #[inline(always)]
    pub fn floats<W: Width>(&self, port: &Input<f32>, group: Group<W>) -> Floats<W> {
        match (port.source, self.whole_column(port)) {
            (Source::Constant, _) => port.fallback.into(),
            (_, Some(column)) => group.floats(column),
            _ => group.floats(&self.gathered(port, group.mask())),
        }
    }

    /// [`Block::get`] for a group.
    #[inline(always)]
    pub fn vectors<W: Width>(&self, port: &Input<Vec3>, group: Group<W>) -> Vectors<W> {
        match (port.source, self.whole_column(port)) {
            (Source::Constant, _) => port.fallback.into(),
            (_, Some(column)) => group.vectors(column),
            _ => group.vectors(&self.gathered(port, group.mask())),
        }
    }

    /// [`Block::dt`] for a group, in seconds.
    #[inline(always)]
    pub fn seconds<W: Width>(&self, group: Group<W>) -> Floats<W> {
        match self.frame.schedule.is_none_or(|schedule| schedule.is_plain()) {
            true => self.frame.seconds.into(),
            false => group.floats_with(|agent| self.dt(agent).as_secs_f32()),
        }
    }

    /// [`Block::set`] for a group.
    #[inline(always)]
    pub fn set_floats<W: Width>(&mut self, port: &Output<f32>, group: Group<W>, values: Floats<W>) {
        match self.column_mut(port, group.mask()) {
            Some(column) => group.set_floats(column, values),
            None => group.each_float(values, |agent, value| self.set(port, agent, value)),
        }
    }

    /// [`Block::set`] for a group.
    #[inline(always)]
    pub fn set_vectors<W: Width>(
        &mut self,
        port: &Output<Vec3>,
        group: Group<W>,
        values: Vectors<W>,
    ) {
        match self.column_mut(port, group.mask()) {
            Some(column) => group.set_vectors(column, values),
            None => group.each_vector(values, |agent, value| self.set(port, agent, value)),
        }
    }

    /// Writes a value for each agent, and finds the port's column only once.
    #[inline(always)]
    pub fn set_each<T: Data>(&mut self, port: &Output<T>, mut value: impl FnMut(usize) -> T) {
        let agents = self.agents();
        match self.column_mut(port, self.mask) {
            Some(column) => agents.for_each(|agent| column[agent] = value(agent)),
            None => agents.for_each(|agent| self.set(port, agent, value(agent))),
        }
    }

    /// A port's constant, or its column if that has a value for each of the block's agents.
    #[inline(always)]
    pub(crate) fn in_place<'s, T: Data>(&'s self, port: &'s Input<T>) -> Option<&'s [T]> {
        match port.source {
            Source::Constant => Some(std::slice::from_ref(&port.fallback)),
            _ => Some(self.whole_column(port)?),
        }
    }

    /// [`Block::try_get`] for all of the block's agents.
    #[inline(always)]
    pub(crate) fn values<T: Data + Copy>(&self, port: &Input<T>) -> Values<T> {
        if let Some(&values) = self.whole_column(port) {
            return Values { values, mask: self.mask };
        }
        let mut values = Values { values: [port.fallback; BLOCK], mask: self.mask };
        for agent in self.agents().take_while(|_| !matches!(port.source, Source::Constant)) {
            match self.try_get(port, agent) {
                Some(value) => values.values[agent] = value,
                None => values.mask ^= 1 << agent,
            }
        }
        values
    }

    /// A port's column, if it has a value for each of the block's agents.
    #[inline(always)]
    fn whole_column<T: Data>(&self, port: &Input<T>) -> Option<&[T; BLOCK]> {
        let Source::Variable(variable) = port.source else { return None };
        let is_whole = self.view.unset_among(self.view.slot(variable), self.index, self.mask) == 0;
        self.column(port).filter(|_| is_whole)
    }

    #[inline(never)]
    fn gathered<T: Data + Copy>(&self, port: &Input<T>, agents: u64) -> [T; BLOCK] {
        let mut values = [port.fallback; BLOCK];
        Bits(agents).for_each(|agent| values[agent] = self.get(port, agent));
        values
    }

    /// The column of a variable of the agents' own, in which these then count as written.
    #[inline(always)]
    fn column_mut<T: Data>(&mut self, port: &Output<T>, agents: u64) -> Option<&mut [T; BLOCK]> {
        let Source::Variable(variable) = port.source else { return None };
        let slot = self.view.slot(variable);
        (slot.scope == Scope::Agent).then(|| self.view.block_mut(slot, self.index, agents))
    }
}

impl Values<f32> {
    /// A group's values. Those of agents that are not in [`Values::mask`] mean nothing.
    #[inline(always)]
    pub fn floats<W: Width>(&self, group: Group<W>) -> Floats<W> {
        group.floats(&self.values)
    }
}

impl Values<Vec3> {
    /// A group's values. Those of agents that are not in [`Values::mask`] mean nothing.
    #[inline(always)]
    pub fn vectors<W: Width>(&self, group: Group<W>) -> Vectors<W> {
        group.vectors(&self.values)
    }
}
