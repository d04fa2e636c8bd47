//! Moving time on: fades, players, events and root motion. No level of detail changes any of it.
//!
//! A run of rows is advanced a [`layer`] at a time. After the [`fade`]s, its players are put in
//! [`batches`] by what they play. A batch goes through [`blend`], [`clock`], [`events`] and [`travel`]
//! with a player in each lane, and with constants for all that is known of its clips. A player leaves
//! the lanes only in a step in which it starts, meets an end or crosses a mark.

mod batches;
mod blend;
mod clock;
mod events;
mod fade;
mod layer;
mod travel;

use self::batches::Batches;
pub use self::events::ClipEvent;
use self::events::{Listener, Ranked};
use self::layer::{Layer, Memory, RUN};
use super::columns::layers::Moment;
use super::states::{States, StatesMut};
use crate::animation::assets::set::Assets;
use crate::heap::{flat, nested};
use crate::math::Vec2;
use crate::rows::set_bits;
use crate::simd::{BLOCK, Kernel, Lanes, masks, prefetch, prefetch_ahead};
use crate::{Executor, Rows};

/// The events of the latest advance, and the memory that advances work in.
#[derive(Clone, Debug, Default)]
pub(crate) struct Advancer {
    pub events: Vec<ClipEvent>,
    /// The rows whose root motion over the ground was left to navigation, in order, with that motion.
    pub shoves: Vec<(u32, Vec2)>,
    /// For each task.
    findings: Vec<Findings>,
    /// For each run, whether all its rows are known to report no root motion.
    still: Vec<bool>,
    /// For each thread.
    scratch: Vec<Scratch>,
}

#[derive(Clone, Debug, Default)]
struct Findings {
    events: Vec<Ranked>,
    shoves: Vec<(u32, Vec2)>,
}

#[derive(Clone, Debug, Default)]
#[repr(align(128))] // No two threads write to one pair of cache lines.
struct Scratch {
    batches: Batches,
    memory: Memory,
}

impl Advancer {
    /// Characters that are worth waking a thread for.
    pub const WORTH_A_THREAD: usize = 2 * RUN;

    /// `dt` is finite. Those who `are_steered` get shoves, and are not moved over the ground.
    pub fn advance(
        &mut self,
        (assets, handles, states): (&Assets, &Rows, &mut States),
        (dt, are_steered): (f32, bool),
        executor: &Executor,
    ) {
        let is_plain = states.travels.width() + states.event_counts.width() == 0;
        let rows = handles.task_size(executor, Self::WORTH_A_THREAD << u8::from(is_plain));
        let task_count = handles.row_count().div_ceil(rows);
        self.findings.resize_with(self.findings.len().max(task_count), Findings::default);
        self.still.resize(handles.row_count().div_ceil(RUN), false);
        let workers = executor.threads().min(task_count).max(1);
        self.scratch.resize_with(self.scratch.len().max(workers), Scratch::default);
        for Scratch { batches, memory } in &mut self.scratch {
            batches.fit(assets);
            memory.fit(handles.row_count());
        }

        let mut states = states.view();
        let alive = handles
            .alive_mask()
            .chunks(rows / BLOCK)
            .zip(self.findings.iter_mut().zip(self.still.chunks_mut(rows / RUN)));
        let tasks = alive.enumerate().map(|(task, (alive, found))| {
            (task * rows, alive, found, states.take(rows.min(handles.row_count() - task * rows)))
        });
        executor.for_each_with(&mut self.scratch[..workers], tasks, |scratch, task| {
            let (first, alive, (Findings { events, shoves }, still), mut states) = task;
            for ((first_row, alive), is_still) in
                (first..).step_by(RUN).zip(alive.chunks(RUN / BLOCK)).zip(still)
            {
                let states = states.take(RUN.min(handles.row_count() - first_row));
                if alive.iter().any(|&block| block != 0) {
                    let first_event = events.len();
                    executor.run_nested(Run {
                        assets,
                        handles,
                        first_row,
                        alive,
                        states,
                        dt,
                        events,
                        shoves: are_steered.then_some(shoves),
                        is_still,
                        scratch,
                    });
                    events[first_event..].sort_unstable_by_key(|&(rank, _)| rank);
                }
            }
        });

        self.events.clear();
        self.shoves.clear();
        for Findings { events, shoves } in &mut self.findings {
            self.shoves.append(shoves);
            self.events.extend(events.drain(..).map(|(_, event)| event));
        }
    }

    /// Forgets its events, and all that an advance which panicked has left.
    pub fn clear(&mut self) {
        self.events.clear();
        self.shoves.clear();
        self.still.clear();
        for Findings { events, shoves } in &mut self.findings {
            events.clear();
            shoves.clear();
        }
        self.scratch.iter_mut().for_each(|scratch| scratch.batches.clear());
    }

    pub fn heap_bytes(&self) -> usize {
        let scratch = nested(&self.scratch, |it| it.batches.heap_bytes() + it.memory.heap_bytes());
        let findings = nested(&self.findings, |it| flat(&it.events) + flat(&it.shoves));
        flat(&self.events) + flat(&self.shoves) + flat(&self.still) + findings + scratch
    }
}

/// Advances up to [`RUN`] neighbouring rows, which it counts from `first_row`.
struct Run<'a> {
    assets: &'a Assets,
    handles: &'a Rows,
    first_row: usize,
    alive: &'a [u64],
    states: StatesMut<'a>,
    dt: f32,
    events: &'a mut Vec<Ranked>,
    shoves: Option<&'a mut Vec<(u32, Vec2)>>,
    is_still: &'a mut bool,
    scratch: &'a mut Scratch,
}

impl Kernel for Run<'_> {
    type Output = ();

    #[inline(always)]
    fn run<L: Lanes>(mut self) {
        let mut unsettled = [0; RUN / BLOCK];
        for ((own, alive), flags) in
            unsettled.iter_mut().zip(self.alive).zip(self.states.settled.cells.chunks(BLOCK))
        {
            *own = alive & !flags.try_into().map_or(0, masks::pack);
        }
        for row in set_bits(&unsettled) {
            self.states
                .layers
                .row(row)
                .iter()
                .for_each(|layer| prefetch_ahead(std::slice::from_ref(layer), 0));
            self.states.goals.row(row).iter().for_each(prefetch);
        }
        set_bits(&unsettled).for_each(|row| self.move_weights(row));

        let Self { assets, handles, first_row, alive, dt, .. } = self;
        let Scratch { batches, memory } = &mut *self.scratch;
        let StatesMut { playbacks, layers, parameters, event_counts, travels, roots, .. } =
            &mut self.states;
        let (events, id) = (&mut *self.events, assets.layer_names.id(0));
        let listener =
            &mut Listener { handles, first_row, layer: id, counts: event_counts, events };
        let (cells, has_motion) = (&mut *playbacks.cells, travels.width() > 0);
        memory.has_moved = false;
        let base = Layer { assets, dt, cells, stride: 1, parameters, listener, memory, has_motion };
        base.advance::<L>(alive, batches);
        let was_still = std::mem::replace(self.is_still, !memory.has_moved);
        if has_motion && (memory.has_moved || !was_still) {
            if !memory.has_moved {
                memory.motions.fill([0.0; 4]);
            }
            if let Some(shoves) = &mut self.shoves {
                travel::list_shoves(
                    &memory.motions,
                    (travels.cells, roots.cells),
                    first_row,
                    shoves,
                );
            }
            L::outline(travel::MoveRoots {
                is_steered: self.shoves.is_some(),
                alive,
                motions: &memory.motions,
                travels: travels.cells,
                roots: roots.cells,
            });
        }
        for upper in (0..layers.width()).filter(|_| unsettled != [0; RUN / BLOCK]) {
            listener.layer = assets.layer_names.id(upper + 1);
            let (stride, cells) = (layers.width(), &mut layers.cells[upper..]);
            let layer = Layer {
                assets,
                dt,
                cells,
                stride,
                parameters,
                listener,
                memory,
                has_motion: false,
            };
            layer.advance::<L>(&unsettled, batches);
        }
        set_bits(&unsettled).for_each(|row| self.settle(row));
    }
}

impl Run<'_> {
    /// Moves a row's layers' and goals' weights on. Its players have not moved yet.
    #[inline(always)]
    fn move_weights(&mut self, row: usize) {
        let Self { assets, states, .. } = self;
        // A layer's fade keeps to its arcs only over the base layer itself.
        let (seconds, mut is_covered) = (self.dt.abs(), false);
        for (layer, def) in states.layers.row_mut(row).iter_mut().zip(&assets.layers) {
            if layer.playback.count > 0 && !def.additive {
                if layer.fade_start[0] == Moment::NONE && layer.is_fading() && !is_covered {
                    layer.note_fade_start(
                        &states.playbacks.cells[row],
                        states.parameters.row(row),
                        assets,
                    );
                }
                is_covered = true;
            }
            layer.weight.advance(seconds);
        }
        states.goals.row_mut(row).iter_mut().for_each(|goal| goal.weight.advance(seconds));
    }

    /// Forgets the starts of layers' fades that have ended, and notes whether anything still moves.
    #[inline(always)]
    fn settle(&mut self, row: usize) {
        let mut is_settled = self.states.goals.row(row).iter().all(|goal| goal.weight.left == 0.0);
        for layer in self.states.layers.row_mut(row) {
            if layer.fade_start[0] != Moment::NONE && !layer.is_fading() {
                layer.fade_start = [Moment::NONE; 2];
            }
            is_settled &= (layer.playback.count == 0) & (layer.weight.left == 0.0);
        }
        self.states.settled.cells[row] = is_settled;
    }
}
