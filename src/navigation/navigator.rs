//! One step of navigation, over any number of troops.

use bytemuck::Zeroable;

use super::error::LARGEST;
use super::motion::{Avoidance, Block, Finish, Steer, Step};
use super::mover::bits;
use super::order::Mode;
use super::route::{Asker, Follower, Need, Planner};
use super::ties::Mark;
use super::troop::Troop;
use super::{Level, MoveEvent, Mover, Route};
use crate::heap::{flat, nested};
use crate::math::{Vec2, Vec3};
use crate::rows::set_bits;
use crate::simd::{BLOCK, StandardFloats};
use crate::{Executor, Handle};

/// Rows in a task.
pub(super) const PART: usize = 16 * BLOCK;
/// Fewer movers are not worth waking a thread for.
const WORTH_THREADS: usize = 2 * PART;

/// The working memory for up to [`PART`] rows of one troop.
#[derive(Clone, Debug, Default)]
#[repr(align(128))] // No two threads write to one pair of cache lines.
pub(super) struct Part {
    /// The first `kept` have solid movers, and wait for avoidance. The others are finished as they are steered.
    pub blocks: Vec<Block>,
    kept: usize,
    /// For each row of those: its cell in the grid, and then its place in that.
    slots: Vec<[u32; BLOCK]>,
    marks: Vec<(usize, Option<Mark>)>,
    /// The rows that need a route now, and those that need one soon.
    askers: [Vec<u32>; 2],
    events: Vec<MoveEvent>,
}

impl Part {
    pub fn kept(&self) -> &[Block] {
        &self.blocks[..self.kept]
    }

    pub fn kept_with_slots(&mut self) -> (&[Block], &mut [[u32; BLOCK]]) {
        self.slots.resize(self.kept, [0; BLOCK]);
        (&self.blocks[..self.kept], &mut self.slots)
    }
}

/// What spans the troops: the level, the searches, and the memory that a step works in.
#[derive(Clone, Debug, Default)]
pub(crate) struct Navigator {
    pub level: Option<Level>,
    pub(super) planner: Planner,
    parts: Vec<Part>,
    askers: [Vec<Asker>; 2],
    avoidance: Avoidance,
}

impl Navigator {
    /// Takes a step with this number, of `dt` seconds above 0, and appends what happened, by troop and row.
    pub fn step(
        &mut self,
        troops: &mut [Troop<'_>],
        (number, dt): (u64, f32),
        events: &mut Vec<MoveEvent>,
        executor: &Executor,
    ) {
        let _floats = StandardFloats::enter();
        let Self { level, planner, parts, askers, avoidance } = self;
        let count = troops.iter().map(|troop| troop.movers.len().div_ceil(PART)).sum();
        parts.resize_with(parts.len().max(count), Part::default);
        let (parts, first_event) = (&mut parts[..count], events.len());
        let moving = troops.iter().filter(|troop| !troop.movers.is_empty());
        let movers: usize =
            moving.filter_map(|troop| troop.rows).map(|rows| rows.alive_count()).sum();
        let alone = executor.on_one_thread();
        let executor = if movers < WORTH_THREADS { &alone } else { executor };
        let step = Step { dt, number, level: level.as_ref() };

        find_marks(troops, parts, executor);
        if let Some(level) = level.as_ref() {
            each_part(troops, parts, executor, |troop, part| {
                review(troop, part, level, (number, dt))
            });
            list_askers(troops, parts, askers);
            let budget = level.budget.unwrap_or(13_000 + (movers / 10) as u32);
            planner.run((level, number, budget), troops, [&askers[0], &askers[1]], events);
        }
        each_part(troops, parts, executor, |troop, part| {
            apply_marks(troop, part);
            part.kept = 0;
            for (first, _) in (0..).step_by(BLOCK).zip(troop.alive()).filter(|it| *it.1 != 0) {
                if part.blocks.len() == part.kept {
                    part.blocks.reserve_exact(if part.kept == 0 {
                        1
                    } else {
                        troop.alive().len() - part.kept
                    });
                    part.blocks.push(Block::zeroed());
                }
                let (block, events) = (&mut part.blocks[part.kept], &mut part.events);
                block.first = first;
                executor.run_nested(Steer { step, troop, block, events });
                match block.solid {
                    0 => executor.run_nested(Finish { step, troop, block, events }),
                    _ => part.kept += 1,
                }
            }
        });
        if parts.iter().any(|part| part.kept > 0) {
            avoidance.run(step, parts, executor);
            each_part(
                troops,
                parts,
                executor,
                |troop, Part { blocks, kept, slots, events, .. }| {
                    for at in 0..*kept {
                        if let Some(next) = slots.get(at + 1) {
                            avoidance.prefetch(&blocks[at + 1], next);
                        }
                        let block = &mut blocks[at];
                        avoidance.collect(block, &slots[at]);
                        executor.run_nested(Finish { step, troop, block, events });
                    }
                },
            );
        }
        parts.iter_mut().for_each(|part| events.append(&mut part.events));
        events[first_event..]
            .sort_unstable_by_key(|it| (it.mover.family(), it.mover.row(), it.kind));
    }

    /// Takes another level, or none, and returns the old one. Every mover must be restarted.
    pub fn set_level(&mut self, level: Option<Level>) -> Option<Level> {
        self.planner = Planner::default();
        std::mem::replace(&mut self.level, level)
    }

    /// Has movers set out anew after a change of level. Whoever is on a link gets across first, unless there is no level now.
    pub fn restart(&self, movers: &mut [Mover], routes: &mut Vec<Route>) {
        let mut old = std::mem::take(routes).into_iter();
        self.fit(routes, movers.len());
        for (row, mover) in movers.iter_mut().enumerate() {
            let crossing =
                old.next().and_then(|it| it.crossing).filter(|_| mover.link_tag().is_some());
            match routes.get_mut(row).filter(|_| crossing.is_some()) {
                Some(route) => route.crossing = crossing,
                None => mover.restart(),
            }
        }
    }

    /// Has the level work out where a mover fits, so that no step does.
    pub fn prepare(&self, mover: &Mover) {
        self.level.iter().for_each(|level| level.prepare(mover.radius));
    }

    /// The same for a new mover, which also learns the ground under it.
    pub fn place(&self, mover: &Mover, route: Option<&mut Route>, position: Vec3) {
        let (_floats, Some((level, route))) =
            (StandardFloats::enter(), self.level.as_ref().zip(route))
        else {
            return;
        };
        level.prepare(mover.radius);
        if level.ground.step_to(level.ground.to_grid(position)).is_some() {
            route.foothold.step(level, position, Vec2::zero(), [mover.radius, 0.0]);
        }
    }

    /// Returns its working memory.
    pub fn free(&mut self) {
        (self.parts, self.askers, self.avoidance) = Default::default();
    }

    /// Grows its working memory for so many solid movers, so that their first step does not have to.
    pub fn reserve(&mut self, movers: usize) {
        let first = self.parts.len().saturating_sub(1);
        self.parts.resize_with(self.parts.len().max(movers.div_ceil(PART)), Part::default);
        for (index, part) in self.parts.iter_mut().enumerate().skip(first) {
            let blocks = movers.saturating_sub(index * PART).min(PART).div_ceil(BLOCK);
            part.blocks.resize(blocks.max(part.blocks.len()), Block::zeroed());
        }
        self.avoidance.reserve(movers);
    }

    /// Gives a troop as many routes as a step needs.
    pub fn fit(&self, routes: &mut Vec<Route>, movers: usize) {
        routes.resize_with(if self.level.is_some() { movers } else { 0 }, Route::default);
    }

    pub fn heap_bytes(&self) -> usize {
        let part = |Part { blocks, slots, marks, askers, events, .. }: &Part| {
            flat(blocks)
                + flat(slots)
                + flat(marks)
                + flat(&askers[0])
                + flat(&askers[1])
                + flat(events)
        };
        self.level.as_ref().map_or(0, Level::heap_bytes)
            + (self.planner.heap_bytes() + self.avoidance.heap_bytes())
            + (nested(&self.parts, part) + flat(&self.askers[0]) + flat(&self.askers[1]))
    }
}

fn each_part(
    troops: &mut [Troop<'_>],
    parts: &mut [Part],
    executor: &Executor,
    work: impl Fn(&mut Troop<'_>, &mut Part) + Sync,
) {
    let tasks = troops.iter_mut().flat_map(|troop| troop.parts(PART)).zip(parts);
    executor.for_each(tasks, |(mut troop, part)| work(&mut troop, part));
}

/// Each part's troop, and its first row there.
fn origins(troops: &[Troop<'_>]) -> impl Iterator<Item = (usize, usize)> + Send {
    let rows = |(index, troop): (usize, &Troop<'_>)| {
        (0..troop.movers.len()).step_by(PART).map(move |row| (index, row))
    };
    troops.iter().enumerate().flat_map(rows)
}

/// All see each other as they stood before the step.
fn find_marks(troops: &[Troop<'_>], parts: &mut [Part], executor: &Executor) {
    executor.for_each(origins(troops).zip(parts), |((index, first), part)| {
        let troop = &troops[index];
        let ties = &troop.ties[first..troop.ties.len().min(first + PART)];
        part.marks.clear();
        if ties.iter().fold(0, |any, tie| any | tie.other.to_bits()) == 0 {
            return;
        }
        for row in set_bits(&troop.alive()[first / BLOCK..][..ties.len().div_ceil(BLOCK)]) {
            let mover = &troop.movers[first + row];
            if ties[row].other != Handle::NONE && mover.mode() >= Mode::Chase {
                let is_other = ties[row].other != troop.handle(first + row);
                part.marks.push((row, Mark::find(troops, mover, ties[row]).filter(|_| is_other)));
            }
        }
    });
}

fn apply_marks(troop: &mut Troop<'_>, part: &mut Part) {
    for (row, mark) in part.marks.drain(..) {
        let kind = Mark::apply(mark, &mut troop.movers[row]);
        part.events.extend(kind.map(|kind| MoveEvent { mover: troop.handle(row), kind }));
    }
}

/// Keeps a part's movers on their routes, and lists those who need new ones.
fn review(troop: &mut Troop<'_>, part: &mut Part, level: &Level, (step, dt): (u64, f32)) {
    let mut lost = [0; PART / BLOCK];
    for (row, _) in part.marks.iter().filter(|it| it.1.is_none()) {
        lost[row / BLOCK] |= 1u64 << (row % BLOCK);
    }
    apply_marks(troop, part);
    part.askers.iter_mut().for_each(Vec::clear);
    let period = ((0.35 / dt) as u32).clamp(1, 1 << 16).ilog2();
    for row in set_bits(troop.alive()) {
        let (mover, route, root) =
            (&mut troop.movers[row], &mut troop.routes[row], &mut troop.roots[row]);
        let size: f32 = root.translation().as_array().iter().map(|part| part.abs()).sum();
        if size >= LARGEST || size.is_nan() || mover.has(bits::CARRIED) {
            continue;
        }
        let clock = step.wrapping_add((troop.first + row) as u64);
        let turn = (clock.trailing_zeros() >= period).then_some(clock >> period);
        let is_lost = lost[row / BLOCK] >> (row % BLOCK) & 1 == 1;
        let kind = Follower { level, mover, route, root, dt, turn }.review(is_lost);
        if route.need != Need::None && route.crossing.is_none() {
            part.askers[usize::from(route.need == Need::Soon)].push((troop.first + row) as u32);
        }
        part.events.extend(kind.map(|kind| MoveEvent { mover: troop.handle(row), kind }));
    }
}

fn list_askers(troops: &[Troop<'_>], parts: &[Part], askers: &mut [Vec<Asker>; 2]) {
    for (need, list) in askers.iter_mut().enumerate() {
        list.clear();
        for ((troop, _), part) in origins(troops).zip(parts) {
            list.extend(part.askers[need].iter().map(|&row| Asker(troop as u32, row)));
        }
    }
}
