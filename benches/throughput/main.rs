//! Wall-clock throughput: `cargo bench --bench throughput`.

#![allow(missing_docs, reason = "the harness's macros make public items")]

mod expr;
mod pose;
mod scene;
mod skin;
mod spatial;
mod timer;
mod tree;
#[path = "../workloads/mod.rs"]
mod workloads;

criterion::criterion_group!(
    benches,
    expr::bench,
    pose::bench,
    scene::bench,
    skin::bench,
    spatial::bench,
    timer::bench,
    tree::bench
);
criterion::criterion_main!(benches);
