//! Times of the spatial workload.

use criterion::Criterion;

pub fn bench(_: &mut Criterion) {}
