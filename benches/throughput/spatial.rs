//! Times of the spatial workload. An element is one point, box or ray.

use criterion::{Criterion, Throughput};
use phalanx::Executor;

use crate::workloads::spatial::{Layout, Throng, Work};

pub fn bench(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("spatial");
    group.sample_size(10);
    let serial = Work::ALL.map(|work| (work, "", Executor::serial()));
    let threads = [(Work::IndexAndNeighbours, "_threads", Executor::rayon())];
    for count in [100_000, 1_000_000] {
        group.throughput(Throughput::Elements(count as u64));
        for layout in Layout::ALL {
            // In 3D, only the work that the peers do too.
            let wanted = |work| layout.is_flat() || matches!(work, Work::IndexAndNeighbours);
            for (work, suffix, executor) in serial.iter().chain(&threads).filter(|c| wanted(c.0)) {
                let mut throng = None;
                group.bench_function(format!("{layout:?}/{work:?}{suffix}/{count}"), |bencher| {
                    let throng = throng
                        .get_or_insert_with(|| Throng::new(layout, count, *work, executor.clone()));
                    bencher.iter(|| throng.run(*work));
                });
            }
        }
    }
    group.finish();
}
