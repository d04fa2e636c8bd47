//! A blackboard as one thread sees it during a tick.

use std::collections::BTreeMap;

use super::board::{RANDOM_COLUMN, TEAM_COLUMN};
use super::queue::Write;
use super::{Change, Data, Others, Queue, Refusal, Scope, Slot, Value, Variable};
use crate::math::Random;
use crate::rows::Bits;
use crate::simd::{BLOCK, Reader, Stripe};

/// Some agents' own variables, to read and write, and the shared ones, to read. Writes to those
/// go to a [`Queue`]. Rows and blocks count from the blackboard's start.
pub(crate) struct View<'a> {
    pub(super) own: Stripe<'a>,
    pub(super) slots: &'a [Slot],
    pub(super) by_name: &'a BTreeMap<String, Variable>,
    pub(super) teams: Reader<'a>,
    pub(super) global: Reader<'a>,
    pub others: Others<'a>,
}

impl<'a> View<'a> {
    /// Cuts off the first `blocks` blocks of agents, or all that are left.
    #[inline]
    pub fn take(&mut self, blocks: usize) -> Self {
        Self { own: self.own.take(blocks), ..*self }
    }

    #[inline(always)]
    pub fn reborrow(&mut self) -> View<'_> {
        View { own: self.own.reborrow(), ..*self }
    }

    pub fn lookup(&self, name: &str) -> Option<Variable> {
        self.by_name.get(name).copied()
    }

    /// Returns one variable of an agent's own to its default. It is one that is never unset.
    pub fn reset(&mut self, variable: Variable, row: usize) {
        self.own.reset(self.slot(variable).values, row);
    }

    /// Returns all of an agent's own variables to their defaults.
    pub fn reset_all(&mut self, row: usize) {
        (RANDOM_COLUMN + 1..self.own.column_count()).for_each(|column| self.own.reset(column, row));
    }

    #[inline(always)]
    pub fn slot(&self, variable: Variable) -> &'a Slot {
        &self.slots[variable.index()]
    }

    /// The table and the row of an agent's value.
    #[inline(always)]
    fn locate(&self, slot: &Slot, row: usize) -> (Reader<'_>, usize) {
        match slot.scope {
            Scope::Agent => (self.own.reader(), row),
            Scope::Team => (self.teams, self.team(row).into()),
            Scope::Global => (self.global, 0),
        }
    }

    #[inline(always)]
    pub fn team(&self, row: usize) -> u16 {
        *self.own.reader().cell(TEAM_COLUMN, row)
    }

    #[inline(always)]
    pub fn random(&mut self, row: usize) -> &mut Random {
        self.own.cell_mut(RANDOM_COLUMN, row)
    }

    #[inline(always)]
    pub fn get<T: Data>(&self, slot: &Slot, row: usize) -> Option<&T> {
        let (table, row) = self.locate(slot, row);
        slot.read(table, row)
    }

    pub fn value(&self, slot: &Slot, row: usize) -> Result<Value, Refusal> {
        let (table, row) = self.locate(slot, row);
        slot.read_value(table, row)
    }

    /// A number that changes with every write, if the variable is tracked.
    pub fn stamp(&self, slot: &Slot, row: usize) -> Option<u64> {
        let (table, row) = self.locate(slot, row);
        slot.stamp(table, row).map(|stamp| stamp.0.into())
    }

    /// Those of a block's `agents` for whom the variable has no value.
    #[inline(always)]
    pub fn unset_among(&self, slot: &Slot, block: usize, agents: u64) -> u64 {
        if slot.present.is_none() {
            return 0;
        }
        if slot.scope == Scope::Agent {
            return agents & !slot.set_mask(self.own.reader(), block);
        }
        Bits(agents).fold(0, |unset, agent| {
            let (table, row) = self.locate(slot, block * BLOCK + agent);
            unset | u64::from(!slot.is_set(table, row)) << agent
        })
    }

    /// A block of a variable of the agents' own.
    #[inline(always)]
    pub fn block<T: Data>(&self, slot: &Slot, block: usize) -> &[T; BLOCK] {
        self.own.reader().block(slot.values, block)
    }

    /// The view's blocks from `first` on, of a variable of the agents' own.
    #[inline(always)]
    pub fn blocks<T: Data>(&self, variable: Variable, first: usize) -> &[[T; BLOCK]] {
        self.own.reader().blocks(self.slot(variable).values, first)
    }

    /// A block, to write the rows of `agents`, which then count as written.
    #[inline(always)]
    pub fn block_mut<T: Data>(
        &mut self,
        slot: &Slot,
        block: usize,
        agents: u64,
    ) -> &mut [T; BLOCK] {
        slot.mark_written(&mut self.own, block, agents);
        self.own.block_mut(slot.values, block)
    }

    /// Changes an agent's own variable now, or queues the change of a shared one.
    pub fn change(
        &mut self,
        queue: &mut Queue,
        variable: Variable,
        row: usize,
        change: Change,
        origin: u64,
    ) -> Result<(), Refusal> {
        let slot = self.slot(variable);
        if slot.scope == Scope::Agent {
            return change.apply(&queue.bytes, slot, &mut self.own, row);
        }
        queue.writes.push(Write { row, sequence: queue.writes.len(), variable, change, origin });
        Ok(())
    }

    /// As [`View::change`], for the bytes of a value of the variable's own type.
    pub fn set_bytes(&mut self, queue: &mut Queue, variable: Variable, row: usize, bytes: &[u8]) {
        let start = queue.bytes.len();
        queue.bytes.extend_from_slice(bytes);
        self.set_from_queue(queue, variable, row, start);
    }

    /// Stores an agent's value of one variable in another of the same type. Says whether it has one.
    pub fn copy(&mut self, queue: &mut Queue, from: Variable, to: Variable, row: usize) -> bool {
        let (slot, start) = (self.slot(from), queue.bytes.len());
        let (table, at) = self.locate(slot, row);
        let is_set = slot.is_set(table, at);
        if is_set {
            queue.bytes.extend_from_slice((slot.bytes)(slot, table, at));
            self.set_from_queue(queue, to, row, start);
        }
        is_set
    }

    /// The value is the queue's bytes from `start` on.
    fn set_from_queue(&mut self, queue: &mut Queue, variable: Variable, row: usize, start: usize) {
        let slot = self.slot(variable);
        if slot.scope == Scope::Agent {
            (slot.write_bytes)(slot, &mut self.own, row, &queue.bytes[start..]);
            return queue.bytes.truncate(start);
        }
        let change = Change::SetBytes(start..queue.bytes.len());
        queue.writes.push(Write { row, sequence: queue.writes.len(), variable, change, origin: 0 });
    }

    /// As [`View::change`], for a value of the variable's own type.
    #[inline(always)]
    pub fn set<T: Data>(&mut self, queue: &mut Queue, variable: Variable, row: usize, value: T) {
        let slot = self.slot(variable);
        if slot.scope == Scope::Agent {
            return slot.write(&mut self.own, row, value);
        }
        self.set_bytes(queue, variable, row, value.to_bytes());
    }
}
