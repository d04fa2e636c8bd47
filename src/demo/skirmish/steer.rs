//! The soldiers' own nodes: they turn a character, and set the speed of its blend space.

use crate::animation::{Character, Characters, Motion, ParameterId};
use crate::behavior::{Block, Input, Outcome, Registry, Status, UserNode};
use crate::math::{Affine, Vec3};

/// In radians a second.
const TURN_RATE: f32 = 6.0;
/// In metres a second, each second.
const ACCELERATION: f32 = 8.0;

/// `MoveTo`, `RunFrom` or `Face`.
#[derive(Clone, Debug)]
pub struct Steer {
    /// 1 towards the target, -1 away from it.
    sense: f32,
    target: Input<Vec3>,
    speed: Input<f32>,
    /// The distance at which it succeeds, if it ever does.
    within: Option<Input<f32>>,
    gait: Gait,
}

/// How the characters get about.
#[derive(Clone, Copy, Debug)]
pub(super) struct Gait {
    pub speed: ParameterId,
    /// Whether their clips stay in place, so that the node must move them.
    pub glides: bool,
}

pub(super) fn registry(gait: Gait) -> Registry<Steer> {
    let mut nodes = Registry::new();
    for (id, sense, speed) in [("MoveTo", 1.0, 1.25), ("RunFrom", -1.0, 3.4), ("Face", 1.0, 0.0)] {
        nodes.action(id, move |ports| Steer {
            sense,
            target: ports.required("target"),
            speed: ports.input("speed", speed),
            within: (id == "MoveTo").then(|| ports.input("within", 0.5)),
            gait,
        });
    }
    nodes
}

impl UserNode<Characters<'_>> for Steer {
    #[inline]
    fn tick(&self, block: &mut Block<'_>, characters: &mut Characters<'_>) -> Outcome {
        block.each(|block, agent| {
            let mut character = characters.at(agent);
            let way =
                (block.get(&self.target, agent) - character.root().translation()) * self.sense;
            if self.within.is_some_and(|within| level_distance(way) <= block.get(&within, agent)) {
                return Status::Success;
            }
            let dt = block.dt(agent).as_secs_f32();
            self.gait.go(&mut character, way, block.get(&self.speed, agent), dt)
        })
    }
}

impl Gait {
    /// Turns a character along `way`, and brings it nearer to the `wanted` speed.
    #[inline(always)]
    pub fn go(self, character: &mut Character<'_>, way: Vec3, wanted: f32, dt: f32) -> Status {
        let Ok(speed) = character.parameter(self.speed) else { return Status::Failure };
        let speed = speed + (wanted - speed).clamp(-ACCELERATION * dt, ACCELERATION * dt);
        if character.set_parameter(self.speed, speed).is_err() {
            return Status::Failure;
        }
        let mut root = *character.root();
        let translation = Vec3::unit_z() * if self.glides { speed * dt } else { 0.0 };
        let turn = turn_towards(&root, way).clamp(-TURN_RATE * dt, TURN_RATE * dt);
        Motion { translation, turn }.apply(&mut root);
        character.set_root(root);
        Status::Running
    }
}

#[inline(always)]
pub(super) fn level_distance(way: Vec3) -> f32 {
    (way.x * way.x + way.z * way.z).sqrt()
}

/// Near enough the angle to turn by while that is small, and otherwise on the right side.
fn turn_towards(root: &Affine, way: Vec3) -> f32 {
    let [left, _, ahead, _] = root.columns();
    let sine = way.dot(left) / level_distance(way);
    match sine.abs() {
        _ if way.dot(ahead) < 0.0 => 1.0f32.copysign(sine),
        0.01.. => sine,
        _ => 0.0,
    }
}
