//! Times of the timer workload. An element is a timer.

use criterion::{Criterion, Throughput};

use crate::workloads::timer::{Case, Timers};

pub fn bench(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("timer");
    group.sample_size(20);
    for case in [Case::Lifetime, Case::Reschedule, Case::Repeat, Case::Jump] {
        for count in [10_000, 1_000_000] {
            let mut timers = None;
            group.throughput(Throughput::Elements(count as u64));
            group.bench_function(format!("{case:?}/{count}").to_lowercase(), |bencher| {
                let timers = timers.get_or_insert_with(|| Timers::new(case, count));
                bencher.iter(|| timers.run());
            });
        }
    }
    group.finish();
}
