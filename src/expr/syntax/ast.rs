//! The syntax tree.

use super::{AssignOp, BinaryOp, UnaryOp, parser};
use crate::expr::{CompileError, Span};

/// One or more statements, with the text that they were parsed from.
///
/// It prints as tidy text that parses to an equal script. Equality ignores spacing, spans and the
/// spelling of numbers.
///
/// ```
/// use phalanx::expr::syntax::Script;
///
/// let script = Script::parse("(hp<0x1E)&&!in_cover;")?;
/// assert_eq!(script.to_string(), "hp < 30 && !in_cover");
/// assert_eq!(Script::parse(&script.to_string())?, script);
/// # Ok::<(), phalanx::expr::CompileError>(())
/// ```
#[derive(Clone, Debug)]
pub struct Script {
    pub(super) source: String,
    pub(super) statements: Vec<Expr>,
}

impl Script {
    /// The most bytes that a script's text may have.
    pub const MAX_BYTES: usize = 1 << 20;

    /// The most levels of a syntax tree, and the most brackets that may be open at once. A run of
    /// operators of one precedence, such as a long sum, is one level.
    pub const MAX_DEPTH: usize = 256;

    /// Parses all of `source`. Names and types are checked later, when it is compiled.
    ///
    /// # Errors
    /// It is no script, or is past a limit.
    pub fn parse(source: &str) -> Result<Self, CompileError> {
        let statements = parser::parse(source)?;
        Ok(Self { source: source.to_owned(), statements })
    }

    /// The text that was parsed.
    pub fn source(&self) -> &str {
        &self.source
    }

    /// Whether it has an assignment anywhere.
    pub(crate) fn assigns(&self) -> bool {
        self.statements.iter().any(Expr::assigns)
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
    fn assigns(&self) -> bool {
        match &self.kind {
            ExprKind::Assign { .. } => true,
            ExprKind::Field { base: inner, .. } | ExprKind::Unary { operand: inner, .. } => {
                inner.assigns()
            }
            ExprKind::Call { arguments, .. } => arguments.iter().any(Self::assigns),
            ExprKind::Chain { first, rest } => {
                first.assigns() || rest.iter().any(|it| it.operand.assigns())
            }
            ExprKind::Conditional { condition, then, otherwise } => {
                [condition, then, otherwise].iter().any(|it| it.assigns())
            }
            _ => false,
        }
    }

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
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each form's example names its fields")]
pub enum ExprKind {
    /// `12` or `0x1F`.
    Integer(i64),
    /// `.5`, `2.5e-3`, or decimal digits that overflow an `i64`; finite, and never negative.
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

impl PartialEq for Script {
    fn eq(&self, other: &Self) -> bool {
        self.statements == other.statements
    }
}

impl PartialEq for Expr {
    fn eq(&self, other: &Self) -> bool {
        self.kind == other.kind
    }
}

impl PartialEq for Link {
    fn eq(&self, other: &Self) -> bool {
        self.op == other.op && self.operand == other.operand
    }
}
