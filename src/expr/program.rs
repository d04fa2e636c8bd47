//! A compiled script.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::bytecode::{Op, Place, RegisterCounts, Test};
use super::compile::Compiler;
use super::infer::Inference;
use super::syntax::Script;
use super::{CompileError, Fault, Span};
use crate::blackboard::{Blackboard, Field, Schema, Type, Value, VariableOptions};

/// Names that stand for values in scripts, such as the members of an enum.
#[derive(Clone, Debug, Default)]
pub struct Constants(Arc<BTreeMap<String, Value>>);

impl Constants {
    /// None.
    pub fn new() -> Self {
        Self::default()
    }

    /// The same with one more, or with a new value for one.
    #[must_use]
    pub fn with(mut self, name: &str, value: impl Into<Value>) -> Self {
        Arc::make_mut(&mut self.0).insert(name.to_owned(), value.into());
        self
    }

    /// A constant's value.
    pub fn get(&self, name: &str) -> Option<&Value> {
        self.0.get(name)
    }

    pub(crate) fn names(&self) -> impl Iterator<Item = &str> {
        self.0.keys().map(String::as_str)
    }
}

/// What the names in a script mean.
#[derive(Clone, Copy)]
pub(crate) struct Names<'a> {
    pub board: &'a Blackboard,
    pub constants: &'a Constants,
    /// From a variable's name in the script to its name on the blackboard.
    pub resolve: &'a dyn Fn(&str) -> String,
}

/// What a script's value is wanted for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Usage {
    Value,
    /// Nothing: only its assignments matter.
    Effect,
    Condition,
    /// It is converted as if stored in a variable of this type.
    As(Type),
}

/// A script that has been checked against a blackboard and compiled to bytecode. An
/// [`Evaluator`](super::Evaluator) runs it.
///
/// It stays valid as agents and variables are added, and for any blackboard that was given the
/// same variables in the same order.
///
/// ```
/// use phalanx::blackboard::{Blackboard, Value};
/// use phalanx::expr::{Evaluator, Program};
///
/// let mut board = Blackboard::new();
/// board.add("hp", 20.0_f32)?;
/// let agent = board.spawn();
/// let is_hurt = Program::compile("hp < 30", &mut board)?;
/// assert_eq!(Evaluator::new().eval(&is_hurt, &mut board, agent)?, Value::Bool(true));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct Program {
    pub(super) source: String,
    pub(super) ops: Vec<Op>,
    pub(super) result: Place,
    pub(super) constant: Option<Value>,
    pub(crate) registers: RegisterCounts,
    pub(super) schema: Schema,
}

impl Program {
    /// Parses and compiles a script. It changes the blackboard only to add the variables that the
    /// script creates with `:=`, and not at all if it fails.
    ///
    /// # Errors
    /// It has an error of syntax or of type, names no variable, or is past a limit.
    pub fn compile(source: &str, board: &mut Blackboard) -> Result<Self, CompileError> {
        Self::compile_with(&Script::parse(source)?, board, &Constants::new())
    }

    /// As [`Program::compile`], for a parsed script that may use constants.
    ///
    /// # Errors
    /// It has an error of type, names no variable, or is past a limit.
    pub fn compile_with(
        script: &Script,
        board: &mut Blackboard,
        constants: &Constants,
    ) -> Result<Self, CompileError> {
        let resolve = |name: &str| name.strip_prefix('@').unwrap_or(name).to_owned();
        let mut inference = Inference::default();
        inference.add_script(script, Names { board, constants, resolve: &resolve });
        board.transaction(|board| {
            for inferred in inference.solve().filter(|inferred| inferred.defined) {
                // One whose type is unknown is left for the compiler to report, in its place.
                let Some(ty) = inferred.ty.filter(|ty| !matches!(ty, Type::Other(_))) else {
                    continue;
                };
                let added =
                    board.add_dynamic(&inferred.name, ty, None, VariableOptions::default().unset());
                added
                    .map_err(|error| CompileError::new(script.source(), Span::default(), error))?;
            }
            Self::link(script, Names { board, constants, resolve: &resolve }, Usage::Value)
        })
    }

    /// Compiles a script whose variables all exist.
    pub(crate) fn link(
        script: &Script,
        names: Names<'_>,
        usage: Usage,
    ) -> Result<Self, CompileError> {
        let _floats = crate::simd::StandardFloats::enter();
        Compiler::compile(script, names, usage)
    }

    /// The script's text.
    pub fn source(&self) -> &str {
        &self.source
    }

    /// The type of its value: `bool`, `i64`, `f64`, a string, a vector, a rotation or a handle.
    pub fn ty(&self) -> Type {
        self.result.ty()
    }

    /// Its value, if the whole script was folded to a constant.
    pub fn constant(&self) -> Option<&Value> {
        self.constant.as_ref()
    }

    /// The cause of one of its faults, with the line, the column and a caret under the place.
    pub fn explain(&self, fault: &Fault) -> String {
        CompileError::new(&self.source, fault.span, fault.kind).to_string()
    }

    /// What it reads of other agents.
    pub(crate) fn fields(&self) -> impl Iterator<Item = Field> {
        self.ops
            .iter()
            .filter_map(|op| if let Op::Field { field, .. } = op { Some(*field) } else { None })
    }

    /// The program, if it is nothing but one test of columns.
    #[inline]
    pub(crate) fn as_test(&self) -> Option<&Test> {
        match &self.ops[..] {
            [Op::Test { test, .. }] => Some(test),
            _ => None,
        }
    }
}
