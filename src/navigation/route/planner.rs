//! Giving routes to those who ask, within a budget of work.
//!
//! What is saved is only how far each search has got. The searches themselves are a cache: one that is missing is done
//! again up to there, and one that is ahead counts as if it were not.

use super::search::{Search, Target};
use super::{Need, Route, Scratch, State, Waypoint};
use crate::heap::{flat as flat_bytes, nested};
use crate::math::Vec3;
use crate::navigation::flat::{distance, flat, length};
use crate::navigation::level::Level;
use crate::navigation::mesh::Spot;
use crate::navigation::mover::Mover;
use crate::navigation::troop::Troop;
use crate::navigation::{MoveEvent, MoveEventKind, MoveStatus};

/// A field that has served within so many steps is not given up for another.
const FIELD_LEASE: u64 = 120;
/// The regions that a route from a field covers, and one from a search of its own.
const FIELD_REGIONS: usize = 12;
const OWN_REGIONS: usize = 512;
/// The work of finding a start and a goal in the mesh.
const LOCATING: u32 = 8;

/// A troop's number, and a row.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(in crate::navigation) struct Asker(pub u32, pub u32);

/// A goal that has lately been searched for.
#[derive(Clone, Copy, Debug)]
pub(in crate::navigation) struct Goal {
    /// It has no start.
    pub target: Target,
    /// The work of the searches for it. Once that nears the cost of a field, it gets one.
    pub spent: u32,
    /// The step in which it was last asked for.
    pub used: u64,
    /// The portals that its field has settled, and whether that is all.
    pub field: Option<(u32, bool)>,
}

impl Goal {
    pub const MOST: usize = 64;
    pub const MOST_FIELDS: usize = 16;
}

/// A search that the budget has cut short.
#[derive(Clone, Copy, Debug)]
pub(in crate::navigation) struct Pending {
    pub asker: Asker,
    pub target: Target,
    pub settled: u32,
}

#[derive(Clone, Debug, Default)]
pub(in crate::navigation) struct Planner {
    /// The content of the level that the goals and the pending search are of.
    pub level: u64,
    pub goals: Vec<Goal>,
    pub pending: Option<Pending>,
    /// Who is served next, of those who need a route now and of those who need one soon.
    pub cursors: [Asker; 2],
    /// How often in a row a change of the level has spoilt a search. Each time doubles the budget, so that one ends.
    pub setbacks: u32,
    fields: Vec<Search>,
    scratch: Scratch,
}

/// One step's work.
struct Session<'a> {
    level: &'a Level,
    step: u64,
    work: u32,
    budget: u32,
    /// The latest goal and radius that were located, and where.
    located: Option<((Vec3, f32), Option<Spot>)>,
}

impl Session<'_> {
    fn left(&self) -> u32 {
        self.budget.saturating_sub(self.work)
    }
}

enum Answer {
    Later,
    NoWay,
    /// It has its route.
    Way,
}

impl Planner {
    pub const MOST_SETBACKS: u32 = 6;

    /// Each list of askers ascends.
    pub fn run(
        &mut self,
        (level, step, budget): (&Level, u64, u32),
        troops: &mut [Troop<'_>],
        askers: [&[Asker]; 2],
        events: &mut Vec<MoveEvent>,
    ) {
        if self.level != level.content {
            let is_spoilt = self.pending.take().is_some();
            self.setbacks = (self.setbacks + u32::from(is_spoilt)).min(Self::MOST_SETBACKS);
            self.goals.clear();
            self.level = level.content;
        }
        let budget = budget.min(1 << 24) << self.setbacks;
        let session = &mut Session { level, step, work: 0, budget, located: None };
        self.grow_fields(session);

        let is_asking = |who: &Asker| askers.iter().any(|list| list.binary_search(who).is_ok());
        self.pending = self.pending.filter(|it| is_asking(&it.asker));
        if let Some(Pending { asker, .. }) = self.pending {
            self.serve(session, troops, asker, events);
        }
        for (index, list) in askers.into_iter().enumerate() {
            // Those who can wait still get a share.
            let end =
                if index == 0 && !askers[1].is_empty() { budget - budget / 8 } else { budget };
            let (earlier, later) =
                list.split_at(list.partition_point(|&it| it < self.cursors[index]));
            for &asker in later.iter().chain(earlier) {
                if session.work >= end || self.pending.is_some() {
                    break;
                }
                self.cursors[index] = Asker(asker.0, asker.1.saturating_add(1));
                self.serve(session, troops, asker, events);
            }
        }
        if self.pending.is_none() {
            self.setbacks = 0;
        }
    }

    fn grow_fields(&mut self, session: &mut Session<'_>) {
        for index in 0..self.goals.len() {
            let Goal { target, field: Some((settled, false)), .. } = self.goals[index] else {
                continue;
            };
            let most = settled.saturating_add(session.left() - session.left() / 4);
            let done =
                field(&mut self.fields, &self.goals, &target).advance(session.level, &target, most);
            session.work += done.unwrap_or(most).saturating_sub(settled);
            self.goals[index].field = Some((done.unwrap_or(most), done.is_some()));
            return;
        }
    }

    fn serve(
        &mut self,
        session: &mut Session<'_>,
        troops: &mut [Troop<'_>],
        asker @ Asker(troop, row): Asker,
        events: &mut Vec<MoveEvent>,
    ) {
        let (troop, row) = (&mut troops[troop as usize], row as usize);
        let (handle, position) = (troop.handle(row), troop.roots[row].translation());
        let (mover, route) = (&mut troop.movers[row], &mut troop.routes[row]);
        if route.need == Need::None {
            return;
        }
        match self.answer(session, (asker, position), mover, route) {
            Answer::Later => return,
            Answer::NoWay => {
                route.waypoints.clear();
                (route.state, route.end) = (State::NoWay, position);
                if mover.set_status(MoveStatus::Unreachable) {
                    events.push(MoveEvent { mover: handle, kind: MoveEventKind::Unreachable });
                }
            }
            Answer::Way if mover.is_going() => {}
            Answer::Way => _ = mover.set_status(MoveStatus::Moving),
        }
        (route.need, route.asked) = (Need::None, mover.goal);
        route.level = session.level.content as u32;
    }

    fn answer(
        &mut self,
        session: &mut Session<'_>,
        (asker, position): (Asker, Vec3),
        mover: &Mover,
        route: &mut Route,
    ) -> Answer {
        let (level, pending) = (session.level, self.pending.take());
        let radius = level.radius_in_cells(mover.radius);
        session.work += LOCATING;
        let asked = (mover.goal, radius);
        let known = session.located.filter(|it| it.0 == asked).map(|it| it.1);
        let goal = known.unwrap_or_else(|| level.spot(mover.goal, radius));
        session.located = Some((asked, goal));
        let Some((start, goal)) = level.spot(position, radius).zip(goal) else {
            return Answer::NoWay;
        };
        let end = level.in_world(&goal, mover.goal);
        if level.is_direct(&start, &goal, radius, &mut session.work) {
            route.waypoints.clear();
            (route.state, route.end) = (State::Whole, end);
            return Answer::Way;
        }

        let size = Level::size_of(radius);
        let known = self.goal(session, Target { size, goal, start: None }, &start);
        let Self { goals, fields, scratch: Scratch { search, tracer }, .. } = self;
        let work = &mut session.work;
        let traced = match goals[known].field {
            Some((_, false)) => return Answer::Later,
            Some((_, true)) => {
                let field = field(fields, goals, &goals[known].target);
                field.advance(level, &goals[known].target, u32::MAX);
                tracer.trace(level, field, [start, goal], radius, FIELD_REGIONS, work)
            }
            None => {
                // A goal that has moved far meanwhile gets the way to where it was, and then another.
                let fits = |it: &Pending| it.target.size == size && it.target.start.is_some();
                let fresh = Pending {
                    asker,
                    target: Target { size, goal, start: Some(start) },
                    settled: 0,
                };
                let Pending { target, settled, .. } = pending.filter(fits).unwrap_or(fresh);
                let most = settled.saturating_add(session.budget.saturating_sub(*work).max(1));
                let done = search.advance(level, &target, most);
                let spent = done.unwrap_or(most).saturating_sub(settled);
                (*work, goals[known].spent) =
                    (*work + spent, goals[known].spent.saturating_add(spent));
                if done.is_none() {
                    self.pending = Some(Pending { asker, target, settled: most });
                    return Answer::Later;
                }
                let start = target.start.filter(|it| it.region != start.region).unwrap_or(start);
                if target.goal.region != goal.region {
                    let goal = target.goal;
                    let mesh = level.mesh(size);
                    if [start, goal].iter().all(|it| mesh.has_region(it.region))
                        && tracer
                            .trace(level, search, [start, goal], radius, OWN_REGIONS, work)
                            .is_some()
                    {
                        self.give(level, route, false, end);
                    }
                    return Answer::Later;
                }
                let is_there = level.mesh(size).has_region(start.region);
                is_there
                    .then(|| tracer.trace(level, search, [start, goal], radius, OWN_REGIONS, work))
                    .flatten()
            }
        };
        let Some(is_whole) = traced else { return Answer::NoWay };
        self.give(level, route, is_whole, end);
        Answer::Way
    }

    /// Makes the traced corners a mover's route.
    fn give(&self, level: &Level, route: &mut Route, is_whole: bool, end: Vec3) {
        let (mut next, mut rest) = (end, 0.0);
        route.waypoints.clear();
        route.waypoints.extend(self.scratch.tracer.corners.iter().rev().map(|corner| {
            let point = level.ground.to_world(corner.point);
            rest += length(flat(next - point)).max((next.y - point.y).abs());
            next = point;
            Waypoint { point, rest, link: corner.link }
        }));
        (route.state, route.end) = (if is_whole { State::Whole } else { State::Partial }, end);
    }

    /// The index of the goal that serves for one near it. It gets a field if it has earned one.
    fn goal(&mut self, session: &Session<'_>, target: Target, start: &Spot) -> usize {
        let near = session.level.ground.headroom + 0.1 * distance(start.point, target.goal.point);
        let serves = |own: &Goal| {
            (own.target.size, own.target.goal.region) == (target.size, target.goal.region)
                && distance(own.target.goal.point, target.goal.point) <= near
        };
        let goals = &mut self.goals;
        let oldest = |goals: &[Goal], has_field: bool| {
            let among = (0..goals.len()).filter(|&it| goals[it].field.is_some() == has_field);
            among.min_by_key(|&it| goals[it].used)
        };
        let index = goals.iter().position(serves).unwrap_or_else(|| {
            let full = oldest(goals, false).filter(|_| goals.len() >= Goal::MOST);
            let index = full.unwrap_or(goals.len());
            crate::rows::put(goals, index, Goal { target, spent: 0, used: 0, field: None });
            index
        });
        goals[index].used = session.step;

        let cost = session.level.mesh(target.size).portal_count();
        if goals[index].field.is_none() && goals[index].spent as usize > cost {
            let is_full = goals.iter().filter(|it| it.field.is_some()).count() >= Goal::MOST_FIELDS;
            let idle = oldest(goals, true)
                .filter(|&it| session.step.wrapping_sub(goals[it].used) > FIELD_LEASE);
            match idle.filter(|_| is_full) {
                Some(idle) => (goals[idle].field, goals[idle].spent) = (None, 0),
                None if is_full => return index,
                None => {}
            }
            goals[index].field = Some((0, false));
        }
        index
    }

    /// Takes on what a snapshot holds, and keeps its own searches.
    pub fn take_progress(&mut self, saved: Self) {
        let (fields, scratch) =
            (std::mem::take(&mut self.fields), std::mem::take(&mut self.scratch));
        *self = Self { fields, scratch, ..saved };
    }

    pub fn heap_bytes(&self) -> usize {
        flat_bytes(&self.goals)
            + nested(&self.fields, Search::heap_bytes)
            + self.scratch.heap_bytes()
    }
}

/// The search that has a field's target, or else one that no field needs.
fn field<'a>(fields: &'a mut Vec<Search>, goals: &[Goal], target: &Target) -> &'a mut Search {
    let is_needed = |search: &Search| {
        goals.iter().any(|it| it.field.is_some() && search.target() == Some(&it.target))
    };
    let own = fields.iter().position(|search| search.target() == Some(target));
    let index = own.or_else(|| fields.iter().position(|it| !is_needed(it))).unwrap_or(fields.len());
    fields.resize_with(fields.len().max(index + 1), Search::default);
    &mut fields[index]
}
