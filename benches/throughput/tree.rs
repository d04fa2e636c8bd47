//! Times of the tree workload. An element is one agent's tick.

use std::time::Instant;

use criterion::{Criterion, Throughput};
use phalanx::demo::BenchTree;
use phalanx::{Backend, Executor};

use crate::workloads::tree::ready;

pub fn bench(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("tree");
    let mut case = |tree, name: &str, count: usize, executor| {
        let (mut bench, executor) = ready(tree, count, executor);
        group.throughput(Throughput::Elements(count as u64));
        group.bench_function(format!("{tree:?}/{name}/{count}"), |bencher| {
            bencher.iter_custom(|ticks| {
                let timed_tick = |_| {
                    bench.disturb();
                    let start = Instant::now();
                    bench.tick(&executor).unwrap();
                    start.elapsed()
                };
                (0..ticks).map(timed_tick).sum()
            });
        });
    };
    for tree in [BenchTree::Guard, BenchTree::Combat] {
        for backend in Backend::available() {
            case(tree, backend.name(), 100_000, Executor::serial().with_backend(backend).unwrap());
        }
        for count in [10_000, 100_000] {
            case(tree, "threads", count, Executor::rayon());
        }
    }
    group.finish();
}
