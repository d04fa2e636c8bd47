//! The checks and the mutators of the fuzz targets.

pub mod level;
pub mod model;
pub mod mutate;
pub mod project;
pub mod snapshot;
pub mod tree;
pub mod world;

mod survey;

use std::sync::LazyLock;

use libfuzzer_sys::Corpus;
use phalanx::{Backend, Executor};
pub use survey::run;

/// The verdict on a file that is refused. Left to itself, a corpus fills with those, and little
/// time goes to what lies behind the parser.
fn refused(cause: impl ToString) -> Corpus {
    static KEEP: LazyLock<bool> = LazyLock::new(|| std::env::var_os("FUZZ_KEEP_REFUSED").is_some());
    assert!(!cause.to_string().is_empty());
    if *KEEP { Corpus::Keep } else { Corpus::Reject }
}

/// The portable back end, and the best one of this CPU.
fn two_executors() -> [Executor; 2] {
    let portable = Executor::serial().with_backend(Backend::Portable);
    [portable.expect("every CPU has it"), Executor::serial()]
}
