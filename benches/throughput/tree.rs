//! Times of the tree workload.

use criterion::Criterion;

pub fn bench(_: &mut Criterion) {}
