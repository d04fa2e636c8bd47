//! `phalanx schema`.

use std::io::{self, Write};

use phalanx::project::{character_schema, scenario_schema};
use serde::Serialize;

use crate::failure::Failure;
use crate::options::Context;
use crate::output::{self, Report};

#[derive(clap::Args)]
pub struct Args {
    /// Which sort of file
    #[arg(value_enum, ignore_case = true, default_value = "character")]
    of: Sort,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Sort {
    Character,
    Scenario,
}

#[derive(Serialize)]
struct Schema(serde_json::Value);

pub fn run(args: &Args, context: &Context) -> Result<(), Failure> {
    let text = match args.of {
        Sort::Character => character_schema(),
        Sort::Scenario => scenario_schema(),
    };
    output::print(&Schema(serde_json::from_str(&text)?), context)
}

impl Report for Schema {
    fn write_text(&self, out: &mut dyn Write) -> io::Result<()> {
        writeln!(out, "{:#}", self.0)
    }
}
