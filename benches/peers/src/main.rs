//! Times phalanx against other libraries on the same work.

mod bevy;
mod contest;
mod crowd;
mod expr;
mod nav;
mod report;
mod scene;
mod settings;
mod skinning;
mod spatial;
mod timer;
mod tree;

use std::error::Error;
use std::io::{self, Write};
use std::process::ExitCode;

use clap::builder::PossibleValuesParser;
use clap::error::ErrorKind;
use clap::{CommandFactory, Parser};

use contest::Comparison;
use settings::Settings;

type Result<T> = std::result::Result<T, Box<dyn Error + Send + Sync>>;
type Group = fn(&Settings) -> Result<Vec<Comparison>>;

const GROUPS: &[(&str, Group)] = &[
    ("crowd", crowd::compare),
    ("expr", expr::compare),
    ("nav", nav::compare),
    ("scene", scene::compare),
    ("skinning", skinning::compare),
    ("spatial", spatial::compare),
    ("timer", timer::compare),
    ("tree", tree::compare),
];

/// Times phalanx against other libraries on the same work.
#[derive(Parser)]
struct Options {
    /// The groups to run [default: all]
    #[arg(value_name = "GROUP")]
    #[arg(value_parser = PossibleValuesParser::new(GROUPS.iter().map(|group| group.0)))]
    groups: Vec<String>,
    /// Print JSON instead of a table
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    settings: Settings,
}

fn main() -> ExitCode {
    let options = Options::parse();
    if let Some(conflict) = options.settings.conflict() {
        Options::command().error(ErrorKind::ArgumentConflict, conflict).exit();
    }
    match run(&options) {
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
            comparisons.extend(compare(&options.settings)?);
        }
    }
    let text = match options.json {
        true => report::json(&comparisons),
        false => report::text(&comparisons, &options.settings),
    };
    Ok(writeln!(io::stdout(), "{text}")?)
}
