//! The built-in functions.

use super::emit::{Operand, vector};
use super::{Compiled, Compiler, a};
use crate::Suggestion;
use crate::blackboard::{Field, Type, Value};
use crate::expr::Span;
use crate::expr::bytecode::{Bank, Binary, Op, Place, Unary};
use crate::expr::error::excerpt;
use crate::expr::syntax::Expr;
use Arity::{Exactly, NoneOrTwo, TwoOrMore};

#[derive(Clone, Copy)]
enum Function {
    Unary(Unary),
    /// Applied to the arguments from left to right.
    Fold(Binary),
    Clamp,
    Lerp,
    Length,
    Normalize,
    Alive,
    Distance,
    Dot,
    Vector(Type),
    Random,
}

#[derive(Clone, Copy)]
enum Arity {
    Exactly(usize),
    TwoOrMore,
    NoneOrTwo,
}

/// Each function's name, and how many arguments it takes.
const FUNCTIONS: [(&str, Function, Arity); 21] = [
    ("abs", Function::Unary(Unary::Abs), Exactly(1)),
    ("sqrt", Function::Unary(Unary::Sqrt), Exactly(1)),
    ("floor", Function::Unary(Unary::Floor), Exactly(1)),
    ("ceil", Function::Unary(Unary::Ceil), Exactly(1)),
    ("round", Function::Unary(Unary::Round), Exactly(1)),
    ("sin", Function::Unary(Unary::Sin), Exactly(1)),
    ("cos", Function::Unary(Unary::Cos), Exactly(1)),
    ("min", Function::Fold(Binary::Min), TwoOrMore),
    ("max", Function::Fold(Binary::Max), TwoOrMore),
    ("pow", Function::Fold(Binary::Pow), Exactly(2)),
    ("atan2", Function::Fold(Binary::Atan2), Exactly(2)),
    ("clamp", Function::Clamp, Exactly(3)),
    ("lerp", Function::Lerp, Exactly(3)),
    ("length", Function::Length, Exactly(1)),
    ("normalize", Function::Normalize, Exactly(1)),
    ("alive", Function::Alive, Exactly(1)),
    ("distance", Function::Distance, Exactly(2)),
    ("dot", Function::Dot, Exactly(2)),
    ("vec2", Function::Vector(Type::Vec2), Exactly(2)),
    ("vec3", Function::Vector(Type::Vec3), Exactly(3)),
    ("random", Function::Random, NoneOrTwo),
];

/// The function of a name, if it takes as many arguments as it is given.
fn find_function(name: &str, given: usize) -> Result<Function, String> {
    let Some(&(_, function, arity)) = FUNCTIONS.iter().find(|(known, ..)| *known == name) else {
        let nearest = Suggestion::among(name, FUNCTIONS.map(|(known, ..)| known));
        return Err(format!("there is no function `{}`{nearest}", excerpt(name)));
    };
    let takes = match arity {
        Exactly(count) if given == count => return Ok(function),
        TwoOrMore if given >= 2 => return Ok(function),
        NoneOrTwo if given == 0 || given == 2 => return Ok(function),
        Exactly(1) => "1 argument".to_owned(),
        Exactly(count) => format!("{count} arguments"),
        TwoOrMore => "2 or more arguments".to_owned(),
        NoneOrTwo => "0 or 2 arguments".to_owned(),
    };
    Err(format!("`{name}` takes {takes}, not {given}"))
}

/// What is wrong with a call, whatever the types of its arguments.
pub(in crate::expr) fn wrong_call(name: &str, given: usize) -> Option<String> {
    find_function(name, given).err()
}

impl Compiler<'_> {
    /// Each case is a call of its own, which keeps this frame, and so a deep script's stack, small.
    pub(super) fn call(&mut self, name: &str, arguments: &[Expr], span: Span) -> Compiled {
        match self.function(name, arguments.len(), span)? {
            Function::Unary(op) => self.real(&arguments[0]).map(|x| self.code.unary(op, x)),
            Function::Fold(op) => self.fold_reals(arguments, |_| op),
            Function::Clamp => self.fold_reals(arguments, |at| [Binary::Max, Binary::Min][at]),
            Function::Lerp => self.lerp_of(arguments),
            Function::Length => self.vector(&arguments[0]).map(|v| self.length(v)),
            Function::Normalize => self.vector(&arguments[0]).map(|v| self.normalize(v)),
            Function::Alive => self.alive(&arguments[0]),
            function @ (Function::Distance | Function::Dot) => {
                self.measure(function, &arguments[0], &arguments[1])
            }
            Function::Vector(ty) => self.vector_of(ty, arguments),
            Function::Random if arguments.is_empty() => Ok(self.random()),
            Function::Random => self.random_between(&arguments[0], &arguments[1]),
        }
    }

    fn function(&self, name: &str, given: usize, span: Span) -> Compiled<Function> {
        find_function(name, given).or_else(|cause| self.error(span, cause))
    }

    /// Joins reals from left to right; `op` gives the operation for each step.
    fn fold_reals(&mut self, arguments: &[Expr], op: impl Fn(usize) -> Binary) -> Compiled {
        let mut left = self.real(&arguments[0])?;
        for (step, argument) in arguments[1..].iter().enumerate() {
            let right = self.real(argument)?;
            left = self.code.binary(op(step), left, right);
        }
        Ok(left)
    }

    fn lerp_of(&mut self, arguments: &[Expr]) -> Compiled {
        let (from, to) = self.alike(&arguments[0], &arguments[1], false)?;
        self.real(&arguments[2]).map(|t| self.lerp(from, to, t))
    }

    fn vector_of(&mut self, ty: Type, arguments: &[Expr]) -> Compiled {
        let mut components = Vec::new();
        for argument in arguments {
            let component = self.real(argument)?;
            components.push(self.code.scalar(component));
        }
        Ok(vector(ty, &components).into())
    }

    fn random_between(&mut self, low: &Expr, high: &Expr) -> Compiled {
        let (low, high, t) = (self.real(low)?, self.real(high)?, self.random());
        Ok(self.lerp(low, high, t))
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

    /// Zero stays zero.
    fn normalize(&mut self, vector: Operand) -> Operand {
        let copy = self.code.copy(&vector, vector.ty(), Span::default());
        let length = self.length(copy);
        let least = Operand::Constant(Value::Real(f64::MIN_POSITIVE));
        let divisor = self.code.binary(Binary::Max, length, least);
        self.code.binary(Binary::Divide, vector, divisor)
    }

    fn alive(&mut self, expr: &Expr) -> Compiled {
        match self.expression(expr)? {
            value if value.ty() == Type::Handle => {
                Ok(self.field_of_other(value, Field::Alive, Type::Bool, expr.span()))
            }
            value => {
                self.error(expr.span(), format_args!("expected a handle, found {}", a(value.ty())))
            }
        }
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
