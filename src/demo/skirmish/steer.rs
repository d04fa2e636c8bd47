//! The soldiers' own nodes: they turn a character, and set the speed of its blend space.

use crate::animation::{Characters, ParameterId};
use crate::behavior::{Block, Input, LaneWork, Outcome, Registry, Status, UserNode};
use crate::lanes::{Floats, Group, Roots, Vectors, Width};
use crate::math::Vec3;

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
    #[inline(always)]
    fn tick(&self, block: &mut Block<'_>, characters: &mut Characters<'_>) -> Outcome {
        block.in_lanes(self, characters)
    }
}

impl LaneWork<Characters<'_>> for Steer {
    #[inline(always)]
    fn run<W: Width>(
        &self,
        group: Group<W>,
        block: &mut Block<'_>,
        characters: &mut Characters<'_>,
    ) -> Outcome {
        let roots = characters.roots_of(group);
        let way = (block.vectors(&self.target, group) - roots.position()) * self.sense;
        let going = match &self.within {
            Some(within) => group.only(!way.level_length().less_equal(block.floats(within, group))),
            None => group,
        };
        let (speed, dt) = (block.floats(&self.speed, group), block.seconds(group));
        Outcome::new(Status::Success, group.mask() & !going.mask())
            | self.gait.go(characters, (going, roots), way, speed, dt)
    }
}

impl Gait {
    /// Turns some characters along `way`, and brings them nearer to the `wanted` speed.
    #[inline(always)]
    pub fn go<W: Width>(
        self,
        characters: &mut Characters<'_>,
        (group, mut roots): (Group<W>, Roots<W>),
        way: Vectors<W>,
        wanted: Floats<W>,
        dt: Floats<W>,
    ) -> Outcome {
        let Ok(speed) = characters.parameters(group, self.speed) else {
            return Outcome::FAILURE.only(group.mask());
        };
        let speed = speed + (wanted - speed).clamp(dt * -ACCELERATION, dt * ACCELERATION);
        let going = characters.set_parameters(group, self.speed, speed).unwrap_or(group);
        let turn = turn_towards(&roots, way).clamp(dt * -TURN_RATE, dt * TURN_RATE);
        let mut moved = going;
        if self.glides {
            roots.translate(Vectors::splat(Vec3::unit_z()) * (speed * dt));
        } else {
            moved = going.only(turn.abs().greater(0.0));
        }
        if moved.mask() != 0 {
            roots.turn(turn);
            characters.set_roots(moved, roots);
        }
        Outcome::new(Status::Running, going.mask())
    }
}

/// Near enough the angle to turn by while that is small, and otherwise on the right side.
#[inline(always)]
fn turn_towards<W: Width>(roots: &Roots<W>, way: Vectors<W>) -> Floats<W> {
    let sine = way.dot(roots.left()) / way.level_length();
    let small = sine.abs().greater_equal(0.01).select(sine, 0.0);
    way.dot(roots.ahead()).less(0.0).select(sine.less(0.0).select(-1.0, 1.0), small)
}
