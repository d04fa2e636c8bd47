//! Conditions and scripts, compiled once and evaluated for a whole population.
//!
#![doc = include_str!("../../docs/expressions.md")]

pub mod syntax;

mod bytecode;
mod compile;
mod error;
mod evaluator;
mod fault;
mod infer;
mod machine;
mod program;

pub use error::{CompileError, Span};
pub use evaluator::{EvalError, Evaluator};
pub use fault::{Fault, FaultKind};
pub use program::{Constants, Program};

pub(crate) use bytecode::{RegisterCounts, Test};
pub(crate) use error::excerpt;
pub(crate) use infer::{Inference, Inferred};
pub(crate) use machine::{Machine, TOLERANCE, Workspace, run_test, split_origin};
pub(crate) use program::{Names, Usage};
