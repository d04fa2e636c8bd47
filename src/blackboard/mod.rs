//! Named, typed variables for a whole population: one column each, with a row for each agent.
//!
#![doc = include_str!("../../docs/blackboard.md")]

mod access;
mod board;
mod data;
mod error;
mod others;
mod persist;
mod queue;
mod revision;
mod schema;
mod shared;
mod slot;
mod stored;
mod text;
mod value;
mod variable;
mod view;

pub use access::Keys;
pub use board::Blackboard;
pub use data::{Data, Type};
pub use error::BlackboardError;
pub use text::{Text, TextTooLong};
pub use value::Value;
pub use variable::{Key, Scope, Stamp, Variable, VariableOptions};

pub(crate) use data::{from_bytes, same_type, to_bytes, with_builtin};
pub(crate) use others::{Field, Frozen, Others};
pub(crate) use persist::{Locals, SavedBoard};
pub(crate) use queue::{Change, Combine, Queue};
pub(crate) use schema::Schema;
pub(crate) use shared::{Conflict, Links};
pub(crate) use slot::{Refusal, Slot};
pub(crate) use value::Builtin;
pub(crate) use view::View;
