//! Counts of the skin workload.

use iai_callgrind::{library_benchmark, library_benchmark_group};

#[library_benchmark]
fn run() {}

library_benchmark_group!(name = skin_group; benchmarks = run);
