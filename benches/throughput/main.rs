//! Wall-clock throughput: `cargo bench --bench throughput`.

#![allow(missing_docs, reason = "the harness's macros make public items")]

mod pose;
mod skin;
mod timer;
mod tree;
#[path = "../workloads/mod.rs"]
mod workloads;

criterion::criterion_group!(benches, pose::bench, skin::bench, timer::bench, tree::bench);
criterion::criterion_main!(benches);
