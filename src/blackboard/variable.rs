//! Naming a variable, and saying what kind it is.

use std::fmt;
use std::marker::PhantomData;

/// Whose a variable is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Scope {
    /// Each agent has its own.
    #[default]
    Agent,
    /// The agents of a team share one.
    Team,
    /// All agents share one.
    Global,
}

/// What [`Blackboard::add_with`](super::Blackboard::add_with) makes. The default is a variable of
/// each agent's that always has a value, and costs nothing but that value.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct VariableOptions {
    pub(super) scope: Scope,
    pub(super) unset: bool,
    pub(super) tracked: bool,
}

impl VariableOptions {
    /// The same in another scope.
    #[must_use]
    pub fn with_scope(self, scope: Scope) -> Self {
        Self { scope, ..self }
    }

    /// Has no value until one is written. It costs a byte a row.
    #[must_use]
    pub fn unset(self) -> Self {
        Self { unset: true, ..self }
    }

    /// Can tell a reader whether it has been written. It costs four bytes a row.
    #[must_use]
    pub fn tracked(self) -> Self {
        Self { tracked: true, ..self }
    }
}

/// A variable, whatever its type. On another blackboard it means the one of the same name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Variable {
    pub(super) index: u32,
    pub(crate) name_hash: u32,
}

impl Variable {
    /// How many variables were added to its blackboard before it.
    #[inline]
    pub fn index(self) -> usize {
        self.index as usize
    }
}

/// A [`Variable`] that is known to hold a `T`.
pub struct Key<T>(Variable, PhantomData<fn() -> T>);

impl<T> Key<T> {
    pub(crate) fn new(variable: Variable) -> Self {
        Self(variable, PhantomData)
    }
}

impl<T> From<Key<T>> for Variable {
    #[inline]
    fn from(key: Key<T>) -> Self {
        key.0
    }
}

impl<T> Clone for Key<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Key<T> {}

impl<T> PartialEq for Key<T> {
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0
    }
}

impl<T> Eq for Key<T> {}

impl<T> fmt::Debug for Key<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Key({})", self.0.index)
    }
}

/// What one reader last saw of one agent's tracked variable. The default has seen no write.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(transparent)]
pub struct Stamp(pub(super) u32);

impl Stamp {
    /// Moves on to `now`, and says whether that differs.
    #[inline]
    pub(crate) fn catch_up(&mut self, now: Self) -> bool {
        std::mem::replace(self, now) != now
    }
}
