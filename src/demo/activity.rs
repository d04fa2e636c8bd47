//! What each of a guard's decisions does to it.

use super::Humanoid;
use crate::animation::{Characters, ClipId, LayerId, Playback, Player};
use crate::behavior::{Block, Hook, Input, Outcome, Output, Registry, UserNode};
use crate::math::{Quat, Transform, Vec3};

/// What a guard is doing. The variable `activity` holds it as a number.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Activity {
    Attack = 1,
    Flee,
    Patrol,
}

impl Activity {
    pub const ALL: [(&str, Self); 3] =
        [("Attack", Self::Attack), ("Flee", Self::Flee), ("Patrol", Self::Patrol)];
}

/// An action of the guards' tree.
#[derive(Clone, Debug)]
pub(super) struct Perform {
    activity: Activity,
    haste: Input<f32>,
    shown: Output<u8>,
}

pub(super) fn registry() -> Registry<Perform> {
    let mut nodes = Registry::new();
    for (id, activity) in Activity::ALL {
        nodes.action(id, move |ports| Perform {
            activity,
            haste: ports.input("haste", 0.5),
            shown: ports.output("activity"),
        });
    }
    nodes
}

/// The clip of each activity.
#[derive(Clone, Copy, Debug)]
pub(super) struct Moves {
    pub attack: ClipId,
    pub run: ClipId,
    pub walk: ClipId,
}

/// The crowd's roots and playbacks.
type Bodies<'a> = Characters<'a>;

impl UserNode<Bodies<'_>, Option<Moves>> for Perform {
    fn tick(&self, block: &mut Block<'_, Option<Moves>>, bodies: &mut Bodies<'_>) -> Outcome {
        // In metres and radians a second.
        let (speed, turn) = match self.activity {
            Activity::Attack => return Outcome::RUNNING,
            Activity::Flee => (Humanoid::RUN_SPEED, 0.0),
            Activity::Patrol => (Humanoid::WALK_SPEED, 0.4),
        };
        let dt = super::Guards::FRAME.as_secs_f32();
        let step = Transform::from_translation(Vec3::unit_z() * speed * dt)
            .with_rotation(Quat::from_rotation_y(turn * dt))
            .to_affine();
        let roots = bodies.roots_mut();
        block.agents().for_each(|guard| roots[guard] = roots[guard] * step);
        Outcome::RUNNING
    }

    #[inline(always)]
    fn on(&self, hook: Hook, block: &mut Block<'_, Option<Moves>>, bodies: &mut Bodies<'_>) {
        if hook != Hook::Start {
            return;
        }
        block.set_all(&self.shown, self.activity as u8);
        if let Some(moves) = block.context() {
            block.agents().for_each(|guard| {
                let playback = self.playback(moves, block.get(&self.haste, guard));
                bodies.at(guard).play(LayerId::BASE, playback).expect("the crowd has every move");
            });
        }
    }
}

impl Perform {
    fn playback(&self, moves: &Moves, haste: f32) -> Playback {
        let play = |clip| Player::looping(clip).with_speed(0.85 + 0.3 * haste);
        match self.activity {
            Activity::Attack => play(moves.attack).into(),
            Activity::Flee => play(moves.run).into(),
            Activity::Patrol => Playback::blend(play(moves.walk), play(moves.run), 0.2 * haste),
        }
    }
}
