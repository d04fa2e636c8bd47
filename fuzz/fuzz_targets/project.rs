//! A character file or a scenario is refused, or can be played.

#![no_main]

use libfuzzer_sys::{Corpus, fuzz_mutator, fuzz_target};

fuzz_target!(|bytes: &[u8]| -> Corpus { phalanx_fuzz::run(bytes, phalanx_fuzz::project::text) });

fuzz_mutator!(|data: &mut [u8], size: usize, most: usize, seed: u32| {
    phalanx_fuzz::mutate::text(data, size, most, seed)
});
