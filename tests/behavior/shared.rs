//! Your nodes' access to variables that are shared, or are bound at run time.

use std::time::Duration;

use phalanx::Executor;
use phalanx::behavior::{Agents, Block, Node, Outcome, Registry, Severity, TreeSet, UserNode};
use phalanx::blackboard::{Blackboard, Scope, VariableOptions};

/// Copies `order` to `heard`, and then stores its own row in `order`.
struct Relay;

impl UserNode for Relay {
    fn tick(&self, block: &mut Block, (): &mut ()) -> Outcome {
        assert!(block.bind::<u32>("nothing").is_none());
        assert!(block.bind::<phalanx::Handle>("order").is_none());
        let (order, heard) =
            (block.bind::<u8>("order").unwrap(), block.bind::<u8>("@heard").unwrap());
        block.each(|block, agent| {
            block.set(&heard, agent, block.get(&order, agent));
            block.set(&order, agent, block.row(agent) as u8);
            true
        })
    }
}

#[test]
fn a_teams_variable_changes_after_the_tick_and_the_last_agent_wins() {
    let mut board = Blackboard::new();
    let order =
        board.add_with("order", 9u8, VariableOptions::default().with_scope(Scope::Team)).unwrap();
    let heard = board.add("heard", 0.0f64).unwrap();
    let mut nodes = Registry::new();
    nodes.action("Relay", |_| Relay);
    let mut agents = Agents::compile(&Node::new("Relay").into(), &nodes, board).unwrap();
    for team in [0, 1, 0, 1] {
        let agent = agents.spawn();
        agents.blackboard_mut().set_team(agent, team).unwrap();
    }
    for want in [[9.0; 4], [2.0, 3.0, 2.0, 3.0]] {
        agents.tick(Duration::ZERO, (), &(), &Executor::serial()).unwrap();
        assert_eq!(agents.blackboard().column(heard), want);
        assert_eq!(agents.blackboard().column(order), [2, 3]);
    }
}

#[test]
fn a_main_tree_that_is_elsewhere_is_a_warning_until_the_set_is_compiled() {
    let mut set = TreeSet::from(Node::wait(1.0));
    set.set_main("InAnotherFile");
    assert_eq!(
        set.check().iter().map(|found| found.severity()).collect::<Vec<_>>(),
        [Severity::Warning]
    );
    assert!(Agents::compile(&set, &Registry::<()>::new(), Blackboard::new()).is_err());
}
