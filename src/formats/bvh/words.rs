//! The words of a BVH file.

use std::fmt::Display;

use crate::formats::error::quoted;
use crate::formats::{LoadError, text};

const LINE_ENDS: [char; 2] = ['\n', '\r'];
/// Each is a word, with or without space around it.
const MARKS: [char; 3] = ['{', '}', ':'];

/// A cursor over the text.
#[derive(Clone)]
pub(super) struct Words<'a> {
    text: &'a str,
    rest: &'a str,
}

impl<'a> Words<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { text, rest: text }
    }

    /// The next word, which is empty at the end of the file.
    pub fn word(&mut self) -> &'a str {
        let rest = self.rest.trim_start();
        if rest.is_empty() {
            return "";
        }
        let end = rest.find(|c: char| c.is_whitespace() || MARKS.contains(&c));
        let word;
        (word, self.rest) = rest.split_at(end.map_or(rest.len(), |end| end.max(1)));
        word
    }

    /// Passes the next word if it is `keyword`, in any case.
    pub fn accept(&mut self, keyword: &str) -> bool {
        let mut ahead = self.clone();
        let found = ahead.word().eq_ignore_ascii_case(keyword);
        if found {
            *self = ahead;
        }
        found
    }

    pub fn expect(&mut self, keyword: &str) -> Result<(), LoadError> {
        if self.accept(keyword) { Ok(()) } else { Err(self.unexpected(&quoted(keyword))) }
    }

    /// The next word, as `parse` reads it.
    pub fn parse<T>(
        &mut self,
        expected: &str,
        parse: impl FnOnce(&str) -> Option<T>,
    ) -> Result<T, LoadError> {
        let mut before = self.clone();
        parse(self.word()).ok_or_else(|| before.unexpected(expected))
    }

    /// A number that is finite as an `f32`. A writer's locale may have given it a decimal comma.
    pub fn number(&mut self) -> Result<f64, LoadError> {
        self.parse("a finite number", |word| {
            let number: f64 = word.parse().or_else(|_| word.replace(',', ".").parse()).ok()?;
            (number as f32).is_finite().then_some(number)
        })
    }

    pub fn count(&mut self) -> Result<usize, LoadError> {
        self.parse("a count", |word| word.parse().ok())
    }

    /// A name, which may have spaces, and the brace after it.
    pub fn name_and_brace(&mut self) -> Result<&'a str, LoadError> {
        let rest = self.rest.trim_start();
        let end = rest.find(|c| c == '{' || LINE_ENDS.contains(&c)).unwrap_or(rest.len());
        self.rest = &rest[end..];
        self.expect("{")?;
        Ok(rest[..end].trim_end())
    }

    /// Whether no more words are on this line.
    pub fn at_line_end(&self) -> bool {
        let next = self.rest.chars().find(|c| !c.is_whitespace() || LINE_ENDS.contains(c));
        next.is_none_or(|c| LINE_ENDS.contains(&c))
    }

    /// Whether no more words are in the file.
    pub fn at_end(&self) -> bool {
        self.rest.trim_start().is_empty()
    }

    /// The most words that may be left, as each follows a space.
    pub fn most_left(&self) -> usize {
        self.rest.len() / 2
    }

    /// The line of the last word.
    pub fn place(&self) -> String {
        format!("line {}", text::line_ends(&self.text[..self.text.len() - self.rest.len()]) + 1)
    }

    /// A fault at the last word.
    pub fn fault(&self, cause: impl Display) -> LoadError {
        LoadError::malformed(cause).at(self.place())
    }

    /// A fault at the next word.
    pub fn unexpected(&mut self, expected: &str) -> LoadError {
        match self.word() {
            "" => self.fault(format!("expected {expected}, but the file ends")),
            word => self.fault(format!("expected {expected}, but found {}", quoted(word))),
        }
    }
}
