//! The command line.

mod bench;
mod character;
mod clips;
mod demo;
mod drawing;
mod edit;
mod eval;
mod failure;
mod inspect;
mod nav;
mod options;
mod output;
mod pose;
mod project;
mod stepping;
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
    /// Write a character file to start from, beside a model
    New(project::new::Args),
    /// Report every error and warning in a character file or a scenario, and in all that it names
    Check(project::check::Args),
    /// Run a scenario, take up edits to its files, and time each stage
    Run(project::run::Args),
    /// Turn a character file or a scenario, and all that it names, into one file
    Bake(project::bake::Args),
    /// Draw the state machines of a character file or a scenario
    Machine(project::machine::Args),
    /// Print the JSON Schema of character files or of scenarios
    Schema(project::schema::Args),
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
    /// Edit a file of behaviour trees, or a character's tree, in the browser
    Edit(edit::Args),
    /// Measure this machine: a short report, or one workload in detail
    Bench(bench::Args),
}

impl Command {
    fn run(&self, context: &Context) -> Result<(), Failure> {
        match self {
            Self::Demo(args) => demo::run(args, context),
            Self::New(args) => project::new::run(args, context),
            Self::Check(args) => project::check::run(args, context),
            Self::Run(args) => project::run::run(args, context),
            Self::Bake(args) => project::bake::run(args, context),
            Self::Machine(args) => project::machine::run(args, context),
            Self::Schema(args) => project::schema::run(args, context),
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
