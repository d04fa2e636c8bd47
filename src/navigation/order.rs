//! What a mover is told, and what it reports.

use super::NavError;
use super::error::{check_point, check_size};
use super::level::changes::LinkId;
use crate::Handle;
use crate::math::Vec3;

/// Lanes compare these as numbers, so their order matters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Mode {
    Stand,
    Velocity,
    Flee,
    /// From here on they need a route.
    GoTo,
    /// From here on the goal follows another mover.
    Chase,
    KeepSlot,
}

/// What a mover does until it gets another. Giving the same again changes nothing, so you may give it in every step.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Order {
    pub(super) mode: Mode,
    /// A place, a velocity, or a slot's offset.
    pub(super) vector: Vec3,
    pub(super) other: Handle,
    pub(super) speed: Option<f32>,
    pub(super) within: f32,
}

impl Order {
    /// Comes to rest, and makes way for others.
    pub const STOP: Self = Self::new(Mode::Stand, Vec3::new(0.0, 0.0, 0.0));

    const fn new(mode: Mode, vector: Vec3) -> Self {
        Self { mode, vector, other: Handle::NONE, speed: None, within: 0.1 }
    }

    /// Goes to a place, and back there whenever it is pushed off. Those with the very same goal pack around it.
    pub const fn go_to(place: Vec3) -> Self {
        Self::new(Mode::GoTo, place)
    }

    /// Goes to another character, and after it when that moves. It has arrived when the two touch, or when their
    /// centres are [within](Order::within) some greater distance.
    pub const fn chase(other: Handle) -> Self {
        Self { other, ..Self::new(Mode::Chase, Self::STOP.vector) }
    }

    /// Keeps a place in a formation. The offset is along the leader's axes: X to its left and Z ahead, so those behind it
    /// have a negative Z. By default it may go a quarter faster than its body's speed, to catch up.
    pub const fn keep_slot(leader: Handle, offset: Vec3) -> Self {
        Self { other: leader, ..Self::new(Mode::KeepSlot, offset) }
    }

    /// Goes away from a place, along walls if it must. It has arrived at this distance from it.
    pub const fn flee(from: Vec3, distance: f32) -> Self {
        Self { within: distance, ..Self::new(Mode::Flee, from) }
    }

    /// Goes at a velocity, as a player's hero does. It never steps aside, but walls and others stop it.
    pub const fn velocity(velocity: Vec3) -> Self {
        Self::new(Mode::Velocity, velocity)
    }

    /// A speed in place of its body's.
    #[must_use]
    pub const fn with_speed(self, speed: f32) -> Self {
        Self { speed: Some(speed), ..self }
    }

    /// It has arrived once the rest of its way is no longer than this. The default is 0.1.
    #[must_use]
    pub const fn within(self, distance: f32) -> Self {
        Self { within: distance, ..self }
    }

    #[inline]
    pub(super) fn check(&self) -> Result<(), NavError> {
        check_point("order's place or velocity", self.vector.as_slice())?;
        check_size("order's speed", self.speed.unwrap_or(0.0))?;
        check_size("order's distance", self.within)
    }
}

/// How a mover stands with its order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum MoveStatus {
    /// It is on its way.
    Moving,
    /// It has made next to no headway for three seconds, and goes on trying.
    Stuck,
    /// It is at its goal, or as near as those who got there first allow.
    Arrived,
    /// It has no order but to stand.
    Idle,
    /// It waits for its route, which takes some steps when many ask at once.
    Planning,
    /// There is no way for its radius, the goal is off the level, or the one that it follows is gone. It stands, and
    /// tries again when the level or the goal changes.
    Unreachable,
    /// It is too far from any walkable point, and is left where it is.
    OffLevel,
    /// It is crossing a link.
    OnLink,
}

impl MoveStatus {
    /// Its name in lower case.
    pub fn name(self) -> &'static str {
        match self {
            Self::Moving => "moving",
            Self::Stuck => "stuck",
            Self::Arrived => "arrived",
            Self::Idle => "idle",
            Self::Planning => "planning",
            Self::Unreachable => "unreachable",
            Self::OffLevel => "off level",
            Self::OnLink => "on link",
        }
    }
}

/// Something that happened to a mover in a step.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct MoveEvent {
    /// To whom.
    pub mover: Handle,
    /// What.
    pub kind: MoveEventKind,
}

/// What a [`MoveEvent`] tells. The first four are the [statuses](MoveStatus) that have begun.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum MoveEventKind {
    /// It has arrived.
    Arrived,
    /// It is stuck.
    Stuck,
    /// It cannot get there.
    Unreachable,
    /// It is off the level.
    OffLevel,
    /// It has begun to cross a link, with this tag.
    EnteredLink(LinkId, u8),
    /// It has reached the other end.
    LeftLink(LinkId, u8),
}
