//! Counts of the tree workload.

use iai_callgrind::{library_benchmark, library_benchmark_group};

#[library_benchmark]
fn run() {}

library_benchmark_group!(name = tree_group; benchmarks = run);
