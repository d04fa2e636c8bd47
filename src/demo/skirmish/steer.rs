//! The two movement nodes that never end in the demo.

use crate::animation::Characters;
use crate::behavior::{Block, Hook, Input, Outcome, Registry, Status, UserNode};
use crate::math::Vec3;
use crate::navigation::Order;

/// `RunFrom` or `Face`. Each runs until it is halted.
#[derive(Clone, Debug)]
pub struct Steer {
    is_away: bool,
    target: Input<Vec3>,
    speed: Input<f32>,
}

pub(super) fn registry() -> Registry<Steer> {
    let mut nodes = Registry::new();
    for (id, is_away, speed) in [("RunFrom", true, 3.4), ("Face", false, 0.0)] {
        nodes.action(id, move |ports| Steer {
            is_away,
            target: ports.required("target"),
            speed: ports.input("speed", speed),
        });
    }
    nodes
}

impl UserNode<Characters<'_>> for Steer {
    fn tick(&self, block: &mut Block<'_>, characters: &mut Characters<'_>) -> Outcome {
        block.each(|block, agent| {
            let (target, speed, mut soldier) = (
                block.get(&self.target, agent),
                block.get(&self.speed, agent),
                characters.at(agent),
            );
            let done = match (self.is_away, speed > 0.0) {
                (true, _) => soldier.order(flight(target).with_speed(speed)),
                (false, true) => soldier.order(Order::go_to(target).with_speed(speed)),
                (false, false) => soldier.face(Some(target)),
            };
            if done.is_ok() { Status::Running } else { Status::Failure }
        })
    }

    fn on(&self, hook: Hook, block: &mut Block<'_>, characters: &mut Characters<'_>) {
        if !matches!(hook, Hook::End(_) | Hook::Pause) {
            return;
        }
        for agent in block.agents() {
            let mut soldier = characters.at(agent);
            // One that only turned has given no order.
            if block.get(&self.speed, agent) > 0.0 {
                _ = soldier.order(Order::STOP);
            }
            _ = soldier.face(None);
        }
    }
}

/// An order to run from a place for ever.
pub(super) fn flight(from: Vec3) -> Order {
    Order::flee(from, 1e6)
}
