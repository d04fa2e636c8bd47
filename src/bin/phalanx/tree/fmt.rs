//! `phalanx tree fmt`.

use std::fs;
use std::io::{self, IsTerminal, Write};
use std::path::PathBuf;

use phalanx::formats::Document;
use serde::Serialize;

use super::{failure, print_diagnostics};
use crate::failure::Failure;
use crate::options::Context;
use crate::output::{self, Report, printable};

#[derive(clap::Args)]
pub struct Args {
    /// A BehaviorTree.CPP file, or a Groot2 project; its includes are not read
    file: PathBuf,
    /// Replace the file, atomically and in its own encoding, instead of printing it
    #[arg(long)]
    write: bool,
}

#[derive(Serialize)]
struct Formatted {
    /// Whether the file differs, or did, from its formatted self.
    changed: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    xml: Option<String>,
}

pub fn run(args: &Args, context: &Context) -> Result<(), Failure> {
    let original = Document::load(&args.file).map_err(|error| failure(&error))?;
    print_diagnostics(original.warnings());
    let document = original.indented().map_err(|error| failure(&error))?;
    let changed = fs::read(&args.file).map_or(true, |bytes| bytes != document.to_bytes());
    if args.write && changed {
        let refused = |cause| Failure::input(format!("cannot write {}: {cause}", original.name()));
        document.save(&args.file).map_err(refused)?;
    }
    output::print(&Formatted { changed, xml: (!args.write).then(|| document.to_string()) }, context)
}

impl Report for Formatted {
    fn write_text(&self, out: &mut dyn Write) -> io::Result<()> {
        let xml = self.xml.as_deref().unwrap_or_default();
        if !io::stdout().is_terminal() {
            return out.write_all(xml.as_bytes());
        }
        xml.lines().try_for_each(|line| writeln!(out, "{}", printable(&line.replace('\t', "    "))))
    }
}
