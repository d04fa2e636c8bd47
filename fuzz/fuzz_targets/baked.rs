//! Whatever is behind a baked file's checksum is refused, or can be played.

#![no_main]

use libfuzzer_sys::{Corpus, fuzz_target};

fuzz_target!(|bytes: &[u8]| -> Corpus { phalanx_fuzz::run(bytes, phalanx_fuzz::project::baked) });
