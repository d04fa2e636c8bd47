//! Whole behaviours that need no ports, for a first tree.

use super::cast::Cast;
use super::rules::Variables;
use super::steer::flight;
use crate::animation::{Character, Characters, CrowdError, Player};
use crate::behavior::{Block, Hook, Outcome, Output, Registry, Status, UserNode};
use crate::demo::Humanoid;
use crate::math::Vec3;
use crate::navigation::{MoveStatus, Order};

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
    duty: Duty,
    cast: Cast,
    variables: Variables,
}

#[derive(Clone, Copy, Debug)]
enum Duty {
    Patrol,
    Attack { until_blow: Output<f32> },
    Flee,
}

pub(super) fn registry(cast: Cast, variables: Variables) -> Registry<Drill> {
    let drill = move |duty| Drill { duty, cast, variables };
    let mut nodes = Registry::new();
    nodes.action("Patrol", move |_| drill(Duty::Patrol));
    nodes.action("Attack", move |ports| drill(Duty::Attack { until_blow: ports.state(0.0) }));
    nodes.action("Flee", move |_| drill(Duty::Flee));
    nodes
}

impl Drill {
    fn choose_waypoint(&self, block: &mut Block<'_>, agent: usize) {
        let [x, z] = [(); 2].map(|()| block.random(agent).real(-PATROL_RADIUS, PATROL_RADIUS));
        let post = block.get(&Output::from(self.variables.post), agent);
        block.set(&self.variables.waypoint.into(), agent, post + Vec3::new(x, 0.0, z));
    }

    /// Counts down to a soldier's next blow, and strikes it.
    fn strike(
        &self,
        until_blow: &Output<f32>,
        block: &mut Block<'_>,
        agent: usize,
        soldier: &mut Character<'_>,
    ) -> Result<(), CrowdError> {
        let left = block.get(until_blow, agent) - block.dt(agent).as_secs_f32();
        block.set(until_blow, agent, if left > 0.0 { left } else { SECONDS_A_BLOW });
        if left <= 0.0 {
            soldier.cross_fade(self.cast.arms, Player::clamped(self.cast.attack), FADE_SECONDS)?;
        }
        Ok(())
    }

    fn drill(
        &self,
        block: &mut Block<'_>,
        agent: usize,
        soldier: &mut Character<'_>,
    ) -> Result<Status, CrowdError> {
        let Variables { sees_enemy, enemy_position, waypoint, .. } = self.variables;
        let enemy = block
            .get(&Output::from(sees_enemy), agent)
            .then(|| block.get(&Output::from(enemy_position), agent));
        let status = match (&self.duty, enemy) {
            (Duty::Patrol, _) => {
                soldier.order(
                    Order::go_to(block.get(&Output::from(waypoint), agent))
                        .within(ARRIVAL_DISTANCE),
                )?;
                if !matches!(soldier.mover()?.status(), MoveStatus::Moving | MoveStatus::Planning) {
                    self.choose_waypoint(block, agent);
                }
                Status::Running
            }
            (Duty::Flee, _) => {
                soldier.order(
                    enemy.map_or(Order::STOP, |enemy| flight(enemy).with_speed(FLEEING_SPEED)),
                )?;
                Status::Running
            }
            (Duty::Attack { until_blow }, Some(enemy)) => {
                let way = enemy - soldier.root().translation();
                let is_near =
                    way.x * way.x + way.z * way.z <= STRIKING_DISTANCE * STRIKING_DISTANCE;
                soldier.order(if is_near {
                    Order::STOP
                } else {
                    Order::go_to(enemy).with_speed(Humanoid::RUN_SPEED)
                })?;
                soldier.face(is_near.then_some(enemy))?;
                if is_near {
                    self.strike(until_blow, block, agent, soldier)?;
                }
                Status::Running
            }
            (Duty::Attack { .. }, None) => Status::Failure,
        };
        Ok(status)
    }
}

impl UserNode<Characters<'_>> for Drill {
    fn tick(&self, block: &mut Block<'_>, characters: &mut Characters<'_>) -> Outcome {
        // Indices into `ACTIVITIES`.
        let activity = match self.duty {
            Duty::Patrol => 0,
            Duty::Attack { .. } => 2,
            Duty::Flee => 3,
        };
        block.set_all(&self.variables.activity.into(), activity);
        block.each(|block, agent| {
            self.drill(block, agent, &mut characters.at(agent)).unwrap_or(Status::Failure)
        })
    }

    fn on(&self, hook: Hook, block: &mut Block<'_>, characters: &mut Characters<'_>) {
        if matches!(hook, Hook::End(_) | Hook::Pause) {
            // A node that takes over gives its own order again on its next tick.
            for agent in block.agents() {
                let mut soldier = characters.at(agent);
                _ = soldier.order(Order::STOP).and(soldier.face(None));
            }
        }
        match (self.duty, hook) {
            (Duty::Patrol, Hook::Start) => {
                block.agents().for_each(|agent| self.choose_waypoint(block, agent))
            }
            (Duty::Attack { .. }, Hook::End(_)) => block
                .agents()
                .for_each(|agent| _ = characters.at(agent).fade_out(self.cast.arms, FADE_SECONDS)),
            _ => {}
        }
    }
}
