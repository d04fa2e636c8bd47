//! Variables' values, to and from the page's text.

use serde::{Serialize, Serializer};

use super::Refusable;
use super::frame::ShownVariable;
use crate::Handle;
use crate::behavior::parse_item;
use crate::blackboard::{Blackboard, Text, Type, Value};
use crate::expr::syntax::Script;
use crate::expr::{Constants, Program, excerpt};

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Reading {
    Unset,
    /// Of a type of the user's, or a `u64` that no [`Value`] holds.
    Opaque,
    /// Apart, so that it is printed with no more digits than it has.
    Single(f32),
    Value(Value),
}

impl Reading {
    pub fn new(board: &Blackboard, shown: &ShownVariable, agent: Handle) -> Self {
        if !board.is_set(shown.variable, agent).unwrap_or(false) {
            return Self::Unset;
        }
        match shown.editable.then(|| board.value(shown.variable, agent)) {
            Some(Ok(Value::Real(real))) if board.ty(shown.variable) == Type::F32 => {
                Self::Single(real as f32)
            }
            Some(Ok(value)) => Self::Value(value),
            _ => Self::Opaque,
        }
    }

    /// Whether they are equal, or are NaNs that are shown alike.
    pub fn is_like(&self, other: &Self) -> bool {
        self == other || format!("{self:?}") == format!("{other:?}")
    }
}

impl Serialize for Reading {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Unset => to.serialize_none(),
            Self::Opaque => to.serialize_str("…"),
            Self::Single(real) if *real == 0.0 || (1e-6..1e21).contains(&real.abs()) => {
                to.collect_str(real)
            }
            Self::Single(real) => to.collect_str(&format_args!("{real:e}")),
            Self::Value(Value::Text(text)) => {
                let quote = if text.contains('\'') { '"' } else { '\'' };
                to.collect_str(&format_args!("{quote}{text}{quote}"))
            }
            Self::Value(Value::Handle(Handle::NONE)) => to.serialize_str("none"),
            Self::Value(value) => to.collect_str(value),
        }
    }
}

/// Reads a value as it is shown, as an attribute has it, or as an expression of constants. A handle
/// is the label of one of the `living`.
pub(super) fn parse(
    text: &str,
    ty: Type,
    constants: &Constants,
    mut living: impl Iterator<Item = Handle>,
) -> Refusable<Value> {
    let word = text.trim();
    let between = |open: &str, close| word.strip_prefix(open)?.strip_suffix(close);
    let value = match ty {
        Type::Text => {
            let inside = between("'", '\'').or(between("\"", '"'));
            Some(Value::Text(Text::new(inside.unwrap_or(text))?))
        }
        Type::Handle => parse_item(word, ty).or_else(|| {
            let row = word.rsplit(':').next()?.split('v').next()?.parse().ok();
            living
                .find(|one| Some(one.row()) == row && format!("{one:?}") == word)
                .map(Value::Handle)
        }),
        _ => parse_item(between(&format!("{ty}("), ')').unwrap_or(word), ty)
            .or_else(|| (ty.is_number() && word == "inf").then_some(Value::Real(f64::INFINITY)))
            .or_else(|| constant(word, constants)),
    };
    Ok(value.ok_or_else(|| format!("`{}` is no {ty}", excerpt(word)))?)
}

fn constant(code: &str, constants: &Constants) -> Option<Value> {
    let program =
        Program::compile_with(&Script::parse(code).ok()?, &mut Blackboard::new(), constants);
    program.ok()?.constant().cloned()
}
