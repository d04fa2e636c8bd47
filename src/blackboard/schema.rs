//! Adding variables to a blackboard, and finding them.

use super::{
    Blackboard, BlackboardError, Builtin, Data, Key, Scope, Slot, Stamp, Type, Value, Variable,
    VariableOptions, from_bytes, to_bytes, with_builtin,
};
use crate::simd::Table;
use crate::{StateHasher, Suggestion};

/// How to add another variable of a type of the user's.
#[derive(Clone)]
pub(super) struct UserType {
    /// Any value of it.
    sample: Box<[u8]>,
    add_unset: fn(&mut Blackboard, &str, &[u8]) -> Result<Variable, BlackboardError>,
}

impl UserType {
    /// With its entry in a map.
    pub fn bytes(&self) -> usize {
        size_of::<(&str, Self)>() + self.sample.len()
    }

    fn new<T: Data>(sample: &T) -> Self {
        Self {
            sample: to_bytes(sample),
            add_unset: |board, name, sample| {
                let sample: T = from_bytes(sample).expect("they were a `T`'s bytes");
                Ok(board.add_with(name, sample, VariableOptions::default().unset())?.into())
            },
        }
    }
}

impl Blackboard {
    /// The most variables.
    pub const MAX_VARIABLES: usize = 65_536;

    /// Adds a variable of each agent's. Living agents get the default.
    ///
    /// # Errors
    /// Another has its name, or there are too many.
    pub fn add<T: Data>(&mut self, name: &str, default: T) -> Result<Key<T>, BlackboardError> {
        self.add_with(name, default, VariableOptions::default())
    }

    /// Adds a variable of any kind.
    ///
    /// # Errors
    /// Another has its name, or there are too many.
    pub fn add_with<T: Data>(
        &mut self,
        name: &str,
        default: T,
        options: VariableOptions,
    ) -> Result<Key<T>, BlackboardError> {
        if self.by_name.contains_key(name) {
            return Err(BlackboardError::NameTaken { name: name.to_owned() });
        }
        if let Type::Other(ty) = Type::of::<T>() {
            self.user_types.entry(ty).or_insert_with(|| UserType::new(&default));
        }
        self.changes.schema = true;
        if let Some(variable) = self.revive(name, &default, options) {
            return Ok(Key::new(variable));
        }
        if self.slots.len() == Self::MAX_VARIABLES {
            return Err(BlackboardError::TooMany { limit: Self::MAX_VARIABLES });
        }
        let table = self.table_mut(options.scope);
        let mut slot = Slot::new::<T>(name, options.scope, table.add(default));
        slot.starts_unset = options.unset;
        slot.present = options.unset.then(|| table.add(false));
        slot.stamps = options.tracked.then(|| table.add(Stamp::default()));

        let mut fingerprint = StateHasher::new();
        fingerprint.integer(self.fingerprints.last().copied().unwrap_or(0));
        fingerprint.integer(options.scope as u64).integer(name.len() as u64);
        self.fingerprints
            .push(fingerprint.bytes(name.as_bytes()).bytes(slot.ty.name().as_bytes()).finish());
        let variable = Variable { index: self.slots.len() as u32, name_hash: slot.name_hash };
        self.slots.push(slot);
        self.names.push(name.to_owned());
        self.by_name.insert(name.to_owned(), variable);
        Ok(Key::new(variable))
    }

    /// Adds a variable whose type is known only at run time. With no `default`, that is zero.
    ///
    /// # Errors
    /// The name is taken, there are too many variables, or the default does not fit.
    pub fn add_dynamic(
        &mut self,
        name: &str,
        ty: Type,
        default: Option<&Value>,
        options: VariableOptions,
    ) -> Result<Variable, BlackboardError> {
        let unfit = |value: &Value| BlackboardError::DoesNotFit {
            name: name.to_owned(),
            ty,
            value: value.clone(),
        };
        with_builtin!(
            ty,
            T => {
                let default = default.map(|value| T::from_value(value).ok_or_else(|| unfit(value)));
                Ok(self.add_with(name, default.transpose()?.unwrap_or_default(), options)?.into())
            },
            _ => Err(BlackboardError::NoValue { name: name.to_owned(), ty })
        )
    }

    /// Adds an unset variable of each agent's, of a built-in type or of one that another has.
    pub(crate) fn add_unset(&mut self, name: &str, ty: Type) -> Result<Variable, BlackboardError> {
        match self.user_types.get(ty.name()).filter(|_| matches!(ty, Type::Other(_))).cloned() {
            Some(UserType { sample, add_unset }) => add_unset(self, name, &sample),
            None => self.add_dynamic(name, ty, None, VariableOptions::default().unset()),
        }
    }

    /// The variable of this name.
    ///
    /// # Errors
    /// There is none.
    pub fn find(&self, name: &str) -> Result<Variable, BlackboardError> {
        self.lookup(name).ok_or_else(|| {
            let suggestion = Suggestion::among(name, self.names.iter().map(String::as_str));
            BlackboardError::UnknownName { name: name.to_owned(), suggestion }
        })
    }

    pub(crate) fn lookup(&self, name: &str) -> Option<Variable> {
        self.by_name.get(name).copied()
    }

    /// The key of the variable of this name and type.
    ///
    /// # Errors
    /// There is none, or it has another type.
    pub fn key<T: Data>(&self, name: &str) -> Result<Key<T>, BlackboardError> {
        let (variable, asked) = (self.find(name)?, Type::of::<T>());
        let ty = self.ty(variable);
        if ty == asked {
            return Ok(Key::new(variable));
        }
        let alike = self.variables().filter(|&other| self.ty(other) == asked);
        let suggestion = Suggestion::among(name, alike.map(|other| self.name(other)));
        Err(BlackboardError::WrongType { name: name.to_owned(), ty, asked, suggestion })
    }

    /// All variables, in the order that they were added.
    pub fn variables(&self) -> impl ExactSizeIterator<Item = Variable> + use<> {
        Vec::from_iter((0..self.slots.len()).map(|index| self.variable_at(index))).into_iter()
    }

    pub(crate) fn variable_count(&self) -> usize {
        self.slots.len()
    }

    fn variable_at(&self, index: usize) -> Variable {
        Variable { index: index as u32, name_hash: self.slots[index].name_hash }
    }

    /// The latest variable whose name has this hash.
    pub(crate) fn find_hash(&self, name_hash: u32) -> Option<Variable> {
        Some(self.variable_at(self.slots.iter().rposition(|slot| slot.name_hash == name_hash)?))
    }

    /// What a variable of any blackboard means on this one.
    #[inline(always)]
    pub(super) fn own(&self, variable: Variable) -> Result<Variable, BlackboardError> {
        match self.slots.get(variable.index()) {
            Some(slot) if slot.name_hash == variable.name_hash => Ok(variable),
            _ => self.find_hash(variable.name_hash).ok_or(BlackboardError::ForeignKey),
        }
    }

    /// The same as an index, for the calls that panic on one that means nothing here.
    #[inline(always)]
    #[track_caller]
    pub(super) fn index_of(&self, variable: impl Into<Variable>) -> usize {
        self.own(variable.into()).expect("the key is of another blackboard").index()
    }

    /// A variable's name.
    pub fn name(&self, variable: impl Into<Variable>) -> &str {
        &self.names[self.index_of(variable)]
    }

    /// A variable's type.
    pub fn ty(&self, variable: impl Into<Variable>) -> Type {
        self.slots[self.index_of(variable)].ty
    }

    /// A variable's scope.
    pub fn scope(&self, variable: impl Into<Variable>) -> Scope {
        self.slots[self.index_of(variable)].scope
    }

    /// Makes a variable track writes from now on.
    pub fn track(&mut self, variable: impl Into<Variable>) {
        let index = self.index_of(variable);
        let slot = &mut self.slots[index];
        self.changes.schema |= slot.stamps.is_none();
        slot.stamps.get_or_insert_with(|| self.tables[slot.scope as usize].add(Stamp::default()));
    }

    /// Lets a variable be unset from now on.
    pub(crate) fn allow_unset(&mut self, variable: Variable) {
        let slot = &mut self.slots[variable.index()];
        slot.present.get_or_insert_with(|| self.tables[slot.scope as usize].add(true));
    }

    /// Changes what new and reset agents get. `value` fits the variable.
    pub(crate) fn set_default(&mut self, variable: Variable, value: &Value) {
        let slot = self.slots[variable.index()];
        self.changes.schema = true;
        let table = self.table_mut(slot.scope);
        with_builtin!(slot.ty, T => T::from_value(value).map(|value| table.set_default(slot.values, value)), _ => None);
        if let Some(present) = slot.present {
            table.set_default(present, true);
        }
    }

    /// The same, from the bytes of a value of the variable's type.
    pub(crate) fn set_default_bytes(&mut self, variable: Variable, bytes: &[u8]) {
        let slot = self.slots[variable.index()];
        let table = self.table_mut(slot.scope);
        (slot.set_default_bytes)(&slot, table, bytes);
        slot.present.into_iter().for_each(|present| table.set_default(present, true));
    }

    /// Gives every agent the default of a variable of its own.
    pub(crate) fn reset_column(&mut self, variable: Variable) {
        let (slot, rows) = (self.slots[variable.index()], self.rows.row_count());
        if slot.scope == Scope::Agent {
            let mut table = self.table_mut(Scope::Agent).stripe();
            (0..rows).for_each(|row| slot.reset(&mut table, row));
        }
    }

    /// Runs `change`, and if it fails, takes back the variables that it added. It must leave the
    /// other variables as they are.
    pub(crate) fn transaction<T, E>(
        &mut self,
        change: impl FnOnce(&mut Self) -> Result<T, E>,
    ) -> Result<T, E> {
        let (variables, columns) =
            (self.slots.len(), self.tables.each_ref().map(Table::column_count));
        change(self).inspect_err(|_| {
            self.slots.truncate(variables);
            self.fingerprints.truncate(variables);
            for name in self.names.drain(variables..) {
                self.by_name.remove(&name);
            }
            self.tables.iter_mut().zip(columns).for_each(|(table, count)| table.truncate(count));
        })
    }

    /// Identifies the variables that there are now.
    pub(crate) fn schema(&self) -> Schema {
        Schema { variables: self.slots.len(), fingerprint: self.fingerprints.last().copied() }
    }

    /// Whether this blackboard starts with those variables.
    pub(crate) fn has_schema(&self, schema: Schema) -> bool {
        self.fingerprints
            .get(..schema.variables)
            .is_some_and(|all| all.last().copied() == schema.fingerprint)
    }
}

/// The variables that something was compiled against.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Schema {
    variables: usize,
    fingerprint: Option<u64>,
}
