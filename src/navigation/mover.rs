//! One mover's state.

use bytemuck::{Pod, Zeroable};

use super::error::{LARGEST, check_point};
use super::flat::{distance, flat, length, raised};
use super::order::Mode;
use super::{Body, MoveStatus, NavError, Order, Route};
use crate::Handle;
use crate::math::{Vec2, Vec3};
use crate::simd::Quad;

/// The parts of [`Mover::word`].
pub(super) mod bits {
    pub const MODE: u32 = 7;
    pub const STATUS: u32 = 7 << 3;
    pub const GHOST: u32 = 1 << 6;
    pub const HOLDS: u32 = 1 << 7;
    pub const FACES: u32 = 1 << 8;
    /// Its row's route is somebody else's.
    pub const NEW: u32 = 1 << 9;
    pub const ON_LINK: u32 = 1 << 10;
    /// Something else places it in this step.
    pub const CARRIED: u32 = 1 << 11;
    pub const TAG: u32 = 0xff << 12;
    /// In the latest step it touched one who walked in its way.
    pub const BLOCKED: u32 = 1 << 20;
    pub const ISSUER: u32 = 0x7ff << 21;
}

/// A character as navigation sees it: its body, its order, and how it is doing.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))] // Kernels read it as four quads, and write the last.
pub struct Mover {
    /// A place, or a velocity.
    pub(super) goal: Vec3,
    pub(super) within: f32,

    /// The order's speed.
    pub(super) pace: f32,
    pub(super) radius: f32,
    speed: f32,
    acceleration: f32,

    turn_rate: f32,
    mass: f32,
    /// The place that it faces.
    pub(super) facing: Vec2,

    pub(super) velocity: Vec2,
    /// The seconds for which it has made no headway. Once it has arrived, the distance from its goal at which it
    /// sets out again.
    pub(super) gauge: f32,
    pub(super) word: u32,
}

impl std::fmt::Debug for Mover {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Mover")
            .field("status", &self.status())
            .field("goal", &self.goal())
            .field("velocity", &self.velocity())
            .field("body", &self.body())
            .finish_non_exhaustive()
    }
}

/// Whom a mover follows, and where its slot is. It is apart from [`Mover`], so that those who follow are quickly found.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Tie {
    pub other: Handle,
    /// For a chase, the first is the distance that it was told to come within.
    pub(super) offset: Vec2,
}

impl Tie {
    /// Gives the one that it follows another handle, or none.
    pub(crate) fn rename(&mut self, new: impl Fn(Handle) -> Handle) {
        if self.other != Handle::NONE {
            self.other =
                Some(new(self.other)).filter(|&it| it != Handle::NONE).unwrap_or(Handle::GONE);
        }
    }
}

impl Mover {
    pub(crate) const BLANK: Self = Self::new(Body::PERSON);

    /// The body has been checked.
    pub(crate) const fn new(body: Body) -> Self {
        let Body { radius, mass, speed, acceleration, turn_rate, is_solid, holds_ground } = body;
        let flags = (!is_solid as u32 * bits::GHOST) | (holds_ground as u32 * bits::HOLDS);
        let (goal, zero) = (Vec3::new(0.0, 0.0, 0.0), Vec2::new(0.0, 0.0));
        Self {
            goal,
            within: 0.0,
            pace: 0.0,
            radius,
            speed,
            acceleration,
            turn_rate,
            mass,
            facing: zero,
            velocity: zero,
            gauge: 0.0,
            word: (MoveStatus::Idle as u32) << 3 | bits::NEW | flags,
        }
    }

    /// Its size and strength.
    pub fn body(&self) -> Body {
        let Self { radius, mass, speed, acceleration, turn_rate, .. } = *self;
        let (is_solid, holds_ground) = (!self.has(bits::GHOST), self.has(bits::HOLDS));
        Body { radius, mass, speed, acceleration, turn_rate, is_solid, holds_ground }
    }

    /// How it stands with its order.
    #[inline]
    pub fn status(&self) -> MoveStatus {
        if self.has(bits::ON_LINK) { MoveStatus::OnLink } else { self.own_status() }
    }

    /// How it really moved in the latest step, seen from above, without any root motion.
    pub fn velocity(&self) -> Vec3 {
        raised(self.velocity, 0.0)
    }

    /// Where it is bound, if it has an order to go somewhere. For one who follows another, that is as of the latest step.
    pub fn goal(&self) -> Option<Vec3> {
        (self.mode() >= Mode::GoTo).then_some(self.goal)
    }

    /// About the seconds for which it has made next to no headway. Any headway brings it down to three or less.
    #[inline]
    pub(super) fn seconds_stalled(&self) -> f32 {
        if self.is_going() { self.gauge } else { 0.0 }
    }

    /// The tag of the link that it is crossing, if any.
    #[inline]
    pub fn link_tag(&self) -> Option<u8> {
        self.has(bits::ON_LINK).then_some(self.field(bits::TAG) as u8)
    }

    #[inline(always)]
    pub(super) fn quads(&self) -> &[Quad; 4] {
        bytemuck::cast_ref(self)
    }

    #[inline(always)]
    pub(super) fn quads_mut(&mut self) -> &mut [Quad; 4] {
        bytemuck::cast_mut(self)
    }

    #[inline(always)]
    pub(super) fn has(&self, flags: u32) -> bool {
        self.word & flags != 0
    }

    #[inline(always)]
    fn field(&self, mask: u32) -> u32 {
        (self.word & mask) >> mask.trailing_zeros()
    }

    #[inline(always)]
    pub(super) fn set(&mut self, mask: u32, value: impl Into<u32>) {
        self.word = self.word & !mask | value.into() << mask.trailing_zeros() & mask;
    }

    #[inline(always)]
    pub(super) fn mode(&self) -> Mode {
        use Mode::*;
        [Stand, Velocity, Flee, GoTo, Chase, KeepSlot, Stand, Stand]
            [self.field(bits::MODE) as usize]
    }

    /// What it will go back to after a link.
    #[inline(always)]
    pub(super) fn own_status(&self) -> MoveStatus {
        use MoveStatus::*;
        [Moving, Stuck, Arrived, Idle, Planning, Unreachable, OffLevel, Idle]
            [self.field(bits::STATUS) as usize]
    }

    #[inline(always)]
    pub(super) fn is_going(&self) -> bool {
        self.field(bits::STATUS) <= MoveStatus::Stuck as u32
    }

    /// It says whether that is a change.
    #[inline]
    pub(super) fn set_status(&mut self, status: MoveStatus) -> bool {
        let is_new = self.own_status() != status;
        if is_new {
            self.set(bits::STATUS, status as u32);
            self.gauge = 0.0;
        }
        is_new
    }

    /// It has arrived at this distance from its goal.
    pub(super) fn arrive(&mut self, distance: f32, is_packed: bool) {
        self.set_status(MoveStatus::Arrived);
        let play = self.radius * if is_packed { 2.0 } else { 0.4 };
        self.gauge = (distance.max(self.within) + play).min(LARGEST);
    }

    /// Sets out anew, as after a change of level.
    pub(super) fn restart(&mut self) {
        let is_idle = self.mode() == Mode::Stand;
        self.set_status(if is_idle { MoveStatus::Idle } else { MoveStatus::Moving });
        self.word = self.word & !(bits::ON_LINK | bits::TAG) | bits::NEW;
    }

    pub(crate) fn set_body(&mut self, body: Body) -> Result<(), NavError> {
        body.check()?;
        let (new, flags) = (Self::new(body), bits::GHOST | bits::HOLDS);
        // An order with no speed of its own has its body's.
        if self.mode() > Mode::Velocity && self.pace == self.usual_pace(self.mode()) {
            self.pace = new.usual_pace(self.mode());
        }
        let Self { goal, within, pace, facing, velocity, gauge, word, .. } = *self;
        let (word, fits_otherwise) = (word & !flags | new.word & flags, new.radius != self.radius);
        *self = Self { goal, within, pace, facing, velocity, gauge, word, ..new };
        if fits_otherwise && self.mode() >= Mode::GoTo && !self.has(bits::ON_LINK) {
            self.restart();
        }
        Ok(())
    }

    #[inline]
    fn usual_pace(&self, mode: Mode) -> f32 {
        if mode == Mode::KeepSlot { (1.25 * self.speed).min(LARGEST) } else { self.speed }
    }

    #[inline]
    pub(crate) fn face(&mut self, place: Option<Vec3>) -> Result<(), NavError> {
        check_point("place to face", place.unwrap_or_default().as_slice())?;
        self.set(bits::FACES, place.is_some());
        self.facing = place.map_or(Vec2::zero(), flat);
        Ok(())
    }

    /// A number below 2,048 that says who gave its order. It is 0 for the host.
    #[inline(always)]
    pub(crate) fn issuer(&self) -> u32 {
        self.field(bits::ISSUER)
    }

    pub(crate) fn set_carried(&mut self, is_carried: bool) {
        self.set(bits::CARRIED, is_carried);
        self.velocity = Vec2::zero();
    }

    /// Whether an order is the one that it has, from the same issuer. It is never so for one that follows another.
    #[inline(always)]
    pub(crate) fn has_order(&self, order: &Order, issuer: u32) -> bool {
        (self.word & (bits::MODE | bits::ISSUER) == order.mode as u32 | issuer << 21)
            & (order.mode < Mode::Chase)
            & (self.goal == order.vector)
            & (self.within == order.within)
            & (self.pace == order.speed.unwrap_or(self.speed))
    }

    /// `position` is asked for only if it has arrived somewhere.
    #[inline]
    pub(crate) fn obey(
        &mut self,
        tie: &mut Tie,
        (order, issuer): (&Order, u32),
        position: impl Fn() -> Vec3,
    ) -> Result<(), NavError> {
        order.check()?;
        let (Order { mode, vector, other, speed, within }, was) = (*order, self.mode());
        let offset = match mode {
            Mode::KeepSlot => flat(vector),
            Mode::Chase => Vec2::new(within, 0.0),
            _ => Vec2::zero(),
        };
        let other = if mode >= Mode::Chase && other == Handle::NONE { Handle::GONE } else { other };
        let follows = mode >= Mode::Chase;
        let is_same_sort = mode == was && (!follows || Tie { other, offset } == *tie);
        let goal = if follows || mode == Mode::Stand { self.goal } else { vector };
        let is_same = is_same_sort && goal == self.goal;
        let is_near = || is_same || (is_same_sort && distance(goal, self.goal) < self.radius);

        let keeps_status = match (self.own_status(), mode) {
            (MoveStatus::OffLevel, _) => true,
            // Those who come later pack around it.
            (MoveStatus::Arrived, Mode::Stand) => matches!(was, Mode::Stand | Mode::GoTo),
            (_, Mode::Stand) => false,
            (MoveStatus::Arrived, Mode::GoTo) if matches!(was, Mode::Stand | Mode::GoTo) => {
                let is_there = || {
                    distance(goal, self.goal) <= within + self.radius
                        && length(flat(position() - goal)) <= self.gauge
                        && (position().y - goal.y).abs() <= self.gauge + 2.0 * self.radius
                };
                within >= self.within && (is_same || is_there())
            }
            (MoveStatus::Arrived, Mode::Flee) => is_near() && within <= self.within,
            (MoveStatus::Arrived, _) => is_same,
            (MoveStatus::Moving, Mode::Velocity) => is_same_sort,
            (MoveStatus::Unreachable, _) => is_same,
            _ => is_near(),
        };
        if !keeps_status {
            self.set_status(if mode == Mode::Stand {
                MoveStatus::Idle
            } else {
                MoveStatus::Moving
            });
            self.gauge = 0.0;
        }
        if follows || was >= Mode::Chase {
            *tie = Tie { other, offset };
        }
        (self.goal, self.pace) = match mode {
            Mode::Stand => (goal, 0.0),
            Mode::Velocity => (goal, length(flat(vector)).min(LARGEST)),
            _ => (goal, speed.unwrap_or(self.usual_pace(mode))),
        };
        self.within = if mode == Mode::Stand { self.within } else { within };
        self.set(bits::MODE, mode as u32);
        self.set(bits::ISSUER, issuer);
        Ok(())
    }

    /// Its row's route, unless that is left from another.
    pub(crate) fn own_route<'a>(&self, route: Option<&'a Route>) -> Option<&'a Route> {
        route.filter(|_| !self.has(bits::NEW))
    }

    /// Whether calls and steps could have left it so.
    pub(crate) fn is_sound(&self) -> bool {
        let floats = &self.quads().as_flattened()[..15];
        floats.iter().all(|it| it.abs() <= 4.0 * LARGEST)
            && self.body().check().is_ok()
            && [self.within, self.pace, self.gauge].iter().all(|&it| it >= 0.0)
            && self.field(bits::MODE) <= Mode::KeepSlot as u32
            && self.field(bits::STATUS) <= MoveStatus::OffLevel as u32
            && !self.has(bits::CARRIED)
    }
}
