//! The type rules of `docs/expressions.md`, as plainly as they can be written.

use phalanx::blackboard::{Blackboard, Scope, Type, Variable};
use phalanx::expr::Constants;
use phalanx::expr::syntax::{AssignOp, BinaryOp, Expr, ExprKind, UnaryOp};

use Type::{Bool, F64, Handle, I64, Quat, Text, Vec2, Vec3, Vec4};

/// What the names in a script mean.
#[derive(Clone, Copy)]
pub struct Names<'a> {
    pub board: &'a Blackboard,
    pub constants: &'a Constants,
}

/// The type that a variable's value has in an expression.
pub fn widened(ty: Type) -> Type {
    use Type::{F32, I8, I16, I32, U8, U16, U32, U64};
    match ty {
        I8 | I16 | I32 | U8 | U16 | U32 | U64 => I64,
        F32 => F64,
        other => other,
    }
}

pub fn is_number(ty: Type) -> bool {
    matches!(ty, Bool | I64 | F64)
}

fn is_vector(ty: Type) -> bool {
    matches!(ty, Vec2 | Vec3 | Vec4 | Quat)
}

fn is_condition(ty: Type) -> bool {
    is_number(ty) || ty == Handle
}

pub fn is_comparison(op: BinaryOp) -> bool {
    ["==", "!=", "<", "<=", ">", ">="].contains(&op.symbol())
}

/// The operator of `+=` and its kin.
pub fn operator_of(op: AssignOp) -> Option<BinaryOp> {
    match op {
        AssignOp::Add => Some(BinaryOp::Add),
        AssignOp::Subtract => Some(BinaryOp::Subtract),
        AssignOp::Multiply => Some(BinaryOp::Multiply),
        AssignOp::Divide => Some(BinaryOp::Divide),
        _ => None,
    }
}

pub fn component(name: &str) -> Option<usize> {
    ["x", "y", "z", "w"].iter().position(|&known| known == name)
}

impl Names<'_> {
    /// The variable of a name, unless a constant hides it.
    pub fn variable(self, name: &str) -> Option<Variable> {
        let hidden = self.constants.get(name).is_some();
        self.board.find(name.trim_start_matches('@')).ok().filter(|_| !hidden)
    }

    /// `None` if the expression is ill-typed.
    pub fn type_of(self, expr: &Expr) -> Option<Type> {
        match expr.kind() {
            ExprKind::Integer(_) => Some(I64),
            ExprKind::Real(_) => Some(F64),
            ExprKind::Bool(_) => Some(Bool),
            ExprKind::Text(text) => (text.len() <= 4096).then_some(Text),
            ExprKind::Name(name) => match self.constants.get(name) {
                Some(value) => Some(value.ty()),
                None => Some(widened(self.board.ty(self.variable(name)?)))
                    .filter(|ty| !matches!(ty, Type::Other(_))),
            },
            ExprKind::Field { base, name } if self.type_of(base)? == Handle => {
                Some(match self.board.find(name).map(|own| widened(self.board.ty(own))) {
                    Ok(I64 | Type::Other(_)) | Err(_) => F64,
                    Ok(ty) => ty,
                })
            }
            ExprKind::Field { base, name } => match (self.type_of(base)?, component(name)?) {
                (Vec2, 0..2) | (Vec3, 0..3) | (Vec4 | Quat, _) => Some(F64),
                _ => None,
            },
            ExprKind::Call { function, arguments } => {
                let types = arguments.iter().map(|argument| self.type_of(argument));
                call(function, &types.collect::<Option<Vec<_>>>()?)
            }
            ExprKind::Unary { op, operand } => match (op, self.type_of(operand)?) {
                (UnaryOp::Not, ty) => is_condition(ty).then_some(Bool),
                (UnaryOp::Negate, ty) if is_vector(ty) => Some(ty),
                (_, ty) => is_number(ty).then_some(F64),
            },
            ExprKind::Chain { first, rest } => {
                let (mut left, mut result) = (self.type_of(first)?, Bool);
                for link in rest {
                    let right = self.type_of(&link.operand)?;
                    result = binary(left, link.op, right)?;
                    left = if is_comparison(link.op) { right } else { result };
                }
                Some(result)
            }
            ExprKind::Conditional { condition, then, otherwise } => {
                self.type_of(condition).filter(|&ty| is_condition(ty))?;
                common(self.type_of(then)?, self.type_of(otherwise)?)
            }
            ExprKind::Assign { target, op, value } => self.assignment(target, *op, value),
            other => panic!("no rule for {other:?}"),
        }
    }

    /// The variable that an assignment changes, and the component if it is only one.
    pub fn target(self, target: &Expr) -> Option<(Variable, Option<usize>)> {
        match target.kind() {
            ExprKind::Name(name) => Some((self.variable(name)?, None)),
            ExprKind::Field { base, .. } if self.type_of(base)? == Handle => None,
            ExprKind::Field { base, name } => Some((self.target(base)?.0, Some(component(name)?))),
            _ => None,
        }
    }

    fn assignment(self, target: &Expr, op: AssignOp, value: &Expr) -> Option<Type> {
        let (variable, component) = self.target(target)?;
        let (held, right) = (self.type_of(target)?, self.type_of(value)?);
        let stored = operator_of(op).map_or(Some(right), |op| binary(held, op, right))?;
        let fits = stored == held || is_number(held) && (is_number(stored) || stored == Text);
        match self.board.scope(variable) {
            Scope::Agent => fits.then_some(held),
            _ => (fits && component.is_none()).then_some(right),
        }
    }
}

/// The type that holds values of two types.
pub fn common(a: Type, b: Type) -> Option<Type> {
    if a == b { Some(a) } else { (is_number(a) && is_number(b)).then_some(F64) }
}

fn binary(left: Type, op: BinaryOp, right: Type) -> Option<Type> {
    let both = |rule: fn(Type) -> bool| rule(left) && rule(right);
    let scalars = both(|ty| is_number(ty) || ty == Text);
    match op.symbol() {
        "&&" | "||" => both(is_condition).then_some(Bool),
        "==" | "!=" => (scalars || left == right).then_some(Bool),
        "<" | "<=" | ">" | ">=" => scalars.then_some(Bool),
        ".." => (scalars && !both(is_number)).then_some(Text),
        _ if both(is_number) => Some(F64),
        "+" if both(|ty| ty == Text) => Some(Text),
        "+" | "-" if is_vector(left) && left == right => Some(left),
        "*" | "/" if is_vector(left) && is_number(right) => Some(left),
        "*" if is_number(left) && is_vector(right) => Some(right),
        _ => None,
    }
}

fn call(function: &str, arguments: &[Type]) -> Option<Type> {
    let numbers = arguments.iter().all(|&ty| is_number(ty));
    match (function, arguments) {
        ("length", &[v]) => is_vector(v).then_some(F64),
        ("normalize", &[v]) => is_vector(v).then_some(v),
        ("alive", [Handle]) => Some(Bool),
        ("distance" | "dot", &[a, b]) => (is_vector(a) && a == b).then_some(F64),
        ("lerp", &[a, b, t]) if is_vector(a) => (a == b && is_number(t)).then_some(a),
        _ if !numbers => None,
        ("vec2", [_, _]) => Some(Vec2),
        ("vec3", [_, _, _]) => Some(Vec3),
        ("random", [])
        | ("abs" | "sqrt" | "floor" | "ceil" | "round" | "sin" | "cos", [_])
        | ("pow" | "atan2" | "random", [_, _])
        | ("clamp" | "lerp", [_, _, _])
        | ("min" | "max", [_, _, ..]) => Some(F64),
        _ => None,
    }
}
