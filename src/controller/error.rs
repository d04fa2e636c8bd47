//! What is wrong with a definition of state machines.

use std::fmt;

/// A part of a [`ControllerDef`](super::ControllerDef), by its indices.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Place {
    /// A whole machine.
    Machine(usize),
    /// A machine, and one of its states.
    State(usize, usize),
    /// A machine, and one of its transitions.
    Transition(usize, usize),
    /// One of the parameters.
    Parameter(usize),
}

/// One thing that is wrong.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Mistake {
    /// Where it is.
    pub place: Place,
    /// That place in words, and the cause.
    pub message: String,
}

/// All that is wrong. It prints as a line for each.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub struct ControllerError(pub(super) Vec<Mistake>);

impl ControllerError {
    /// There is at least one.
    pub fn mistakes(&self) -> &[Mistake] {
        &self.0
    }
}

impl fmt::Display for ControllerError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&Vec::from_iter(self.0.iter().map(|it| &*it.message)).join("\n"))
    }
}
