//! The velocity that each mover wants, before it looks at the others.

use super::look::rounded;
use super::{
    Block, Disc, Flat, Step, accelerated, dot, greater, lesser, minus, plus, select, tag, times,
    turned,
};
use crate::math::Affine;
use crate::navigation::error::LARGEST;
use crate::navigation::flat::length;
use crate::navigation::mover::{Mover, bits};
use crate::navigation::order::Mode;
use crate::navigation::route::Aim;
use crate::navigation::troop::Troop;
use crate::navigation::{MoveEvent, MoveEventKind, MoveStatus};
use crate::rows::Bits;
use crate::simd::{BLOCK, Kernel, Lanes, Quad, Real, prefetch_ahead};

/// The seconds in which the last of a way is covered.
pub(in crate::navigation) const SETTLING: f32 = 0.1;

/// After so many seconds with no headway, one who touches another that comes the other way may back off.
const YIELD_AFTER: f32 = 2.0;
/// After so many it backs off from anyone who walks in front of it, which loosens a jam.
const WEARY_AFTER: f32 = 8.0;
/// It goes back and to its right: the cosine and the sine of that, at a little less than its speed.
pub(super) const BACKING: [f32; 2] = [-0.5, 0.6];

/// Fills in a block for the rows from its `first`, and notes who arrives or sets out again.
pub(in crate::navigation) struct Steer<'a, 'b> {
    pub step: Step<'a>,
    pub troop: &'a mut Troop<'b>,
    pub block: &'a mut Block,
    pub events: &'a mut Vec<MoveEvent>,
}

/// The bits of the lanes in which a word has any of these flags.
#[inline(always)]
pub(super) fn flagged<L: Lanes>(word: L, flags: u32) -> u64 {
    L::splat(0.0).less_bits(field(word, flags))
}

/// The same bits of each word, where they are, as a number.
#[inline(always)]
pub(super) fn field<L: Lanes>(word: L, mask: u32) -> L {
    word.masked_integer(L::splat(f32::from_bits(mask)))
}

/// What [`field`] gives for a status.
#[inline(always)]
pub(super) fn status_of<L: Lanes>(status: MoveStatus) -> L {
    L::splat(((status as u32) << 3) as f32)
}

/// One of the quads of each lane's mover. Lanes beyond the last repeat it.
#[inline(always)]
pub(super) fn gather<L: Lanes>(movers: &[Mover], quad: usize) -> [L; 4] {
    match movers.get(..L::WIDTH) {
        Some(movers) => L::gather_lanes(
            #[inline(always)]
            |lane| movers[lane].quads()[quad],
        ),
        None => L::gather_lanes(
            #[inline(always)]
            |lane| movers[lane.min(movers.len() - 1)].quads()[quad],
        ),
    }
}

/// The same for roots.
#[inline(always)]
pub(super) fn gather_roots<L: Lanes>(roots: &[Affine]) -> [[L; 4]; 3] {
    match roots.get(..L::WIDTH) {
        Some(roots) => Affine::gather(
            #[inline(always)]
            |lane| &roots[lane],
        ),
        None => Affine::gather(
            #[inline(always)]
            |lane| &roots[lane.min(roots.len() - 1)],
        ),
    }
}

impl Kernel for Steer<'_, '_> {
    type Output = ();

    #[inline(always)]
    fn run<L: Lanes>(mut self) {
        let (first, block) = (self.block.first, &mut *self.block);
        (block.active, block.solid, block.shoved, block.crossing) = Default::default();
        (block.joining, block.blocked) = Default::default();
        let alive = self.troop.alive()[first / BLOCK];
        let (mut aims, mut sizes) = (None, [L::splat(0.0); 3]);
        for at in Bits(if self.step.level.is_some() { alive } else { 0 }) {
            let Troop { movers, routes, roots, .. } = &*self.troop;
            let (row, position) = (first + at, roots[first + at].translation());
            let Aim { place, rest } = routes[row].aim(&movers[row], position);
            aims.get_or_insert_with(<[Quad; BLOCK] as bytemuck::Zeroable>::zeroed)[at] =
                [place.x, place.y, rest, 0.0];
        }
        for at in (0..BLOCK).step_by(L::WIDTH) {
            let lanes = alive >> at & ((1 << L::WIDTH) - 1);
            if lanes != 0 {
                self.steer::<L>(
                    at,
                    lanes,
                    aims.as_ref().map(|aims| &aims[at..][..L::WIDTH]),
                    &mut sizes,
                );
            }
        }
        if self.block.solid != 0 {
            let [sum, range, bound] = sizes.each_ref().map(Lanes::lanes);
            let most = |values: &[f32]| values.iter().fold(0.0, |most, &own| greater(own, most));
            self.block.sizes = [sum.iter().sum(), most(range), most(bound)];
        }
        if !self.troop.shoves.is_empty() {
            self.shove();
        }
    }
}

impl Steer<'_, '_> {
    #[inline(always)]
    fn steer<L: Lanes>(
        &mut self,
        at: usize,
        lanes: u64,
        aims: Option<&[Quad]>,
        sizes: &mut [L; 3],
    ) {
        let (row, dt) = (self.block.first + at, L::splat(self.step.dt));
        let (movers, roots) = (&self.troop.movers[row..], &self.troop.roots[row..]);
        prefetch_ahead(&movers[..movers.len().min(L::WIDTH)], BLOCK);
        prefetch_ahead(&roots[..roots.len().min(L::WIDTH)], BLOCK);
        let [[_, _, ahead_x, x], [.., y], [_, _, ahead_z, z]] = gather_roots::<L>(roots);
        let [goal_x, goal_y, goal_z, within] = gather::<L>(movers, 0);
        let [pace, radius, speed, acceleration] = gather::<L>(movers, 1);
        let [turn_rate, mass, ..] = gather::<L>(movers, 2);
        let [velocity @ .., gauge, word] = gather::<L>(movers, 3);
        let (zero, one) = (L::splat(0.0), L::splat(1.0));
        let (mode, status) = (field(word, bits::MODE), field(word, bits::STATUS));
        let is_mode = |own: Mode| mode.equal_bits(L::splat(own as u8 as f32));

        let size = x.magnitude() + y.magnitude() + z.magnitude();
        let placed = lanes & size.less_bits(L::splat(LARGEST)) & !flagged(word, bits::CARRIED);
        let crossing = placed & flagged(word, bits::ON_LINK);
        let active = placed & !crossing & !status.equal_bits(status_of(MoveStatus::OffLevel));

        let [aim @ .., rest, _] = match aims {
            Some(aims) => L::gather_lanes(
                #[inline(always)]
                |lane| aims[lane],
            ),
            None => [goal_x, goal_z, zero, zero],
        };
        let way = minus(aim, [x, z]);
        let straight = dot(way, way).sqrt();
        let (distance, flees) = (straight + rest, is_mode(Mode::Flee));
        let seeks = active & L::splat(Mode::Velocity as u8 as f32).less_bits(mode);
        let going = seeks & status.less_bits(status_of(MoveStatus::Arrived));
        let arrived = status.equal_bits(status_of(MoveStatus::Arrived));
        let near = distance.less_equal_bits(greater(within, radius * L::splat(0.02)));
        let arrives = going & (near ^ flees);
        let strayed =
            flees & distance.less_bits(within * L::splat(0.9)) | !flees & gauge.less_bits(distance);
        let resumes = seeks & arrived & strayed;

        // It brakes with half of its strength, which leaves some for steering.
        let braking = (acceleration * distance).sqrt();
        let braking = lesser(braking, distance * L::splat(1.0 / SETTLING.max(2.0 * self.step.dt)));
        let mut wanted_speed = L::select(flees, zero - pace, lesser(braking, pace));
        // One who flees from where it stands goes ahead.
        let way = [
            zero.select_less(straight, way[0], zero - ahead_x),
            zero.select_less(straight, way[1], zero - ahead_z),
        ];
        let direction = times(way, one / greater(dot(way, way).sqrt(), L::splat(1e-12)));
        let ahead = [ahead_x, ahead_z];
        let cosine = (dot(direction, ahead) / dot(ahead, ahead).sqrt()).flip_sign(wanted_speed);
        let eagerness = greater(lesser(cosine + L::splat(0.6), one), L::splat(0.1));
        let turns = zero.less_bits(turn_rate) & !flagged(word, bits::FACES);
        wanted_speed = L::select(turns, wanted_speed * eagerness, wanted_speed);
        let sound = dot(direction, direction).less_bits(L::splat(2.0));
        let walks = (going & !arrives | resumes) & sound;
        let driven = is_mode(Mode::Velocity);
        let wanted = select(
            walks,
            times(direction, wanted_speed),
            select(driven, [goal_x, goal_z], [zero; 2]),
        );

        let (change, block) = (acceleration * dt, &mut *self.block);
        let step = times(accelerated(velocity, wanted, change), dt);
        for axis in 0..2 {
            step[axis].store(&mut block.steps[axis][at..]);
            wanted[axis].store(&mut block.wanted[axis][at..]);
        }
        distance.store(&mut block.distances[at..]);
        block.active |= (active | crossing) << at;
        block.crossing |= crossing << at;

        let solid = active & !flagged(word, bits::GHOST);
        if solid != 0 {
            let holds = flagged(word, bits::HOLDS);
            // One that is told to slow down takes some steps to do so.
            let fastest = greater(greater(pace, speed), dot(velocity, velocity).sqrt() - change);
            let stride = fastest * dt;
            let mobility = L::select(holds, L::splat(1e-6), one) / mass;
            // Of two streams that block each other, the same one always backs off first.
            let is_first = zero.less_bits(dot(wanted, [L::splat(0.83), L::splat(0.56)]));
            let weary = going & L::splat(WEARY_AFTER).less_bits(gauge);
            let yields = going
                & flagged(word, bits::BLOCKED)
                & (weary | !is_first & L::splat(YIELD_AFTER).less_bits(gauge));
            let wanted = select(yields, turned(wanted, BACKING), wanted);
            // Those of one wide band take their turn together, so most vectors have it or do not.
            let band =
                z * L::splat(1.0 / 32.0) + L::splat(12_582_912.0 + (self.step.number % 2) as f32);
            let takes_turns = if self.step.is_short() { !(holds | driven) } else { 0 };
            let coasts = takes_turns & flagged(band, 1);
            let change = L::select(takes_turns, change + change, change);
            let goal = (goal_x * L::splat(0.754_877) + goal_y * L::splat(0.430_159))
                + goal_z * L::splat(0.569_841);
            let (packs, mut tag) =
                (is_mode(Mode::GoTo), field(goal, tag::GOAL) + L::splat(tag::BASE));
            let packed = (packs | is_mode(Mode::Stand)) & arrived;
            for (lanes, flag) in [
                (packs & going, tag::SEEKS),
                (packed, tag::PACKED),
                (yields, tag::YIELDS),
                (weary, tag::WEARY),
                (coasts, tag::COASTS),
            ] {
                tag = tag + L::select(lanes, L::splat(flag as f32), zero);
            }
            let change = L::select(holds | driven, zero - change, change);
            let course = times(plus(velocity, wanted), L::splat(0.5));
            let quads = [
                L::whole_quads([x, z, radius, mobility]),
                L::whole_quads([course[0], course[1], wanted[0], wanted[1]]),
                L::whole_quads([y, stride, change, tag]),
            ];
            for (lane, disc) in block.discs[at..][..L::WIDTH].iter_mut().enumerate() {
                let [a, b, c] = &quads;
                *disc =
                    bytemuck::cast([L::quad_of(a, lane), L::quad_of(b, lane), L::quad_of(c, lane)]);
            }
            x.store(&mut block.places[0][at..]);
            z.store(&mut block.places[1][at..]);
            (radius + stride).store(&mut block.bounds[at..]);
            let (range, bound) = (
                L::select(solid, Disc::range(radius, stride), zero),
                L::select(solid, radius + stride, zero),
            );
            *sizes = [
                sizes[0] + rounded(lesser(range, L::splat(1e3)), 98_304.0),
                sizes[1].greater(range),
                sizes[2].greater(bound),
            ];
            block.solid |= solid << at;
        }
        if arrives | resumes != 0 {
            self.change_statuses(at, arrives, resumes);
        }
    }

    #[inline(never)]
    fn change_statuses(&mut self, at: usize, arrives: u64, resumes: u64) {
        let first = self.block.first + at;
        Bits(resumes)
            .for_each(|lane| _ = self.troop.movers[first + lane].set_status(MoveStatus::Moving));
        for lane in Bits(arrives) {
            let mover = &mut self.troop.movers[first + lane];
            mover.arrive(self.block.distances[at + lane], false);
            if mover.mode() != Mode::KeepSlot {
                let mover = self.troop.handle(first + lane);
                self.events.push(MoveEvent { mover, kind: MoveEventKind::Arrived });
            }
        }
    }

    /// Adds root motion to the steps of those who have any. They keep the velocity that they have steered for.
    #[inline(never)]
    fn shove(&mut self) {
        let Self { step: Step { dt, .. }, troop, block, .. } = self;
        let first = troop.first + block.first;
        let own = &troop.shoves[troop.shoves.partition_point(|it| (it.0 as usize) < first)..];
        for &(row, shove) in own.iter().take_while(|it| (it.0 as usize) < first + BLOCK) {
            let (at, extra) = (row as usize - first, length(shove));
            if (block.active & !block.crossing) >> at & 1 == 0 || extra >= LARGEST {
                continue;
            }
            let own: Flat<f32> = [block.steps[0][at], block.steps[1][at]];
            troop.movers[block.first + at].velocity = times(own, 1.0 / *dt).into();
            let step = plus(own, shove.into());
            (block.steps[0][at], block.steps[1][at]) = step.into();
            let (disc, velocity) = (&mut block.discs[at], times(step, 1.0 / *dt));
            (disc.course, disc.wanted, disc.change) =
                (velocity, velocity, -disc.change.magnitude());
            disc.stride += extra;
            block.bounds[at] += extra;
            if block.solid >> at & 1 == 1 {
                block.sizes[1] = greater(Disc::range(disc.radius, disc.stride), block.sizes[1]);
                block.sizes[2] = greater(block.bounds[at], block.sizes[2]);
            }
            block.shoved |= 1 << at;
        }
    }
}
