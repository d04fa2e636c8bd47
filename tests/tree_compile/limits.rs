//! Limits are refused before the work is done, and below them the cost is linear.

use std::time::Instant;

use phalanx::behavior::{Direction, MAX_DEPTH, MAX_NODES, Node, NodeKind, NodeModel, PortModel};

use super::*;

fn compiles(root: Node) -> bool {
    Tree::compile(&root.into(), &registry(), &mut Blackboard::new()).is_ok()
}

fn nested(depth: usize, leaf: Node) -> Node {
    (1..depth).fold(leaf, |child, _| Node::inverter(child))
}

#[test]
fn depth_counts_subtrees() {
    assert!(compiles(nested(MAX_DEPTH, Node::new("Work"))));
    for depth in [MAX_DEPTH + 1, 100_000] {
        assert_has(&errors(&nested(depth, Node::new("Work")).into()), "more than 128 nodes deep");
    }
    let mut set = TreeSet::from(nested(MAX_DEPTH / 2, Node::subtree("Rest")));
    set.add_tree("Rest", nested(MAX_DEPTH / 2 + 1, Node::new("Work")));
    assert_has(&errors(&set), "tree `Main` is more than 128 nodes deep");
}

#[test]
fn one_node_too_many_is_refused() {
    let wide = |nodes| Node::sequence(vec![Node::new("AlwaysSuccess"); nodes - 1]);
    assert!(compiles(wide(MAX_NODES)));
    assert_has(&errors(&wide(MAX_NODES + 1).into()), "more than 65536 nodes");
}

/// `leaf`, two to the power of `levels` times.
fn doubling(levels: usize, leaf: Node) -> TreeSet {
    let mut set = TreeSet::new();
    set.add_tree("0", leaf);
    for level in 1..=levels {
        let call = Node::subtree(&(level - 1).to_string());
        set.add_tree(level.to_string(), Node::sequence([call.clone(), call]));
    }
    set
}

#[test]
fn subtrees_that_multiply_are_refused_without_being_expanded() {
    let set = doubling(60, Node::new("Work"));
    assert_has(&errors(&set), "more than 65536 nodes");
    assert_has(&set.check()[0].to_string(), "error: with its subtrees in place");
    let long = Node::script(&"x := 1;".repeat(10_000));
    assert_has(&errors(&doubling(10, long)), "more than 16 MiB of attributes");
}

#[test]
fn a_remapped_name_has_a_limit() {
    let mut set =
        TreeSet::from(Node::subtree("Part").with("x", format!("{{{}}}", "x".repeat(1025))));
    set.add_tree("Part", Node::new("Work"));
    assert_has(&errors(&set), "more than 1024 bytes");
}

fn each(count: usize, node: impl Fn(usize) -> Node) -> TreeSet {
    Node::sequence((0..count).map(node)).into()
}

fn trees(count: usize, root: impl Fn(usize) -> Node) -> TreeSet {
    let mut set = TreeSet::new();
    (0..count).for_each(|i| set.add_tree(format!("Tree{i}"), root(i)));
    set
}

/// Eight times the size would take 64 times as long if the cost were quadratic.
#[test]
fn cost_is_linear() {
    type Make = fn(usize) -> TreeSet;
    let kinds: [(&str, Make); 6] = [
        ("nodes with state", |n| each(n, |_| Node::new("Work"))),
        ("unknown nodes", |n| each(n, |i| Node::new(format!("Odd{i}")))),
        ("copies", |n| {
            each(n, |i| {
                Node::script(&if i + 1 == n {
                    format!("v{i} := 1")
                } else {
                    format!("v{i} := v{}", i + 1)
                })
            })
        }),
        ("unknown variables", |n| each(n, |i| Node::script(&format!("a{i} := 1; b{i}")))),
        ("missing subtrees", |n| trees(n, |i| Node::subtree(&format!("Lost{i}")))),
        ("a cycle with a large model", |n| {
            let mut set = trees(n, |i| Node::subtree(&format!("Tree{}", (i + 1) % n)));
            let mut model = NodeModel::new("Tree0", NodeKind::SubTree);
            model.ports =
                (0..n).map(|i| PortModel::new(format!("p{i}"), Direction::Input)).collect();
            set.add_model(model);
            set
        }),
    ];
    for (kind, make) in kinds {
        let seconds = |size| {
            let (set, start) = (make(size), Instant::now());
            let _ = Tree::compile(&set, &registry(), &mut Blackboard::new());
            start.elapsed().as_secs_f64()
        };
        // A busy machine can slow any one run.
        assert!((0..5).any(|_| seconds(3200) < 24.0 * seconds(400)), "{kind}");
    }
}
