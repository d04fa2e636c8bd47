//! An interpreter of syntax trees, the bytecode and every SIMD back end agree on any script.

#![no_main]

#[allow(dead_code, reason = "the tests use the rest")]
#[path = "../../tests/behavior/expr"]
mod checks {
    pub mod agreement;
    pub mod generator;
    pub mod operations;
    pub mod oracle;
    pub mod properties;
    pub mod typing;
    pub mod world;
}

use std::sync::LazyLock;

use checks::{agreement, generator, world};
use phalanx::blackboard::Blackboard;
use phalanx::expr::syntax::Script;
use phalanx::{Executor, StateHasher};

static BOARDS: LazyLock<[Blackboard; 16]> =
    LazyLock::new(|| std::array::from_fn(|seed| world::populate(seed as u64, 70)));

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let seed = StateHasher::new().bytes(bytes).finish();
    // Mutation seldom keeps a long script well-typed, so some inputs only seed the generator.
    let text = match bytes {
        [b'#', ..] => generator::script(seed, 0.0).into(),
        _ => String::from_utf8_lossy(bytes),
    };
    if let Ok(script) = Script::parse(&text) {
        let executors = agreement::on_every_backend(&Executor::serial());
        agreement::check(&script, &BOARDS[seed as usize % BOARDS.len()], seed, &executors);
    }
});
