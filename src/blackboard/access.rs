//! The host's reading and writing of a blackboard.

use super::{Blackboard, BlackboardError, Data, Key, Refusal, Scope, Slot, Stamp, Value, Variable};
use crate::Handle;
use crate::simd::{BLOCK, StandardFloats, Table};

/// A tuple of two to six [`Key`]s, for [`Blackboard::columns_mut`]. It is sealed.
pub trait Keys: sealed::Sealed {
    /// A slice for each.
    type Columns<'a>;

    /// What [`Blackboard::columns_mut`] returns.
    fn columns(self, board: &mut Blackboard) -> Self::Columns<'_>;
}

mod sealed {
    pub trait Sealed {}
}

macro_rules! keys {
    ($($data:ident $at:tt),+) => {
        impl<$($data: Data),+> sealed::Sealed for ($(Key<$data>),+) {}

        impl<$($data: Data),+> Keys for ($(Key<$data>),+) {
            type Columns<'a> = ($(&'a mut [$data]),+);

            fn columns(self, board: &mut Blackboard) -> Self::Columns<'_> {
                let places = [$(board.mark_all_written(self.$at.into())),+];
                let mut lenders = board.tables.each_mut().map(Table::lender);
                ($({
                    let (slot, rows) = places[$at];
                    &mut lenders[slot.scope as usize].lend(slot.values)[..rows]
                }),+)
            }
        }
    };
}

keys!(A 0, B 1);
keys!(A 0, B 1, C 2);
keys!(A 0, B 1, C 2, D 3);
keys!(A 0, B 1, C 2, D 3, E 4);
keys!(A 0, B 1, C 2, D 3, E 4, F 5);

/// A shared variable is reached through any agent that shares it, and the
/// host's writes to it take effect at once.
impl Blackboard {
    /// A variable's values: one for each row of agents, free or not, or for each team, or just one.
    /// Rows that are unset hold no meaningful value.
    pub fn column<T: Data>(&self, key: Key<T>) -> &[T] {
        let slot = &self.slots[self.index_of(key)];
        &self.table(slot.scope).column(slot.values)[..self.row_count(slot.scope)]
    }

    /// The same, to write. Every row then counts as set and written.
    pub fn column_mut<T: Data>(&mut self, key: Key<T>) -> &mut [T] {
        let (slot, rows) = self.mark_all_written(key.into());
        &mut self.table_mut(slot.scope).column_mut(slot.values)[..rows]
    }

    /// Several columns at once, as [`Blackboard::column_mut`] gives each: a tuple of two to six
    /// keys gives a tuple of slices. It panics if a key is given twice.
    pub fn columns_mut<K: Keys>(&mut self, keys: K) -> K::Columns<'_> {
        keys.columns(self)
    }

    /// A block of a variable of the agents' own, to write some rows, which then count as written.
    #[inline]
    pub(crate) fn block_mut<T: Data>(&mut self, key: Key<T>, block: usize, rows: u64) -> &mut [T] {
        let slot = self.slots[self.index_of(key)];
        slot.mark_written(&mut self.table_mut(slot.scope).stripe(), block, rows);
        &mut self.table_mut(slot.scope).column_mut(slot.values)[block * BLOCK..][..BLOCK]
    }

    /// Returns the variable's slot, and how many rows it has.
    #[inline(always)]
    fn mark_all_written(&mut self, variable: Variable) -> (Slot, usize) {
        let slot = self.slots[self.index_of(variable)];
        self.changes.values |= slot.scope != Scope::Agent;
        let rows = self.row_count(slot.scope);
        if slot.present.or(slot.stamps).is_some() {
            for first in (0..rows).step_by(BLOCK) {
                let mask = !0 >> (BLOCK - BLOCK.min(rows - first));
                slot.mark_written(&mut self.table_mut(slot.scope).stripe(), first / BLOCK, mask);
            }
        }
        (slot, rows)
    }

    /// An agent's value.
    ///
    /// # Errors
    /// It is not alive, there is no such variable here, or that is unset.
    pub fn get<T: Data>(&self, key: Key<T>, agent: Handle) -> Result<&T, BlackboardError> {
        let (slot, row) = self.locate_typed(key, agent)?;
        let value = slot.read(self.table(slot.scope).reader(), row);
        value.ok_or_else(|| BlackboardError::Unset { name: self.name(key).to_owned() })
    }

    /// Writes an agent's value.
    ///
    /// # Errors
    /// It is not alive, or there is no such variable here.
    pub fn set<T: Data>(
        &mut self,
        key: Key<T>,
        agent: Handle,
        value: T,
    ) -> Result<(), BlackboardError> {
        let (slot, row) = self.locate_typed(key, agent)?;
        slot.write(&mut self.table_mut(slot.scope).stripe(), row, value);
        Ok(())
    }

    /// An agent's value, of any built-in type.
    ///
    /// # Errors
    /// It is not alive, there is no such variable here, or that is unset or holds no [`Value`].
    pub fn value(
        &self,
        variable: impl Into<Variable>,
        agent: Handle,
    ) -> Result<Value, BlackboardError> {
        let variable = variable.into();
        let (slot, row) = self.locate(variable, agent)?;
        slot.read_value(self.table(slot.scope).reader(), row).map_err(|refusal| {
            let name = self.name(variable).to_owned();
            match refusal {
                Refusal::Unset => BlackboardError::Unset { name },
                _ => BlackboardError::NoValue { name, ty: slot.ty },
            }
        })
    }

    /// Writes an agent's value. Numbers convert as in an expression's assignment.
    ///
    /// # Errors
    /// It is not alive, there is no such variable here, or the value does not fit.
    pub fn set_value(
        &mut self,
        variable: impl Into<Variable>,
        agent: Handle,
        value: impl Into<Value>,
    ) -> Result<(), BlackboardError> {
        let (variable, value) = (variable.into(), value.into());
        let (slot, row) = self.locate(variable, agent)?;
        let _floats = StandardFloats::enter();
        let written = slot.write_value(&mut self.table_mut(slot.scope).stripe(), row, &value);
        written.map_err(|_| BlackboardError::DoesNotFit {
            name: self.name(variable).to_owned(),
            ty: slot.ty,
            value,
        })
    }

    /// Whether an agent has a value.
    ///
    /// # Errors
    /// It is not alive, or there is no such variable here.
    pub fn is_set(
        &self,
        variable: impl Into<Variable>,
        agent: Handle,
    ) -> Result<bool, BlackboardError> {
        let (slot, row) = self.locate(variable.into(), agent)?;
        Ok(slot.is_set(self.table(slot.scope).reader(), row))
    }

    /// Takes an agent's value away, until one is written.
    ///
    /// # Errors
    /// It is not alive, or there is no such variable here.
    pub fn unset(
        &mut self,
        variable: impl Into<Variable>,
        agent: Handle,
    ) -> Result<(), BlackboardError> {
        let variable = self.own(variable.into())?;
        let (slot, row) = self.locate(variable, agent)?;
        self.allow_unset(variable);
        self.changes.values |= slot.scope != Scope::Agent;
        self.slots[variable.index()].unset(&mut self.tables[slot.scope as usize].stripe(), row);
        Ok(())
    }

    /// Whether an agent's value has been written since `seen` was last passed here. Each reader
    /// keeps a [`Stamp`] of its own for each agent.
    ///
    /// # Errors
    /// It is not alive, there is no such variable here, or that is not tracked.
    pub fn written_since(
        &self,
        variable: impl Into<Variable>,
        agent: Handle,
        seen: &mut Stamp,
    ) -> Result<bool, BlackboardError> {
        let variable = variable.into();
        let (slot, row) = self.locate(variable, agent)?;
        match slot.stamp(self.table(slot.scope).reader(), row) {
            Some(now) => Ok(seen.catch_up(now)),
            None => Err(BlackboardError::NotTracked { name: self.name(variable).to_owned() }),
        }
    }

    fn locate(&self, variable: Variable, agent: Handle) -> Result<(Slot, usize), BlackboardError> {
        let slot = self.slots[self.own(variable)?.index()];
        Ok((slot, self.row_in(slot.scope, self.rows.row(agent)?)))
    }

    fn locate_typed<T: Data>(
        &self,
        key: Key<T>,
        agent: Handle,
    ) -> Result<(Slot, usize), BlackboardError> {
        let found @ (slot, _) = self.locate(key.into(), agent)?;
        if self.table(slot.scope).holds::<T>(slot.values) {
            Ok(found)
        } else {
            Err(BlackboardError::ForeignKey)
        }
    }
}
