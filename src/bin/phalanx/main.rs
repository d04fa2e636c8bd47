//! The command line.

mod bench;
mod character;
mod clips;
mod demo;
mod edit;
mod eval;
mod failure;
mod inspect;
mod nav;
mod options;
mod output;
mod pose;
mod tree;

use std::process::ExitCode;

use clap::{Parser, Subcommand};

use failure::Failure;
use options::{Context, GlobalOptions};

/// Thinks for, moves and poses crowds of animated characters.
#[derive(Parser)]
#[command(version, after_help = "Exits with 0 on success, 1 for bad input and 2 for bad usage.")]
struct Cli {
    #[command(flatten)]
    options: GlobalOptions,
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Run a crowd that thinks and is posed, and time each stage
    Demo(demo::Args),
    /// Show a model's hierarchy, skins, clips and meshes
    Inspect(inspect::Args),
    /// Print a model's matrices at rest, or at a time in a clip
    Pose(pose::Args),
    /// Print the value of an expression
    Eval(eval::Args),
    /// Check, format and draw files of behaviour trees
    #[command(subcommand)]
    Tree(tree::Command),
    /// Try agents in a level
    #[command(subcommand)]
    Nav(nav::Command),
    /// Edit a file of behaviour trees in the browser
    Edit(edit::Args),
    /// Measure this machine: a short report, or one workload in detail
    Bench(bench::Args),
}

impl Command {
    fn run(&self, context: &Context) -> Result<(), Failure> {
        match self {
            Self::Demo(args) => demo::run(args, context),
            Self::Inspect(args) => inspect::run(args, context),
            Self::Pose(args) => pose::run(args, context),
            Self::Eval(args) => eval::run(args, context),
            Self::Tree(command) => tree::run(command, context),
            Self::Nav(command) => nav::run(command, context),
            Self::Edit(args) => edit::run(args, context),
            Self::Bench(args) => bench::run(args, context),
        }
    }
}

fn main() -> ExitCode {
    let Cli { options, command } = Cli::parse();
    match options.run(|context| command.run(context)) {
        Ok(()) => ExitCode::SUCCESS,
        Err(failure) => failure.report(),
    }
}
