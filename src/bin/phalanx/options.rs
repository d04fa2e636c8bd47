//! The options that every command takes.

use std::path::{Path, PathBuf};

use clap::ValueEnum;
use clap::builder::RangedU64ValueParser;
use phalanx::animation::BakeOptions;
use phalanx::formats::{LoadOptions, Model};
use phalanx::math::Quat;
use phalanx::project::ProjectOptions;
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
    #[command(flatten)]
    loading: Loading,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Options for model files")]
struct Loading {
    /// Multiply every length of a model; 0.01 turns centimetres into metres
    #[arg(long, global = true, value_name = "FACTOR", value_parser = positive)]
    scale: Option<f32>,
    /// Turn a model about Y, from Z towards X; 180 suits one that faces backwards
    #[arg(long, global = true, value_name = "DEGREES", allow_negative_numbers = true)]
    turn: Option<f32>,
    /// Let a model or a character file name files anywhere below this folder [default: only below its own]
    #[arg(long, global = true, value_name = "FOLDER")]
    allow_folder: Option<PathBuf>,
    /// The most memory for a model's files and all that is made from them [default: by their size,
    /// up to 4 GiB]
    #[arg(long, global = true, value_name = "BYTES")]
    max_bytes: Option<usize>,
}

impl Loading {
    fn options(&self) -> LoadOptions {
        let turn = self.turn.map(|degrees| Quat::from_rotation_y(degrees.to_radians()));
        let options = self.scale.into_iter().fold(LoadOptions::default(), LoadOptions::with_scale);
        let options = turn.into_iter().fold(options, LoadOptions::with_turn);
        let options = self.allow_folder.iter().fold(options, LoadOptions::with_allowed_folder);
        self.max_bytes.into_iter().fold(options, LoadOptions::with_max_bytes)
    }
}

#[derive(clap::Args)]
struct Tolerances {
    /// How far a clip may put a joint from its place, in the model's units; more gives smaller
    /// clips [default: 0.0001 for every 2 of the model's size]
    #[arg(long, global = true, value_name = "DISTANCE", value_parser = positive)]
    tolerance: Option<f32>,
    /// How far a joint's basis vector may be off, as a part of its length [default: --tolerance
    /// over a quarter of the model's size, or else 0.0005]
    #[arg(long, global = true, value_name = "PART", value_parser = positive)]
    basis_tolerance: Option<f32>,
}

pub fn positive(text: &str) -> Result<f32, &'static str> {
    let number = text.parse().ok().filter(|number: &f32| number.is_finite() && *number > 0.0);
    number.ok_or("it must be a finite number above 0")
}

impl Tolerances {
    fn bake_options(&self) -> BakeOptions {
        let options =
            self.tolerance.into_iter().fold(BakeOptions::default(), BakeOptions::with_tolerance);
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
    /// They bake with `bake`.
    pub loading: LoadOptions,
    pub flags: ModelFlags,
    allowed_folder: Option<PathBuf>,
}

/// The options for models that were given.
#[derive(Clone, Copy)]
pub struct ModelFlags {
    pub scale: Option<f32>,
    pub turn: Option<f32>,
    pub tolerance: Option<f32>,
    has_others: bool,
}

impl Context {
    /// Options for character files and scenarios, which say themselves how their models are read.
    pub fn project(&self) -> Result<ProjectOptions, Failure> {
        let ModelFlags { scale, turn, tolerance, has_others } = self.flags;
        if has_others || scale.or(turn).or(tolerance).is_some() {
            return Err(Failure::usage(
                "a character file has its own `scale`, `turn` and `tolerance`, and takes no options for models",
            ));
        }
        let options = ProjectOptions::default().with_executor(&self.executor);
        Ok(self.allowed_folder.iter().fold(options, ProjectOptions::with_allowed_folder))
    }

    /// Loads a model, and bakes its clips to the chosen tolerances.
    pub fn load(&self, file: &Path) -> Result<Model, Failure> {
        Ok(Model::load_with(file, &self.loading)?)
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
        let bake = self.tolerances.bake_options();
        let loading = self.loading.options().with_bake(bake.clone());
        let (Loading { scale, turn, max_bytes, .. }, Tolerances { tolerance, basis_tolerance }) =
            (&self.loading, &self.tolerances);
        let flags = ModelFlags {
            scale: *scale,
            turn: *turn,
            tolerance: *tolerance,
            has_others: max_bytes.is_some() || basis_tolerance.is_some(),
        };
        let context = Context {
            json: self.json,
            executor,
            bake,
            loading,
            flags,
            allowed_folder: self.loading.allow_folder.clone(),
        };
        if serial {
            return command(&context);
        }
        let pool = rayon::ThreadPoolBuilder::new().num_threads(self.threads.unwrap_or(0)).build();
        let pool =
            pool.map_err(|error| Failure::input(format!("cannot start threads: {error}")))?;
        pool.install(|| command(&context))
    }
}
