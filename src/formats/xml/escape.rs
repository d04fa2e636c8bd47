//! The characters of XML: which it allows, and how it spells the rest.

use std::borrow::Cow;

pub fn is_space(c: char) -> bool {
    matches!(c, ' ' | '\t' | '\n' | '\r')
}

/// Whether XML can hold it at all, even as a reference.
pub fn is_allowed(c: char) -> bool {
    is_space(c) || c >= ' ' && !matches!(c, '\u{FFFE}' | '\u{FFFF}')
}

/// The length in bytes of the name that the text starts with; 0 if it starts with none.
pub fn name_length(text: &str) -> usize {
    let starts = |c: char| {
        c.is_ascii_alphabetic()
            || matches!(c as u32, 0x3A | 0x5F | 0xC0..=0xD6 | 0xD8..=0xF6 | 0xF8..=0x2FF
                | 0x370..=0x37D | 0x37F..=0x1FFF | 0x200C | 0x200D | 0x2070..=0x218F
                | 0x2C00..=0x2FEF | 0x3001..=0xD7FF | 0xF900..=0xFDCF | 0xFDF0..=0xFFFD
                | 0x10000..=0xEFFFF)
    };
    let continues = |c: char| {
        starts(c) || matches!(c, '-' | '.' | '0'..='9' | '·' | '\u{300}'..='\u{36F}' | '‿' | '⁀')
    };
    if text.starts_with(starts) { text.find(|c| !continues(c)).unwrap_or(text.len()) } else { 0 }
}

pub fn is_name(text: &str) -> bool {
    !text.is_empty() && name_length(text) == text.len()
}

/// The character and length of the reference that the text starts with. Any other `&` is itself.
fn reference(text: &str) -> Option<(char, usize)> {
    let body = text.strip_prefix('&')?;
    let length = body.find(|c: char| !c.is_ascii_alphanumeric() && c != '#')?;
    let found = match body[..length].strip_prefix('#') {
        Some(number) => {
            let (digits, radix) = number.strip_prefix('x').map_or((number, 10), |hex| (hex, 16));
            char::from_u32(u32::from_str_radix(digits, radix).ok()?).filter(|&c| is_allowed(c))?
        }
        None => match &body[..length] {
            "amp" => '&',
            "lt" => '<',
            "gt" => '>',
            "quot" => '"',
            "apos" => '\'',
            _ => return None,
        },
    };
    body[length..].starts_with(';').then_some((found, length + 2))
}

/// What an attribute's text means. As in BehaviorTree.CPP, line ends do not become spaces.
pub fn resolve(mut raw: &str) -> Cow<'_, str> {
    let mut resolved = String::new();
    while let Some(at) = raw.find(['&', '\r']) {
        let (found, length) = match &raw.as_bytes()[at..] {
            [b'\r', b'\n', ..] => ('\n', 2),
            [b'\r', ..] => ('\n', 1),
            _ => reference(&raw[at..]).unwrap_or(('&', 1)),
        };
        resolved.push_str(&raw[..at]);
        resolved.push(found);
        raw = &raw[at + length..];
    }
    if resolved.is_empty() { Cow::Borrowed(raw) } else { Cow::Owned(resolved + raw) }
}

/// Copies a file's text or attribute value, and escapes each `&` and `<` that it left bare.
pub fn push_repaired(out: &mut String, raw: &str) {
    for (at, c) in raw.char_indices() {
        match c {
            '&' if reference(&raw[at..]).is_none() => out.push_str("&amp;"),
            '<' => out.push_str("&lt;"),
            _ => out.push(c),
        }
    }
}

/// Spells a value for double quotes, so that every reader gets it back.
pub fn push_value(out: &mut String, value: &str) {
    for c in value.chars() {
        match c {
            '&' => out.push_str("&amp;"),
            '<' => out.push_str("&lt;"),
            '>' => out.push_str("&gt;"),
            '"' => out.push_str("&quot;"),
            '\t' | '\n' | '\r' => out.push_str(&format!("&#{};", u32::from(c))),
            _ => out.push(c),
        }
    }
}

/// Writes a comment. It may not hold `--` or end with `-`, so those get a space.
pub fn push_comment(out: &mut String, body: &str) {
    out.push_str("<!--");
    for (at, c) in body.char_indices() {
        out.push(c);
        if c == '-' && matches!(body.as_bytes().get(at + 1), None | Some(b'-')) {
            out.push(' ');
        }
    }
    out.push_str("-->");
}
