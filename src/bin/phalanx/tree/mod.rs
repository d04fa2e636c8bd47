//! `phalanx tree`: files of behaviour trees.

mod check;
mod fmt;
mod show;
mod trace;

pub use check::Finding;

use std::path::Path;

use phalanx::behavior::{Diagnostic, Severity, TreeError};
use phalanx::formats::TreeFiles;
use phalanx::world::AnimationNode;

use crate::failure::Failure;
use crate::options::Context;
use crate::output;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Report every error and warning in a file and its includes
    Check(check::Args),
    /// Print a file as indented, well-formed XML, with its comments and all that is unknown
    Fmt(fmt::Args),
    /// Draw the trees of a file and its includes
    Show(show::Args),
    /// Tick a file's main tree, with leaves that answer as you say
    Trace(trace::Args),
}

pub fn run(command: &Command, context: &Context) -> Result<(), Failure> {
    match command {
        Command::Check(args) => check::run(args, context),
        Command::Fmt(args) => fmt::run(args, context),
        Command::Show(args) => show::run(args, context),
        Command::Trace(args) => trace::run(args, context),
    }
}

/// Loads a file and its includes, and prints what is wrong with them.
pub fn load(path: &Path) -> Result<TreeFiles, Failure> {
    let files = TreeFiles::load(path).map_err(|error| failure(&error))?;
    print_diagnostics(files.warnings());
    Ok(files)
}

/// Prints all that `tree check` would find, for a command that goes on whatever that is.
pub fn print_findings(path: &Path) {
    match TreeFiles::load(path) {
        Ok(files) => {
            print_diagnostics(&[files.warnings(), &AnimationNode::check(files.trees())].concat())
        }
        Err(error) => print_diagnostics(error.diagnostics()),
    }
}

/// Prints all that an error holds. With `?` alone, its lines would be run together.
pub fn failure(error: &TreeError) -> Failure {
    print_diagnostics(error.diagnostics());
    failure_of(error.diagnostics())
}

pub fn failure_of(diagnostics: &[Diagnostic]) -> Failure {
    Failure::input(format!("found {}", counted(count(diagnostics, Severity::Error), "error")))
}

pub fn print_diagnostics(diagnostics: &[Diagnostic]) {
    for diagnostic in diagnostics {
        diagnostic.to_string().split('\n').for_each(output::message);
    }
}

pub fn count(diagnostics: &[Diagnostic], severity: Severity) -> usize {
    diagnostics.iter().filter(|found| found.severity() == severity).count()
}

pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
