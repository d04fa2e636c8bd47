//! Times phalanx against other libraries on the same work.

mod contest;
mod expr;
mod report;
mod scene;
mod skinning;
mod spatial;
mod timer;
mod tree;

use std::error::Error;
use std::io::{self, Write};
use std::process::ExitCode;

use clap::Parser;
use clap::builder::PossibleValuesParser;

use contest::Comparison;

type Result<T> = std::result::Result<T, Box<dyn Error>>;
type Group = fn() -> Result<Vec<Comparison>>;

const GROUPS: &[(&str, Group)] = &[
    ("expr", expr::compare),
    ("scene", scene::compare),
    ("skinning", skinning::compare),
    ("spatial", spatial::compare),
    ("timer", timer::compare),
    ("tree", tree::compare),
];

/// Times phalanx against other libraries on the same work, on one thread.
#[derive(Parser)]
struct Options {
    /// The groups to run [default: all]
    #[arg(value_name = "GROUP")]
    #[arg(value_parser = PossibleValuesParser::new(GROUPS.iter().map(|group| group.0)))]
    groups: Vec<String>,
    /// Print JSON instead of a table
    #[arg(long)]
    json: bool,
}

fn main() -> ExitCode {
    match run(&Options::parse()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}

fn run(options: &Options) -> Result<()> {
    if cfg!(debug_assertions) {
        eprintln!("warning: these times mean nothing without --release");
    }
    let mut comparisons = Vec::new();
    for (name, compare) in GROUPS {
        if options.groups.is_empty() || options.groups.iter().any(|group| group == name) {
            comparisons.extend(compare()?);
        }
    }
    let format = if options.json { report::json } else { report::table };
    Ok(writeln!(io::stdout(), "{}", format(&comparisons))?)
}
