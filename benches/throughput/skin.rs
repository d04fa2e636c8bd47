//! Times of the skin workload. An element is a vertex.

use criterion::{Criterion, Throughput};
use phalanx::Backend;

use crate::workloads::skin::{Case, Workload};

pub fn bench(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("skin");
    for case in [Case::Positions, Case::Normals, Case::Tangents, Case::Morphed, Case::Scattered] {
        for backend in Backend::available() {
            let mut workload = Workload::new(case, backend);
            group.throughput(Throughput::Elements(workload.run() as u64));
            let name = format!("{case:?}/{backend}").to_lowercase();
            group.bench_function(name, |bencher| bencher.iter(|| workload.run()));
        }
    }
    group.finish();
}
