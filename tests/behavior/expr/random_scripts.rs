//! The oracle, the bytecode, every back end and any number of threads agree on generated scripts.

use std::ops::Range;

use phalanx::Executor;
use phalanx::expr::syntax::Script;

use crate::common;
use crate::common::effort;
use crate::expr::agreement::{check, on_every_backend};
use crate::expr::{generator, properties, world};

/// Checks the scripts of some seeds, and returns how many were well-typed.
fn well_typed(seeds: Range<u64>, mistakes: f32) -> usize {
    let executors = on_every_backend(&Executor::serial());
    let boards = [0, 1, 2].map(|seed| world::populate(seed, 75));
    let compiles = |&seed: &u64| {
        let text = generator::script(seed, mistakes);
        properties::survives_printing(&text);
        check(&Script::parse(&text).unwrap(), &boards[seed as usize % 3], seed, &executors)
    };
    seeds.filter(compiles).count()
}

#[test]
fn well_typed_scripts_give_the_oracles_results() {
    assert_eq!(well_typed(0..effort(600), 0.0) as u64, effort(600));
}

#[test]
fn scripts_are_refused_exactly_when_they_are_ill_typed() {
    let accepted = well_typed(1000..1600, 0.3);
    assert!((100..500).contains(&accepted), "{accepted}");
}

#[test]
fn threads_change_nothing() {
    // A long program is worth a thread for every block, even if most of it is never run.
    let ballast = format!("hp < hp && {}", ["hp"; 1100].join(" + "));
    let (board, executors) = (world::populate(3, 330), on_every_backend(&Executor::rayon()));
    let pools = [2, 7].map(common::pool);
    let shared_writes =
        "team_f32 += hp / ammo; all_u8 += 1; all_i64 = gold; team_text += label; random()";
    let texts = (2000..2024).map(|seed| generator::script(seed, 0.0));
    for (seed, text) in texts.chain([shared_writes.into(), shared_writes.into()]).enumerate() {
        let script = Script::parse(&format!("{ballast}; {text}")).unwrap();
        assert!(pools[seed % 2].install(|| check(&script, &board, seed as u64, &executors)));
    }
}
