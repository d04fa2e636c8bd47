//! Whole behaviours that need no ports, for a first tree.

use super::cast::Cast;
use super::rules::Variables;
use super::steer::level_distance;
use crate::animation::{Character, Characters, Player};
use crate::behavior::{Block, Hook, Outcome, Output, Registry, Status, UserNode};
use crate::demo::Humanoid;
use crate::math::Vec3;

/// In metres.
const STRIKING_DISTANCE: f32 = 1.7;
const PATROL_RADIUS: f32 = 6.0;
const ARRIVAL_DISTANCE: f32 = 0.8;
/// In metres a second.
const FLEEING_SPEED: f32 = 2.6;
const SECONDS_A_BLOW: f32 = 1.4;
const FADE_SECONDS: f32 = 0.15;

/// `Patrol`, `Attack` or `Flee`. Each runs until it is halted, but `Attack` fails with no enemy in sight.
#[derive(Clone, Debug)]
pub struct Drill {
    order: Order,
    cast: Cast,
    variables: Variables,
}

#[derive(Clone, Copy, Debug)]
enum Order {
    Patrol,
    Attack { until_blow: Output<f32> },
    Flee,
}

pub(super) fn registry(cast: Cast, variables: Variables) -> Registry<Drill> {
    let drill = move |order| Drill { order, cast, variables };
    let mut nodes = Registry::new();
    nodes.action("Patrol", move |_| drill(Order::Patrol));
    nodes.action("Attack", move |ports| drill(Order::Attack { until_blow: ports.state(0.0) }));
    nodes.action("Flee", move |_| drill(Order::Flee));
    nodes
}

impl Drill {
    fn choose_waypoint(&self, block: &mut Block<'_>, agent: usize) {
        let [x, z] = [(); 2].map(|()| block.random(agent).real(-PATROL_RADIUS, PATROL_RADIUS));
        let post = block.get(&Output::from(self.variables.post), agent);
        block.set(&self.variables.waypoint.into(), agent, post + Vec3::new(x, 0.0, z));
    }

    fn obey(&self, block: &mut Block<'_>, agent: usize, soldier: &mut Character<'_>) -> Status {
        let Self { cast, variables, .. } = self;
        let (here, dt) = (soldier.root().translation(), block.dt(agent).as_secs_f32());
        let to_enemy = (block.get(&Output::from(variables.sees_enemy), agent))
            .then(|| block.get(&Output::from(variables.enemy_position), agent) - here);
        let (way, speed) = match (self.order, to_enemy) {
            (Order::Patrol, _) => {
                let way = block.get(&Output::from(variables.waypoint), agent) - here;
                if level_distance(way) <= ARRIVAL_DISTANCE {
                    self.choose_waypoint(block, agent);
                }
                (way, Humanoid::WALK_SPEED)
            }
            (Order::Flee, Some(way)) => (-way, FLEEING_SPEED),
            (Order::Flee, None) => (Vec3::zero(), 0.0),
            (Order::Attack { .. }, None) => return Status::Failure,
            (Order::Attack { .. }, Some(way)) if level_distance(way) > STRIKING_DISTANCE => {
                (way, Humanoid::RUN_SPEED)
            }
            (Order::Attack { until_blow }, Some(way)) => {
                let left = block.get(&until_blow, agent) - dt;
                block.set(&until_blow, agent, if left > 0.0 { left } else { SECONDS_A_BLOW });
                let blow = Player::clamped(cast.attack);
                if left <= 0.0 && soldier.cross_fade(cast.arms, blow, FADE_SECONDS).is_err() {
                    return Status::Failure;
                }
                (way, 0.0)
            }
        };
        cast.gait.go(soldier, way, speed, dt)
    }
}

impl UserNode<Characters<'_>> for Drill {
    fn tick(&self, block: &mut Block<'_>, characters: &mut Characters<'_>) -> Outcome {
        // Indices into `ACTIVITIES`.
        let activity = match self.order {
            Order::Patrol => 0,
            Order::Attack { .. } => 2,
            Order::Flee => 3,
        };
        block.set_all(&self.variables.activity.into(), activity);
        block.each(|block, agent| self.obey(block, agent, &mut characters.at(agent)))
    }

    fn on(&self, hook: Hook, block: &mut Block<'_>, characters: &mut Characters<'_>) {
        match (self.order, hook) {
            (Order::Patrol, Hook::Start) => {
                block.agents().for_each(|agent| self.choose_waypoint(block, agent))
            }
            (Order::Attack { .. }, Hook::End(_)) => block
                .agents()
                .for_each(|agent| _ = characters.at(agent).fade_out(self.cast.arms, FADE_SECONDS)),
            _ => {}
        }
    }
}
