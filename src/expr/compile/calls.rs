//! The built-in functions.

use super::emit::{Operand, vector};
use super::{Compiled, Compiler, a};
use crate::Suggestion;
use crate::blackboard::Type;
use crate::expr::Span;
use crate::expr::bytecode::{Bank, Binary, Op, Place, Unary};
use crate::expr::syntax::Expr;

#[derive(Clone, Copy)]
enum Function {
    Unary(Unary),
    /// Applied to the arguments from left to right.
    Fold(Binary),
    Clamp,
    Lerp,
    Length,
    Distance,
    Dot,
    Vector(Type),
    Random,
}

/// Each function's name, and how many arguments it takes.
const FUNCTIONS: [(&str, Function, &str); 19] = [
    ("abs", Function::Unary(Unary::Abs), "1"),
    ("sqrt", Function::Unary(Unary::Sqrt), "1"),
    ("floor", Function::Unary(Unary::Floor), "1"),
    ("ceil", Function::Unary(Unary::Ceil), "1"),
    ("round", Function::Unary(Unary::Round), "1"),
    ("sin", Function::Unary(Unary::Sin), "1"),
    ("cos", Function::Unary(Unary::Cos), "1"),
    ("min", Function::Fold(Binary::Min), "2 or more"),
    ("max", Function::Fold(Binary::Max), "2 or more"),
    ("pow", Function::Fold(Binary::Pow), "2"),
    ("atan2", Function::Fold(Binary::Atan2), "2"),
    ("clamp", Function::Clamp, "3"),
    ("lerp", Function::Lerp, "3"),
    ("length", Function::Length, "1"),
    ("distance", Function::Distance, "2"),
    ("dot", Function::Dot, "2"),
    ("vec2", Function::Vector(Type::Vec2), "2"),
    ("vec3", Function::Vector(Type::Vec3), "3"),
    ("random", Function::Random, "0 or 2"),
];

impl Compiler<'_> {
    pub(super) fn call(&mut self, name: &str, arguments: &[Expr], span: Span) -> Compiled {
        let Some(&(_, function, takes)) = FUNCTIONS.iter().find(|(known, ..)| *known == name)
        else {
            let nearest = Suggestion::among(name, FUNCTIONS.map(|(known, ..)| known));
            return self.error(span, format_args!("there is no function `{name}`{nearest}"));
        };
        match (function, arguments) {
            (Function::Unary(op), [x]) => self.real(x).map(|x| self.code.unary(op, x)),
            (Function::Fold(op @ (Binary::Min | Binary::Max)), [first, rest @ ..])
                if !rest.is_empty() =>
            {
                self.fold_reals(first, rest.iter().map(|argument| (op, argument)))
            }
            (Function::Fold(op), [x, y]) => self.fold_reals(x, [(op, y)].into_iter()),
            (Function::Clamp, [x, low, high]) => {
                self.fold_reals(x, [(Binary::Max, low), (Binary::Min, high)].into_iter())
            }
            (Function::Lerp, [from, to, t]) => {
                let (from, to) = self.alike(from, to, false)?;
                self.real(t).map(|t| self.lerp(from, to, t))
            }
            (Function::Length, [v]) => self.vector(v).map(|v| self.length(v)),
            (Function::Distance | Function::Dot, [left, right]) => {
                self.measure(function, left, right)
            }
            (Function::Vector(ty), _) if ty.components() == Some(arguments.len()) => {
                let components =
                    arguments.iter().map(|x| self.real(x).map(|x| self.code.scalar(x)));
                Ok(vector(ty, &components.collect::<Compiled<Vec<_>>>()?).into())
            }
            (Function::Random, []) => Ok(self.random()),
            (Function::Random, [low, high]) => {
                let (low, high, t) = (self.real(low)?, self.real(high)?, self.random());
                Ok(self.lerp(low, high, t))
            }
            _ => {
                let (plural, given) = (if takes == "1" { "" } else { "s" }, arguments.len());
                self.error(
                    span,
                    format_args!("`{name}` takes {takes} argument{plural}, not {given}"),
                )
            }
        }
    }

    fn fold_reals<'e>(
        &mut self,
        first: &Expr,
        rest: impl Iterator<Item = (Binary, &'e Expr)>,
    ) -> Compiled {
        let mut left = self.real(first)?;
        for (op, argument) in rest {
            let right = self.real(argument)?;
            left = self.code.binary(op, left, right);
        }
        Ok(left)
    }

    fn vector(&mut self, expr: &Expr) -> Compiled {
        match self.expression(expr)? {
            value if value.ty().components().is_some() => Ok(value),
            value => {
                self.error(expr.span(), format_args!("expected a vector, found {}", a(value.ty())))
            }
        }
    }

    /// Two vectors of one type or, unless `vectors`, two reals.
    fn alike(
        &mut self,
        first: &Expr,
        second: &Expr,
        vectors: bool,
    ) -> Compiled<(Operand, Operand)> {
        let mut side = |expr: &Expr| match vectors {
            true => self.vector(expr),
            false => {
                self.expression(expr).and_then(|value| self.real_or_vector(value, expr.span()))
            }
        };
        match (side(first)?, side(second)?) {
            (left, right) if left.ty() == right.ty() => Ok((left, right)),
            (left, right) => self.error(
                second.span(),
                format_args!("expected {}, found {}", a(left.ty()), a(right.ty())),
            ),
        }
    }

    fn measure(&mut self, function: Function, left: &Expr, right: &Expr) -> Compiled {
        let (left, right) = self.alike(left, right, true)?;
        if let Function::Dot = function {
            let products = self.code.binary(Binary::Multiply, left, right);
            return Ok(self.sum(products));
        }
        let difference = self.code.binary(Binary::Subtract, left, right);
        Ok(self.length(difference))
    }

    fn length(&mut self, vector: Operand) -> Operand {
        let squares = self.code.unary(Unary::Square, vector);
        let sum = self.sum(squares);
        self.code.unary(Unary::Sqrt, sum)
    }

    fn sum(&mut self, vector: Operand) -> Operand {
        let components =
            self.code.components(vector).into_iter().map(|real| Place::Real(real).into());
        let sum = components.reduce(|sum, next| self.code.binary(Binary::Add, sum, next));
        sum.expect("a vector has components")
    }

    fn lerp(&mut self, from: Operand, to: Operand, t: Operand) -> Operand {
        let start = self.code.copy(&from, from.ty(), Span::default());
        let way = self.code.binary(Binary::Subtract, to, start);
        let part = self.code.binary(Binary::Multiply, way, t);
        self.code.binary(Binary::Add, from, part)
    }

    fn random(&mut self) -> Operand {
        let into = self.code.register(Bank::Reals);
        self.code.push(Op::Random { into });
        Place::Real(into).into()
    }
}
