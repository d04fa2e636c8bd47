//! Guards attack an enemy that they see, flee when badly hurt, and otherwise patrol.
//!
//! Run it with `cargo run --example guard`.

use std::error::Error;
use std::time::Duration;

use phalanx::Executor;
use phalanx::behavior::{Agents, Block, Hook, Node, Outcome, Registry, UserNode};
use phalanx::blackboard::Blackboard;

/// The game's actions.
enum Guard {
    Attack,
    Flee,
    Patrol,
}

/// The game's own data: what each guard is doing.
type Doing<'a> = &'a mut [&'static str];

impl UserNode<Doing<'_>> for Guard {
    fn tick(&self, block: &mut Block, doing: &mut Doing) -> Outcome {
        let (deed, outcome) = match self {
            Guard::Attack => ("attacks", Outcome::SUCCESS),
            Guard::Flee => ("flees", Outcome::RUNNING),
            Guard::Patrol => ("patrols", Outcome::RUNNING),
        };
        block.agents().for_each(|guard| doing[guard] = deed);
        outcome
    }

    fn on(&self, hook: Hook, block: &mut Block, _: &mut Doing) {
        if let (Guard::Patrol, Hook::Halt) = (self, hook) {
            block
                .agents()
                .for_each(|guard| println!("  guard {} stops patrolling", block.row(guard)));
        }
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    // Reactive nodes check their conditions on every tick, so a patrol gives way at once.
    let tree = Node::reactive_selector([
        Node::reactive_sequence([Node::condition("sees_enemy && hp > 30"), Node::new("Attack")]),
        Node::reactive_sequence([Node::condition("hp <= 30"), Node::new("Flee")]),
        Node::new("Patrol"),
    ]);
    let mut nodes = Registry::new();
    nodes.action("Attack", |_| Guard::Attack);
    nodes.action("Flee", |_| Guard::Flee);
    nodes.action("Patrol", |_| Guard::Patrol);
    let mut board = Blackboard::new();
    let (hp, sees_enemy) = (board.add("hp", 100.0f32)?, board.add("sees_enemy", false)?);

    let mut guards = Agents::compile(&tree.into(), &nodes, board)?;
    let handles = [guards.spawn(), guards.spawn()];
    let mut doing = ["waits"; 2];

    let story = [
        ("All is quiet.", [100.0, 100.0], [false, false]),
        ("Guard 0 sees an enemy.", [100.0, 100.0], [true, false]),
        ("Guard 0 is wounded, and guard 1 sees why.", [30.0, 100.0], [true, true]),
        ("The enemy is gone, and guard 0 is healed.", [80.0, 100.0], [false, false]),
    ];
    for (news, health, sightings) in story {
        println!("{news}");
        guards.blackboard_mut().column_mut(hp).copy_from_slice(&health);
        guards.blackboard_mut().column_mut(sees_enemy).copy_from_slice(&sightings);
        guards.tick(Duration::from_millis(100), &mut doing[..], &(), &Executor::default())?;
        for guard in handles {
            println!("  guard {} {}", guard.row(), doing[guard.row()]);
        }
    }
    Ok(())
}
