//! Counts of the timer workload, on 100,000 timers.

use iai_callgrind::{library_benchmark, library_benchmark_group};

use crate::workloads::timer::{Case, Timers};

fn timers(case: Case) -> Timers {
    Timers::new(case, 100_000)
}

// Returns the timers so that dropping them is not counted.
#[library_benchmark(setup = timers)]
#[bench::lifetime(Case::Lifetime)]
#[bench::reschedule(Case::Reschedule)]
#[bench::repeat(Case::Repeat)]
#[bench::jump(Case::Jump)]
fn run(mut timers: Timers) -> Timers {
    timers.run();
    timers
}

library_benchmark_group!(name = timer_group; benchmarks = run);
