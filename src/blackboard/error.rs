//! Why a blackboard refused a call.

use super::{Type, Value};
use crate::{StaleHandle, Suggestion};

/// A blackboard refused a call, and changed nothing.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages say what each field is")]
pub enum BlackboardError {
    #[error(transparent)]
    Stale(#[from] StaleHandle),
    #[error("there is no variable `{name}`{suggestion}")]
    #[non_exhaustive]
    UnknownName { name: String, suggestion: Suggestion },
    #[error("`{name}` is of type {ty}, not {asked}{suggestion}")]
    #[non_exhaustive]
    WrongType { name: String, ty: Type, asked: Type, suggestion: Suggestion },
    #[error("there is already a variable `{name}`")]
    #[non_exhaustive]
    NameTaken { name: String },
    #[error("there are already {limit} variables, which is the limit")]
    #[non_exhaustive]
    TooMany { limit: usize },
    #[error("`{name}` has no value")]
    #[non_exhaustive]
    Unset { name: String },
    #[error("`{name}` does not track writes")]
    #[non_exhaustive]
    NotTracked { name: String },
    #[error("`{name}` is of type {ty}, and cannot hold `{value}`")]
    #[non_exhaustive]
    DoesNotFit { name: String, ty: Type, value: Value },
    #[error("`{name}` holds a {ty} that is no `Value`; read it by its key")]
    #[non_exhaustive]
    NoValue { name: String, ty: Type },
    #[error("the key is of another blackboard, and this one has no variable of its name and type")]
    ForeignKey,
}
