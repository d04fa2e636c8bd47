//! The options that every command takes.

use clap::ValueEnum;
use clap::builder::RangedU64ValueParser;
use phalanx::{Backend, Executor};

use crate::failure::Failure;

const MAX_THREADS: u64 = 1024;

#[derive(clap::Args)]
#[command(next_help_heading = "Global options")]
pub struct GlobalOptions {
    /// Print the result as JSON
    #[arg(long, global = true)]
    json: bool,
    /// Threads for batched work [default: one for each core]
    #[arg(long, global = true, value_name = "N")]
    #[arg(value_parser = RangedU64ValueParser::<usize>::new().range(1..=MAX_THREADS))]
    threads: Option<usize>,
    /// The instruction set for batched work; all give the same bits
    #[arg(long, global = true, value_enum, ignore_case = true, default_value = "auto")]
    backend: BackendChoice,
}

#[derive(Clone, Copy, ValueEnum)]
enum BackendChoice {
    Auto,
    Portable,
    Avx2,
    Avx512,
}

/// What the global options mean for a command.
pub struct Context {
    pub json: bool,
    pub executor: Executor,
}

impl GlobalOptions {
    /// Runs a command inside a pool of the chosen size, or with no pool for `--threads 1`.
    pub fn run(
        &self,
        command: impl FnOnce(&Context) -> Result<(), Failure> + Send,
    ) -> Result<(), Failure> {
        let serial = self.threads == Some(1);
        let executor = if serial { Executor::serial() } else { Executor::rayon() };
        let backend = match self.backend {
            BackendChoice::Auto => executor.backend(),
            BackendChoice::Portable => Backend::Portable,
            BackendChoice::Avx2 => Backend::Avx2,
            BackendChoice::Avx512 => Backend::Avx512,
        };
        let executor = executor.with_backend(backend).map_err(Failure::usage)?;
        let context = Context { json: self.json, executor };
        if serial {
            return command(&context);
        }
        let pool = rayon::ThreadPoolBuilder::new().num_threads(self.threads.unwrap_or(0)).build();
        let pool =
            pool.map_err(|error| Failure::input(format!("cannot start threads: {error}")))?;
        pool.install(|| command(&context))
    }
}
