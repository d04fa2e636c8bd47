//! Looking ahead: each disc steps aside from those that it would meet, and notes those that it may touch.
//!
//! The discs of a vector are neighbours, so they share their candidates, and nothing is gathered. Each candidate's
//! part is rounded to a fixed step before it is added, so a sum is exact, and the same whatever else the vector holds.

use std::ops::Range;

use super::avoid::{Contact, Group, Steps, Task};
use super::grid::Grid;
use super::steer::{BACKING, field, flagged};
use super::{
    Disc, Flat, Step, accelerated, dot, greater, lesser, minus, plus, select, shortened, tag,
    times, turned,
};
use crate::math::{Random, Vec3};
use crate::rows::Bits;
use crate::simd::{Kernel, Lanes, MAX_WIDTH, Real};

/// The seconds ahead within which a meeting counts.
const HORIZON: f32 = 2.5;
/// Two pass at this many times the sum of their radii.
const BERTH: f32 = 1.15;
/// Within this part of that of meeting head-on, both keep to their right.
const BIAS: f32 = 0.35;
/// The part of a sidestep that each of two makes.
const SHARE: f32 = 0.9;
/// One who stands makes this part of what a walker would.
const IDLE: f32 = 0.3;
/// Walkers keep apart by this part of their speed, within the root of the second times the sum of their radii. That
/// leaves gaps in a stream, through which others can cross it.
const SHYNESS: f32 = 0.8;
const ELBOW_ROOM: f32 = 2.0;
/// It is added to the square of a closing speed, so that this is never 0.
const STILL: f32 = 1e-8;
/// In a heap, a disc looks at no more of one row than this, and touches no more than the second.
const MOST_CANDIDATES: usize = 512;
const MOST_CONTACTS: f32 = 48.0;

/// Rounds to a multiple of `2^-23` of two thirds of `big`.
#[inline(always)]
pub(super) fn rounded<R: Real>(value: R, big: f32) -> R {
    (value + R::splat(big)) - R::splat(big)
}

/// The change of velocity with which a disc would pass another. `way` leads to the other, and `closing` is the
/// velocity that it wants less the other's. It is 0 beyond `range`.
#[inline(always)]
pub(super) fn sidestep<R: Real>(
    way: Flat<R>,
    closing: Flat<R>,
    [radii, range, speed]: [R; 3],
) -> Flat<R> {
    let (zero, berth) = (R::splat(0.0), radii * R::splat(BERTH));
    let (square, range) = (dot(way, way), range * range);
    let closing_square = dot(closing, closing) + R::splat(STILL);
    // These lengths are multiplied by the closing speed, so that one division does for all.
    let (along, miss) = (dot(way, closing), closing[0] * way[1] - closing[1] * way[0]);
    let berth = berth * closing_square.sqrt();
    let side = miss - berth * R::splat(BIAS);
    let need = greater(berth - miss.flip_sign(side), zero);
    let urgency = greater(closing_square - along * R::splat(1.0 / HORIZON), zero);
    let size = need * urgency * greater(range - square, zero)
        / (greater(along, berth) * closing_square * greater(range, R::splat(1e-12)));
    let size = zero.select_less(along, size, zero).flip_sign(side);

    let room = radii * radii * R::splat(ELBOW_ROOM);
    let shyness = greater(lesser(room, range) - square, zero) * speed
        / (room * radii * R::splat(1.0 / SHYNESS));
    let change = minus([closing[1] * size, zero - closing[0] * size], times(way, shyness));
    [rounded(change[0], 3072.0), rounded(change[1], 3072.0)]
}

/// The first step that a disc tries, given the sum of its sidesteps.
#[inline(always)]
pub(super) fn first_step<R: Real>(
    [velocity, wanted, aside]: [Flat<R>; 3],
    [stride, change, dt]: [R; 3],
) -> Flat<R> {
    let (zero, speed) = (R::splat(0.0), dot(wanted, wanted).sqrt());
    let share = zero.select_less(speed, R::splat(SHARE), R::splat(SHARE * IDLE));
    let aside = times(aside, zero.select_less(change, share, zero));
    // One who walks slowly does not hurry to step aside.
    let fastest = greater(speed, stride / dt * R::splat(0.5));
    let wanted = shortened(plus(wanted, shortened(aside, fastest)), fastest);
    shortened(times(accelerated(velocity, wanted, change.magnitude()), dt), stride)
}

/// Finds the first steps and the contacts of some discs.
pub(super) struct Look<'a> {
    pub step: Step<'a>,
    pub grid: &'a Grid,
    /// All of them, padded to whole vectors.
    pub discs: &'a [Disc],
    pub own: Range<usize>,
    /// Both are those of `own`.
    pub steps: [&'a mut [Steps]; 2],
    pub task: &'a mut Task,
}

/// A vector of discs, and what they have found so far.
#[derive(Clone, Copy)]
struct Looker<L> {
    first: usize,
    place: Flat<L>,
    radius: L,
    wanted: Flat<L>,
    height: L,
    bound: L,
    /// How far it looks, without the other's swept radius.
    range: L,
    /// What the tag of one who has arrived at its goal would have, or a number that none has.
    pack: L,
    /// Those whose turn it is to look ahead, and those who are weary.
    looks: u64,
    weary: u64,
    aside: Flat<L>,
    speed: L,
    contacts: L,
    /// The velocity that it would want if it did not back off.
    forwards: Flat<L>,
    joining: u64,
    blocked: u64,
    coincident: u64,
}

impl Kernel for Look<'_> {
    type Output = ();

    #[inline(always)]
    fn run<L: Lanes>(mut self) {
        for first in self.own.clone().step_by(L::WIDTH) {
            self.look::<L>(first, L::WIDTH.min(self.own.end - first));
        }
    }
}

impl Look<'_> {
    #[inline(always)]
    fn look<L: Lanes>(&mut self, first: usize, count: usize) {
        let (discs, zero) = (&self.discs[first..][..L::WIDTH], L::splat(0.0));
        let [place @ .., radius, _] = Disc::gather::<L>(discs, 0);
        let [x, z, wanted @ ..] = Disc::gather::<L>(discs, 1);
        let velocity = minus([x + x, z + z], wanted);
        let [height, stride, change, tag] = Disc::gather::<L>(discs, 2);
        let bound = radius + stride;
        let coasts = flagged(tag, tag::COASTS);
        let range = L::select(coasts, bound, bound + radius * L::splat(Disc::LOOK));
        let forwards =
            select(flagged(tag, tag::YIELDS), turned(wanted, [BACKING[0], -BACKING[1]]), wanted);
        let pack = field(tag, tag::GOAL) + L::splat(tag::PACKED as f32);
        let own = &mut Looker {
            first,
            place,
            radius,
            wanted,
            height,
            bound,
            range,
            forwards,
            speed: dot(wanted, wanted).sqrt(),
            pack: L::select(flagged(tag, tag::SEEKS), pack, L::splat(-1.0)),
            looks: !coasts,
            weary: flagged(tag, tag::WEARY),
            aside: [zero; 2],
            contacts: zero,
            blocked: 0,
            joining: 0,
            coincident: 0,
        };

        let (first_contact, tiling) = (self.task.contacts.len(), self.grid.tiling);
        let (entries, mut lane) = (&self.grid.entries[first..][..count], 0);
        while lane < count {
            let row = tiling.row(entries[lane].cell);
            let mut end = count;
            while tiling.row(entries[end - 1].cell) != row {
                end -= 1;
            }
            self.look_from_row(own, lane..end);
            lane = end;
        }

        let dt = L::splat(self.step.dt);
        let mut step = shortened(times(velocity, dt), stride);
        if !coasts & ((1 << count) - 1) != 0 {
            step = select(
                coasts,
                step,
                first_step([velocity, wanted, own.aside], [stride, change, dt]),
            );
        }
        if own.coincident != 0 {
            let (mut ways, entries) = ([[0.0; MAX_WIDTH]; 2], &self.grid.entries[first..]);
            for lane in Bits(own.coincident) {
                let mut random = Random::at(0, entries[lane].source.into(), 0);
                ways.iter_mut().for_each(|way| way[lane] = random.real(-0.5, 0.5));
            }
            let nudge = times([L::load(&ways[0]), L::load(&ways[1])], stride);
            step = select(own.coincident, shortened(plus(step, nudge), stride), step);
        }
        let at = first - self.own.start;
        for steps in &mut self.steps {
            let Steps(steps) = &mut steps[at / MAX_WIDTH];
            step[0].store(&mut steps[0][at % MAX_WIDTH..]);
            step[1].store(&mut steps[1][at % MAX_WIDTH..]);
        }
        self.task.joining[at / 64] |= own.joining << (at % 64);
        self.task.blocked[at / 64] |= own.blocked << (at % 64);
        let lanes = zero.less_bits(own.contacts);
        if lanes != 0 {
            let contacts = first_contact as u32..self.task.contacts.len() as u32;
            let walls = self.find_walls(discs, lanes);
            self.task.groups.push(Group {
                first: first as u32,
                lanes: lanes as u16,
                contacts,
                walls,
            });
        }
    }

    /// The lanes' discs are all in one row of the grid.
    #[inline(always)]
    fn look_from_row<L: Lanes>(&mut self, own: &mut Looker<L>, lanes: Range<usize>) {
        let (grid, tiling, bits) =
            (self.grid, self.grid.tiling, (1 << lanes.end) - (1 << lanes.start));
        let (first, last) = (
            grid.entries[own.first + lanes.start].cell,
            grid.entries[own.first + lanes.end - 1].cell,
        );
        let (ranges, mut range) = (L::select(bits, own.range, L::splat(0.0)), 0.0);
        for &own in ranges.lanes() {
            range = greater(own, range);
        }
        let (own_row, columns) = (tiling.row(first), [tiling.column(first), tiling.column(last)]);
        let (reach, mut found) = (tiling.cells_in(range + grid.bound, 1), 0);
        let [low, high] = tiling.around([own_row; 2], reach, 1);
        for row in low.chain(high) {
            if reach > 1 && !grid.is_near([own_row, row], range) {
                continue;
            }
            let [low, high] = grid.spans(row, columns, range);
            if low.len() + high.len() > MOST_CANDIDATES {
                L::outline(Heap {
                    look: self,
                    own,
                    found: std::mem::take(&mut found),
                    lanes: lanes.clone(),
                    row,
                });
                continue;
            }
            if !low.is_empty() {
                found = self.sift(own, (low, row), bits, found);
            }
            found = self.sift(own, (high, row), bits, found);
        }
        self.meet(own, found, bits);
    }

    /// Adds to the task's first `found` candidates those of a row's discs that may matter to any lane, with no branch
    /// and no division. It returns their number.
    #[inline(always)]
    fn sift<L: Lanes>(
        &mut self,
        own: &Looker<L>,
        (others, row): (Range<usize>, u32),
        lanes: u64,
        mut found: usize,
    ) -> usize {
        let candidates = &mut self.task.candidates;
        if candidates.len() < found + others.len() {
            candidates.resize(found + others.len(), 0);
        }
        // No disc of the row is larger than its bound, and a little more covers all rounding.
        let (zero, largest) = (L::splat(0.0), L::splat(1.01 * self.grid.row_bounds[row as usize]));
        let (radii, range, near) = (own.radius + largest, own.range + largest, own.bound + largest);
        let (berth, range) = (radii * radii * L::splat(BERTH * BERTH), range * range);
        let (place, wanted, first) = (own.place, own.wanted, own.first as u32);
        let (others, not_self) =
            ((others.start as u32..).zip(&self.discs[others]), |index: u32| {
                lanes & !(1 << index.wrapping_sub(first).min(63))
            });
        if own.looks & lanes == 0 {
            for (index, other) in others {
                let way = minus([L::splat(other.place[0]), L::splat(other.place[1])], place);
                candidates[found] = index;
                found += usize::from(dot(way, way).less_bits(near * near) & not_self(index) != 0);
            }
            return found;
        }
        let near = greater(near * near, radii * radii * L::splat(ELBOW_ROOM));
        for (index, other) in others {
            let way = minus([L::splat(other.place[0]), L::splat(other.place[1])], place);
            let closing = minus(wanted, [L::splat(other.course[0]), L::splat(other.course[1])]);
            let (square, miss) = (dot(way, way), closing[0] * way[1] - closing[1] * way[0]);
            let wide = miss * miss - berth * (dot(closing, closing) + L::splat(STILL));
            let passes = wide.greater(square - range).greater(zero - dot(way, closing));
            candidates[found] = index;
            found +=
                usize::from(lesser(passes, square - near).less_bits(zero) & not_self(index) != 0);
        }
        found
    }

    /// Works out what the task's first `found` candidates mean for some lanes.
    #[inline(always)]
    fn meet<L: Lanes>(&mut self, own: &mut Looker<L>, found: usize, lanes: u64) {
        let zero = L::splat(0.0);
        let headroom = self.step.level.map_or(2.0, |it| it.ground.headroom * it.ground.cell);
        let headroom = L::select(lanes, L::splat(headroom), L::splat(-1.0));
        let (Looker { place, radius, wanted, height, bound, range, speed, looks, .. }, mut aside) =
            (*own, own.aside);
        let Task { candidates, contacts, .. } = &mut *self.task;
        for &index in &candidates[..found] {
            let (index, other) = (index as usize, &self.discs[index as usize]);
            let way = minus([L::splat(other.place[0]), L::splat(other.place[1])], place);
            let closing = minus(wanted, [L::splat(other.course[0]), L::splat(other.course[1])]);
            let (apart, other_bound) = (
                (L::splat(other.height) - height).magnitude(),
                L::splat(other.radius + other.stride),
            );
            // Those on another floor add nothing, however near, and nor does anyone to a lane that is not asking.
            let range = apart.select_less(headroom, range + other_bound, zero);
            if looks & lanes != 0 {
                let radii = radius + L::splat(other.radius);
                aside = plus(aside, sidestep(way, closing, [radii, range, speed]));
            }

            let (square, reach) = (dot(way, way), lesser(bound + other_bound, range));
            let touching = square.less_bits(reach * reach) & lanes;
            if touching != 0 {
                let is_self = 1 << index.wrapping_sub(own.first).min(63);
                let has_room = own.contacts.less_bits(L::splat(MOST_CONTACTS));
                let touching = touching & !is_self & has_room & apart.less_bits(headroom);
                if touching != 0 {
                    own.contacts = own.contacts + L::select(touching, L::splat(1.0), zero);
                    let against =
                        dot(own.forwards, [L::splat(other.wanted[0]), L::splat(other.wanted[1])]);
                    let blocks =
                        against.less_bits(zero) | own.weary & zero.less_bits(against.magnitude());
                    own.blocked |= touching & blocks & zero.less_bits(dot(way, own.forwards));
                    let pack = other.tag.to_bits() & (tag::GOAL | tag::PACKED);
                    own.joining |= touching & own.pack.equal_bits(L::splat(pack as f32));
                    own.coincident |= touching & square.less_bits(radius * radius * L::splat(1e-6));
                    contacts.push(Contact { other: index as u32, lanes: touching as u16 });
                }
            }
        }
        own.aside = aside;
    }

    /// Adds to the task's walls the two that each of some discs may meet, unless none has any.
    #[inline(never)]
    fn find_walls(&mut self, discs: &[Disc], lanes: u64) -> Option<u32> {
        let (level, mut walls, mut any) = (self.step.level?, [[[0.0; MAX_WIDTH]; 3]; 2], false);
        let ground = &level.ground;
        for lane in Bits(lanes) {
            let Disc { place: [x, z], height, radius, stride, .. } = discs[lane];
            let (at, radius) =
                (ground.to_grid(Vec3::new(x, height, z)), level.radius_in_cells(radius));
            let found = ground.two_walls(at, radius + stride * ground.per_unit);
            for ([x, z, room], wall) in walls.iter_mut().zip(found.into_iter().flatten()) {
                (x[lane], z[lane]) = wall.normal.into();
                (room[lane], any) = ((wall.distance - radius).max(0.0) * ground.cell, true);
            }
        }
        any.then(|| {
            self.task.walls.push(walls);
            self.task.walls.len() as u32 - 1
        })
    }
}

/// Looks at a row that has too many. Each lane goes alone, and takes those that are nearest to it in the grid's order.
struct Heap<'a, 'b, W> {
    look: &'a mut Look<'b>,
    own: &'a mut Looker<W>,
    /// The candidates from earlier rows.
    found: usize,
    lanes: Range<usize>,
    row: u32,
}

impl<W: Lanes> Kernel for Heap<'_, '_, W> {
    type Output = ();

    #[inline(always)]
    fn run<L: Lanes>(self) {
        let Self { look, own, found, lanes, row } = self;
        let (grid, tiling) = (look.grid, look.grid.tiling);
        look.meet(own, found, (1 << lanes.end) - (1 << lanes.start));
        for lane in lanes {
            let (index, range) = (own.first + lane, own.range.lanes()[lane]);
            let (own_row, column) =
                (tiling.row(grid.entries[index].cell), tiling.column(grid.entries[index].cell));
            let cell = grid.span(row, column..column + 1);
            let middle =
                if row == own_row { index } else { cell.start + index % cell.len().max(1) };
            for span in grid.spans(row, [column; 2], range) {
                let span =
                    if grid.is_near([own_row, row], range) { nearest(span, middle) } else { 0..0 };
                let found = look.sift(own, (span, row), 1 << lane, 0);
                look.meet(own, found, 1 << lane);
            }
        }
    }
}

/// As much of a span as a disc looks at, around one index if that is in it.
fn nearest(span: Range<usize>, middle: usize) -> Range<usize> {
    let latest = span.end.saturating_sub(MOST_CANDIDATES).max(span.start);
    let start = middle.saturating_sub(MOST_CANDIDATES / 2).clamp(span.start, latest);
    start..span.end.min(start + MOST_CANDIDATES)
}
