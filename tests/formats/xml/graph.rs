//! The dependency graph, against a transitive closure.

use phalanx::formats::DependencyGraph;
use proptest::prelude::*;

use crate::common;

const ASSETS: usize = 8;

proptest! {
    #![proptest_config(common::seeded(300))]

    #[test]
    fn order_cycles_and_dependents_follow_the_edges(
        edges in prop::collection::vec((0..ASSETS, 0..ASSETS), 0..10),
    ) {
        let mut graph = DependencyGraph::new();
        let mut needs = [[false; ASSETS]; ASSETS];
        for &(asset, dependency) in &edges {
            graph.add_dependency(asset, dependency);
            needs[asset][dependency] = true;
        }
        (0..ASSETS).for_each(|asset| graph.add(asset));
        for via in 0..ASSETS {
            for asset in 0..ASSETS {
                for other in 0..ASSETS {
                    needs[asset][other] |= needs[asset][via] && needs[via][other];
                }
            }
        }
        match graph.order() {
            Ok(order) => {
                let place = |asset| order.iter().position(|&&known| known == asset).unwrap();
                prop_assert_eq!(order.len(), ASSETS);
                prop_assert!(edges.iter().all(|&(asset, needed)| place(needed) < place(asset)));
            }
            Err(cycle) => {
                let mut links = cycle.members().iter().zip(cycle.members().iter().cycle().skip(1));
                prop_assert!(!cycle.members().is_empty() && links.all(|(&a, &b)| edges.contains(&(a, b))));
            }
        }
        for changed in 0..ASSETS {
            let mut found: Vec<_> = graph.dependents(&changed).into_iter().copied().collect();
            found.sort();
            let expected = (0..ASSETS).filter(|&asset| asset != changed && needs[asset][changed]);
            prop_assert_eq!(found, expected.collect::<Vec<_>>());
        }
    }
}

#[test]
fn a_long_chain_needs_no_stack() {
    let mut graph = DependencyGraph::new();
    (0..50_000).for_each(|asset| graph.add_dependency(asset, asset + 1));
    assert_eq!(graph.order().unwrap()[0], &50_000);
    assert_eq!(graph.dependents(&50_000).len(), 50_000);
}

#[test]
fn a_cycle_is_named_and_can_be_undone() {
    let mut graph = DependencyGraph::new();
    graph.add_dependency("a", "b");
    graph.add_dependency("b", "a");
    let message = r#"these depend on each other: "a" -> "b" -> "a""#;
    assert_eq!(graph.order().unwrap_err().to_string(), message);
    graph.clear_dependencies("b");
    assert_eq!(graph.order().unwrap(), [&"b", &"a"]);
}
