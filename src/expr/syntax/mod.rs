//! From text to a syntax tree, and back.

mod ast;

pub use ast::{AssignOp, BinaryOp, Expr, ExprKind, Link, Script, UnaryOp};
