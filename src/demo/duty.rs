//! What a guard decides, and what each decision does to it.

use crate::LengthError;
use crate::animation::{ClipId, Playback, Player};
use crate::behavior::{Block, Columns, Leaf, Node, Outcome, Tree};
use crate::math::{Affine, Quat, Transform, Vec3};

use super::Humanoid;

const LOW_HP: f32 = 30.0;

/// What a guard is doing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Activity {
    Attack,
    Flee,
    Patrol,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Duty {
    SeesEnemy,
    Healthy,
    Hurt,
    Do(Activity),
}

pub(super) fn tree() -> Tree<Duty> {
    let act = |activity| Node::action(Duty::Do(activity));
    let root = Node::reactive_selector([
        Node::reactive_sequence([
            Node::condition(Duty::SeesEnemy),
            Node::condition(Duty::Healthy),
            act(Activity::Attack),
        ]),
        Node::reactive_sequence([Node::condition(Duty::Hurt), act(Activity::Flee)]),
        act(Activity::Patrol),
    ]);
    Tree::new(root).expect("the tree is small, and no composite is empty")
}

/// The clip of each activity.
#[derive(Clone, Copy, Debug)]
pub(super) struct Moves {
    pub attack: ClipId,
    pub run: ClipId,
    pub walk: ClipId,
}

pub(super) struct Guard<'a> {
    pub hp: &'a [f32],
    pub sees_enemy: &'a [bool],
    /// From 0 for a stroll to 1 for a brisk walk.
    pub haste: &'a [f32],
    /// `None` once the activity has been halted.
    pub activity: &'a mut [Option<Activity>],
    pub roots: &'a mut [Affine],
    pub playbacks: &'a mut [Playback],
}

impl Columns for Guard<'_> {
    fn take_rows(&mut self, rows: usize) -> Result<Self, LengthError> {
        Ok(Self {
            hp: self.hp.take_rows(rows)?,
            sees_enemy: self.sees_enemy.take_rows(rows)?,
            haste: self.haste.take_rows(rows)?,
            activity: self.activity.take_rows(rows)?,
            roots: self.roots.take_rows(rows)?,
            playbacks: self.playbacks.take_rows(rows)?,
        })
    }
}

impl Leaf<Guard<'_>, Option<Moves>> for Duty {
    #[inline(always)]
    fn tick(&self, block: Block<'_, Option<Moves>>, guard: &mut Guard<'_>) -> Outcome {
        match *self {
            Self::SeesEnemy => Outcome::success_if(block.is_true(guard.sees_enemy)),
            Self::Healthy => Outcome::success_if(block.greater(guard.hp, LOW_HP)),
            Self::Hurt => Outcome::success_if(block.less_equal(guard.hp, LOW_HP)),
            Self::Do(activity) => {
                activity.perform(block, guard);
                Outcome::RUNNING
            }
        }
    }

    fn halt(&self, block: Block<'_, Option<Moves>>, guard: &mut Guard<'_>) {
        let Self::Do(halted) = *self else { return };
        // The activity that takes over has already started.
        for agent in block.agents() {
            guard.activity[agent].take_if(|activity| *activity == halted);
        }
    }
}

impl Activity {
    fn perform(self, block: Block<'_, Option<Moves>>, guard: &mut Guard<'_>) {
        // In metres and radians a second.
        let (speed, turn) = match self {
            Self::Attack => (0.0, 0.0),
            Self::Flee => (Humanoid::RUN_SPEED, 0.0),
            Self::Patrol => (Humanoid::WALK_SPEED, 0.4),
        };
        let dt = block.dt().as_secs_f32();
        let step = Transform::from_translation(Vec3::unit_z() * speed * dt)
            .with_rotation(Quat::from_rotation_y(turn * dt))
            .to_affine();
        for agent in block.agents() {
            if guard.activity[agent].replace(self) != Some(self)
                && let Some(moves) = block.context()
            {
                guard.playbacks[agent] = self.playback(moves, guard.haste[agent]);
            }
            guard.roots[agent] = guard.roots[agent] * step;
        }
    }

    fn playback(self, moves: &Moves, haste: f32) -> Playback {
        let play = |clip| Player::looping(clip).with_speed(0.85 + 0.3 * haste);
        match self {
            Self::Attack => play(moves.attack).into(),
            Self::Flee => play(moves.run).into(),
            Self::Patrol => Playback::blend(play(moves.walk), play(moves.run), 0.2 * haste),
        }
    }
}
