//! Counts of the expression workload: one evaluation for 10,000 agents.

use iai_callgrind::{library_benchmark, library_benchmark_group};
use phalanx::{Backend, Executor};

use crate::workloads::expr::{ARITHMETIC, COMPARISON, Case, Population};

fn population((_, source): Case, backend: Backend) -> Population {
    Population::new(source, 10_000, Executor::serial().with_backend(backend).unwrap())
}

// Returns the population so that dropping it is not counted.
#[library_benchmark(setup = population)]
#[bench::comparison(COMPARISON, Executor::serial().backend())]
#[bench::comparison_portable(COMPARISON, Backend::Portable)]
#[bench::arithmetic(ARITHMETIC, Executor::serial().backend())]
#[bench::arithmetic_portable(ARITHMETIC, Backend::Portable)]
fn evaluate(mut population: Population) -> Population {
    population.evaluate();
    population
}

library_benchmark_group!(name = expr_group; benchmarks = evaluate);
