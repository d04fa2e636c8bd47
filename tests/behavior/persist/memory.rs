//! What saving and restoring allocate, and what a population says that it holds.

use std::time::Duration;

use phalanx::Executor;
use phalanx::behavior::{Agents, Registry};
use phalanx::blackboard::{Blackboard, Text};
use phalanx::snapshot::{Persist, Snapshot};

use crate::allocations::{bytes_owned, steady_allocations};
use crate::persist::{root, save};

fn tick(agents: &mut Agents<()>) {
    agents.tick(Duration::from_millis(100), (), &(), &Executor::serial()).unwrap();
}

fn population() -> Agents<()> {
    let xml = "<root BTCPP_format='4'><BehaviorTree ID='Main'><Sequence>
        <Claim limit='9'><Wait seconds='0.1' max_seconds='0.4'/></Claim>
        <Script code='x := random() * 2'/><Emit event='done' value='x'/>
        </Sequence></BehaviorTree></root>";
    let mut board = Blackboard::new();
    let name = board.add("name", Text::new("nobody").unwrap()).unwrap();
    let mut agents = Agents::compile(&xml.parse().unwrap(), &Registry::new(), board).unwrap();
    for index in 0..1000 {
        let agent = agents.spawn();
        agents.set_interval(agent, 1 + index % 3).unwrap();
        let text = Text::new(&index.to_string()).unwrap();
        agents.blackboard_mut().set(name, agent, text).unwrap();
    }
    (0..10).for_each(|_| tick(&mut agents));
    agents
}

#[test]
fn saving_allocates_nothing_and_nor_does_a_tick_after_a_restore() {
    let (mut agents, mut buffer) = (population(), Vec::new());
    let saving = || _ = Snapshot::write(&mut buffer, |out| agents.save(out));
    assert_eq!(steady_allocations(1, saving), 0);
    let [alone, with_ticks] = [0, 5].map(|ticks| {
        steady_allocations(1, || {
            agents.restore(root(&buffer)).unwrap();
            (0..ticks).for_each(|_| tick(&mut agents));
        })
    });
    assert_eq!(alone, with_ticks);
    assert!(alone <= 20 * 16, "{alone}");
}

#[test]
fn heap_bytes_are_what_dropping_gives_back() {
    let mut agents = population();
    let bytes = save(&agents);
    agents.restore(root(&bytes)).unwrap();
    let (_tree, said) = (agents.tree().clone(), agents.heap_bytes());
    let owned = bytes_owned(agents);
    assert!(said <= owned && owned - said < owned / 50, "{said} of {owned}");
}
