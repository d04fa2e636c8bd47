//! Times of the pose workload. An element is one joint of one character.

use criterion::{Criterion, Throughput};
use phalanx::{Backend, Executor};

use crate::workloads::pose::{Playing, Walkers};

pub fn bench(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("pose");
    let mut case = |name: &str, count, playing, executor| {
        let mut walkers = Walkers::new(count, playing, executor);
        group.throughput(Throughput::Elements(walkers.frame() as u64));
        group.bench_function(format!("{playing:?}/{name}/{count}"), |b| b.iter(|| walkers.frame()));
    };
    for backend in Backend::available() {
        for playing in [Playing::OneClip, Playing::TwoClips, Playing::AnyTwoClips] {
            case(
                backend.name(),
                10_000,
                playing,
                Executor::serial().with_backend(backend).unwrap(),
            );
        }
    }
    for count in [1, 10, 100, 1_000, 10_000, 100_000] {
        case("threads", count, Playing::TwoClips, Executor::rayon());
    }
    group.finish();
}
