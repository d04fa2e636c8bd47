//! The options that every command takes.

use std::path::Path;

use clap::ValueEnum;
use clap::builder::RangedU64ValueParser;
use phalanx::animation::BakeOptions;
use phalanx::formats::{LoadOptions, Model};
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
    #[command(flatten)]
    tolerances: Tolerances,
}

#[derive(clap::Args)]
struct Tolerances {
    /// How far a clip may put a joint from its place, in the model's units; more gives smaller
    /// clips [default: 0.0001 for every 2 of the model's size]
    #[arg(long, global = true, value_name = "METRES", value_parser = tolerance)]
    tolerance: Option<f32>,
    /// How far a joint's basis vector may be off, as a part of its length [default: twice the
    /// number given for --tolerance, or else 0.0005]
    #[arg(long, global = true, value_name = "PART", value_parser = tolerance)]
    basis_tolerance: Option<f32>,
}

fn tolerance(text: &str) -> Result<f32, &'static str> {
    let number = text.parse().ok().filter(|number: &f32| number.is_finite() && *number > 0.0);
    number.ok_or("it must be a finite number above 0")
}

impl Tolerances {
    fn bake_options(&self) -> BakeOptions {
        let mut options = BakeOptions::default();
        if let Some(distance) = self.tolerance {
            options = options
                .with_position_tolerance(distance)
                .with_basis_tolerance((2.0 * distance).min(f32::MAX));
        }
        self.basis_tolerance.into_iter().fold(options, BakeOptions::with_basis_tolerance)
    }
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
    pub bake: BakeOptions,
}

impl Context {
    /// Loads a model, and bakes its clips to the chosen tolerances.
    pub fn load(&self, file: &Path) -> Result<Model, Failure> {
        Ok(Model::load_with(file, &LoadOptions::default().with_bake(self.bake.clone()))?)
    }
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
        let context = Context { json: self.json, executor, bake: self.tolerances.bake_options() };
        if serial {
            return command(&context);
        }
        let pool = rayon::ThreadPoolBuilder::new().num_threads(self.threads.unwrap_or(0)).build();
        let pool =
            pool.map_err(|error| Failure::input(format!("cannot start threads: {error}")))?;
        pool.install(|| command(&context))
    }
}
