//! Numbers as text: the literals of a script, and strings that are read as numbers.

use super::lexer::is_space;

/// The value of a numeric literal.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Number {
    Integer(i64),
    Real(f64),
}

/// Why text is no literal.
pub(super) enum BadNumber {
    Malformed,
    TooLarge,
}

/// Reads a literal with an optional sign, or `true` or `false`, between any white space. Does not
/// allocate.
pub(crate) fn parse_number(text: &str) -> Option<Number> {
    let text = text.trim_matches(is_space);
    let negative = text.starts_with('-');
    match text {
        "true" => Some(Number::Real(1.0)),
        "false" => Some(Number::Real(0.0)),
        _ => literal(text.strip_prefix(['-', '+']).unwrap_or(text), negative).ok(),
    }
}

/// Reads all of `text` as a literal without a sign.
pub(super) fn literal(text: &str, negative: bool) -> Result<Number, BadNumber> {
    let integer = |digits, radix| {
        let magnitude = i128::from_str_radix(digits, radix).ok()?;
        i64::try_from(if negative { -magnitude } else { magnitude }).ok().map(Number::Integer)
    };
    if let Some(digits) = hex_digits(text) {
        if digits.is_empty() || !digits.bytes().all(|byte| byte.is_ascii_hexdigit()) {
            return Err(BadNumber::Malformed);
        }
        return integer(digits, 16).ok_or(BadNumber::TooLarge);
    }
    // The standard parsers also take signs, `inf` and `nan`.
    if !text.starts_with(|first: char| first.is_ascii_digit() || first == '.') {
        return Err(BadNumber::Malformed);
    }
    if let Some(number) = integer(text, 10) {
        return Ok(number);
    }
    match text.parse::<f64>() {
        Ok(real) if real.is_finite() => Ok(Number::Real(if negative { -real } else { real })),
        Ok(_) => Err(BadNumber::TooLarge),
        Err(_) => Err(BadNumber::Malformed),
    }
}

/// What follows `0x`, if `text` starts with that.
pub(super) fn hex_digits(text: &str) -> Option<&str> {
    text.strip_prefix("0x").or_else(|| text.strip_prefix("0X"))
}
