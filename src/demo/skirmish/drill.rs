//! Whole behaviours that need no ports, for a first tree.

use super::cast::Cast;
use super::rules::Variables;
use crate::animation::{Characters, Player};
use crate::behavior::{Block, Hook, LaneWork, Outcome, Output, Registry, Status, UserNode};
use crate::demo::Humanoid;
use crate::lanes::{Group, Width};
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

    /// Counts down to each one's next blow, and strikes it. It returns those who could not.
    #[inline(always)]
    fn strike<W: Width>(
        &self,
        until_blow: &Output<f32>,
        group: Group<W>,
        block: &mut Block<'_>,
        soldiers: &mut Characters<'_>,
    ) -> u64 {
        let left = block.floats(until_blow, group) - block.seconds(group);
        block.set_floats(until_blow, group, left.greater(0.0).select(left, SECONDS_A_BLOW));
        let (arms, blow) = (self.cast.arms, Player::clamped(self.cast.attack));
        let mut due = block.only(group.only(left.less_equal(0.0)).mask());
        due.each(|_, agent| soldiers.at(agent).cross_fade(arms, blow, FADE_SECONDS).is_ok())
            .mask(Status::Failure)
    }
}

impl LaneWork<Characters<'_>> for Drill {
    #[inline(always)]
    fn run<W: Width>(
        &self,
        mut group: Group<W>,
        block: &mut Block<'_>,
        soldiers: &mut Characters<'_>,
    ) -> Outcome {
        let (Self { cast, variables, .. }, roots) = (self, soldiers.roots_of(group));
        let sees =
            block.column(&Output::from(variables.sees_enemy)).map_or(0, |sees| block.is_true(sees));
        let (sees, to_enemy) = (
            group.flags(sees),
            block.vectors(&Output::from(variables.enemy_position), group) - roots.position(),
        );
        let (way, speed) = match &self.order {
            Order::Patrol => {
                let way =
                    block.vectors(&Output::from(variables.waypoint), group) - roots.position();
                let arrived = block
                    .only(group.only(way.level_length().less_equal(ARRIVAL_DISTANCE)).mask())
                    .agents();
                arrived.for_each(|agent| self.choose_waypoint(block, agent));
                (way, Humanoid::WALK_SPEED.into())
            }
            Order::Flee => {
                (sees.select_vectors(-to_enemy, Vec3::zero()), sees.select(FLEEING_SPEED, 0.0))
            }
            Order::Attack { until_blow } => {
                let is_far = to_enemy.level_length().greater(STRIKING_DISTANCE);
                let failed = self.strike(until_blow, group.only(sees & !is_far), block, soldiers);
                group = group.only(sees & group.flags(!failed));
                (to_enemy, is_far.select(Humanoid::RUN_SPEED, 0.0))
            }
        };
        cast.gait.go(soldiers, (group, roots), way, speed, block.seconds(group))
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
        block.in_lanes(self, characters)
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
