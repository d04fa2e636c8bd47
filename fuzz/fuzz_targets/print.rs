//! Any script prints as text that parses to the same tree.

#![no_main]

#[allow(dead_code, reason = "each target checks one of them")]
#[path = "../../tests/behavior/expr/properties.rs"]
mod properties;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    properties::survives_printing(&String::from_utf8_lossy(bytes));
});
