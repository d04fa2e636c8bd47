//! Giving each undeclared variable one type, from all that is stored in it.

use std::collections::BTreeMap;

use super::compile::{field_type, wrong_call};
use super::program::Names;
use super::syntax::{AssignOp, BinaryOp, Expr, ExprKind, Script, UnaryOp};
use super::{CompileError, Span};
use crate::blackboard::{Scope, Type};

/// What happens to a type on its way into a variable.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Flow {
    Copy,
    /// `+=`, `-=` or `*=`, which leave an integer one.
    Accumulate,
    /// It is another agent's, whose numbers are read as reals.
    Field,
    Arithmetic,
}

impl Flow {
    fn apply(self, ty: Type) -> Type {
        match self {
            Self::Copy | Self::Accumulate if ty.is_integer() => Type::I64,
            Self::Copy | Self::Field if ty == Type::Bool => ty,
            _ if ty.is_number() => Type::F64,
            _ => ty,
        }
    }
}

/// A name that the blackboard lacks.
pub(crate) struct Inferred {
    pub name: String,
    /// `None` if nothing of a known type is stored in it.
    pub ty: Option<Type>,
    /// Whether it is the target of a `:=`.
    pub defined: bool,
    /// Whether its type comes from a weak one.
    pub guessed: bool,
    /// Whether it is named as anything but another agent's field.
    is_own: bool,
    /// The variables that it is stored in.
    feeds: Vec<(usize, Flow)>,
}

/// Collects what scripts store where. Conflicts are not its concern: the compiler meets them.
#[derive(Default)]
pub(crate) struct Inference {
    variables: Vec<Inferred>,
    by_name: BTreeMap<String, usize>,
    /// Types for the variables that get no other.
    last_resorts: Vec<(usize, Type)>,
    /// The variables that are read as other agents' fields, and then stored.
    fields: Vec<usize>,
    /// The first call that no types would make right.
    wrong_call: Option<(Span, String)>,
}

/// A variable that an expression's value goes into.
type Target = Option<(usize, Flow)>;

impl Inference {
    pub fn add_script(&mut self, script: &Script, names: Names<'_>) {
        script.statements().iter().for_each(|statement| self.visit(statement, None, names));
    }

    /// The variables of one script, or an error that it has whatever their types.
    pub fn of_script(script: &Script, names: Names<'_>) -> Result<Vec<Inferred>, CompileError> {
        let mut inference = Self::default();
        inference.add_script(script, names);
        match inference.wrong_call.take() {
            Some((span, cause)) => Err(CompileError::new(script.source(), span, cause)),
            None => Ok(inference.solve().collect()),
        }
    }

    /// Notes that a port has this type. A `weak` one counts only if the variable gets no other.
    pub fn add_type(&mut self, name: &str, ty: Type, weak: bool) {
        let variable = self.undeclared(name.to_owned());
        if weak {
            self.last_resorts.push((variable, ty));
        } else {
            self.raise(variable, ty);
        }
    }

    /// The variables, in the order that they were first named.
    pub fn solve(mut self) -> impl Iterator<Item = Inferred> {
        self.spread();
        for field in std::mem::take(&mut self.fields) {
            let Inferred { ty, feeds, .. } = &mut self.variables[field];
            if ty.is_none() {
                for (target, _) in Vec::from_iter(feeds.extract_if(.., |it| it.1 >= Flow::Field)) {
                    self.raise(target, Type::F64);
                }
            }
        }
        self.spread();
        let certain: Vec<_> = self.variables.iter().map(|variable| variable.ty).collect();
        for &(variable, ty) in &self.last_resorts {
            self.variables[variable].ty.get_or_insert(ty);
        }
        self.spread();
        self.variables
            .into_iter()
            .zip(certain)
            .filter(|(variable, _)| variable.is_own)
            .map(|(variable, certain)| Inferred { guessed: variable.ty != certain, ..variable })
    }

    fn spread(&mut self) {
        // A type only rises, and at most three times, so this takes linear time.
        let mut changed: Vec<usize> = (0..self.variables.len()).collect();
        while let Some(source) = changed.pop() {
            let Some(ty) = self.variables[source].ty else { continue };
            for edge in 0..self.variables[source].feeds.len() {
                let (target, flow) = self.variables[source].feeds[edge];
                if self.raise(target, flow.apply(ty)) {
                    changed.push(target);
                }
            }
        }
    }

    fn raise(&mut self, variable: usize, stored: Type) -> bool {
        let known = &mut self.variables[variable].ty;
        let joined = match *known {
            Some(known) if known == stored || !known.is_number() => known,
            Some(known) if known.is_integer() && stored.is_integer() => Type::I64,
            Some(_) if stored.is_number() => Type::F64,
            _ => stored,
        };
        known.replace(joined) != Some(joined)
    }

    /// The type of a name that has one, or else its place among the undeclared.
    fn look_up(&mut self, name: &str, names: Names<'_>) -> Result<Type, usize> {
        if let Some(constant) = names.constants.get(name) {
            return Ok(constant.ty());
        }
        let name = (names.resolve)(name);
        if let Some(variable) = names.board.lookup(&name) {
            return Ok(names.board.ty(variable));
        }
        Err(self.undeclared(name))
    }

    fn undeclared(&mut self, name: String) -> usize {
        let variable = self.entry(name);
        self.variables[variable].is_own = true;
        variable
    }

    /// Another agent's field has the type of the reader's own variable of that name, if there is one.
    fn store_field(&mut self, name: &str, target: Target, names: Names<'_>) {
        let own = names.board.lookup(name).map(|variable| names.board.ty(variable));
        let is_known = own.is_some() || ["x", "y", "z", "w", "position", "facing"].contains(&name);
        match target {
            Some((variable, flow)) if !is_known => {
                let source = self.entry(name.to_owned());
                self.variables[source].feeds.push((variable, flow.max(Flow::Field)));
                self.fields.push(source);
            }
            _ if name.len() == 1 && "xyzw".contains(name) => self.store(Type::F64, target),
            _ => self.store(field_type(name, own), target),
        }
    }

    fn entry(&mut self, name: String) -> usize {
        *self.by_name.entry(name).or_insert_with_key(|name| {
            let name = name.clone();
            self.variables.push(Inferred {
                name,
                ty: None,
                defined: false,
                guessed: false,
                is_own: false,
                feeds: Vec::new(),
            });
            self.variables.len() - 1
        })
    }

    fn store(&mut self, ty: Type, target: Target) {
        if let Some((variable, flow)) = target {
            self.raise(variable, flow.apply(ty));
        }
    }

    fn visit(&mut self, expr: &Expr, target: Target, names: Names<'_>) {
        let computed = target.map(|(variable, _)| (variable, Flow::Arithmetic));
        let mut operands =
            |ty: Type, passing: Target, operands: &mut dyn Iterator<Item = &Expr>| {
                self.store(ty, target);
                operands.for_each(|operand| self.visit(operand, passing, names));
            };
        match expr.kind() {
            ExprKind::Integer(_) => self.store(Type::I64, target),
            ExprKind::Real(_) => self.store(Type::F64, target),
            ExprKind::Text(_) => self.store(Type::Text, target),
            ExprKind::Bool(_) => self.store(Type::Bool, target),
            ExprKind::Name(name) => match self.look_up(name, names) {
                Ok(ty) => self.store(ty, target),
                Err(variable) => self.variables[variable].feeds.extend(target),
            },
            ExprKind::Field { base, name } => {
                self.store_field(name, target, names);
                self.visit(base, None, names);
            }
            ExprKind::Call { function, arguments } => {
                let (ty, passing) = match function.as_str() {
                    "vec2" => (Type::Vec2, None),
                    "vec3" => (Type::Vec3, None),
                    "lerp" | "normalize" => (Type::F64, computed),
                    "alive" => (Type::Bool, None),
                    _ => (Type::F64, None),
                };
                operands(ty, passing, &mut arguments.iter());
                if self.wrong_call.is_none() {
                    self.wrong_call =
                        wrong_call(function, arguments.len()).map(|cause| (expr.span(), cause));
                }
            }
            ExprKind::Unary { op, operand } => {
                let ty = if *op == UnaryOp::Not { Type::Bool } else { Type::F64 };
                operands(
                    ty,
                    computed.filter(|_| *op == UnaryOp::Negate),
                    &mut [&**operand].into_iter(),
                );
            }
            ExprKind::Chain { first, rest } => {
                use BinaryOp::*;
                let (ty, passing) = match rest[0].op {
                    _ if rest.iter().any(|link| link.op == Concat) => (Type::Text, None),
                    Add | Subtract | Multiply | Divide => (Type::F64, computed),
                    BitAnd | BitOr | BitXor => (Type::F64, None),
                    _ => (Type::Bool, None),
                };
                let rest = rest.iter().map(|link| &link.operand);
                operands(ty, passing, &mut [&**first].into_iter().chain(rest));
            }
            ExprKind::Conditional { condition, then, otherwise } => {
                self.visit(condition, None, names);
                self.visit(then, target, names);
                self.visit(otherwise, target, names);
            }
            ExprKind::Assign { target: assigned, op, value } => {
                // The value of an assignment to a shared variable is its right side.
                if is_shared(assigned, names) {
                    return self.visit(value, target, names);
                }
                self.visit(assigned, target, names);
                let undeclared = match assigned.kind() {
                    ExprKind::Name(name) => self.look_up(name, names).err(),
                    _ => None,
                };
                let flow = match op {
                    AssignOp::Define | AssignOp::Set => Flow::Copy,
                    AssignOp::Divide => Flow::Arithmetic,
                    _ => Flow::Accumulate,
                };
                if let Some(variable) = undeclared {
                    self.variables[variable].defined |= *op == AssignOp::Define;
                }
                self.visit(value, undeclared.map(|variable| (variable, flow)), names);
            }
        }
    }
}

fn is_shared(assigned: &Expr, names: Names<'_>) -> bool {
    let ExprKind::Name(name) = assigned.kind() else { return false };
    let variable = names.board.lookup(&(names.resolve)(name));
    variable.is_some_and(|variable| names.board.scope(variable) != Scope::Agent)
}
