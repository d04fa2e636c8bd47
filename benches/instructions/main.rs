//! Instruction counts under Valgrind: `cargo bench --bench instructions`.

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

use expr::expr_group;
use pose::pose_group;
use scene::scene_group;
use skin::skin_group;
use spatial::spatial_group;
use timer::timer_group;
use tree::tree_group;

iai_callgrind::main!(
    library_benchmark_groups = expr_group,
    pose_group,
    scene_group,
    skin_group,
    spatial_group,
    timer_group,
    tree_group
);
