//! `phalanx tree check`.

use std::io::{self, Write};
use std::path::PathBuf;

use phalanx::behavior::{Diagnostic, Location, Severity};
use phalanx::formats::{Document, TreeFiles};
use phalanx::world::AnimationNode;
use serde::Serialize;

use super::{count, counted, failure_of, print_diagnostics};
use crate::failure::Failure;
use crate::options::Context;
use crate::output::{self, Report, Table, printable};

#[derive(clap::Args)]
pub struct Args {
    /// A BehaviorTree.CPP file, or a Groot2 project
    file: PathBuf,
}

#[derive(Serialize)]
struct Checked<'a> {
    file: String,
    /// Those of the file itself, not of its includes.
    trees: Vec<Tree>,
    errors: usize,
    warnings: usize,
    diagnostics: Vec<Finding<'a>>,
}

#[derive(Serialize)]
struct Tree {
    /// Empty if the file gives it none.
    id: String,
    /// Its elements; a subtree counts as one.
    nodes: usize,
}

#[derive(Serialize)]
pub struct Finding<'a> {
    severity: &'static str,
    file: Option<&'a str>,
    line: Option<usize>,
    message: &'a str,
}

pub fn run(args: &Args, context: &Context) -> Result<(), Failure> {
    let (mut diagnostics, trees) = match TreeFiles::load(&args.file) {
        Ok(files) => (
            [files.warnings(), &AnimationNode::check(files.trees())].concat(),
            files.documents().last().map(trees_of),
        ),
        Err(error) => {
            (error.diagnostics().to_vec(), Document::load(&args.file).ok().as_ref().map(trees_of))
        }
    };
    diagnostics.sort();
    print_diagnostics(&diagnostics);
    let checked = Checked {
        file: args.file.display().to_string(),
        trees: trees.unwrap_or_default(),
        errors: count(&diagnostics, Severity::Error),
        warnings: count(&diagnostics, Severity::Warning),
        diagnostics: diagnostics.iter().map(Finding::new).collect(),
    };
    if checked.errors == 0 || context.json {
        output::print(&checked, context)?;
    }
    if checked.errors == 0 { Ok(()) } else { Err(failure_of(&diagnostics)) }
}

fn trees_of(document: &Document) -> Vec<Tree> {
    let elements = document.root().children().filter(|child| child.name() == "BehaviorTree");
    let trees = elements.map(|tree| Tree {
        id: tree.attribute("ID").unwrap_or_default().into_owned(),
        nodes: tree.descendants().count() - 1,
    });
    trees.collect()
}

impl<'a> Finding<'a> {
    pub fn new(diagnostic: &'a Diagnostic) -> Self {
        Self {
            severity: if diagnostic.severity() == Severity::Error { "error" } else { "warning" },
            file: diagnostic.location().map(Location::file),
            line: diagnostic.location().map(Location::line).filter(|&line| line > 0),
            message: diagnostic.message(),
        }
    }
}

impl Report for Checked<'_> {
    fn write_text(&self, out: &mut dyn Write) -> io::Result<()> {
        let (trees, warnings) =
            (counted(self.trees.len(), "tree"), counted(self.warnings, "warning"));
        writeln!(out, "{}: {trees}, no errors, {warnings}", printable(&self.file))?;
        let mut table = Table::new(["tree", ">nodes"]);
        self.trees.iter().for_each(|tree| table.row([&tree.id, &tree.nodes]));
        table.write(out)
    }
}
