//! `phalanx edit`.

use std::io::{self, Write};
use std::path::PathBuf;

use phalanx::inspector::{Editor, InspectorError, InspectorOptions};
use serde::Serialize;

use crate::failure::Failure;
use crate::options::Context;
use crate::output::{self, Report};

#[derive(clap::Args)]
pub struct Args {
    /// A BehaviorTree.CPP file or a Groot2 project, which is created if it is new; or a character file or a scenario, ending in .toml
    file: PathBuf,
    #[command(flatten)]
    page: PageArgs,
}

/// How a command serves its page.
#[derive(clap::Args)]
pub struct PageArgs {
    /// The page's port on 127.0.0.1 [default: a free one, the same for the same file if possible]
    #[arg(long)]
    port: Option<u16>,
    /// Only print the page's address
    #[arg(long)]
    no_browser: bool,
}

impl PageArgs {
    pub fn options(&self) -> InspectorOptions {
        InspectorOptions::default().with_port(self.port.unwrap_or(0)).with_browser(!self.no_browser)
    }
}

#[derive(Serialize)]
struct Serving<'a> {
    url: &'a str,
}

pub fn run(args: &Args, context: &Context) -> Result<(), Failure> {
    let is_project =
        args.file.extension().is_some_and(|suffix| suffix.eq_ignore_ascii_case("toml"));
    let editor = match is_project {
        true => Editor::open_project(&args.file, &context.project()?, &args.page.options()),
        false => Editor::open(&args.file, &args.page.options()),
    };
    let editor = editor.map_err(|error| match error {
        InspectorError::Project(error) => crate::project::failure(error),
        InspectorError::Tree(error) => {
            crate::tree::print_diagnostics(error.diagnostics());
            Failure::input(format_args!("cannot edit {}", args.file.display()))
        }
        error => error.into(),
    })?;
    if !is_project {
        crate::tree::print_findings(&args.file);
    }
    output::print(&Serving { url: editor.url() }, context)?;
    output::message(format_args!("Editing {}. Press Ctrl+C to stop.", args.file.display()));
    loop {
        std::thread::park();
    }
}

impl Report for Serving<'_> {
    fn write_text(&self, out: &mut dyn Write) -> io::Result<()> {
        writeln!(out, "{}", self.url)
    }
}
