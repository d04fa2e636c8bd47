//! Faults in an expression's text, and where they are.

use std::fmt;
use std::ops::Range;

use unicode_width::UnicodeWidthStr;

/// How many characters of a long line are shown on each side of an error's start.
const CONTEXT: usize = 60;

/// A range of bytes in an expression's text.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Span {
    pub(crate) start: u32,
    pub(crate) end: u32,
}

impl Span {
    pub(crate) fn of(bytes: Range<usize>) -> Self {
        Self { start: bytes.start as u32, end: bytes.end as u32 }
    }

    /// The bytes.
    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}

/// An expression has bad syntax or types, or passes a limit. It prints as three lines:
///
/// ```text
/// line 1, column 6: expected a value, found `&&`
///   hp < && armed
///        ^^
/// ```
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("line {}, column {}: {}\n{}", .0.line, .0.column, .0.message, .0.snippet)]
pub struct CompileError(Box<Details>);

#[derive(Clone, Debug, PartialEq, Eq)]
struct Details {
    message: String,
    span: Span,
    line: usize,
    column: usize,
    snippet: String,
}

impl CompileError {
    pub(crate) fn new(source: &str, span: Span, message: impl fmt::Display) -> Self {
        let boundary = |at| (0..=at).rev().find(|&at| source.is_char_boundary(at)).unwrap_or(0);
        let (start, end) = (boundary(span.range().start), boundary(span.range().end));
        let (head, tail) = source.split_at(start);
        let line = 1 + head.matches(is_line_break).count() - head.matches("\r\n").count();
        let before = head.rsplit(is_line_break).next().unwrap_or_default();
        let before = before.trim_start_matches('\u{FEFF}');
        let after = tail.split(is_line_break).next().unwrap_or_default();
        Self(Box::new(Details {
            message: message.to_string(),
            span: Span::of(start..end),
            line,
            column: 1 + before.chars().count(),
            snippet: snippet(before, after, end.saturating_sub(start)),
        }))
    }

    /// What is wrong, without the place.
    pub fn message(&self) -> &str {
        &self.0.message
    }

    /// The text at fault.
    pub fn span(&self) -> Span {
        self.0.span
    }

    /// The line on which that text starts, from 1.
    pub fn line(&self) -> usize {
        self.0.line
    }

    /// The column in which it starts, in characters and from 1.
    pub fn column(&self) -> usize {
        self.0.column
    }
}

fn is_line_break(c: char) -> bool {
    matches!(c, '\n' | '\r' | '\u{85}' | '\u{2028}' | '\u{2029}')
}

/// The line `before` + `after`, and below it carets under the first `marked` bytes of `after`.
fn snippet(before: &str, after: &str, marked: usize) -> String {
    let from = before.char_indices().nth_back(CONTEXT - 1).map_or(0, |(at, _)| at);
    let to = after.char_indices().nth(CONTEXT).map_or(after.len(), |(at, _)| at);
    let ellipsis = |cut| if cut { "..." } else { "" };
    let left = format!("  {}{}", ellipsis(from > 0), printable(&before[from..]));
    let right = printable(&after[..to]) + ellipsis(to < after.len());
    let carets = printable(&after[..marked.min(to)]).width().max(1);
    format!("{left}{right}\n{}{}", " ".repeat(left.width()), "^".repeat(carets))
}

/// The start of a token, fit to be quoted in a message of one line.
pub(crate) fn excerpt(text: &str) -> String {
    match text.char_indices().nth(CONTEXT) {
        Some((cut, _)) => printable(&text[..cut]) + "...",
        None => printable(text),
    }
}

/// Replaces the characters that would move a terminal's cursor or turn the line round.
fn printable(text: &str) -> String {
    let replace = |c: char| match c {
        _ if c == '\t' || is_line_break(c) => ' ',
        '\u{202A}'..='\u{202E}' | '\u{2066}'..='\u{2069}' => char::REPLACEMENT_CHARACTER,
        _ if c.is_control() => char::REPLACEMENT_CHARACTER,
        _ => c,
    };
    text.chars().map(replace).collect()
}
