//! Advancing one layer of a run of rows.

use super::batches::{BATCH, Batch, Batches};
use super::blend::{Blend, place};
use super::events::Listener;
use crate::animation::assets::set::Assets;
use crate::animation::playback::Playback;
use crate::animation::playback::columns::layers::LayerState;
use crate::animation::playback::strided::StridedMut;
use crate::heap::flat;
use crate::rows::{Bits, set_bits};
use crate::simd::{BLOCK, Kernel, Lanes, MAX_WIDTH, Portable, Quad, prefetch_ahead};

/// Rows that are advanced together. Their state stays in the nearer caches meanwhile.
pub(super) const RUN: usize = 8 * BLOCK;

/// A bit for each row of a run.
pub(super) type RowBits = [u64; RUN / BLOCK];

/// A cell that has a playback.
pub(super) trait Holder {
    /// That of a row's cell, if each row has `stride` cells.
    fn index(row: usize, stride: usize) -> usize;
    fn playback(&self) -> &Playback;
    fn playback_mut(&mut self) -> &mut Playback;
    /// That of its layer.
    fn weight(&self) -> f32;
}

impl Holder for Playback {
    #[inline(always)]
    fn index(row: usize, _: usize) -> usize {
        row
    }

    #[inline(always)]
    fn playback(&self) -> &Playback {
        self
    }

    #[inline(always)]
    fn playback_mut(&mut self) -> &mut Playback {
        self
    }

    fn weight(&self) -> f32 {
        1.0
    }
}

impl Holder for LayerState {
    #[inline(always)]
    fn index(row: usize, stride: usize) -> usize {
        row * stride
    }

    #[inline(always)]
    fn playback(&self) -> &Playback {
        &self.playback
    }

    #[inline(always)]
    fn playback_mut(&mut self) -> &mut Playback {
        &mut self.playback
    }

    fn weight(&self) -> f32 {
        self.weight.value
    }
}

/// What is kept for each row of a run.
#[derive(Clone, Debug, Default)]
pub(super) struct Memory {
    /// The root motion of its base layer, so far, if the run has any.
    pub motions: Vec<Quad>,
    pub has_moved: bool,
    /// If it is fading, each player's weight on average over the step.
    pub mean_weights: Vec<Quad>,
    /// Those whose fade had not ended before this step.
    pub fading: RowBits,
}

impl Memory {
    pub fn fit(&mut self, rows: usize) {
        let rows = rows.next_multiple_of(MAX_WIDTH).min(RUN).max(self.motions.len());
        self.motions.resize(rows, [0.0; 4]);
        self.mean_weights.resize(rows, [0.0; 4]);
    }

    pub fn heap_bytes(&self) -> usize {
        flat(&self.motions) + flat(&self.mean_weights)
    }
}

pub(super) struct Layer<'a, 'run, 'states, T> {
    pub assets: &'a Assets,
    pub dt: f32,
    pub cells: &'a mut [T],
    pub stride: usize,
    pub parameters: &'a StridedMut<'states, f32>,
    pub listener: &'a mut Listener<'run, 'states>,
    pub memory: &'a mut Memory,
    /// Whether it adds to the motions.
    pub has_motion: bool,
}

impl<T: Holder> Layer<'_, '_, '_, T> {
    #[inline(always)]
    pub fn playback(&self, row: usize) -> &Playback {
        self.cells[T::index(row, self.stride)].playback()
    }

    #[inline(always)]
    pub fn playback_mut(&mut self, row: usize) -> &mut Playback {
        self.cells[T::index(row, self.stride)].playback_mut()
    }

    /// A row's players go one after another, so its motion is summed in one order whoever else is there.
    #[inline(always)]
    pub fn advance<L: Lanes>(mut self, rows: &[u64], batches: &mut Batches) {
        if !self.has_motion && self.parameters.width() + self.listener.counts.width() == 0 {
            return self.advance_bare::<L>(rows);
        }
        let mut sorted = Sorted::default();
        self.memory.fading = sorted.fading;
        self.add_all::<L, true>(rows, 0, batches, &mut sorted);
        let Sorted { fading, several, most } = sorted;
        self.memory.fading = fading;
        let ending = if fading == RowBits::default() { fading } else { self.fade::<L>() };
        for slot in 0..usize::from(most.max(1)) {
            self.add_all::<L, false>(
                if slot == 0 { &fading } else { &several },
                slot,
                batches,
                &mut sorted,
            );
            for batch in batches.0.iter_mut().filter(|batch| batch.len > 0) {
                L::outline(Play { layer: &mut self, batch, slot });
            }
        }
        set_bits(&ending).for_each(|row| self.playback_mut(row).end_fade());
    }

    /// The same for a crowd with no blend space, event or root motion.
    #[inline(always)]
    fn advance_bare<L: Lanes>(mut self, rows: &[u64]) {
        let (mut list, mut len, mut fading, mut most) = ([0; RUN], 0, RowBits::default(), 0);
        for (block, &bits) in rows.iter().enumerate().take(RUN / BLOCK) {
            for at in Bits(bits) {
                let playback = self.playback(block * BLOCK + at);
                prefetch_ahead(&playback.weights, BLOCK * size_of::<Playback>() / size_of::<f32>());
                fading[block] |= u64::from(playback.fade_left > 0.0) << at;
                list[len % RUN] = (block * BLOCK + at) as u32;
                (len, most) = (len + usize::from(playback.count > 0), playback.count.max(most));
            }
        }
        self.memory.fading = fading;
        let ending = if fading == RowBits::default() { fading } else { self.fade::<L>() };
        for slot in 0..most {
            self.run_bare_clocks::<L>(&list[..len], slot.into());
            for at in 0..std::mem::take(&mut len) * usize::from(slot + 1 < most) {
                list[len % RUN] = list[at];
                len += usize::from(self.playback(list[at] as usize).count > slot + 1);
            }
        }
        set_bits(&ending).for_each(|row| self.playback_mut(row).end_fade());
    }

    #[inline(always)]
    pub fn is_fading(&self, row: usize) -> bool {
        self.memory.fading[row / BLOCK % (RUN / BLOCK)] >> (row % BLOCK) & 1 == 1
    }

    /// Puts some rows' players of one slot in batches, and advances those that must make room.
    #[inline(always)]
    fn add_all<L: Lanes, const SORTS: bool>(
        &mut self,
        rows: &[u64],
        slot: usize,
        batches: &mut Batches,
        sorted: &mut Sorted,
    ) {
        for (block, mut left) in rows.iter().copied().enumerate().take(RUN / BLOCK) {
            while left != 0 {
                let add = Add::<T, SORTS> {
                    layer: self,
                    batches: &mut batches.0,
                    block,
                    rows: left,
                    slot,
                    sorted,
                };
                let Some((full, rest)) = L::outline(add) else { break };
                L::outline(Play { layer: self, batch: &mut batches.0[full], slot });
                left = rest;
            }
        }
    }
}

/// The rows that need more than their first player advanced.
#[derive(Clone, Copy, Default)]
struct Sorted {
    fading: RowBits,
    /// Those with more than one player, and the most that any has.
    several: RowBits,
    most: u8,
}

/// Puts the players of a block's rows in batches. If it `SORTS`, those that fade wait for that.
struct Add<'p, 'a, 'run, 'states, T, const SORTS: bool> {
    layer: &'p Layer<'a, 'run, 'states, T>,
    batches: &'p mut [Batch],
    block: usize,
    rows: u64,
    slot: usize,
    sorted: &'p mut Sorted,
}

impl<T: Holder, const SORTS: bool> Kernel for Add<'_, '_, '_, '_, T, SORTS> {
    /// If it has stopped: the batch that must make room, and the rows that are left.
    type Output = Option<(usize, u64)>;

    #[inline(always)]
    fn run<L: Lanes>(self) -> Self::Output {
        let Self { layer, batches, block, mut rows, slot, sorted } = self;
        let (cells, stride, clips) = (&*layer.cells, layer.stride, &layer.assets.clips[..]);
        let (parameters, width) = (&*layer.parameters.cells, layer.parameters.width());
        let (block, slot) =
            (block % (RUN / BLOCK), if SORTS { 0 } else { slot % Playback::MAX_PLAYERS });
        while rows != 0 {
            let (row, left) = (block * BLOCK + rows.trailing_zeros() as usize, rows);
            rows &= rows - 1;
            let playback = cells[T::index(row, stride)].playback();
            let mut weight = playback.weights[slot];
            if SORTS {
                prefetch_ahead(&playback.weights, BLOCK * size_of::<Playback>() / size_of::<f32>());
                if playback.count > 1 {
                    sorted.several[block] |= left ^ rows;
                    sorted.most = playback.count.max(sorted.most);
                }
                if playback.fade_left > 0.0 {
                    sorted.fading[block] |= left ^ rows;
                    continue;
                }
            } else if layer.is_fading(row) {
                weight = layer.memory.mean_weights[row][slot];
            }
            if usize::from(playback.count) > slot {
                let player = (row, &playback.players[slot], weight);
                if let Some(full) = place(batches, clips, player, &parameters[row * width..]) {
                    return Some((full, left));
                }
            }
        }
        None
    }
}

/// Advances the players of a batch, and empties it.
struct Play<'p, 'a, 'run, 'states, T> {
    layer: &'p mut Layer<'a, 'run, 'states, T>,
    batch: &'p mut Batch,
    slot: usize,
}

impl<T: Holder> Kernel for Play<'_, '_, '_, '_, T> {
    type Output = ();

    #[inline(always)]
    fn run<L: Lanes>(self) {
        let Self { layer, batch, slot } = self;
        let (assets, len) = (layer.assets, std::mem::take(&mut batch.len));
        let (playable, dt) = (&assets.clips[usize::from(batch.key as u16)], L::splat(layer.dt));
        let extent = [L::splat(playable.extent.start), L::splat(playable.extent.end)];
        let has_motion = layer.has_motion
            && (playable.clip.root_path.is_some()
                || playable.space.is_some() && !playable.is_driven);
        if has_motion && !std::mem::replace(&mut layer.memory.has_moved, true) {
            layer.memory.motions.fill([0.0; 4]);
        }
        for first in (0..len.min(BATCH)).step_by(L::WIDTH) {
            let (rows, clocks) =
                (&batch.rows[first..][..L::WIDTH], &batch.clocks[first..][..L::WIDTH]);
            let lanes = (1 << L::WIDTH.min(len - first)) - 1;
            let (clocks, shares) = (
                L::gather_lanes(
                    #[inline(always)]
                    |lane| clocks[lane],
                ),
                &batch.shares[first..][..L::WIDTH],
            );
            let mut ways = None;
            if playable.space.is_none() && playable.events.is_empty() && !has_motion {
                layer.run_clocks((rows, lanes, slot), clocks, extent, dt, &mut ways);
                continue;
            }
            let [weight, x, y, z] = L::gather_lanes(
                #[inline(always)]
                |lane| shares[lane],
            );
            let blend = Blend::new(assets, batch.key, [x, y, z]);
            let step = if blend.is_space { blend.phase_step(dt) } else { dt };
            let sweeps = layer.run_clocks((rows, lanes, slot), clocks, extent, step, &mut ways);
            let (mut motion, cycle) = ([L::splat(0.0); 4], dt / step);
            for corner in 0..blend.corner_count {
                let interval = sweeps.interval(&blend, corner, &ways);
                if interval.sweeps.straight | interval.sweeps.winding == 0 {
                    continue;
                }
                if !interval.clip.events.is_empty() {
                    layer.fire_events((rows, slot), &interval, (&blend, corner));
                }
                if has_motion {
                    interval.add_motion(blend.motion_share(corner, weight, cycle), &mut motion);
                }
            }
            if has_motion {
                let (motion, sums) = (L::whole_quads(motion), &mut layer.memory.motions);
                for lane in 0..L::WIDTH.min(len - first) {
                    let sum = &mut sums[rows[lane] as usize];
                    *sum =
                        (Portable::new(*sum) + Portable::new(L::quad_of(&motion, lane))).to_array();
                }
            }
        }
    }
}
