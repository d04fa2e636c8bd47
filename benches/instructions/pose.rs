//! Counts of the pose workload: one frame of 1,000 characters.

use iai_callgrind::{library_benchmark, library_benchmark_group};
use phalanx::{Backend, Executor};

use crate::workloads::pose::{Playing, Walkers};

fn walkers(playing: Playing, executor: Executor) -> Walkers {
    Walkers::new(1_000, playing, executor)
}

// Returns the crowd so that dropping it is not counted.
#[library_benchmark(setup = walkers)]
#[bench::one_clip(Playing::OneClip, Executor::serial())]
#[bench::two_clips(Playing::TwoClips, Executor::serial())]
#[bench::any_two_clips(Playing::AnyTwoClips, Executor::serial())]
#[bench::portable(Playing::TwoClips, Executor::serial().with_backend(Backend::Portable).unwrap())]
fn frame(mut walkers: Walkers) -> Walkers {
    walkers.frame();
    walkers
}

library_benchmark_group!(name = pose_group; benchmarks = frame);
