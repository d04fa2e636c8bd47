//! Times of the expression workload. An element is one agent's evaluation.

use criterion::{Criterion, Throughput};
use phalanx::{Backend, Executor};

use crate::workloads::expr::{ARITHMETIC, COMPARISON, Population};

const AGENTS: usize = 100_000;

pub fn bench(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("expr");
    group.throughput(Throughput::Elements(AGENTS as u64));
    for (name, source) in [COMPARISON, ARITHMETIC] {
        let mut case = |variant: &str, executor| {
            let mut population = Population::new(source, AGENTS, executor);
            let id = format!("{name}/{variant}");
            group.bench_function(id, |bencher| bencher.iter(|| population.evaluate()));
        };
        for backend in Backend::available() {
            case(backend.name(), Executor::serial().with_backend(backend).unwrap());
        }
        case("threads", Executor::rayon());
    }
    group.finish();
}
