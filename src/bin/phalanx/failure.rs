//! Why a command stopped, and its exit code.

use std::error::Error;
use std::fmt::Display;
use std::path::Path;
use std::process::ExitCode;

use crate::output;

/// Any error converts to one with `?`, as bad input.
pub struct Failure {
    /// Each is printed with its own control characters escaped.
    lines: Vec<String>,
    code: u8,
}

impl Failure {
    /// A file or a value cannot be used.
    pub fn input(message: impl Display) -> Self {
        Self { lines: vec![format!("error: {message}")], code: 1 }
    }

    /// The same, for a message whose lines belong apart, such as a script above a caret.
    pub fn input_in_lines(message: impl Display) -> Self {
        Self { lines: format!("error: {message}").lines().map(str::to_owned).collect(), code: 1 }
    }

    /// The command line cannot be followed.
    pub fn usage(message: impl Display) -> Self {
        Self { lines: vec![format!("error: {message}")], code: 2 }
    }

    pub fn report(self) -> ExitCode {
        self.lines.iter().for_each(output::message);
        ExitCode::from(self.code)
    }
}

/// A file cannot be used.
pub fn about(file: &Path, cause: impl Display) -> Failure {
    Failure::input(format!("{}: {cause}", file.display()))
}

impl<E: Error> From<E> for Failure {
    fn from(error: E) -> Self {
        Self::input(error)
    }
}
