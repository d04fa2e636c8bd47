//! Assignments.

use super::emit::{Operand, vector};
use super::{Compiled, Compiler, a};
use crate::blackboard::{Combine, Scope, Type, Value, Variable};
use crate::expr::Span;
use crate::expr::bytecode::{Op, Place, Storing};
use crate::expr::syntax::{AssignOp, BinaryOp, Expr, ExprKind};

fn operator(op: AssignOp) -> Option<(BinaryOp, Combine)> {
    match op {
        AssignOp::Define | AssignOp::Set => None,
        AssignOp::Add => Some((BinaryOp::Add, Combine::Add)),
        AssignOp::Subtract => Some((BinaryOp::Subtract, Combine::Subtract)),
        AssignOp::Multiply => Some((BinaryOp::Multiply, Combine::Multiply)),
        AssignOp::Divide => Some((BinaryOp::Divide, Combine::Divide)),
    }
}

impl Compiler<'_> {
    /// Gives a meaningless constant unless `wants_value`.
    pub(super) fn assign(
        &mut self,
        target: &Expr,
        op: AssignOp,
        value: &Expr,
        wants_value: bool,
    ) -> Compiled {
        let value = self.expression(value)?;
        let (variable, component) = self.target(target)?;
        let (ty, span) = (self.names.board.ty(variable), target.span());
        if self.names.board.scope(variable) != Scope::Agent {
            if component.is_some() {
                return self.error(span, "a component of a shared variable cannot be assigned");
            }
            return self.assign_shared(variable, op, value, span);
        }
        let (value, storing) = match (component, operator(op)) {
            (Some(index), _) => {
                (self.with_component(variable, index, op, value, span)?, Storing::Set)
            }
            (None, Some((op, _))) => {
                let stored = self.load(variable, span);
                (self.binary(op, stored, value, span)?, Storing::Set)
            }
            (None, None) => {
                (value, if op == AssignOp::Define { Storing::Define } else { Storing::Set })
            }
        };
        let value = self.storable(value, ty, span)?;
        self.store(variable, value, storing, span);
        Ok(match (wants_value, component) {
            (false, _) => Operand::Constant(Value::Bool(true)),
            (true, None) => self.load(variable, span),
            (true, Some(_)) => self.expression(target)?,
        })
    }

    /// The variable, and which of its components.
    fn target(&self, target: &Expr) -> Compiled<(Variable, Option<usize>)> {
        let (named, component) = match target.kind() {
            ExprKind::Field { base, name } => (&**base, Some(name)),
            _ => (target, None),
        };
        let variable = match named.kind() {
            ExprKind::Name(name) if self.names.constants.get(name).is_none() => {
                self.variable(name, named.span())?
            }
            _ => {
                return self.error(
                    target.span(),
                    "only a variable, or a component of one, can be assigned",
                );
            }
        };
        let ty = self.names.board.ty(variable);
        Ok((
            variable,
            component.map(|name| self.component_index(ty, name, target.span())).transpose()?,
        ))
    }

    /// A vector variable's value, with one component assigned.
    fn with_component(
        &mut self,
        variable: Variable,
        index: usize,
        op: AssignOp,
        value: Operand,
        span: Span,
    ) -> Compiled {
        let stored = self.load(variable, span);
        let (ty, mut components) = (stored.ty(), self.code.components(stored));
        let old = Place::Real(components[index]).into();
        let new = match operator(op) {
            Some((op, _)) => self.binary(op, old, value, span)?,
            None => {
                self.code.release(&old);
                value
            }
        };
        let new = self.storable(new, Type::F32, span)?;
        components[index] = self.code.scalar(new);
        Ok(vector(ty, &components).into())
    }

    fn assign_shared(
        &mut self,
        variable: Variable,
        op: AssignOp,
        value: Operand,
        span: Span,
    ) -> Compiled {
        let ty = self.names.board.ty(variable);
        let copy = self.code.copy(&value, value.ty(), span);
        let (queued, storing) = match operator(op) {
            None => {
                let storing = if op == AssignOp::Define { Storing::Define } else { Storing::Set };
                (self.storable(copy, ty, span)?, storing)
            }
            Some((op, combine)) => {
                self.check_storable(self.result_type(op, ty, value.ty(), span)?, ty, span)?;
                let copy = if copy.ty().is_number() {
                    self.code.convert(copy, Type::F64, span)
                } else {
                    copy
                };
                if combine == Combine::Divide {
                    self.refuse_zero(&copy, span);
                }
                (copy, Storing::Combine(combine))
            }
        };
        self.store(variable, queued, storing, span);
        Ok(value)
    }

    fn store(&mut self, variable: Variable, value: Operand, storing: Storing, span: Span) {
        let from = self.code.place(value);
        self.code.push(Op::Store { variable, from, storing, span });
        self.code.release(&from.into());
    }

    fn check_storable(&self, value: Type, variable: Type, span: Span) -> Compiled<()> {
        if value == variable || variable.is_number() && (value.is_number() || value == Type::Text) {
            return Ok(());
        }
        self.error(
            span,
            format_args!("{} cannot be stored in a variable of type {variable}", a(value)),
        )
    }

    /// Converts a value to the widest type of a variable's kind.
    pub(super) fn storable(&mut self, value: Operand, ty: Type, span: Span) -> Compiled {
        self.check_storable(value.ty(), ty, span)?;
        let widest = match ty {
            Type::F32 => Type::F64,
            _ if ty.is_integer() => Type::I64,
            _ => ty,
        };
        Ok(self.code.convert(value, widest, span))
    }
}
