//! Counts of the pose workload.

use iai_callgrind::{library_benchmark, library_benchmark_group};

#[library_benchmark]
fn run() {}

library_benchmark_group!(name = pose_group; benchmarks = run);
