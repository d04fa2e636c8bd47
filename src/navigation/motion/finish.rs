//! Taking the step: along the walls, onto the floor, and turned the way that it goes.

use super::steer::{field, flagged, gather, gather_roots, status_of};
use super::{Block, Step, dot, greater, lesser, minus, plus, select, times};
use crate::math::formula::turn_in_place;
use crate::math::{Affine, Vec2};
use crate::navigation::level::Level;
use crate::navigation::mover::bits;
use crate::navigation::order::Mode;
use crate::navigation::troop::Troop;
use crate::navigation::{MoveEvent, MoveEventKind, MoveStatus};
use crate::rows::Bits;
use crate::simd::{BLOCK, Kernel, Lanes, prefetch_ahead};

/// Less than this part of the speed that it wants is no headway.
const HEADWAY: f32 = 0.25;
/// After so many seconds of that it is stuck.
const STUCK_AFTER: f32 = 3.0;
/// After so many, one who touches another that has arrived at its goal has arrived too.
const PACKED_AFTER: f32 = 0.5;
/// The same for one who is further out than a round pack would reach, as in a passage.
const CRAMPED_AFTER: f32 = 5.0;

pub(in crate::navigation) struct Finish<'a, 'b> {
    pub step: Step<'a>,
    pub troop: &'a mut Troop<'b>,
    pub block: &'a mut Block,
    pub events: &'a mut Vec<MoveEvent>,
}

impl Kernel for Finish<'_, '_> {
    type Output = ();

    #[inline(always)]
    fn run<L: Lanes>(mut self) {
        if let Some(level) = self.step.level {
            self.slide(level);
        }
        for at in (0..BLOCK).step_by(L::WIDTH) {
            let lanes = self.block.active >> at & ((1 << L::WIDTH) - 1);
            if lanes != 0 {
                self.finish::<L>(at, lanes);
            }
        }
    }
}

impl Finish<'_, '_> {
    /// Moves the roots, and leaves in the block the steps that were really taken.
    #[inline(never)]
    fn slide(&mut self, level: &Level) {
        let (block, Troop { movers, roots, routes, .. }) = (&mut *self.block, &mut *self.troop);
        for at in Bits(block.active & !block.crossing) {
            let (row, step) = (block.first + at, Vec2::new(block.steps[0][at], block.steps[1][at]));
            let sizes = [movers[row].radius, movers[row].body().speed * self.step.dt];
            let (position, step) =
                routes[row].foothold.step(level, roots[row].translation(), step, sizes);
            roots[row].set_translation(position);
            (block.steps[0][at], block.steps[1][at]) = step.into();
        }
    }

    #[inline(always)]
    fn finish<L: Lanes>(&mut self, at: usize, lanes: u64) {
        let (block, Troop { movers, roots, gauges, .. }) = (&*self.block, &mut *self.troop);
        let (row, dt, zero) = (block.first + at, L::splat(self.step.dt), L::splat(0.0));
        let (movers, roots) = (&mut movers[row..], &mut roots[row..]);
        prefetch_ahead(&movers[..movers.len().min(L::WIDTH)], BLOCK);
        prefetch_ahead(&roots[..roots.len().min(L::WIDTH)], BLOCK);
        let mut root = gather_roots::<L>(roots);
        let [_, radius, speed, _] = gather::<L>(movers, 1);
        let [turn_rate, _, facing @ ..] = gather::<L>(movers, 2);
        let [before @ .., gauge, word] = gather::<L>(movers, 3);
        let step = [L::load(&block.steps[0][at..]), L::load(&block.steps[1][at..])];
        let wanted = [L::load(&block.wanted[0][at..]), L::load(&block.wanted[1][at..])];

        let (kept, crossing) = ((block.shoved | block.crossing) >> at, block.crossing >> at);
        let velocity = select(kept, before, times(step, L::splat(1.0 / self.step.dt)));
        if self.step.level.is_none() {
            (root[0][3], root[2][3]) = (root[0][3] + step[0], root[2][3] + step[1]);
        }

        // One who is only nudged does not turn.
        let (urge, square) = (dot(wanted, wanted), dot(velocity, velocity));
        let moves = zero.less_bits(urge) | (speed * speed * L::splat(0.1)).less_bits(square);
        let heading = select(moves, plus(velocity, times(wanted, L::splat(0.5))), [zero; 2]);
        let faces = flagged(word, bits::FACES) & !crossing;
        let heading = select(faces, minus(facing, [root[0][3], root[2][3]]), heading);
        let (left, ahead) = ([root[0][0], root[2][0]], [root[0][2], root[2][2]]);
        let sine = dot(heading, left) / (dot(heading, heading) * dot(left, left)).sqrt();
        let turn = dot(heading, ahead).select_less(zero, L::splat(1.0), sine.magnitude());
        let turn =
            L::splat(0.002).select_less(turn, lesser(turn, turn_rate * dt).flip_sign(sine), zero);
        if zero.less_bits(turn.magnitude()) != 0 {
            turn_in_place(&mut root, turn);
        }
        Affine::scatter(
            root,
            lanes,
            #[inline(always)]
            |lane, root| roots[lane] = root,
        );

        let status = field(word, bits::STATUS);
        let going = lanes & !crossing & status.less_bits(status_of(MoveStatus::Arrived));
        // Ground that it loses counts against it, so going back and forth is no headway.
        let needed = greater(urge * L::splat(HEADWAY), L::splat(1e-12));
        let spare = dot(velocity, wanted) / needed - L::splat(1.0);
        // At the edge of a pack, any headway counts in full, which packs it tighter.
        let spare = L::select(
            block.joining[0] >> at,
            L::splat(2.0).flip_sign(spare).greater(L::splat(-1.0)),
            spare,
        );
        let relief = lesser(spare, L::splat(2.0)) * dt;
        let relieved = greater(lesser(gauge, L::splat(STUCK_AFTER)) - relief, zero);
        let loss = lesser(greater(zero - spare, L::splat(1.0)), L::splat(2.0)) * dt;
        let stalled = spare.select_less(zero, lesser(gauge + loss, L::splat(1e5)), relieved);
        let stalled = zero.select_less(urge, stalled, greater(gauge - (dt + dt), zero));
        let last =
            L::whole_quads([velocity[0], velocity[1], L::select(going, stalled, gauge), word]);
        for (lane, mover) in movers.iter_mut().enumerate().take(L::WIDTH) {
            if lanes >> lane & 1 == 1 {
                mover.quads_mut()[3] = L::quad_of(&last, lane);
            }
        }

        for (index, column) in gauges.columns.into_iter().enumerate() {
            let Some(column) = column else { continue };
            let axis = if index == 1 { [root[0][0], root[2][0]] } else { [root[0][2], root[2][2]] };
            let value = match index {
                0 => (square / dot(axis, axis)).sqrt(),
                _ => dot(velocity, axis) / dot(axis, axis),
            };
            let value = value.magnitude().select_less(L::splat(1e9), value, zero).opaque();
            let cells = &mut gauges.cells[row * gauges.width + column..];
            for lane in (0..L::WIDTH).filter(|lane| lanes >> lane & 1 == 1) {
                cells[lane * gauges.width] = value.lanes()[lane];
            }
        }

        for lane in Bits(lanes & (flagged(word, bits::BLOCKED) ^ block.blocked >> at)) {
            movers[lane].word ^= bits::BLOCKED;
        }

        let was_stuck = status.equal_bits(status_of(MoveStatus::Stuck));
        let is_stuck =
            L::splat(STUCK_AFTER).less_bits(stalled) | was_stuck & zero.less_bits(stalled);
        // Several that stand round their goal keep each other from it.
        let is_near = L::load(&block.distances[at..]).less_bits(radius * L::splat(3.0));
        let rings = is_near
            & (block.solid >> at)
            & field(word, bits::MODE).equal_bits(L::splat(Mode::GoTo as u8 as f32));
        let packs = (block.joining[1] >> at | rings) & L::splat(PACKED_AFTER).less_bits(stalled)
            | block.joining[0] >> at & L::splat(CRAMPED_AFTER).less_bits(stalled);
        let packs = going & packs;
        let changes = going & (was_stuck ^ is_stuck) & !packs;
        if packs | changes != 0 {
            self.change_statuses(at, packs, changes);
        }
    }

    /// Those that change become stuck, or cease to be.
    #[inline(never)]
    fn change_statuses(&mut self, at: usize, packs: u64, changes: u64) {
        for lane in Bits(packs | changes) {
            let row = self.block.first + at + lane;
            let mover = &mut self.troop.movers[row];
            let kind = if packs >> lane & 1 == 1 {
                mover.arrive(self.block.distances[at + lane], true);
                MoveEventKind::Arrived
            } else if mover.own_status() == MoveStatus::Stuck {
                mover.set_status(MoveStatus::Moving);
                continue;
            } else {
                mover.set(bits::STATUS, MoveStatus::Stuck as u32);
                MoveEventKind::Stuck
            };
            self.events.push(MoveEvent { mover: self.troop.handle(row), kind });
        }
    }
}
