//! What the integration tests share.

#![allow(dead_code, reason = "each test crate uses a part")]

use phalanx::{Backend, Executor};
use proptest::test_runner::{Config, RngSeed};

/// What a host's arithmetic can go wrong to.
pub const WILD: [f32; 8] =
    [f32::NAN, f32::INFINITY, f32::NEG_INFINITY, f32::MAX, 1e30, -1e30, 1e-42, 0.0];

/// Each back end, on the calling thread, so that one scratch memory serves every group.
pub fn backends() -> impl Iterator<Item = Executor> {
    Backend::available().map(|backend| Executor::serial().with_backend(backend).unwrap())
}

/// How many of `thorough` repetitions to run: all if `PHALANX_THOROUGH` is set, or else a fifth.
pub fn effort(thorough: u64) -> u64 {
    if std::env::var_os("PHALANX_THOROUGH").is_some() { thorough } else { thorough.div_ceil(5) }
}

/// Property tests are seeded, so a failure repeats and a pass means the same everywhere.
pub fn seeded(cases: u32) -> Config {
    let cases = effort(cases.into()).max(4) as u32;
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

pub fn pool(threads: usize) -> rayon::ThreadPool {
    rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap()
}

/// Runs `work` on every back end, without threads and on 2 and 7, checks that the results are
/// equal, and returns one. Only a thorough run has each back end on each count of threads.
pub fn same_everywhere<T: PartialEq + Send>(work: impl Fn(&Executor) -> T + Sync) -> T {
    let first = work(&Executor::serial().with_backend(Backend::Portable).unwrap());
    let is_thorough = effort(2) == 2;
    for backend in Backend::available() {
        let serial = Executor::serial().with_backend(backend).unwrap();
        assert!(backend == Backend::Portable || work(&serial) == first, "{backend}");
        let executor = Executor::rayon().with_backend(backend).unwrap();
        let is_best = backend == Executor::rayon().backend();
        for threads in [2, 7].into_iter().filter(|_| is_thorough || is_best) {
            assert!(pool(threads).install(|| work(&executor)) == first, "{backend} x{threads}");
        }
    }
    first
}

pub fn bits(floats: &[f32]) -> Vec<u32> {
    floats.iter().map(|float| float.to_bits()).collect()
}

#[track_caller]
pub fn assert_close(got: &[f32], want: &[f32], tolerance: f32) {
    assert_eq!(got.len(), want.len());
    let close = got.iter().zip(want).all(|(got, want)| (got - want).abs() <= tolerance);
    assert!(close, "{got:?} is not within {tolerance} of {want:?}");
}
