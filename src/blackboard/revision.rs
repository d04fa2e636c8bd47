//! Compiling a changed tree against the blackboard of the old one.
//!
//! The variables that trees added are released: they lose their names until the new tree adds them
//! again. One that comes back with its type and scope is the same variable, so keys stay valid.

use super::{Blackboard, Data, Scope, Variable, VariableOptions};

impl Blackboard {
    /// Notes that a tree added all variables from the `first`th on.
    pub(crate) fn attribute_to_tree(&mut self, first: usize) {
        self.slots[first..].iter_mut().for_each(|slot| slot.of_tree = true);
    }

    /// Makes a variable the host's, even if a tree added it, so that no reload replaces it.
    pub(crate) fn attribute_to_host(&mut self, variable: impl Into<Variable>) {
        let index = self.index_of(variable);
        self.slots[index].of_tree = false;
    }

    /// All variables but those that reloads have left behind.
    pub(crate) fn current_variables(&self) -> impl Iterator<Item = Variable> {
        self.variables().filter(|variable| !self.retired.contains(variable))
    }

    /// The variables that no tree added.
    #[cfg(feature = "inspector")]
    pub(crate) fn host_variables(&self) -> impl Iterator<Item = Variable> {
        self.variables().filter(|&variable| self.is_hosts(variable))
    }

    /// Whether no tree that has been compiled added it.
    pub(crate) fn is_hosts(&self, variable: Variable) -> bool {
        !self.slots[variable.index()].of_tree
    }

    /// A copy in which the variables of trees are released.
    pub(crate) fn begin_revision(&self) -> Self {
        let mut board = self.clone();
        (board.released, board.by_name) = std::mem::take(&mut board.by_name)
            .into_iter()
            .partition(|(_, variable)| self.slots[variable.index()].of_tree);
        board
    }

    /// Gives a released variable its name back, with a new default, if it is of this kind.
    pub(super) fn revive<T: Data>(
        &mut self,
        name: &str,
        default: &T,
        options: VariableOptions,
    ) -> Option<Variable> {
        let variable = *self.released.get(name)?;
        let slot = self.slots[variable.index()];
        if slot.scope != options.scope || !self.table(slot.scope).holds::<T>(slot.values) {
            return None;
        }
        self.by_name.insert(name.to_owned(), variable);
        self.table_mut(slot.scope).set_default(slot.values, default.clone());
        if options.unset {
            self.allow_unset(variable);
        }
        if let Some(present) = self.slots[variable.index()].present {
            self.table_mut(slot.scope).set_default(present, !options.unset);
        }
        if self.retired.remove(&variable) {
            self.slots[variable.index()].is_linked = false;
            let slot = self.slots[variable.index()];
            slot.restore_blank(self.table_mut(slot.scope));
        } else if slot.starts_unset && !options.unset {
            let rows = self.row_count(slot.scope);
            let mut table = self.table_mut(slot.scope).stripe();
            for row in 0..rows {
                if !slot.is_set(table.reader(), row) {
                    slot.reset(&mut table, row);
                }
            }
        }
        self.slots[variable.index()].starts_unset = options.unset;
        Some(variable)
    }

    /// Gives the variables that are still released their names back. Returns those whose name has
    /// gone to a new variable, each with that one, and then the others.
    pub(crate) fn end_revision(&mut self) -> (Vec<(Variable, Variable)>, Vec<Variable>) {
        let (mut replaced, mut unused) = (Vec::new(), Vec::new());
        self.changes.schema = true;
        for (name, old) in std::mem::take(&mut self.released) {
            if !self.by_name.contains_key(&name) {
                unused.push(old);
            }
            let new = *self.by_name.entry(name).or_insert(old);
            if new != old {
                self.names[old.index()] += "/#replaced";
                self.retired.insert(old);
                replaced.push((old, new));
            }
        }
        (replaced, unused)
    }

    /// Empties a variable that a tree no longer has a use for, and leaves it out of snapshots.
    pub(crate) fn retire(&mut self, variable: Variable) {
        let slot = self.slots[variable.index()];
        slot.restore_blank(self.table_mut(slot.scope));
        self.retired.insert(variable);
    }

    /// Copies the first variable of each pair to the second, all at once. Reals are rounded for an
    /// integer. Where a value does not fit, or an agent's own would become shared, the second keeps
    /// what it has.
    pub(crate) fn copy_variables(&mut self, pairs: &[(Variable, Variable)]) {
        if pairs.is_empty() {
            return;
        }
        let before = self.clone();
        for &(from, to) in pairs {
            let source = self.slots[from.index()];
            let alike = (source.ty, source.scope) == (self.ty(to), self.scope(to));
            if alike && source.present.is_some() {
                self.allow_unset(to);
            }
            let target = self.slots[to.index()];
            if target.scope != source.scope && target.scope != Scope::Agent {
                continue;
            }
            let (values, mut table) =
                (before.table(source.scope).reader(), self.table_mut(target.scope).stripe());
            for row in 0..before.row_count(target.scope) {
                let at = if source.scope == target.scope {
                    row
                } else {
                    before.row_in(source.scope, row)
                };
                if !source.is_set(values, at) {
                    if alike {
                        target.unset(&mut table, row);
                    }
                } else if source.ty == target.ty {
                    let bytes = (source.bytes)(&source, values, at);
                    (target.write_bytes)(&target, &mut table, row, bytes);
                } else if let Ok(value) = source.read_value(values, at) {
                    let _ = target.write_value(&mut table, row, &value.rounded_for(target.ty));
                }
                if let (Some(stamp), Some(stamps)) = (source.stamp(values, at), target.stamps) {
                    *table.cell_mut(stamps, row) = stamp;
                }
            }
        }
    }
}
