//! Times of the scene workload. An element is one node that changes.

use std::time::Instant;

use criterion::{Criterion, Throughput};
use phalanx::Executor;

use crate::workloads::scene::{Moving, Shape};

pub fn bench(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("scene");
    for count in [100_000, 1_000_000] {
        for shape in Shape::ALL {
            let all: Vec<_> = (0..count).collect();
            let cases = [
                ("all", &all, count, Executor::serial()),
                ("all_threads", &all, count, Executor::rayon()),
                ("few", &shape.few(count), count / 100, Executor::serial()),
                ("none", &Vec::new(), 0, Executor::serial()),
            ];
            for (name, movers, changes, executor) in cases {
                let mut moving = None;
                group.throughput(Throughput::Elements(changes.max(1) as u64));
                group.bench_function(format!("{shape:?}/{name}/{count}"), |bencher| {
                    let moving = moving
                        .get_or_insert_with(|| Moving::new(shape, count, movers, executor.clone()));
                    let mut timed_update = |_| {
                        moving.disturb();
                        let start = Instant::now();
                        assert_eq!(moving.update(), changes);
                        start.elapsed()
                    };
                    bencher.iter_custom(|frames| (0..frames).map(&mut timed_update).sum());
                });
            }
        }
    }
    group.finish();
}
