//! The commands on character files and scenarios.

pub mod bake;
pub mod check;
pub mod machine;
pub mod new;
pub mod run;
pub mod schema;

use std::path::Path;

use phalanx::project::{Project, ProjectError};

use crate::failure::Failure;
use crate::options::Context;
use crate::tree::{failure_of, print_diagnostics};

/// Loads a file, and prints what is wrong with it.
fn load(file: &Path, context: &Context) -> Result<Project, Failure> {
    Project::load_with(file, &context.project()?).map_err(failure)
}

/// Prints all that an error holds.
pub fn failure(error: ProjectError) -> Failure {
    print_diagnostics(error.diagnostics());
    failure_of(error.diagnostics())
}

/// Refuses to write over a file that the project was read from.
fn spare_sources(watcher: &phalanx::project::ProjectWatcher, out: &Path) -> Result<(), Failure> {
    let is_source = |real| watcher.files().any(|it| it.canonicalize().is_ok_and(|it| it == real));
    match out.canonicalize().is_ok_and(is_source) {
        true => Err(crate::failure::about(out, "it is one of the files that were read")),
        false => Ok(()),
    }
}
