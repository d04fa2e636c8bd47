//! Times of the tree workload. An element is one agent's tick.

use std::time::Instant;

use criterion::{Criterion, Throughput};
use phalanx::{Backend, Executor};

use crate::workloads::tree::{Guards, Style};

pub fn bench(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("tree");
    let mut case = |name: &str, count: usize, style, executor| {
        let mut guards = Guards::new(count, style, executor);
        group.throughput(Throughput::Elements(count as u64));
        group.bench_function(format!("guard/{name}/{count}"), |bencher| {
            bencher.iter_custom(|ticks| {
                let timed_tick = |_| {
                    guards.disturb();
                    let start = Instant::now();
                    guards.tick();
                    start.elapsed()
                };
                (0..ticks).map(timed_tick).sum()
            });
        });
    };
    for backend in Backend::available() {
        let executor = Executor::serial().with_backend(backend).unwrap();
        case(backend.name(), 100_000, Style::Masks, executor);
    }
    case("closures", 100_000, Style::Closures, Executor::serial());
    for count in [10_000, 100_000] {
        case("threads", count, Style::Masks, Executor::rayon());
    }
    group.finish();
}
