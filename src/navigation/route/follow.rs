//! Keeping one mover on the floor and on its route.

use super::{Crossing, Need, Route, State};
use crate::math::{Affine, Vec2, Vec3};
use crate::navigation::flat::{distance, dot, flat, length, raised, shortened};
use crate::navigation::level::Level;
use crate::navigation::level::sweep::PASSING;
use crate::navigation::mover::{Mover, bits};
use crate::navigation::order::Mode;
use crate::navigation::{MoveEventKind, MoveStatus};

/// How far a mover looks along its route, in radii.
const SIGHT: f32 = 16.0;
/// The part of its radius for which a line must be clear, if it may brush the walls.
const GLIMPSE: f32 = 0.2;

/// Where a mover heads, and how long its way is from there.
#[derive(Clone, Copy, Debug)]
pub(in crate::navigation) struct Aim {
    pub place: Vec2,
    pub rest: f32,
}

impl Route {
    #[inline]
    pub(in crate::navigation) fn aim(&self, mover: &Mover, position: Vec3) -> Aim {
        let place = match (self.state, self.waypoints.last()) {
            (_, Some(next)) => return Aim { place: flat(next.point), rest: next.rest },
            (State::Whole, None) => flat(mover.goal + (self.end - self.asked)),
            // A threat at the same distance, straight behind the way that is free.
            (State::Fleeing, None) => {
                flat(position) - flat(self.end) * length(flat(position - mover.goal)).max(1e-3)
            }
            _ => flat(mover.goal),
        };
        Aim { place, rest: 0.0 }
    }

    /// The points that it knows of the way ahead, nearest first.
    pub(crate) fn points(&self) -> impl Iterator<Item = Vec3> {
        let across = self.crossing.iter().map(|it| it.to);
        let corners = self.waypoints.iter().rev().map(|it| it.point);
        across.chain(corners).chain((self.state == State::Whole).then_some(self.end))
    }
}

pub(in crate::navigation) struct Follower<'a> {
    pub level: &'a Level,
    pub mover: &'a mut Mover,
    pub route: &'a mut Route,
    pub root: &'a mut Affine,
    pub dt: f32,
    /// About four times a second it may do what costs more. This counts those turns.
    pub turn: Option<u64>,
}

impl Follower<'_> {
    /// Its root is finite. One who `is_lost` follows another that is gone.
    pub fn review(&mut self, is_lost: bool) -> Option<MoveEventKind> {
        if self.mover.has(bits::NEW) {
            self.mover.set(bits::NEW, false);
            self.route.forget();
            self.route.crossing = None;
        }
        if self.route.crossing.is_some() {
            return self.cross();
        }
        if !self.find_floor() {
            self.route.forget();
            self.mover.velocity = Vec2::zero();
            return self.mover.set_status(MoveStatus::OffLevel).then_some(MoveEventKind::OffLevel);
        }
        match self.mover.mode() {
            Mode::Flee => self.flee(),
            mode if mode >= Mode::GoTo && !is_lost => return self.follow(),
            // A tree that tries the same goal again gets its answer without a search.
            _ if self.route.state == State::NoWay => self.route.need = Need::None,
            _ => self.route.forget(),
        }
        None
    }

    fn in_grid(&self) -> (Vec3, f32) {
        let position = self.level.ground.to_grid(self.root.translation());
        (position, self.level.radius_in_cells(self.mover.radius))
    }

    /// Puts one who is off the floor on the nearest, and says whether there is any.
    fn find_floor(&mut self) -> bool {
        let (position, was_off) =
            (self.root.translation(), self.mover.own_status() == MoveStatus::OffLevel);
        if !self.route.foothold.holds(self.level, position)
            && self.level.ground.step_to(self.in_grid().0).is_none()
        {
            let (may_search, radius) = (!was_off || self.turn.is_some(), self.in_grid().1);
            let Some(spot) = may_search.then(|| self.level.spot(position, radius)).flatten() else {
                return false;
            };
            self.root.set_translation(self.level.in_world(&spot, position));
            self.route.forget();
        }
        if was_off {
            self.mover.restart();
            self.mover.set(bits::NEW, false);
        }
        true
    }

    /// Whether the way is clear for a part of its radius, as far as it looks.
    fn sees(&self, place: Vec2, part: f32) -> bool {
        let ((at, radius), ground) = (self.in_grid(), &self.level.ground);
        let way = shortened(place - flat(self.root.translation()), SIGHT * self.mover.radius);
        ground.line(at, flat(at) + way * ground.per_unit, radius * part, &mut 0).is_some()
    }

    fn flee(&mut self) {
        const TURNS: [[f32; 2]; 6] =
            [[1.0, 0.0], [0.8, 0.6], [0.28, 0.96], [-0.28, 0.96], [-0.6, 0.8], [-0.86, 0.51]];
        if self.route.state == State::Fleeing && self.turn.is_none() {
            return;
        }
        let position = flat(self.root.translation());
        let away = position - flat(self.mover.goal);
        let away = if length(away) > 1e-6 { away / length(away) } else { Vec2::unit_y() };
        let side = Vec2::new(-away.y, away.x);
        let mut ways = [side, -side].map(|side| TURNS.map(|[cos, sin]| away * cos + side * sin));
        // It would rather go on as it is going, which gets it out of a corner.
        let liked = away + self.mover.velocity * (0.9 / self.mover.pace.max(1e-6));
        let liked = if self.sees(position + away * 10.0 * self.mover.radius, PASSING) {
            away
        } else {
            liked
        };
        ways.as_flattened_mut().sort_by(|a, b| dot(*b, liked).total_cmp(&dot(*a, liked)));
        let (reach, mut ways) = (5.0 * self.mover.radius, ways.into_iter().flatten());
        let way = ways.find(|&way| self.sees(position + way * reach, PASSING)).unwrap_or(away);
        self.route.forget();
        (self.route.state, self.route.end) = (State::Fleeing, raised(way, 0.0));
    }

    fn follow(&mut self) -> Option<MoveEventKind> {
        let (position, goal, radius) =
            (self.root.translation(), self.mover.goal, self.mover.radius);
        let route = &mut *self.route;
        let drift = if goal == route.asked { 0.0 } else { distance(goal, route.asked) };
        let (away, mut need) = (|| distance(position, goal), Need::None);
        let has_left = route.state == State::NoWay && distance(position, route.end) > 4.0 * radius;
        // Seen from above it may be there, and yet be on another floor.
        let is_on_other_floor = route.state == State::Whole && route.waypoints.is_empty() && {
            let (way, ground) = (goal + (route.end - route.asked) - position, &self.level.ground);
            way.y.abs() > 2.0 * length(flat(way)) + 0.5 * ground.headroom * ground.cell
        };
        if is_on_other_floor {
            self.mover.set_status(MoveStatus::Moving);
        }
        if route.state == State::Fleeing
            || has_left
            || is_on_other_floor
            || (drift > 0.0 && drift > 4.0 * radius + 0.5 * away())
        {
            route.forget();
        }
        if self.mover.own_status() == MoveStatus::Arrived {
            route.need = Need::None;
            return None;
        }
        // A goal that moves a little is followed with no search until it is near.
        let is_last_leg = route.waypoints.is_empty() && self.turn.is_some();
        if drift > radius && (is_last_leg || drift > radius + 0.2 * away())
            || route.level != self.level.content as u32
        {
            need = Need::Soon;
        }
        let event = if self.route.waypoints.is_empty() { None } else { self.pass_waypoints() };
        if event.is_some() {
            self.route.need = Need::None;
            return event;
        }

        let need = need.max(self.check_way());
        self.route.need = self.route.need.max(need);
        match self.route.state {
            State::None => _ = self.mover.set_status(MoveStatus::Planning),
            State::NoWay => _ = self.mover.set_status(MoveStatus::Unreachable),
            _ if !self.mover.is_going() => _ = self.mover.set_status(MoveStatus::Moving),
            _ => {}
        }
        None
    }

    /// Whether the route still serves.
    fn check_way(&mut self) -> Need {
        let (position, route) = (self.root.translation(), &*self.route);
        match (route.state, route.waypoints.first(), self.turn) {
            (State::None, ..) => Need::Now,
            (State::Partial, None, _) => {
                self.route.forget();
                Need::Now
            }
            (State::NoWay, ..) | (_, _, None) => Need::None,
            (state, last, Some(turn)) => {
                let aim = route.aim(self.mover, position);
                let known = length(aim.place - flat(position)) + aim.rest;
                let known = known - last.map_or(0.0, |last| last.rest);
                let is_stalled = self.mover.seconds_stalled() > 0.5;
                if (is_stalled || turn % 2 == 0)
                    && !self.sees(aim.place, if is_stalled { PASSING } else { GLIMPSE })
                {
                    Need::Now
                } else if state == State::Partial
                    && known < 2.0 * self.mover.pace + 8.0 * self.mover.radius
                {
                    Need::Soon
                } else {
                    Need::None
                }
            }
        }
    }

    /// Drops the waypoints that it has reached or can see past, and enters a link that it has come to.
    fn pass_waypoints(&mut self) -> Option<MoveEventKind> {
        let (position, radius) = (self.root.translation(), self.mover.radius);
        let stride = self.mover.pace * self.dt;
        while let Some(&next) = self.route.waypoints.last() {
            let away = length(flat(next.point - position));
            if next.link.is_some() {
                let rise = (next.point.y - position.y).abs() * self.level.ground.per_unit;
                let is_there =
                    away < 2.0 * radius + stride && rise < 0.5 * self.level.ground.headroom;
                return is_there.then(|| self.enter_link()).flatten();
            }
            let is_reached = away < 0.25 * radius + stride;
            let may_look = away < radius * if self.turn.is_some() { SIGHT } else { 2.0 };
            if !(is_reached || may_look && self.sees_past(next.point)) {
                break;
            }
            self.route.waypoints.pop();
        }
        None
    }

    /// Whether it can go straight to some way along the leg after the next waypoint, on ground that is no dearer.
    fn sees_past(&self, corner: Vec3) -> bool {
        let (Route { waypoints, state, end, .. }, ground) = (&*self.route, &self.level.ground);
        let after = waypoints.iter().rev().nth(1).map(|it| it.point);
        let Some(after) = after.or((*state == State::Whole).then_some(*end)) else { return false };
        let leg = after - corner;
        let part = (SIGHT * self.mover.radius / length(flat(leg)).max(1e-6)).min(1.0);
        let ((at, radius), to) = (self.in_grid(), ground.to_grid(corner + leg * part));
        let cost = |point| ground.floor_at(point).map_or(0, |it| it.1);
        // A crowd leaves no room to touch a corner. One who is beside it or held up by it slides round.
        let past = flat(self.root.translation() - corner);
        let is_round = length(past) < 3.0 * self.mover.radius
            && (dot(past, flat(leg)) > 0.0 || self.mover.seconds_stalled() > 0.25);
        let line =
            ground.line_to(at, to, radius * if is_round { GLIMPSE } else { PASSING }, &mut 0);
        line.is_some_and(|dearest| dearest <= cost(at).min(cost(to)))
    }

    fn enter_link(&mut self) -> Option<MoveEventKind> {
        let (entry, exit) = (self.route.waypoints.pop(), self.route.waypoints.pop());
        let link = entry?.link.and_then(|id| Some((id, *self.level.link(id)?)));
        let is_open = |to: Vec3| self.level.ground.step_to(self.level.ground.to_grid(to)).is_some();
        let Some(((id, link), to)) = link.zip(exit.map(|it| it.point).filter(|&to| is_open(to)))
        else {
            self.route.forget();
            return None;
        };
        let left = distance(self.root.translation(), to);
        self.route.crossing = Some(Box::new(Crossing { link: id, to, left, speed: link.speed }));
        self.mover.set(bits::ON_LINK, true);
        self.mover.set(bits::TAG, link.tag);
        self.mover.set_status(MoveStatus::Moving);
        Some(MoveEventKind::EnteredLink(id, link.tag))
    }

    fn cross(&mut self) -> Option<MoveEventKind> {
        let (crossing, position) = (self.route.crossing.as_mut()?, self.root.translation());
        let speeds = [crossing.speed, self.mover.pace, self.mover.body().speed];
        let stride = speeds.into_iter().find(|&speed| speed > 0.0).unwrap_or(0.0) * self.dt;
        let (way, left) = (crossing.to - position, distance(position, crossing.to));
        let is_teleported = left > crossing.left + 2.0 * self.mover.radius;
        if left > stride && !is_teleported {
            let step = way * (stride / left);
            self.root.set_translation(position + step);
            (crossing.left, self.mover.velocity) = (left - stride, flat(step) / self.dt);
            return None;
        }
        let event = MoveEventKind::LeftLink(crossing.link, self.mover.link_tag().unwrap_or(0));
        if is_teleported {
            self.route.forget();
        } else {
            self.root.set_translation(crossing.to);
        }
        self.route.crossing = None;
        self.mover.word &= !(bits::ON_LINK | bits::TAG);
        self.mover.velocity = shortened(self.mover.velocity, self.mover.pace);
        Some(event)
    }
}
