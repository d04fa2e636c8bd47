//! Animation state machines: a tree says what a character does, and a machine how that looks.
//!
#![cfg_attr(feature = "demo", doc = include_str!("../../docs/state-machines.md"))]

mod compile;
mod def;
mod error;
mod step;
mod task;

pub use self::def::{ControllerDef, MachineDef, StateDef, StateId, TransitionDef};
pub use self::error::{ControllerError, Mistake, Place};
#[cfg(feature = "inspector")]
pub(crate) use self::step::is_machine_variable;
pub(crate) use self::step::variable_name;
pub use self::step::{Controller, StateEvent};
