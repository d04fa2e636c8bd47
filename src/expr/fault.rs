//! Errors at run time, each of which belongs to one agent.

use super::Span;
use crate::blackboard::{Refusal, Text};

/// What went wrong.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages say what each is")]
pub enum FaultKind {
    #[error("division by zero")]
    DivisionByZero,
    #[error("the variable has no value")]
    Unset,
    #[error("the number is not whole, or is too large for its type")]
    DoesNotFit,
    #[error("the string is not a number")]
    NotANumber,
    #[error("the string would be longer than {} bytes", Text::MAX_BYTES)]
    TextTooLong,
    #[error("the handle names nobody who is alive; test it with `alive`")]
    NotAlive,
    #[error("the other's variable is of another type")]
    OtherType,
}

impl From<Refusal> for FaultKind {
    fn from(refusal: Refusal) -> Self {
        match refusal {
            Refusal::Unset => Self::Unset,
            Refusal::DoesNotFit => Self::DoesNotFit,
            Refusal::TextTooLong => Self::TextTooLong,
        }
    }
}

/// One agent's script stopped. [`Program::explain`](super::Program::explain) shows where.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the agent in row {row}: {kind}")]
#[non_exhaustive]
pub struct Fault {
    /// The agent's row.
    pub row: usize,
    /// The cause.
    pub kind: FaultKind,
    /// The place in the script's text.
    pub span: Span,
}
