//! Any text parses, or gets an error that points into it.

#![no_main]

#[allow(dead_code, reason = "each target checks one of them")]
#[path = "../../tests/behavior/expr/properties.rs"]
mod properties;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    properties::parses_or_explains(&String::from_utf8_lossy(bytes));
});
