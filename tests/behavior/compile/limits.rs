//! Limits are refused before the work is done.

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
    assert_has(&errors(&doubling(10, long)), "more than 4 MiB of attributes");
}

#[test]
fn a_remapped_name_has_a_limit() {
    let mut set =
        TreeSet::from(Node::subtree("Part").with("x", format!("{{{}}}", "x".repeat(1025))));
    set.add_tree("Part", Node::new("Work"));
    assert_has(&errors(&set), "more than 1024 bytes");
}

#[test]
fn a_flood_of_warnings_is_cut_short_and_hides_no_error() {
    let mut model = NodeModel::new("Part", NodeKind::SubTree);
    model.ports = (0..3000).map(|i| PortModel::new(format!("p{i}"), Direction::Input)).collect();
    let mut set = TreeSet::from(Node::sequence([Node::subtree("Part"), Node::script("1 +")]));
    set.add_tree("Part", Node::new("AlwaysSuccess"));
    set.add_model(model);
    let found: Vec<_> = set.check().iter().map(ToString::to_string).collect();
    assert_eq!(found.iter().filter(|line| line.contains("is not given its port")).count(), 1000);
    assert_eq!(found.len(), 1002);
    assert_has(&found[0], "error: `Script`");
    assert_eq!(found[1001], "warning: there are more warnings than the 1000 that are listed");
}

#[test]
fn a_message_quotes_only_the_start_of_a_huge_name() {
    let found = TreeSet::from(Node::subtree(&"é".repeat(100_000))).check();
    assert_has(found[0].message(), "there is no tree `ééé");
    assert!(found[0].message().len() < 4100 && found[0].message().ends_with("é..."));
}
