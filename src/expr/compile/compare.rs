//! Comparisons, and turning simple ones into tests of columns.

use super::emit::Operand;
use super::{Compiled, Compiler, a};
use crate::blackboard::{Scope, Type, Value, Variable};
use crate::expr::Span;
use crate::expr::bytecode::{Bank, Comparison, Float, Op, Place, Real, Register, Test};
use crate::expr::syntax::{BinaryOp, Expr, Link};

pub(super) fn comparison(op: BinaryOp) -> Option<Comparison> {
    Some(match op {
        BinaryOp::Equal => Comparison::Equal,
        BinaryOp::NotEqual => Comparison::NotEqual,
        BinaryOp::Less => Comparison::Less,
        BinaryOp::LessEqual => Comparison::LessEqual,
        BinaryOp::Greater => Comparison::Greater,
        BinaryOp::GreaterEqual => Comparison::GreaterEqual,
        _ => return None,
    })
}

impl Compiler<'_> {
    pub(super) fn comparisons(&mut self, first: &Expr, rest: &[Link]) -> Compiled {
        let start = self.code.ops.len();
        let mut left = self.expression(first)?;
        let mut so_far = None;
        for link in rest {
            let narrow = so_far.map(|so_far| (so_far, self.code.narrow(so_far, true)));
            let right = self.expression(&link.operand)?;
            let how = comparison(link.op).expect("a chain has one precedence");
            let test = if rest.len() == 1 { self.as_test(start, how, &left, &right) } else { None };
            let holds = match test {
                Some((test, spans)) => {
                    let into = self.code.register(Bank::Masks);
                    self.code.rewind(start);
                    self.code.push(Op::Test { test, into, spans });
                    into
                }
                None => self.compare(how, &left, &right, link)?,
            };
            self.code.release(&std::mem::replace(&mut left, right));
            match narrow {
                Some((so_far, narrow)) => {
                    self.code.merge(Place::Bool(holds).into(), Place::Bool(so_far), so_far, true);
                    self.code.widen(narrow);
                }
                None => so_far = Some(holds),
            }
        }
        self.code.release(&left);
        Ok(Place::Bool(so_far.expect("a chain has a link")).into())
    }

    /// Leaves both sides as they are, since a chain compares each twice.
    fn compare(
        &mut self,
        comparison: Comparison,
        left: &Operand,
        right: &Operand,
        link: &Link,
    ) -> Compiled<Register> {
        let scalar = |ty: Type| ty.is_number() || ty == Type::Text;
        let ty = match (left.ty(), right.ty()) {
            (Type::Bool, Type::Bool) => Type::F64,
            (left, right) if left == right && (scalar(left) || !comparison.is_ordering()) => left,
            (left, right) if scalar(left) && scalar(right) => Type::F64,
            (left, right) => {
                let (symbol, left, right) = (link.op.symbol(), a(left), a(right));
                return self.error(
                    link.span,
                    format_args!("`{symbol}` cannot compare {left} with {right}"),
                );
            }
        };
        let mut temporaries = Vec::new();
        let [left, right] = [(left, true), (right, ty != Type::F64)].map(|(side, needs_place)| {
            if side.constant().is_none() && side.ty() == ty {
                return side.clone();
            }
            let copy = match side.ty() == Type::Text && ty == Type::F64 {
                true => self.spelt(side, link.span),
                false => self.code.copy(side, ty, link.span),
            };
            let copy = if needs_place { self.code.place(copy).into() } else { copy };
            temporaries.push(copy.clone());
            copy
        });
        let into = self.code.register(Bank::Masks);
        if ty.components().is_some() {
            self.compare_vectors(comparison, left, right, into);
        } else if ty == Type::F64 {
            let (left, right) = (self.code.scalar(left), right.as_real());
            self.code.push(Op::CompareReals { comparison, left, right, into });
        } else {
            let (left, right) = (self.code.scalar(left), self.code.scalar(right));
            self.code.push(match ty {
                Type::Text => Op::CompareTexts { comparison, left, right, into },
                _ => Op::CompareIntegers { comparison, left, right, into },
            });
        }
        temporaries.iter().for_each(|temporary| self.code.release(temporary));
        Ok(into)
    }

    /// A string as a real. It may spell a constant.
    fn spelt(&mut self, text: &Operand, span: Span) -> Operand {
        let constants = self.names.constants;
        match text {
            Operand::Constant(Value::Text(name)) => {
                let constant = constants.get(name.trim()).and_then(Value::as_real);
                let constant = constant.map(|real| Operand::Constant(Value::Real(real)));
                constant.unwrap_or_else(|| self.code.copy(text, Type::F64, span))
            }
            Operand::Constant(_) => self.code.copy(text, Type::F64, span),
            &Operand::Place(from) => {
                let into = self.code.allocate(Type::F64);
                self.code.push(Op::Spell { from, into, constants: constants.clone(), span });
                into.into()
            }
        }
    }

    fn compare_vectors(
        &mut self,
        comparison: Comparison,
        left: Operand,
        right: Operand,
        all: Register,
    ) {
        let one = self.code.register(Bank::Masks);
        let pairs = self.code.components(left).into_iter().zip(self.code.components(right));
        for (index, (left, right)) in pairs.enumerate() {
            let (right, into) = (Real::Register(right), if index == 0 { all } else { one });
            self.code.push(Op::CompareReals { comparison: Comparison::Equal, left, right, into });
            self.code.push(Op::And { target: all, other: into });
        }
        if comparison == Comparison::NotEqual {
            self.code.push(Op::Not { target: all });
        }
        self.code.release(&Place::Bool(one).into());
    }

    /// The comparison as a test, if the code from `start` on does no more than load its sides.
    fn as_test(
        &self,
        start: usize,
        how: Comparison,
        left: &Operand,
        right: &Operand,
    ) -> Option<(Test, [Span; 2])> {
        let board = self.names.board;
        let own = |op: &Op| match *op {
            Op::Load { variable, span, .. } if board.scope(variable) == Scope::Agent => {
                Some((variable, board.ty(variable), span))
            }
            _ => None,
        };
        let (load, how, constant) = match (&self.code.ops[start..], left, right) {
            ([first, second], Operand::Place(_), Operand::Place(_)) if how.is_ordering() => {
                let ((left, Type::F32, first), (right, Type::F32, second)) =
                    (own(first)?, own(second)?)
                else {
                    return None;
                };
                let test = below(how, Float::Column(left), Float::Column(right));
                let mirrored = matches!(how, Comparison::Greater | Comparison::GreaterEqual);
                return Some((test, if mirrored { [second, first] } else { [first, second] }));
            }
            ([load], Operand::Place(_), Operand::Constant(constant)) => (load, how, constant),
            ([load], Operand::Constant(constant), Operand::Place(_)) => {
                (load, how.mirrored(), constant)
            }
            _ => return None,
        };
        let (variable, ty, span) = own(load)?;
        let test = match ty {
            Type::F32 if how.is_ordering() => float_test(variable, how, constant.as_real()?),
            Type::U8 | Type::I32 | Type::I64 => integer_test(variable, how, constant)?,
            _ => return None,
        };
        Some((test, [span; 2]))
    }
}

fn below(ordering: Comparison, left: Float, right: Float) -> Test {
    let or_equal = matches!(ordering, Comparison::LessEqual | Comparison::GreaterEqual);
    match ordering {
        Comparison::Less | Comparison::LessEqual => {
            Test::Below { low: left, high: right, or_equal }
        }
        _ => Test::Below { low: right, high: left, or_equal },
    }
}

/// Rounds the limit to `f32` in the direction that passes no `f32`.
fn float_test(variable: Variable, ordering: Comparison, limit: f64) -> Test {
    let near = limit as f32;
    let limit = match ordering {
        Comparison::Less | Comparison::GreaterEqual if f64::from(near) < limit => near.next_up(),
        Comparison::LessEqual | Comparison::Greater if f64::from(near) > limit => near.next_down(),
        _ => near,
    };
    below(ordering, Float::Column(variable), Float::Constant(limit))
}

fn integer_test(variable: Variable, comparison: Comparison, constant: &Value) -> Option<Test> {
    // Below 2^53 it does not matter whether the two are compared as integers or as reals.
    let limit = constant.as_integer().filter(|limit| limit.unsigned_abs() < 1 << 53)?;
    let (low, high) = match comparison {
        Comparison::Equal | Comparison::NotEqual => (limit, limit),
        Comparison::Less => (i64::MIN, limit - 1),
        Comparison::LessEqual => (i64::MIN, limit),
        Comparison::Greater => (limit + 1, i64::MAX),
        Comparison::GreaterEqual => (limit, i64::MAX),
    };
    Some(Test::Within { variable, low, high, negated: comparison == Comparison::NotEqual })
}
