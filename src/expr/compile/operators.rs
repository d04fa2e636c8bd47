//! Prefixes, arithmetic, logic and `?:`.

use super::emit::Operand;
use super::{Compiled, Compiler, a};
use crate::blackboard::{Type, Value};
use crate::expr::Span;
use crate::expr::bytecode::{Binary, Bitwise, Op, Place, Real, Unary};
use crate::expr::syntax::{BinaryOp, Expr, Link, UnaryOp};

impl Compiler<'_> {
    pub(super) fn unary(&mut self, op: UnaryOp, operand: &Expr) -> Compiled {
        if op == UnaryOp::Not {
            let truth = self.condition(operand)?;
            let target = self.code.scalar(truth);
            self.code.push(Op::Not { target });
            return Ok(Place::Bool(target).into());
        }
        let (value, span) = (self.expression(operand)?, operand.span());
        if op == UnaryOp::Complement {
            return self.bitwise(Bitwise::Xor, value, Operand::Constant(Value::Integer(-1)), span);
        }
        let value = self.real_or_vector(value, span)?;
        Ok(self.code.unary(Unary::Negate, value))
    }

    pub(super) fn real_or_vector(&mut self, value: Operand, span: Span) -> Compiled {
        if value.ty().components().is_some() {
            Ok(value)
        } else {
            self.number(value, Type::F64, span)
        }
    }

    pub(super) fn arithmetic(&mut self, first: &Expr, rest: &[Link]) -> Compiled {
        let start = self.code.ops.len();
        let mut left = self.expression(first)?;
        for link in rest {
            let right = self.expression(&link.operand)?;
            left = self.binary(link.op, left, right, link.span)?;
            left = self.code.fold(start, left);
        }
        Ok(left)
    }

    /// The type that an operator other than a comparison or logic gives.
    pub(super) fn result_type(
        &self,
        op: BinaryOp,
        left: Type,
        right: Type,
        span: Span,
    ) -> Compiled<Type> {
        use BinaryOp::*;
        let vector = |ty: Type| ty.components().is_some();
        let scalar = |ty: Type| ty.is_number() || ty == Type::Text;
        let has_text = left == Type::Text || right == Type::Text;
        match op {
            Concat if has_text && scalar(left) && scalar(right) => Ok(Type::Text),
            Add if has_text && left == right => Ok(Type::Text),
            _ if op != Concat && left.is_number() && right.is_number() => Ok(Type::F64),
            Add | Subtract if vector(left) && left == right => Ok(left),
            Multiply | Divide if vector(left) && right.is_number() => Ok(left),
            Multiply if left.is_number() && vector(right) => Ok(right),
            _ => {
                let hint =
                    if op == Add && has_text { "; `..` joins a string with a number" } else { "" };
                let (symbol, left, right) = (op.symbol(), a(left), a(right));
                self.error(span, format_args!("`{symbol}` does not take {left} and {right}{hint}"))
            }
        }
    }

    pub(super) fn binary(
        &mut self,
        op: BinaryOp,
        left: Operand,
        right: Operand,
        span: Span,
    ) -> Compiled {
        if self.result_type(op, left.ty(), right.ty(), span)? == Type::Text {
            let [target, other] = [left, right].map(|side| {
                let text = self.code.convert(side, Type::Text, span);
                self.code.scalar(text)
            });
            self.code.push(Op::Join { target, other, span });
            self.code.release(&Place::Text(other).into());
            return Ok(Place::Text(target).into());
        }
        let op = match op {
            BinaryOp::BitAnd => return self.bitwise(Bitwise::And, left, right, span),
            BinaryOp::BitOr => return self.bitwise(Bitwise::Or, left, right, span),
            BinaryOp::BitXor => return self.bitwise(Bitwise::Xor, left, right, span),
            BinaryOp::Add => Binary::Add,
            BinaryOp::Subtract => Binary::Subtract,
            BinaryOp::Multiply => Binary::Multiply,
            _ => Binary::Divide,
        };
        let (left, right) = (self.real_or_vector(left, span)?, self.real_or_vector(right, span)?);
        if op == Binary::Divide {
            self.refuse_zero(&right, span);
        }
        let scales_right = left.ty() == Type::F64 && right.ty() != Type::F64;
        Ok(if scales_right {
            self.code.binary(op, right, left)
        } else {
            self.code.binary(op, left, right)
        })
    }

    pub(super) fn refuse_zero(&mut self, divisor: &Operand, span: Span) {
        match divisor.as_real() {
            Real::Constant(divisor) if divisor != 0.0 => {}
            divisor => self.code.push(Op::RefuseZero { divisor, span }),
        }
    }

    fn bitwise(&mut self, op: Bitwise, left: Operand, right: Operand, span: Span) -> Compiled {
        let (left, right) =
            (self.number(left, Type::I64, span)?, self.number(right, Type::I64, span)?);
        let (target, other) = (self.code.scalar(left), self.code.scalar(right));
        self.code.push(Op::Bitwise { op, target, other });
        self.code.release(&Place::Integer(other).into());
        Ok(self.code.convert(Place::Integer(target).into(), Type::F64, span))
    }

    pub(super) fn logic(&mut self, first: &Expr, rest: &[Link]) -> Compiled {
        let truth = self.condition(first)?;
        let so_far = self.code.scalar(truth);
        for link in rest {
            let undecided = link.op == BinaryOp::And;
            let narrow = self.code.narrow(so_far, undecided);
            let next = self.condition(&link.operand)?;
            self.code.merge(next, Place::Bool(so_far), so_far, undecided);
            self.code.widen(narrow);
        }
        Ok(Place::Bool(so_far).into())
    }

    pub(super) fn conditional(
        &mut self,
        condition: &Expr,
        then: &Expr,
        otherwise: &Expr,
    ) -> Compiled {
        let truth = self.condition(condition)?;
        let condition = self.code.scalar(truth);
        let mut branch = |expr, when| {
            let narrow = self.code.narrow(condition, when);
            let value = self.expression(expr)?;
            self.code.widen(narrow);
            Ok(value)
        };
        let (first, second) = (branch(then, true)?, branch(otherwise, false)?);
        let span = otherwise.span();
        let ty = match (first.ty(), second.ty()) {
            (first, second) if first == second => first,
            (first, second) if first.is_number() && second.is_number() => Type::F64,
            (first, second) => {
                return self.error(
                    span,
                    format_args!("one branch gives {}, and the other {}", a(first), a(second)),
                );
            }
        };
        let (first, second) =
            (self.code.convert(first, ty, span), self.code.convert(second, ty, span));
        let result = self.code.place(first);
        self.code.merge(second, result, condition, false);
        self.code.release(&Place::Bool(condition).into());
        Ok(result.into())
    }
}
