//! The two benchmark trees, over a population of which a twentieth changes before each tick.

use phalanx::Executor;
use phalanx::demo::{BenchTree, TreeBench};

/// A population that has been ticked once, checked, and disturbed for the next tick.
pub fn ready(tree: BenchTree, count: usize, executor: Executor) -> (TreeBench, Executor) {
    let mut bench = TreeBench::new(tree, count).unwrap();
    bench.tick(&executor).unwrap();
    let board = bench.blackboard();
    let (hp, action) = (
        board.column::<f32>(board.key("hp").unwrap()),
        board.column::<u8>(board.key("action").unwrap()),
    );
    // The guard's second action is to flee, and the combatant's first is to die.
    let (limit, chosen) = if tree == BenchTree::Guard { (30.0, 2) } else { (2.0, 1) };
    assert!(
        hp.iter()
            .zip(action)
            .all(|(&hp, &action)| action != 0 && (hp <= limit) == (action == chosen))
    );
    bench.disturb();
    (bench, executor)
}
