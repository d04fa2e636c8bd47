//! From text to a syntax tree, and back.

mod ast;
mod lexer;
mod number;
mod operator;
mod parser;
mod printer;

pub use ast::{Expr, ExprKind, Link, Script};
pub(crate) use lexer::tokens;
pub(crate) use number::{Number, parse_number};
pub use operator::{AssignOp, BinaryOp, UnaryOp};
