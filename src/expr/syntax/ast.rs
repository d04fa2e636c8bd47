//! The syntax tree.

use crate::expr::Span;

/// One or more statements, with the text that they were parsed from.
#[derive(Clone, Debug)]
pub struct Script {
    pub(super) source: String,
    pub(super) statements: Vec<Expr>,
}

impl Script {
    /// The text that was parsed.
    pub fn source(&self) -> &str {
        &self.source
    }

    /// The statements; the last gives the script's value.
    pub fn statements(&self) -> &[Expr] {
        &self.statements
    }
}

/// An expression. Only the parser makes them, so none is deeper than its limit.
#[derive(Clone, Debug)]
pub struct Expr {
    pub(super) kind: ExprKind,
    pub(super) span: Span,
}

impl Expr {
    /// What it is.
    pub fn kind(&self) -> &ExprKind {
        &self.kind
    }

    /// Where it is in the text.
    pub fn span(&self) -> Span {
        self.span
    }
}

/// The forms of an expression.
#[derive(Clone, Debug)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each form's example names its fields")]
pub enum ExprKind {
    /// `12` or `0x1F`.
    Integer(i64),
    /// `.5` or `2.5e-3`; finite, and never negative.
    Real(f64),
    /// `'text'`, without its quotes.
    Text(String),
    /// `true` or `false`.
    Bool(bool),
    /// A variable or constant, with its `@` if it has one.
    Name(String),
    /// `base.name`
    Field { base: Box<Expr>, name: String },
    /// `function(arguments)`
    Call { function: String, arguments: Vec<Expr> },
    /// `op operand`
    Unary { op: UnaryOp, operand: Box<Expr> },
    /// `first op operand op operand`: operators of one precedence, from left to right. It is flat,
    /// so a long sum is not deep.
    Chain { first: Box<Expr>, rest: Vec<Link> },
    /// `condition ? then : otherwise`
    Conditional { condition: Box<Expr>, then: Box<Expr>, otherwise: Box<Expr> },
    /// `target op value`, where `target` is a name or a field of one.
    Assign { target: Box<Expr>, op: AssignOp, value: Box<Expr> },
}

/// An operator of a chain, and the operand to its right.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Link {
    /// The operator.
    pub op: BinaryOp,
    /// Where the operator is.
    pub span: Span,
    /// What follows it.
    pub operand: Expr,
}

/// A prefix operator.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum UnaryOp {
    /// `-`
    Negate,
    /// `!`
    Not,
    /// `~`
    Complement,
}

/// An infix operator.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum BinaryOp {
    /// `||`
    Or,
    /// `&&`
    And,
    /// `==`
    Equal,
    /// `!=`
    NotEqual,
    /// `<`
    Less,
    /// `<=`
    LessEqual,
    /// `>`
    Greater,
    /// `>=`
    GreaterEqual,
    /// `|`
    BitOr,
    /// `^`
    BitXor,
    /// `&`
    BitAnd,
    /// `+`
    Add,
    /// `-`
    Subtract,
    /// `..`
    Concat,
    /// `*`
    Multiply,
    /// `/`
    Divide,
}

/// An assignment operator.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum AssignOp {
    /// `:=`, which also creates the variable.
    Define,
    /// `=`
    Set,
    /// `+=`
    Add,
    /// `-=`
    Subtract,
    /// `*=`
    Multiply,
    /// `/=`
    Divide,
}
