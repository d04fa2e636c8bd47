//! A file of a level is refused, or can be walked in.

#![no_main]

use libfuzzer_sys::{Corpus, fuzz_mutator, fuzz_target};

fuzz_target!(|bytes: &[u8]| -> Corpus { phalanx_fuzz::run(bytes, phalanx_fuzz::level::map) });

fuzz_mutator!(|data: &mut [u8], size: usize, most: usize, seed: u32| {
    phalanx_fuzz::mutate::text(data, size, most, seed)
});
