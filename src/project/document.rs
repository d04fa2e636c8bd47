//! A TOML file, read into declarations with all its errors.

use std::fmt::Display;
use std::ops::Range;
use std::sync::Arc;

use serde::de::DeserializeOwned;
use toml::Spanned;
use toml::de::{DeTable, DeValue, Deserializer};

use super::decl::At;
use crate::Suggestion;
use crate::behavior::describe::Diagnostics;
use crate::behavior::{Diagnostic, Location, Severity};
use crate::formats::{NotText, decode_text, quoted};

pub(super) const MAX_BYTES: usize = 4 << 20;
/// Each error costs another pass over the file.
const MAX_ERRORS: usize = 100;

/// Serde's names for types, and a designer's.
const TYPES: [(&str, &str); 4] = [
    ("f32", "a number"),
    ("u8", "a whole number up to 255"),
    ("u32", "a whole number"),
    ("i32", "a whole number"),
];

/// Turns places in a file into lines.
#[derive(Clone, Debug)]
pub(super) struct Lines {
    file: Arc<str>,
    starts: Vec<usize>,
}

impl Lines {
    pub fn file(&self) -> &str {
        &self.file
    }

    pub fn notes<'a>(&'a self, found: &'a mut Diagnostics) -> Notes<'a> {
        Notes { lines: self, found }
    }
}

/// Where one file's errors go.
pub(super) struct Notes<'a> {
    lines: &'a Lines,
    pub found: &'a mut Diagnostics,
}

impl Notes<'_> {
    /// Notes an error at a byte of the text, or with none in the whole file.
    pub fn refuse<T>(&mut self, at: impl Into<Option<usize>>, cause: impl Display) -> Option<T> {
        self.note(Severity::Error, at.into(), cause);
        None
    }

    pub fn warn(&mut self, at: usize, cause: impl Display) {
        self.note(Severity::Warning, Some(at), cause);
    }

    fn note(&mut self, severity: Severity, at: Option<usize>, cause: impl Display) {
        let line = at.map_or(0, |at| self.lines.starts.partition_point(|&it| it <= at));
        self.found.push(Diagnostic::new(
            severity,
            Some(&Location::new(self.lines.file.clone(), line)),
            cause,
        ));
    }

    pub fn check<T>(&mut self, at: usize, result: Result<T, impl Display>) -> Option<T> {
        result.map_or_else(|cause| self.refuse(at, cause), Some)
    }

    pub fn require(&mut self, at: usize, holds: bool, cause: &str) -> Option<()> {
        self.check(at, holds.then_some(()).ok_or(cause))
    }

    /// The index of a name among those of some sort of thing.
    pub fn find<'n>(
        &mut self,
        what: &str,
        name: &At<impl AsRef<str>>,
        known: impl Iterator<Item = &'n str> + Clone,
    ) -> Option<usize> {
        let wanted = name.value.as_ref();
        known.clone().position(|it| it == wanted).or_else(|| {
            let is_listed = self.found.error_count() < MAX_ERRORS;
            let nearest = Suggestion::among(wanted, known.take_while(|_| is_listed));
            self.refuse(name.offset, format_args!("there is no {what} {}{nearest}", quoted(wanted)))
        })
    }
}

/// A file's text, with LF for every end of a line.
pub(super) struct Document {
    pub lines: Lines,
    text: String,
}

impl Document {
    pub fn new(file: &str, bytes: &[u8], found: &mut Diagnostics) -> Option<Self> {
        let text = match bytes.len() {
            0..=MAX_BYTES => decode_text(bytes, encoding_rs::UTF_8),
            _ => Err(NotText {
                line: 0,
                cause: format!("it is past the limit of {} MiB", MAX_BYTES >> 20),
            }),
        };
        let text = match text {
            Ok((text, _)) => text.replace("\r\n", "\n").replace('\r', "\n"),
            Err(NotText { line, cause }) => {
                found.push(Diagnostic::new(
                    Severity::Error,
                    Some(&Location::new(file, line)),
                    cause,
                ));
                return None;
            }
        };
        let starts =
            [0].into_iter().chain(text.match_indices('\n').map(|(at, _)| at + 1)).collect();
        Some(Self { lines: Lines { file: file.into(), starts }, text })
    }

    /// Its keys and values, unless its syntax is wrong.
    pub fn parse(&self, found: &mut Diagnostics) -> Option<Spanned<DeTable<'_>>> {
        let ((table, errors), mut notes) =
            (DeTable::parse_recoverable(&self.text), self.lines.notes(found));
        let mut line_end = None;
        for error in errors.iter().take(MAX_ERRORS) {
            let at = error.span().map_or(0, |span| span.start);
            let rest = self.text.get(at..).unwrap_or_default();
            // One slip makes several errors in its line.
            let end = at + rest.find('\n').unwrap_or(rest.len());
            if line_end.replace(end) != Some(end) {
                let line = &self.text
                    [self.text.get(..at).and_then(|it| it.rfind('\n')).map_or(0, |it| it + 1)..end];
                // All errors after that one would be false too.
                if !error.message().contains("duplicate") && DeTable::parse(line).is_ok() {
                    return notes.refuse(
                        at,
                        format_args!(
                            "{}; a bracket or a quote above may be unclosed",
                            error.message()
                        ),
                    );
                }
                notes.refuse::<()>(at, format_args!("{}{}", error.message(), hint(line)));
            }
        }
        errors.is_empty().then_some(table)
    }

    /// Reads a table of at most so many values. Each key that is refused is noted and left out, so that the rest is still read.
    pub fn read<T: DeserializeOwned>(
        &self,
        mut table: Spanned<DeTable<'_>>,
        most: usize,
        found: &mut Diagnostics,
    ) -> Option<T> {
        let (mut notes, mut excused) = (self.lines.notes(found), Vec::new());
        if table.get_ref().values().map(count_values).sum::<usize>() > most {
            return notes.refuse(None, format_args!("it has more values than the limit of {most}"));
        }
        for _ in 0..MAX_ERRORS {
            let error = match T::deserialize(Deserializer::from(table.clone())) {
                Ok(declaration) => return Some(declaration),
                Err(error) => error,
            };
            let span = error.span().unwrap_or_default();
            let key = remove_from_table(table.get_mut(), &span);
            // Serde names things in backquotes: first the key, and then those that it knows.
            let mut names = error.message().split('`').skip(1).step_by(2);
            let (message, first) = (error.message(), names.next().unwrap_or_default());
            if message.starts_with("unknown field") {
                let nearest = Suggestion::among(first, names);
                notes.refuse::<()>(
                    span.start,
                    format_args!("there is no key {} here{nearest}", quoted(first)),
                );
                excused.extend(nearest.name().map(str::to_owned));
            } else if !message.starts_with("missing field") {
                let message = TYPES.iter().fold(message.to_owned(), |text, (rust, plain)| {
                    text.replace(&format!("expected {rust}"), &format!("expected {plain}"))
                });
                notes.refuse::<()>(
                    span.start,
                    format_args!("{}: {message}", quoted(key.as_deref().unwrap_or_default())),
                );
                excused.extend(key.clone());
            } else if !excused.iter().any(|key| key == first) {
                notes.refuse::<()>(span.start, format_args!("the key `{first}` is missing"));
            }
            key?;
        }
        notes.refuse(None, format_args!("it has more errors than the {MAX_ERRORS} that are listed"))
    }
}

/// The end of a message, for the slips that do not show.
fn hint(line: &str) -> &'static str {
    if line.contains(['“', '”', '‘', '’']) {
        "; the line has curly quotes"
    } else if line.contains(|c: char| {
        (c.is_whitespace() && !c.is_ascii()) || matches!(c, '\u{200B}' | '\u{FEFF}')
    }) {
        "; the line has an invisible character, such as a no-break space"
    } else if line.contains('\\') {
        "; write paths with `/`"
    } else {
        ""
    }
}

fn count_values(value: &Spanned<DeValue<'_>>) -> usize {
    1 + match value.get_ref() {
        DeValue::Table(table) => table.values().map(count_values).sum(),
        DeValue::Array(array) => array.iter().map(count_values).sum(),
        _ => 0,
    }
}

/// Removes the innermost entry whose key or value has this span, and returns its key.
fn remove_from_table(table: &mut DeTable<'_>, span: &Range<usize>) -> Option<String> {
    let mut found = None;
    for (key, value) in table.iter_mut() {
        if let Some(inner) = remove_from_value(key.get_ref(), value.get_mut(), span) {
            return Some(inner);
        }
        let is_item = |array: &toml::de::DeArray<'_>| array.iter().any(|item| item.span() == *span);
        if [key.span(), value.span()].contains(span)
            || value.get_ref().as_array().is_some_and(is_item)
        {
            found = Some(key.clone());
        }
    }
    let key = found?;
    table.remove(&key);
    Some(key.into_inner().into_owned())
}

/// An array loses only tables. Without any other item it would mean something else.
fn remove_from_value(key: &str, value: &mut DeValue<'_>, span: &Range<usize>) -> Option<String> {
    match value {
        DeValue::Table(table) => remove_from_table(table, span),
        DeValue::Array(array) => {
            let inner =
                array.iter_mut().find_map(|item| remove_from_value(key, item.get_mut(), span));
            inner.or_else(|| {
                let at = array
                    .iter()
                    .position(|item| item.span() == *span && item.get_ref().is_table())?;
                let items =
                    std::mem::replace(array, toml::de::DeArray::new()).into_iter().enumerate();
                *array = items.filter(|it| it.0 != at).map(|it| it.1).collect();
                Some(key.to_owned())
            })
        }
        _ => None,
    }
}
