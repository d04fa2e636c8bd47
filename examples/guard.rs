//! Guards attack an enemy that they see, flee when badly hurt, and otherwise patrol.
//!
//! Run it with `cargo run --example guard`.

use std::error::Error;
use std::time::Duration;

use phalanx::behavior::{Agents, Block, Columns, Leaf, Node, Outcome, Tree};
use phalanx::{Executor, LengthError};

const LOW_HP: f32 = 30.0;

/// The game's actions and conditions.
enum Guard {
    SeesEnemy,
    Healthy,
    Hurt,
    Attack,
    Flee,
    Patrol,
}

/// The game's data, with one element for each guard.
struct Guards<'a> {
    hp: &'a [f32],
    sees_enemy: &'a [bool],
    doing: &'a mut [&'static str],
}

impl Columns for Guards<'_> {
    fn take_rows(&mut self, rows: usize) -> Result<Self, LengthError> {
        Ok(Self {
            hp: self.hp.take_rows(rows)?,
            sees_enemy: self.sees_enemy.take_rows(rows)?,
            doing: self.doing.take_rows(rows)?,
        })
    }
}

impl Leaf<Guards<'_>> for Guard {
    #[inline(always)]
    fn tick(&self, block: Block<'_>, guards: &mut Guards<'_>) -> Outcome {
        let mut show = |doing, outcome| {
            block.agents().for_each(|guard| guards.doing[guard] = doing);
            outcome
        };
        match self {
            // A condition can test 64 guards at once, or ask about each in turn.
            Guard::SeesEnemy => Outcome::success_if(block.is_true(guards.sees_enemy)),
            Guard::Healthy => Outcome::success_if(block.greater(guards.hp, LOW_HP)),
            Guard::Hurt => block.each(|guard| guards.hp[guard] <= LOW_HP),
            Guard::Attack => show("attacks", Outcome::SUCCESS),
            Guard::Flee => show("flees", Outcome::RUNNING),
            Guard::Patrol => show("patrols", Outcome::RUNNING),
        }
    }

    fn halt(&self, block: Block<'_>, _: &mut Guards<'_>) {
        if let Guard::Patrol = self {
            block
                .agents()
                .for_each(|guard| println!("  guard {} stops patrolling", block.row(guard)));
        }
    }
}

/// Reactive nodes check their conditions on every tick, so a patrol gives way at once.
fn guard_tree() -> Node<Guard> {
    Node::reactive_selector([
        Node::reactive_sequence([
            Node::condition(Guard::SeesEnemy),
            Node::condition(Guard::Healthy),
            Node::action(Guard::Attack),
        ]),
        Node::reactive_sequence([Node::condition(Guard::Hurt), Node::action(Guard::Flee)]),
        Node::action(Guard::Patrol),
    ])
}

fn main() -> Result<(), Box<dyn Error>> {
    let mut agents = Agents::new(Tree::new(guard_tree())?);
    let handles = [agents.spawn(), agents.spawn()];
    let executor = Executor::default();
    let mut doing = ["waits"; 2];

    let story = [
        ("All is quiet.", [100.0, 100.0], [false, false]),
        ("Guard 0 sees an enemy.", [100.0, 100.0], [true, false]),
        ("Guard 0 is wounded, and guard 1 sees why.", [30.0, 100.0], [true, true]),
        ("The enemy is gone, and guard 0 is healed.", [80.0, 100.0], [false, false]),
    ];
    for (news, hp, sees_enemy) in story {
        println!("{news}");
        let guards = Guards { hp: &hp, sees_enemy: &sees_enemy, doing: &mut doing };
        agents.tick(Duration::from_millis(100), guards, &(), &executor)?;
        for handle in handles {
            println!("  guard {} {}", handle.row(), doing[handle.row()]);
        }
    }
    Ok(())
}
