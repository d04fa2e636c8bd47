//! Moving players through their clips.

use super::blend::Blend;
use super::layer::{Holder, Layer};
use crate::animation::assets::Wrap;
use crate::animation::assets::extent::Extent;
use crate::animation::assets::set::Playable;
use crate::animation::playback::player::Progress;
use crate::animation::playback::sweep::Sweep;
use crate::animation::playback::{FINE_STEP, Playback, Player};
use crate::rows::Bits;
use crate::simd::{Lanes, MAX_WIDTH, Quad};

/// The ways of the lanes that have not gone straight, if there are any.
pub(super) type Ways = Option<[Option<Sweep>; MAX_WIDTH]>;

/// The way that each lane's player has gone in a step.
#[derive(Clone, Copy)]
pub(super) struct Sweeps<L> {
    pub from: L,
    pub to: L,
    /// The lanes that went straight from one to the other.
    pub straight: u64,
    /// Those that moved in some other way.
    pub winding: u64,
}

/// The same through one clip, for the lanes in which it has a part.
pub(super) struct Interval<'a, L> {
    pub clip: &'a Playable,
    pub sweeps: Sweeps<L>,
    ways: &'a Ways,
    /// Whether the ways are through a blend space's phase.
    is_in_space: bool,
}

/// A player's time, remainder and speed, and the bits of its progress.
#[inline(always)]
pub(super) fn clock_of(player: &Player) -> Quad {
    [player.time, player.remainder, player.speed, f32::from_bits(player.progress as u32)]
}

impl<T: Holder> Layer<'_, '_, '_, T> {
    /// Moves some rows' players of one slot on, in a crowd with no blend space, event or root motion. Then
    /// lanes may have any clips, so they need no batches.
    #[inline(always)]
    pub fn run_bare_clocks<L: Lanes>(&mut self, rows: &[u32], slot: usize) {
        let (clips, slot) = (&self.assets.clips[..], slot % Playback::MAX_PLAYERS);
        for own in rows.chunks(L::WIDTH) {
            let (mut short, lanes) = ([own[0]; MAX_WIDTH], (1 << own.len()) - 1);
            let rows = own.get(..L::WIDTH).unwrap_or_else(|| {
                short[..own.len()].copy_from_slice(own);
                &short[..L::WIDTH]
            });
            let player = |lane: usize| &self.playback(rows[lane] as usize).players[slot];
            let clocks = L::gather_lanes(
                #[inline(always)]
                |lane| clock_of(player(lane)),
            );
            let [start, end, ..] = L::gather_lanes(
                #[inline(always)]
                |lane| {
                    let Extent { start, end } = clips[player(lane).clip.index()].extent;
                    [start, end, 0.0, 0.0]
                },
            );
            self.run_clocks(
                (rows, lanes, slot),
                clocks,
                [start, end],
                L::splat(self.dt),
                &mut None,
            );
        }
    }

    /// Does in lanes what `Player::advance` does between a clip's ends, and leaves the rest to that.
    #[inline(always)]
    pub fn run_clocks<L: Lanes>(
        &mut self,
        (rows, lanes, slot): (&[u32], u64, usize),
        [from, kept, speed, progress]: [L; 4],
        [start, end]: [L; 2],
        dt: L,
        ways: &mut Ways,
    ) -> Sweeps<L> {
        let zero = L::splat(0.0);
        let progress = progress.masked_integer(L::splat(f32::from_bits(0xff)));
        let [fresh, moving, finished] =
            [Progress::Fresh, Progress::Moving, Progress::Finished].map(|it| f32::from(it as u8));
        let (fresh, moving, finished) = (L::splat(fresh), L::splat(moving), L::splat(finished));
        // Between those last two lies the way back of a ping-pong.
        let step = moving.select_less(
            progress,
            progress.select_less(finished, zero - dt * speed, dt * speed),
            dt * speed,
        );
        let (size, fine) = (step.magnitude(), from.magnitude() * L::splat(FINE_STEP));
        let taken = size.select_less(fine, step + kept, step);
        let to = from + taken;
        let straight = lanes
            & (fresh.less_bits(progress) & progress.less_bits(finished))
            & zero.less_bits(taken * step)
            & start.less_bits(to.select_less(from, to, from))
            & to.greater(from).less_bits(end);
        let remainder = size.select_less(fine, taken - (to - from), zero);
        let (times, remainders) =
            (L::select(straight, to, from), L::select(straight, remainder, kept));
        let clocks = L::whole_quads([times, remainders, times, remainders]);
        let (cells, stride, slot) = (&mut *self.cells, self.stride, slot % Playback::MAX_PLAYERS);
        for lane in (0..L::WIDTH).filter(|lane| lanes >> lane & 1 == 1) {
            let player =
                &mut cells[T::index(rows[lane] as usize, stride)].playback_mut().players[slot];
            [player.time, player.remainder, _, _] = L::quad_of(&clocks, lane);
        }

        let mut sweeps = Sweeps { from, to, straight, winding: 0 };
        if straight == lanes {
            return sweeps;
        }
        let paused =
            step.equal_bits(zero) & start.less_equal_bits(from) & from.less_equal_bits(end);
        let at_end = from.equal_bits(zero.select_less(step, end, start))
            & zero.less_bits(size)
            & kept.equal_bits(zero);
        let held = at_end & progress.equal_bits(finished);
        // A single pose has no way to go.
        let posing = at_end & progress.equal_bits(moving) & start.equal_bits(end);
        for lane in Bits(lanes & !(straight | paused | held)) {
            let extent = Extent { start: start.lanes()[lane], end: end.lanes()[lane] };
            let player = &mut self.playback_mut(rows[lane] as usize).players[slot];
            if (posing >> lane & 1 == 0 || player.wrap == Wrap::Clamp)
                && let Some(way) = player.advance(dt.lanes()[lane], extent)
            {
                ways.get_or_insert_default()[lane] = Some(way);
                sweeps.winding |= 1 << lane;
            }
        }
        sweeps
    }
}

impl<L: Lanes> Sweeps<L> {
    #[inline(always)]
    pub fn interval<'a>(
        mut self,
        blend: &Blend<'a, L>,
        corner: usize,
        ways: &'a Ways,
    ) -> Interval<'a, L> {
        let clip = blend.clips[corner];
        if blend.is_space {
            let has_part = L::splat(0.0).less_bits(blend.parts[corner]);
            (self.from, self.to) =
                (clip.extent.at_phases(self.from), clip.extent.at_phases(self.to));
            (self.straight, self.winding) = (self.straight & has_part, self.winding & has_part);
        }
        Interval { clip, sweeps: self, ways, is_in_space: blend.is_space }
    }
}

impl<L: Lanes> Interval<'_, L> {
    /// That of a lane which has moved.
    #[inline(always)]
    pub fn way(&self, lane: usize) -> Sweep {
        let (extent, Sweeps { from, to, .. }) = (self.clip.extent, &self.sweeps);
        match self.ways.as_ref().and_then(|ways| ways[lane]) {
            Some(way) if self.is_in_space => way.within(extent),
            Some(way) => way,
            None => Sweep::straight(extent, from.lanes()[lane], to.lanes()[lane]),
        }
    }
}
