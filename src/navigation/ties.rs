//! The goals of those who follow another.

use super::error::LARGEST;
use super::flat::{flat, length, raised};
use super::motion::SETTLING;
use super::mover::{Mover, Tie};
use super::order::Mode;
use super::troop::Troop;
use super::{MoveEventKind, MoveStatus};
use crate::math::{Vec2, Vec3};

/// Where a follower is bound in this step.
#[derive(Clone, Copy, Debug)]
pub(super) struct Mark {
    goal: Vec3,
    /// The distance at which it has arrived.
    within: f32,
    /// Whether the slot is moving, so that there is no arriving at it.
    is_moving: bool,
}

impl Mark {
    /// It is `None` if the other is gone, or is nowhere.
    pub fn find(
        troops: &[Troop<'_>],
        follower: &Mover,
        Tie { other, offset }: Tie,
    ) -> Option<Self> {
        let troop = troops
            .get(usize::from(other.family()))
            .filter(|it| it.rows.is_some_and(|rows| rows.contains(other)))?;
        let ([left, _, ahead, position], leader) =
            (troop.roots[other.row()].columns(), troop.movers.get(other.row()));
        let mut mark = Self { goal: position, within: 0.25 * follower.radius, is_moving: false };
        if follower.mode() == Mode::Chase {
            let touching = 1.1 * (follower.radius + leader.map_or(0.0, |leader| leader.radius));
            mark.within = touching.max(offset.x).min(LARGEST);
        } else {
            let unit = |axis: Vec3| flat(axis) / length(flat(axis)).max(1e-12);
            // It aims as far ahead of the slot as it would otherwise lag.
            let velocity = leader.map_or(Vec2::zero(), |leader| leader.velocity);
            let lead = velocity * SETTLING.max(length(velocity) / follower.body().acceleration);
            mark.goal += raised(unit(left) * offset.x + unit(ahead) * offset.y + lead, 0.0);
            mark.is_moving = length(velocity) > 0.25 * follower.radius;
            mark.within = if mark.is_moving { 0.0 } else { mark.within };
        }
        mark.goal.as_array().iter().all(|part| part.abs() <= LARGEST).then_some(mark)
    }

    pub fn apply(mark: Option<Self>, follower: &mut Mover) -> Option<MoveEventKind> {
        let (status, Some(mark)) = (follower.own_status(), mark) else {
            let is_new = follower.own_status() != MoveStatus::OffLevel
                && follower.set_status(MoveStatus::Unreachable);
            return is_new.then_some(MoveEventKind::Unreachable);
        };
        (follower.goal, follower.within) = (mark.goal, mark.within);
        // With a level, its route says again if there is no way.
        if status == MoveStatus::Unreachable || (status == MoveStatus::Arrived && mark.is_moving) {
            follower.set_status(MoveStatus::Moving);
        }
        None
    }
}
