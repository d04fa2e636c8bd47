//! Counts of the skin workload.

use iai_callgrind::{library_benchmark, library_benchmark_group};
use phalanx::{Backend, Executor};

use crate::workloads::skin::{Case, Workload};

/// On the best back end that Valgrind offers.
fn best(case: Case) -> Workload {
    Workload::new(case, Executor::serial().backend())
}

// The workload is returned so that dropping it is not counted.
#[library_benchmark]
#[bench::positions(best(Case::Positions))]
#[bench::normals(best(Case::Normals))]
#[bench::tangents(best(Case::Tangents))]
#[bench::morphed(best(Case::Morphed))]
#[bench::scattered(best(Case::Scattered))]
#[bench::normals_portable(Workload::new(Case::Normals, Backend::Portable))]
fn run(mut workload: Workload) -> Workload {
    workload.run();
    workload
}

library_benchmark_group!(name = skin_group; benchmarks = run);
