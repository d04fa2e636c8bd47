//! Instruction counts under Valgrind. `.ci/counts` runs them and compares them with a baseline.

#![allow(missing_docs, reason = "the harness's macros make public items")]

mod expr;
mod nav;
mod pose;
mod scene;
mod skin;
mod spatial;
mod timer;
mod tree;
#[path = "../workloads/mod.rs"]
mod workloads;
mod world;

use expr::expr_group;
use iai_callgrind::LibraryBenchmarkConfig;
use nav::nav_group;
use phalanx::Executor;
use pose::pose_group;
use scene::scene_group;
use skin::skin_group;
use spatial::spatial_group;
use timer::timer_group;
use tree::tree_group;
use world::world_group;

/// The environment variable that names a back end. Without it, Valgrind's best is used.
const BACKEND: &str = "COUNTED_BACKEND";

fn executor() -> Executor {
    match std::env::var(BACKEND) {
        Ok(name) => Executor::serial().with_backend(name.parse().unwrap()).unwrap(),
        Err(_) => Executor::serial(),
    }
}

iai_callgrind::main!(
    config = LibraryBenchmarkConfig::default().pass_through_env(BACKEND);
    library_benchmark_groups = expr_group,
    nav_group,
    pose_group,
    scene_group,
    skin_group,
    spatial_group,
    timer_group,
    tree_group,
    world_group
);
