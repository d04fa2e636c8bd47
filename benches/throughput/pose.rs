//! Times of the pose workload.

use criterion::Criterion;

pub fn bench(_: &mut Criterion) {}
