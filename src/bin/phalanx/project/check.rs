//! `phalanx check`.

use std::io::{self, Write};
use std::path::PathBuf;

use phalanx::behavior::Severity;
use phalanx::project::{DeclaredKind, Project};
use serde::Serialize;

use crate::failure::Failure;
use crate::options::Context;
use crate::output::{self, Report, Table, printable};
use crate::tree::{Finding, count, counted, failure_of, print_diagnostics};

#[derive(clap::Args)]
pub struct Args {
    /// A character file, a scenario or a baked file
    file: PathBuf,
}

#[derive(Serialize)]
struct Checked<'a> {
    file: String,
    kinds: Vec<Kind<'a>>,
    errors: usize,
    warnings: usize,
    diagnostics: Vec<Finding<'a>>,
}

#[derive(Serialize)]
struct Kind<'a> {
    name: &'a str,
    joints: usize,
    clips: usize,
    clip_bytes: usize,
    states: usize,
}

pub fn run(args: &Args, context: &Context) -> Result<(), Failure> {
    let project = Project::load_with(&args.file, &context.project()?);
    let diagnostics =
        project.as_ref().map_or_else(|error| error.diagnostics().to_vec(), Project::check);
    print_diagnostics(&diagnostics);
    let checked = Checked {
        file: args.file.display().to_string(),
        kinds: project.iter().flat_map(Project::kinds).map(kind).collect(),
        errors: count(&diagnostics, Severity::Error),
        warnings: count(&diagnostics, Severity::Warning),
        diagnostics: diagnostics.iter().map(Finding::new).collect(),
    };
    if checked.errors == 0 || context.json {
        output::print(&checked, context)?;
    }
    if checked.errors == 0 { Ok(()) } else { Err(failure_of(&diagnostics)) }
}

fn kind(kind: &DeclaredKind) -> Kind<'_> {
    Kind {
        name: kind.name(),
        joints: kind.skeleton().joint_count(),
        clips: kind.clips().len(),
        clip_bytes: kind.clips().iter().map(|clip| clip.bytes()).sum(),
        states: kind.controller().machines.iter().map(|machine| machine.states.len()).sum(),
    }
}

impl Report for Checked<'_> {
    fn write_text(&self, out: &mut dyn Write) -> io::Result<()> {
        let (kinds, warnings) =
            (counted(self.kinds.len(), "kind"), counted(self.warnings, "warning"));
        writeln!(out, "{}: {kinds}, no errors, {warnings}", printable(&self.file))?;
        let mut table = Table::new(["kind", ">joints", ">clips", ">their bytes", ">states"]);
        self.kinds.iter().for_each(|it| {
            table.row([&it.name, &it.joints, &it.clips, &it.clip_bytes, &it.states])
        });
        table.write(out)
    }
}
