//! Routes: searching for them within a budget, and following them.

mod follow;
mod planner;
mod search;
mod trace;

pub(super) use self::follow::{Aim, Follower};
pub(super) use self::planner::{Asker, Goal, Pending, Planner};
pub(super) use self::search::{Search, Target};
use self::trace::Tracer;
use super::level::changes::LinkId;
use super::level::foothold::Foothold;
use crate::math::Vec3;

/// What one search works in.
#[derive(Clone, Debug, Default)]
pub(super) struct Scratch {
    pub search: Search,
    pub tracer: Tracer,
}

impl Scratch {
    pub fn heap_bytes(&self) -> usize {
        self.search.heap_bytes() + self.tracer.heap_bytes()
    }
}

/// What a mover knows of its way. It is in the world's space and names no region, so it outlasts a change of the level.
#[derive(Clone, Debug, Default)]
pub(crate) struct Route {
    pub(super) state: State,
    pub(super) need: Need,
    /// The goal that it was made for.
    pub(super) asked: Vec3,
    /// The walkable point for that. With no way, it is where the mover stood. For one who flees, it is a direction.
    pub(super) end: Vec3,
    /// Part of the level's content when it was made.
    pub(super) level: u32,
    /// The next one is last.
    pub(super) waypoints: Vec<Waypoint>,
    pub(super) crossing: Option<Box<Crossing>>,
    pub(super) foothold: Foothold,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum State {
    #[default]
    None,
    Whole,
    /// Its waypoints stop short of the goal.
    Partial,
    NoWay,
    Fleeing,
}

/// How soon a mover needs a new route. Those who cannot go on are served first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Need {
    #[default]
    None,
    Soon,
    Now,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Waypoint {
    pub point: Vec3,
    /// The length of the way from here to the end, seen from above.
    pub rest: f32,
    /// The link that leads to the one after it.
    pub link: Option<LinkId>,
}

/// A link that is being crossed.
#[derive(Clone, Copy, Debug)]
pub(super) struct Crossing {
    pub link: LinkId,
    pub to: Vec3,
    /// The distance that was left after the latest step.
    pub left: f32,
    /// 0 for the mover's own.
    pub speed: f32,
}

impl Route {
    /// A link that is being crossed stays.
    #[inline]
    pub(super) fn forget(&mut self) {
        self.waypoints.clear();
        (self.state, self.need, self.asked, self.end, self.level) = Default::default();
    }

    pub(crate) fn heap_bytes(&self) -> usize {
        crate::heap::flat(&self.waypoints)
            + self.crossing.as_ref().map_or(0, |_| size_of::<Crossing>())
    }
}
