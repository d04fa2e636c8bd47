//! From a syntax tree to bytecode: checks types, and folds constants on the way.

mod assign;
mod calls;
mod compare;
mod emit;
mod operators;

pub(super) use calls::wrong_call;

use std::fmt::Display;

use super::bytecode::{Op, Place, Test};
use super::error::excerpt;
use super::program::{Names, Usage};
use super::syntax::{BinaryOp, Expr, ExprKind, Script};
use super::{CompileError, Program, Span};
use crate::Suggestion;
use crate::blackboard::{Field, Scope, Text, Type, Value, Variable};
use emit::{Emitter, Operand};

type Compiled<T = Operand> = Result<T, CompileError>;

pub(super) struct Compiler<'a> {
    source: &'a str,
    names: Names<'a>,
    code: Emitter,
}

impl<'a> Compiler<'a> {
    pub fn compile(script: &'a Script, names: Names<'a>, usage: Usage) -> Compiled<Program> {
        let mut compiler = Self { source: script.source(), names, code: Emitter::default() };
        let (last, others) = script.statements().split_last().expect("a script has a statement");
        others.iter().try_for_each(|statement| compiler.effect(statement))?;
        let result = match usage {
            Usage::Value => compiler.expression(last)?,
            Usage::Effect => {
                compiler.effect(last).map(|()| Operand::Constant(Value::Bool(true)))?
            }
            Usage::Condition => compiler.condition(last)?,
            Usage::As(ty) => {
                let value = compiler.expression(last)?;
                compiler.storable(value, ty, last.span())?
            }
        };
        let mut code = compiler.code;
        let constant = result.constant().filter(|_| code.ops.is_empty()).cloned();
        let result = code.place(result);
        code.release(&result.into());
        debug_assert!(code.all_released(), "a long script would run out of registers");
        let (source, schema) = (script.source().to_owned(), names.board.schema());
        Ok(Program { source, result, constant, registers: code.counts, ops: code.ops, schema })
    }

    fn error<T>(&self, span: Span, message: impl Display) -> Compiled<T> {
        Err(CompileError::new(self.source, span, message))
    }

    /// Compiles a statement whose value is not wanted.
    fn effect(&mut self, statement: &Expr) -> Compiled<()> {
        let value = match statement.kind() {
            ExprKind::Assign { target, op, value } => self.assign(target, *op, value, false)?,
            _ => self.expression(statement)?,
        };
        self.code.release(&value);
        Ok(())
    }

    fn expression(&mut self, expr: &Expr) -> Compiled {
        let (start, span) = (self.code.ops.len(), expr.span());
        let value = match expr.kind() {
            ExprKind::Integer(integer) => Ok(Operand::Constant(Value::Integer(*integer))),
            ExprKind::Real(real) => Ok(Operand::Constant(Value::Real(*real))),
            ExprKind::Bool(flag) => Ok(Operand::Constant(Value::Bool(*flag))),
            ExprKind::Text(text) => self.text(text, span),
            ExprKind::Name(name) => self.name(name, span),
            ExprKind::Field { base, name } => self.field(base, name, span),
            ExprKind::Call { function, arguments } => self.call(function, arguments, span),
            ExprKind::Unary { op, operand } => self.unary(*op, operand),
            ExprKind::Chain { first, rest } => match rest[0].op {
                BinaryOp::And | BinaryOp::Or => self.logic(first, rest),
                op if compare::comparison(op).is_some() => self.comparisons(first, rest),
                _ => self.arithmetic(first, rest),
            },
            ExprKind::Conditional { condition, then, otherwise } => {
                self.conditional(condition, then, otherwise)
            }
            ExprKind::Assign { target, op, value } => self.assign(target, *op, value, true),
        };
        value.map(|value| self.code.fold(start, value))
    }

    fn text(&self, text: &str, span: Span) -> Compiled {
        match Text::new(text) {
            Ok(text) => Ok(Operand::Constant(Value::Text(text))),
            Err(error) => self.error(span, error),
        }
    }

    fn name(&mut self, name: &str, span: Span) -> Compiled {
        match self.names.constants.get(name) {
            Some(constant) => Ok(Operand::Constant(constant.clone())),
            None => self.variable(name, span).map(|variable| self.load(variable, span)),
        }
    }

    fn variable(&self, name: &str, span: Span) -> Compiled<Variable> {
        let Names { board, constants, resolve } = self.names;
        match board.lookup(&resolve(name)).map(|variable| (variable, board.ty(variable))) {
            Some((_, Type::Other(ty))) => {
                self.error(span, format_args!("`{name}` is a {ty}, which scripts cannot use"))
            }
            Some((variable, _)) => Ok(variable),
            None => {
                let known = board.variables().map(|variable| board.name(variable));
                let nearest = Suggestion::among(
                    name,
                    known.chain(constants.names()).chain(["true", "false"]),
                );
                let name = excerpt(name);
                self.error(span, format_args!("there is no variable `{name}`{nearest}"))
            }
        }
    }

    fn load(&mut self, variable: Variable, span: Span) -> Operand {
        let (ty, scope) = (self.names.board.ty(variable), self.names.board.scope(variable));
        if (ty, scope) == (Type::F32, Scope::Agent) {
            self.code.own_floats.insert(variable);
        }
        let into = self.code.allocate(ty);
        self.code.push(match into {
            Place::Bool(into) if scope == Scope::Agent => {
                Op::Test { test: Test::Flag(variable), into, spans: [span; 2] }
            }
            _ => Op::Load { variable, into, span },
        });
        Operand::Place(into)
    }

    fn field(&mut self, base: &Expr, name: &str, span: Span) -> Compiled {
        let base = self.expression(base)?;
        if base.ty() == Type::Handle {
            let own = self.names.board.lookup(name).map(|variable| self.names.board.ty(variable));
            return Ok(self.field_of_other(base, Field::named(name), field_type(name, own), span));
        }
        let index = self.component_index(base.ty(), name, span)?;
        let components = self.code.components(base);
        let others = components.iter().enumerate().filter(|&(other, _)| other != index);
        others.for_each(|(_, &register)| self.code.release(&Place::Real(register).into()));
        Ok(Place::Real(components[index]).into())
    }

    fn field_of_other(&mut self, other: Operand, field: Field, ty: Type, span: Span) -> Operand {
        let (handle, into) = (self.code.scalar(other), self.code.allocate(ty));
        self.code.push(Op::Field { handle, field, into, span });
        self.code.release(&Place::Handle(handle).into());
        into.into()
    }

    fn component_index(&self, ty: Type, name: &str, span: Span) -> Compiled<usize> {
        let names = &["x", "y", "z", "w"][..ty.components().unwrap_or(0)];
        match names.iter().position(|&component| component == name) {
            Some(index) => Ok(index),
            None if ty == Type::Handle => {
                self.error(span, "another's variables can only be read; tell the host with `Emit`")
            }
            None if names.is_empty() => {
                self.error(span, format_args!("{} has no components", a(ty)))
            }
            None => {
                let (name, names) = (excerpt(name), names.join(", "));
                self.error(span, format_args!("{} has no `{name}`, only {names}", a(ty)))
            }
        }
    }

    /// Compiles an expression to a truth value.
    fn condition(&mut self, expr: &Expr) -> Compiled {
        let value = self.expression(expr)?;
        if !value.ty().is_number() && value.ty() != Type::Handle {
            return self.error(
                expr.span(),
                format_args!("{} is no condition; compare it with something", a(value.ty())),
            );
        }
        Ok(self.code.convert(value, Type::Bool, expr.span()))
    }

    /// Converts a number to `i64` or `f64`.
    fn number(&mut self, value: Operand, ty: Type, span: Span) -> Compiled {
        if !value.ty().is_number() {
            return self.error(span, format_args!("expected a number, found {}", a(value.ty())));
        }
        Ok(self.code.convert(value, ty, span))
    }

    /// Compiles an expression to a real.
    fn real(&mut self, expr: &Expr) -> Compiled {
        let value = self.expression(expr)?;
        self.number(value, Type::F64, expr.span())
    }
}

/// The type that another agent's field is read as. `own` is that of the reader's variable of its name.
pub(super) fn field_type(name: &str, own: Option<Type>) -> Type {
    match (Field::named(name), own) {
        (Field::Position | Field::Facing, _) => Type::Vec3,
        (_, None | Some(Type::Other(_))) => Type::F64,
        (_, Some(ty)) if ty.is_number() && ty != Type::Bool => Type::F64,
        (_, Some(ty)) => ty,
    }
}

/// A type as a message names it.
fn a(ty: Type) -> String {
    match ty {
        Type::Bool => "a truth value".to_owned(),
        _ if ty.is_number() => "a number".to_owned(),
        _ => format!("a {ty}"),
    }
}
