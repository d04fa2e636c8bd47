//! Drawing between two fixed steps.

use super::detail::Details;
use crate::animation::assets::set::Assets;
use crate::animation::playback::states::States;
use crate::heap::flat;
use crate::rows::{Bits, has_bit_within, set_bit};
use crate::{Executor, Handle, Rows};

/// The characters that were shown, as an interpolation found them.
#[derive(Clone, Debug, Default)]
struct Sample {
    /// A bit for each row that it has, and that has not been snapped since.
    rows: Vec<u64>,
    /// By row.
    handles: Vec<Handle>,
    states: States,
    /// The crowd's advances until then.
    frame: u64,
}

/// It holds no memory until it is used. Samples are taken for drawing and not in each step, so the
/// host may move a character before or after an advance, and they outlast a rollback.
#[derive(Clone, Debug, Default)]
pub(crate) struct Interpolation {
    latest: Sample,
    /// The last one of another frame than the latest.
    earlier: Sample,
    /// How far from one to the other `drawn` is.
    fraction: f32,
    drawn: States,
    /// A bit for each row for which `drawn` stands in for the crowd's states.
    drawn_rows: Vec<u64>,
}

impl Interpolation {
    /// The states from which a row is drawn.
    #[inline(always)]
    pub fn drawn<'a>(&'a self, present: &'a States, row: usize) -> &'a States {
        if has_bit_within(&self.drawn_rows, row) { &self.drawn } else { present }
    }

    /// Whether anyone may be drawn from other states than the crowd's.
    #[inline(always)]
    pub fn is_on(&self) -> bool {
        !self.drawn_rows.is_empty()
    }

    /// Samples those who are shown, and puts them a `fraction` in 0..=1 through the latest advance.
    pub fn update(
        &mut self,
        (assets, rows, present): (&Assets, &Rows, &States),
        details: &Details,
        fraction: f32,
        executor: &Executor,
    ) {
        let Self { latest, earlier, fraction: reached, drawn, drawn_rows } = self;
        if latest.frame != details.frame {
            std::mem::swap(latest, earlier);
            *reached = 0.0;
        }
        (latest.frame, *reached) = (details.frame, reached.max(fraction));
        latest.rows.clear();
        latest.rows.extend(details.seen(rows.alive_mask()));
        drawn_rows.clone_from(&latest.rows);
        if latest.rows.iter().all(|&rows| rows == 0) {
            return;
        }
        latest.handles.resize(rows.row_count(), Handle::NONE);
        for copy in [&mut latest.states, &mut earlier.states, &mut *drawn] {
            copy.fit_copy_of(present);
        }

        let advances = latest.frame.saturating_sub(earlier.frame);
        let back = if advances == 0 { 0.0 } else { (1.0 - *reached) / advances as f32 };
        let (size, earlier) = (rows.task_size(executor, 2048), &*earlier);
        let (mut sampled, mut drawn) = (latest.states.view(), drawn.view());
        let tasks = latest.rows.chunks(size / 64).zip(latest.handles.chunks_mut(size));
        let tasks = tasks.enumerate().map(|(task, (shown, handles))| {
            let count = handles.len();
            (task * size, shown, handles, sampled.take(count), drawn.take(count))
        });
        executor.for_each(tasks, |(first, shown, handles, mut sampled, mut drawn)| {
            // A block at a time, so that each is copied and then changed while it is in the cache.
            let blocks = (first..).step_by(64).zip(shown).zip(handles.chunks_mut(64));
            for ((first, &shown), handles) in blocks {
                let (mut sampled, mut drawn) =
                    (sampled.take(handles.len()), drawn.take(handles.len()));
                if shown == 0 {
                    continue;
                }
                sampled.copy(present, first, &[shown]);
                drawn.copy(present, first, &[shown]);
                let mut known = shown & earlier.rows.get(first / 64).unwrap_or(&0);
                for bit in Bits(shown) {
                    handles[bit] = rows.handle(first + bit).unwrap_or_default();
                    known &= !(u64::from(earlier.handles.get(first + bit) != Some(&handles[bit]))
                        << bit);
                }
                if back > 0.0 {
                    drawn.interpolate((&earlier.states, first), &[known], back, assets);
                }
            }
        });
    }

    /// Draws a row as it is, until it has been sampled in two frames again.
    pub fn snap(&mut self, row: usize) {
        for rows in [&mut self.latest.rows, &mut self.earlier.rows, &mut self.drawn_rows] {
            set_bit(rows, row, false);
        }
    }

    /// Draws everyone as they are, until the next interpolation.
    pub fn suspend(&mut self) {
        self.drawn_rows.clear();
    }

    /// Snaps everyone.
    pub fn forget(&mut self) {
        self.latest.rows.clear();
        self.earlier.rows.clear();
        self.suspend();
    }

    pub fn fit(&mut self, present: &States) {
        if !self.drawn_rows.is_empty() && self.drawn.row_count() > 0 {
            self.drawn.fit_copy_of(present);
        }
    }

    pub fn heap_bytes(&self) -> usize {
        let sample = |it: &Sample| flat(&it.rows) + flat(&it.handles) + it.states.heap_bytes();
        sample(&self.latest)
            + sample(&self.earlier)
            + self.drawn.heap_bytes()
            + flat(&self.drawn_rows)
    }
}
