//! Your own nodes, of all four kinds, to be copied as a template. Two miners dig ore and carry it
//! home, and take a break when they are tired.
//!
//! Run it with `cargo run --example nodes`.

use std::error::Error;
use std::time::Duration;

use phalanx::Executor;
use phalanx::behavior::{
    Agents, Block, Branch, Hook, Input, Node, Outcome, Output, Registry, Status, UserNode,
};
use phalanx::blackboard::{Blackboard, Text};

/// One variant for each type of node. Its fields are its ports and its state for each agent.
enum Miner {
    /// An action that is done at once.
    Dig { ore: Output<u32> },
    /// An action that takes time.
    WalkTo { goal: Input<f32>, speed: Input<f32> },
    /// A condition, on a variable whose name is known only at run time.
    Has { what: Input<Text>, least: Input<u32> },
    /// A decorator: it halts its child and fails once that has run for `stamina` ticks.
    UntilTired { stamina: Input<u32>, worked: Output<u32> },
    /// A composite: each of its runs goes to the next child.
    TakeTurns { turn: Output<u32> },
}

/// The names that trees know them by, and their ports.
fn registry() -> Registry<Miner> {
    let mut nodes = Registry::new();
    nodes.action("Dig", |ports| Miner::Dig { ore: ports.output("ore") });
    nodes.action("WalkTo", |ports| Miner::WalkTo {
        goal: ports.required("goal"),
        speed: ports.input("speed", 1.0),
    });
    nodes.condition("Has", |ports| Miner::Has {
        what: ports.required("what"),
        least: ports.input("least", 1),
    });
    nodes.decorator("UntilTired", |ports| Miner::UntilTired {
        stamina: ports.required("stamina"),
        worked: ports.state(0),
    });
    nodes.composite("TakeTurns", |ports| Miner::TakeTurns { turn: ports.state(0) });
    nodes
}

/// The game's own data, which is on no blackboard: where each miner is along the tunnel.
type Positions<'a> = &'a mut [f32];

impl<'a> UserNode<Positions<'a>> for Miner {
    /// Actions and conditions.
    fn tick(&self, block: &mut Block, positions: &mut Positions) -> Outcome {
        match self {
            Self::Dig { ore } => block.each(|block, miner| {
                block.set(ore, miner, block.get(ore, miner) + 1);
                Status::Success
            }),
            Self::WalkTo { goal, speed } => block.each(|block, miner| {
                let left = block.get(goal, miner) - positions[miner];
                let stride = block.get(speed, miner) * block.dt(miner).as_secs_f32();
                positions[miner] += left.clamp(-stride, stride);
                if left.abs() > stride { Status::Running } else { Status::Success }
            }),
            Self::Has { what, least } => block.each(|block, miner| {
                let count = block.bind::<u32>(&block.get(what, miner));
                count.is_some_and(|count| block.get(&count, miner) >= block.get(least, miner))
            }),
            Self::UntilTired { .. } | Self::TakeTurns { .. } => unreachable!("they are steered"),
        }
    }

    /// Decorators and composites. They choose which agents go to which child, as masks.
    fn steer(&self, branch: &mut impl Branch<Positions<'a>, ()>) -> Outcome {
        match self {
            Self::UntilTired { stamina, worked } => {
                let (mut block, _) = branch.data();
                let fit = block.each(|block, miner| {
                    block.set(worked, miner, block.get(worked, miner) + 1);
                    block.get(worked, miner) <= block.get(stamina, miner)
                });
                // Those who get no answer fail, and a child that was running for them is halted.
                branch.tick(0, fit.mask(Status::Success))
            }
            Self::TakeTurns { turn } => {
                let (count, mut outcome) = (branch.child_count(), Outcome::default());
                for child in 0..count {
                    let (mut block, _) = branch.data();
                    let due =
                        block.each(|block, miner| block.get(turn, miner) as usize % count == child);
                    outcome = outcome | branch.tick(child, due.mask(Status::Success));
                }
                outcome
            }
            _ => unreachable!("leaves are ticked"),
        }
    }

    /// Hooks. Leave this method out if you need none.
    fn on(&self, hook: Hook, block: &mut Block, positions: &mut Positions) {
        match (self, hook) {
            (Self::UntilTired { worked, .. }, Hook::Start) => block.set_all(worked, 0),
            (Self::TakeTurns { turn }, Hook::End(Some(Status::Success))) => {
                block.agents().for_each(|miner| block.set(turn, miner, block.get(turn, miner) + 1));
            }
            (Self::WalkTo { .. }, Hook::Halt) => block.agents().for_each(|miner| {
                println!(
                    "  miner {} is tired, and stops at {} m",
                    block.row(miner),
                    positions[miner]
                );
            }),
            _ => {}
        }
    }
}

/// A file would say the same with `<WalkTo goal="{mine}"/>` and so on.
fn tree() -> Node {
    let fetch = Node::sequence([
        Node::new("WalkTo").with("goal", "{mine}"),
        Node::new("Dig"),
        Node::new("Dig"),
        Node::new("Has").with("what", "ore").with("least", 2),
    ]);
    let deliver = Node::sequence([
        Node::new("WalkTo").with("goal", 0),
        Node::new("Emit").with("event", "delivers ore:").with("value", "ore"),
        Node::script("ore = 0"),
    ]);
    let work = Node::new("TakeTurns").with_children([fetch, deliver]);
    Node::selector([
        Node::new("UntilTired").with("stamina", 3).with_children([work]),
        Node::wait(1.0),
    ])
}

fn main() -> Result<(), Box<dyn Error>> {
    let mut board = Blackboard::new();
    board.add("mine", 4.0f32)?;
    board.add("ore", 0u32)?;
    // No `WalkTo` has a `speed` attribute, so this variable wins over the port's default.
    let speed = board.add("speed", 1.0f32)?;
    let mut miners = Agents::compile(&tree().into(), &registry(), board)?;

    let (_, quick) = (miners.spawn(), miners.spawn());
    miners.blackboard_mut().set(speed, quick, 2.0)?;
    let mut positions = vec![0.0; miners.rows().row_count()];

    for second in 1..=12 {
        println!("second {second}");
        miners.tick(Duration::from_secs(1), &mut positions[..], &(), &Executor::serial())?;
        miners.events().iter().for_each(|event| println!("  {}", miners.tree().explain(event)));
        println!("  they are at {positions:?} m");
    }
    Ok(())
}
