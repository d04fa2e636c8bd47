//! Counts of the tree workload: one tick of 10,000 guards.

use iai_callgrind::{library_benchmark, library_benchmark_group};
use phalanx::{Backend, Executor};

use crate::workloads::tree::{Guards, Style};

fn guards(style: Style, executor: Executor) -> Guards {
    Guards::new(10_000, style, executor)
}

// Returns the guards so that dropping them is not counted.
#[library_benchmark(setup = guards)]
#[bench::best(Style::Masks, Executor::serial())]
#[bench::portable(Style::Masks, Executor::serial().with_backend(Backend::Portable).unwrap())]
#[bench::closures(Style::Closures, Executor::serial())]
fn guard(mut guards: Guards) -> Guards {
    guards.tick();
    guards
}

library_benchmark_group!(name = tree_group; benchmarks = guard);
