//! Values as attributes write them.

use crate::behavior::Status;
use crate::behavior::op::Equality;
use crate::blackboard::{Builtin, Text, Type, Value, with_builtin};
use crate::expr::syntax::{Number, parse_number};
use crate::expr::{Constants, TOLERANCE};

/// The variable that `{name}` stands for; `{=}` stands for the port's own name.
pub(crate) fn pointer<'a>(text: &'a str, port: &'a str) -> Option<&'a str> {
    let text = text.trim();
    match text.strip_prefix('{').and_then(|text| text.strip_suffix('}')).map(str::trim) {
        Some("=") => Some(port),
        // Braces around JSON are text.
        Some(name) => (!name.is_empty() && !name.contains(['"', '{'])).then_some(name),
        None => None,
    }
}

pub(crate) fn parse_bool(text: &str) -> Option<bool> {
    let is = |word: &str| text.trim().eq_ignore_ascii_case(word);
    (is("true") || is("1")).then_some(true).or((is("false") || is("0")).then_some(false))
}

pub(super) fn parse_status(text: &str) -> Option<Status> {
    let statuses = [
        ("SUCCESS", Status::Success),
        ("FAILURE", Status::Failure),
        ("RUNNING", Status::Running),
        ("SKIPPED", Status::Skipped),
    ];
    statuses
        .into_iter()
        .find_map(|(name, status)| text.trim().eq_ignore_ascii_case(name).then_some(status))
}

pub(super) fn number(text: &str) -> Option<Value> {
    Some(match parse_number(text)? {
        Number::Integer(integer) => Value::Integer(integer),
        Number::Real(real) => Value::Real(real),
    })
}

/// Text as a value that fits a variable of type `ty`. Components are separated by `;`, `,` or
/// spaces.
pub(crate) fn parse_item(text: &str, ty: Type) -> Option<Value> {
    let value = match ty.components() {
        None if ty == Type::Text => Value::Text(Text::new(text).ok()?),
        None if ty == Type::Bool => Value::Bool(parse_bool(text)?),
        None if ty == Type::Handle && text.trim().eq_ignore_ascii_case("none") => {
            Value::Handle(Default::default())
        }
        None => number(text).or_else(|| parse_bool(text).map(Value::Bool))?,
        Some(count) => {
            let mut parts = text
                .split(|c: char| c == ';' || c == ',' || c.is_whitespace())
                .filter(|part| !part.is_empty());
            let mut components = [0.0; 4];
            for component in &mut components[..count] {
                *component = number(parts.next()?)?.as_real()? as f32;
            }
            parts.next().is_none().then(|| Value::from_components(ty, components))?
        }
    };
    fits(&value, ty).then_some(value)
}

pub(super) fn fits(value: &Value, ty: Type) -> bool {
    with_builtin!(ty, T => T::from_value(value).is_some(), _ => false)
}

/// As [`parse_item`], but the text may also name a constant.
pub(super) fn parse_constant(text: &str, ty: Type, constants: &Constants) -> Option<Value> {
    constants
        .get(text.trim())
        .filter(|value| fits(value, ty))
        .cloned()
        .or_else(|| parse_item(text, ty))
}

/// A subtree's literal port: an integer if it reads as one, else a real, else a string.
pub(super) fn guess_type(text: &str) -> Type {
    number(text)
        .filter(|_| !matches!(text.trim(), "true" | "false"))
        .map_or(Type::Text, |value| value.ty())
}

/// Whether a `Switch` takes two values to be the same.
pub(in crate::behavior) fn equal(
    values: [&Value; 2],
    equality: Equality,
    constants: &Constants,
) -> bool {
    let meant = values.map(|value| match value {
        Value::Text(text) => constants.get(text.trim()).unwrap_or(value),
        _ => value,
    });
    let real = |value: &Value| {
        if let Value::Text(text) = value { number(text)?.as_real() } else { value.as_real() }
    };
    let as_numbers =
        || real(meant[0]).zip(real(meant[1])).is_some_and(|(a, b)| (a - b).abs() <= TOLERANCE);
    match (equality, meant) {
        (_, [a, b]) if a == b => true,
        (Equality::Textual, [Value::Text(_), Value::Text(_)]) => false,
        // A whole number is spelt with digits alone.
        (Equality::Textual, [Value::Text(text), other] | [other, Value::Text(text)])
            if other.ty() != Type::Bool && other.as_integer().is_some() =>
        {
            text.parse().ok() == other.as_integer()
        }
        _ => as_numbers(),
    }
}
