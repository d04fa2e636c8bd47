//! What a script compiles to.
//!
//! Every instruction works on a whole block of agents, in registers that have a lane for each.
//! There are no branches: an *active* mask says for whom loads, stores and faults count, and
//! arithmetic runs on all lanes regardless. A vector is a real register for each component.

use super::Span;
use crate::blackboard::{Combine, Field, Type, Value, Variable};

/// An index among the registers of one [`Bank`].
pub(super) type Register = u16;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Bank {
    Masks,
    /// Integers, and the bits of handles.
    Integers,
    Reals,
    Texts,
}

/// How many registers of each [`Bank`] a program uses.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct RegisterCounts(pub(super) [usize; 4]);

impl RegisterCounts {
    pub fn max(self, other: Self) -> Self {
        Self(std::array::from_fn(|bank| self.0[bank].max(other.0[bank])))
    }
}

/// Where a value is, and of which type.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Place {
    Bool(Register),
    Integer(Register),
    Handle(Register),
    Real(Register),
    Text(Register),
    Vector(Vector),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Vector {
    pub ty: Type,
    pub registers: [Register; 4],
}

impl Vector {
    pub fn components(&self) -> &[Register] {
        &self.registers[..self.ty.components().unwrap_or(0)]
    }
}

impl Place {
    pub fn ty(self) -> Type {
        match self {
            Self::Bool(_) => Type::Bool,
            Self::Integer(_) => Type::I64,
            Self::Handle(_) => Type::Handle,
            Self::Real(_) => Type::F64,
            Self::Text(_) => Type::Text,
            Self::Vector(vector) => vector.ty,
        }
    }
}

/// The second operand of an operation on reals.
#[derive(Clone, Copy, Debug)]
pub(super) enum Real {
    Register(Register),
    Constant(f64),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Unary {
    Negate,
    Abs,
    Sqrt,
    Floor,
    Ceil,
    Round,
    Sin,
    Cos,
    Square,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Binary {
    Add,
    Subtract,
    /// `other - target`
    SubtractFrom,
    Multiply,
    Divide,
    Min,
    Max,
    Pow,
    Atan2,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Bitwise {
    And,
    Or,
    Xor,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Comparison {
    Equal,
    NotEqual,
    Less,
    LessEqual,
    Greater,
    GreaterEqual,
}

impl Comparison {
    /// The same test with its sides exchanged.
    pub fn mirrored(self) -> Self {
        match self {
            Self::Less => Self::Greater,
            Self::LessEqual => Self::GreaterEqual,
            Self::Greater => Self::Less,
            Self::GreaterEqual => Self::LessEqual,
            symmetric => symmetric,
        }
    }

    pub fn is_ordering(self) -> bool {
        !matches!(self, Self::Equal | Self::NotEqual)
    }
}

/// A condition that is read straight off the columns of the agents' own variables, in their own
/// narrow types. Each gives exactly what the same comparison of reals would.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Test {
    Flag(Variable),
    /// `f32` sides: `low < high`, or `low <= high`.
    Below {
        low: Float,
        high: Float,
        or_equal: bool,
    },
    /// Whether a `u8`, `i32` or `i64` is in `low..=high`, or is not.
    Within {
        variable: Variable,
        low: i64,
        high: i64,
        negated: bool,
    },
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Float {
    Column(Variable),
    Constant(f32),
}

/// How a store changes its variable.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Storing {
    /// Whether or not it has a value.
    Define,
    /// Only if it has one.
    Set,
    /// Queues an operation on a shared variable.
    Combine(Combine),
}

#[derive(Clone, Debug)]
pub(super) enum Op {
    Constant {
        value: Value,
        into: Place,
    },
    Load {
        variable: Variable,
        into: Place,
        span: Span,
    },
    /// Loads an agent's own `f32` and, in the same pass, gives `variable op constant`.
    LoadWith {
        variable: Variable,
        op: Binary,
        constant: f64,
        into: Register,
        span: Span,
    },
    Store {
        variable: Variable,
        from: Place,
        storing: Storing,
        span: Span,
    },
    /// `spans` are those of the variables that it reads.
    Test {
        test: Test,
        into: Register,
        spans: [Span; 2],
    },
    /// Also converts, between the types that [`Op::can_convert`] allows.
    Copy {
        from: Place,
        into: Place,
        span: Span,
    },
    /// Reads a string as a real: that of the constant that it spells, or else of its digits.
    Spell {
        from: Place,
        into: Place,
        constants: super::Constants,
        span: Span,
    },
    /// Reads a field of whoever a handle names.
    Field {
        handle: Register,
        field: Field,
        into: Place,
        span: Span,
    },
    Random {
        into: Register,
    },
    Unary {
        op: Unary,
        target: Register,
    },
    /// `target = target op other`
    Binary {
        op: Binary,
        target: Register,
        other: Real,
    },
    /// Faults where a divisor is zero.
    RefuseZero {
        divisor: Real,
        span: Span,
    },
    Bitwise {
        op: Bitwise,
        target: Register,
        other: Register,
    },
    Join {
        target: Register,
        other: Register,
        span: Span,
    },
    CompareReals {
        comparison: Comparison,
        left: Register,
        right: Real,
        into: Register,
    },
    CompareIntegers {
        comparison: Comparison,
        left: Register,
        right: Register,
        into: Register,
    },
    CompareTexts {
        comparison: Comparison,
        left: Register,
        right: Register,
        into: Register,
    },
    Not {
        target: Register,
    },
    And {
        target: Register,
        other: Register,
    },
    /// Keeps active only those for whom `condition` is `when`, until the [`Op::Widen`] that is
    /// `length` instructions on. If that leaves nobody, it goes straight there.
    Narrow {
        condition: Register,
        when: bool,
        saved: Register,
        length: usize,
    },
    Widen {
        saved: Register,
    },
    /// Copies the lanes for which `condition` is `when`.
    Merge {
        from: Place,
        into: Place,
        condition: Register,
        when: bool,
    },
}

impl Op {
    pub fn can_convert(from: Type, into: Type) -> bool {
        let scalar = |ty: Type| ty.is_number() || ty == Type::Text;
        from == into || scalar(from) && scalar(into) || (from, into) == (Type::Handle, Type::Bool)
    }
}
