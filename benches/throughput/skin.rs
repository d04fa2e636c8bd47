//! Times of the skin workload.

use criterion::Criterion;

pub fn bench(_: &mut Criterion) {}
