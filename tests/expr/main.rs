//! Expressions: their syntax, their meaning, and the agreement of every way to evaluate them.

mod limits;
mod properties;
mod syntax;
