//! Descriptions at and beyond the limits.

use std::time::Duration;

use phalanx::behavior::{MAX_DEPTH, MAX_NODES, Node, Status, Tree, TreeError};
use phalanx::{Backend, Executor};

use crate::scripted::{Event, Script, Scripted, action, condition};

fn chain(depth: usize) -> Node<Script> {
    (1..depth).fold(action('a', "R"), |child, level| match level % 4 {
        0 => Node::inverter(child),
        1 => Node::sequence([child]),
        2 => Node::repeat(2, child),
        _ => Node::cooldown(Duration::ZERO, child),
    })
}

#[test]
fn the_deepest_tree_ticks_and_halts_in_a_small_stack() {
    let run = || {
        for backend in Backend::available() {
            let mut scripted = Scripted::new(chain(MAX_DEPTH));
            let handle = scripted.spawn();
            scripted.tick(Duration::ZERO, &Executor::serial().with_backend(backend).unwrap());
            scripted.despawn(handle);
            let id = 'a'.into();
            assert_eq!(scripted.logs[0], [Event::Tick(id, Status::Running), Event::Halt(id)]);
        }
    };
    std::thread::Builder::new().stack_size(1 << 20).spawn(run).unwrap().join().unwrap();
}

#[test]
fn a_deeper_tree_is_refused_without_overflowing_the_stack() {
    for depth in [MAX_DEPTH + 1, 200_000] {
        assert_eq!(Tree::new(chain(depth)).unwrap_err(), TreeError::TooDeep);
    }
}

#[test]
fn the_largest_tree_ticks_and_a_larger_one_is_refused() {
    let leaves = || std::iter::repeat(Node::action(Script::Random(0)));
    let mut scripted = Scripted::new(Node::sequence(leaves().take(MAX_NODES - 1)));
    let handle = scripted.spawn();
    scripted.tick(Duration::ZERO, &Executor::serial());
    assert!(scripted.agents.status(handle).unwrap().is_some());
    assert_eq!(scripted.agents.tree().node_count(), MAX_NODES);
    for count in [MAX_NODES, usize::MAX] {
        let root = Node::sequence(leaves().take(count));
        assert_eq!(Tree::new(root).unwrap_err(), TreeError::TooLarge);
    }
}

#[test]
fn an_empty_composite_is_named_in_the_error() {
    let root = Node::sequence([condition('c', "S"), Node::reactive_selector([])]);
    assert_eq!(
        Tree::new(root).unwrap_err().to_string(),
        "the reactive selector at node 2, counting depth first from 0, has no children"
    );
}

#[test]
fn only_nodes_that_count_cost_more_than_a_bit() {
    let bytes = |root| Tree::new(root).unwrap().bytes_per_agent();
    assert_eq!(bytes(Node::sequence(vec![action('a', "R"); 50])), 7);
    assert_eq!(bytes(Node::repeat_forever(action('a', "R"))), 1);
    assert_eq!(bytes(Node::repeat(2, action('a', "R"))), 5);
    assert_eq!(bytes(Node::cooldown(Duration::ZERO, action('a', "R"))), 9);
}
