//! `phalanx bake`.

use std::io::{self, Write};
use std::path::PathBuf;

use phalanx::behavior::Severity;
use phalanx::formats::{check_replaceable, replace_file};
use phalanx::project::ProjectWatcher;
use serde::Serialize;

use crate::failure::{Failure, about};
use crate::options::Context;
use crate::output::{self, Report, printable};
use crate::tree::{count, counted, failure_of, print_diagnostics};

#[derive(clap::Args)]
pub struct Args {
    /// A character file or a scenario
    file: PathBuf,
    /// The file to write [default: FILE with the suffix .phx]
    #[arg(short, long, value_name = "OUT")]
    output: Option<PathBuf>,
}

#[derive(Serialize)]
struct Baked {
    file: String,
    kinds: usize,
    bytes: usize,
}

pub fn run(args: &Args, context: &Context) -> Result<(), Failure> {
    let out = args.output.clone().unwrap_or_else(|| args.file.with_extension("phx"));
    check_replaceable(&out).map_err(|cause| about(&out, cause))?;
    let mut watcher = ProjectWatcher::new(&args.file, &context.project()?);
    let project = watcher.load().map_err(super::failure)?;
    super::spare_sources(&watcher, &out)?;
    let diagnostics = project.check();
    print_diagnostics(&diagnostics);
    if count(&diagnostics, Severity::Error) > 0 {
        return Err(failure_of(&diagnostics));
    }
    let bytes = project.bake();
    replace_file(&out, &bytes).map_err(|cause| about(&out, cause))?;
    output::print(
        &Baked {
            file: out.display().to_string(),
            kinds: project.kinds().len(),
            bytes: bytes.len(),
        },
        context,
    )
}

impl Report for Baked {
    fn write_text(&self, out: &mut dyn Write) -> io::Result<()> {
        writeln!(
            out,
            "{}: {}, {} bytes",
            printable(&self.file),
            counted(self.kinds, "kind"),
            self.bytes
        )
    }
}
