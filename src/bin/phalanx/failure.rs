//! Why a command stopped, and its exit code.

use std::error::Error;
use std::fmt::Display;
use std::process::ExitCode;

use crate::output;

/// Any error converts to one with `?`, as bad input.
pub struct Failure {
    message: String,
    code: u8,
}

impl Failure {
    /// A file or a value cannot be used.
    pub fn input(message: impl Display) -> Self {
        Self { message: message.to_string(), code: 1 }
    }

    /// The command line cannot be followed.
    pub fn usage(message: impl Display) -> Self {
        Self { message: message.to_string(), code: 2 }
    }

    pub fn report(self) -> ExitCode {
        output::message(format_args!("error: {}", self.message));
        ExitCode::from(self.code)
    }
}

impl<E: Error> From<E> for Failure {
    fn from(error: E) -> Self {
        Self::input(error)
    }
}
