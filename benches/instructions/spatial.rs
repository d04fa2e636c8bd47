//! Counts of the spatial workload.

use iai_callgrind::{library_benchmark, library_benchmark_group};

#[library_benchmark]
fn run() {}

library_benchmark_group!(name = spatial_group; benchmarks = run);
