//! Expressions.

pub mod syntax;

mod error;

pub use error::{CompileError, Span};
