//! Writing a group's matrices to each character's palette, a cache line at a time.

use std::mem::take;

use super::Channel;
use crate::simd::{LINE_BYTES, Lanes, MAX_WIDTH, Quad, Streamer, prefetch};

const LINE_QUADS: usize = LINE_BYTES / size_of::<Quad>();
const MATRICES: usize = 4;
const WINDOW_QUADS: usize = LINE_QUADS + MATRICES * 4;

/// The latest quads of every lane's palette. Palettes start anywhere in a cache line, so the first
/// [`LINE_QUADS`] are kept from the batch before, to complete the line that it ended in.
pub(super) struct Window<L>([Channel<L>; WINDOW_QUADS]);

impl<L: Lanes> Window<L> {
    /// Matrices in a batch. Four fill whole lines in every layout.
    pub const MATRICES: usize = MATRICES;

    #[inline(always)]
    pub fn new() -> Self {
        Self([[L::splat(0.0); 4]; WINDOW_QUADS])
    }

    /// Stores the batch's matrix number `at`, given as components.
    #[inline(always)]
    pub fn put<const QUADS: usize>(&mut self, at: usize, matrix: [Channel<L>; QUADS]) {
        for quad in 0..QUADS {
            self.0[LINE_QUADS + at % MATRICES * QUADS + quad] = L::transpose_quads(matrix[quad]);
        }
    }

    #[inline(always)]
    fn quad(&self, index: usize, lane: usize) -> Quad {
        bytemuck::cast_slice::<L, Quad>(&self.0[index])[L::quad_index(lane) % L::WIDTH]
    }
}

/// What is still to be written of each lane's palette.
pub(super) struct Palettes<'out> {
    unwritten: [&'out mut [Quad]; MAX_WIDTH],
    /// Where in the window each of `unwritten` starts: at most [`LINE_QUADS`] between batches.
    starts: [usize; MAX_WIDTH],
    len: usize,
    streamer: Option<Streamer<'out>>,
}

impl<'out> Palettes<'out> {
    #[inline(always)]
    pub fn new(streamer: Option<Streamer<'out>>) -> Self {
        Self { unwritten: Default::default(), starts: [LINE_QUADS; MAX_WIDTH], len: 0, streamer }
    }

    #[inline(always)]
    pub fn len(&self) -> usize {
        self.len
    }

    /// Adds a lane. Its palette is not empty.
    #[inline(always)]
    pub fn push(&mut self, palette: &'out mut [f32]) {
        let address = palette.as_ptr().addr();
        if !address.is_multiple_of(size_of::<Quad>()) {
            self.streamer = None;
        }
        // A line shared with a neighbour is written through the cache, so it must be read first.
        if !address.is_multiple_of(LINE_BYTES) {
            prefetch(&palette[0]);
        }
        if !(address + size_of_val(palette)).is_multiple_of(LINE_BYTES) {
            prefetch(&palette[palette.len() - 1]);
        }
        self.unwritten[self.len] = palette.as_chunks_mut().0;
        self.len += 1;
    }

    /// Writes the lines that a batch of `matrices` completes.
    #[inline(always)]
    pub fn write<L: Lanes, const QUADS: usize>(&mut self, window: &mut Window<L>, matrices: usize) {
        let end = LINE_QUADS + matrices * QUADS;
        for lane in 0..self.len.min(L::WIDTH) {
            let mut start = self.starts[lane];
            let mut unwritten = take(&mut self.unwritten[lane]);
            if start < LINE_QUADS && matrices == MATRICES {
                // The usual case: a fixed number of lines, from fixed offsets.
                let lines;
                (lines, unwritten) = unwritten.split_at_mut(MATRICES * QUADS);
                self.write_lines(lines, window, start, lane);
            } else {
                if start == LINE_QUADS {
                    let ragged =
                        unwritten.as_ptr().addr().wrapping_neg() % LINE_BYTES / size_of::<Quad>();
                    let head;
                    (head, unwritten) = unwritten.split_at_mut(ragged);
                    write_quads(head, window, start, lane);
                    start += ragged;
                }
                // The last line waits even if it is whole, which leads into the usual case.
                let whole = (end - start).saturating_sub(1) / LINE_QUADS * LINE_QUADS;
                let lines;
                (lines, unwritten) = unwritten.split_at_mut(whole);
                self.write_lines(lines, window, start, lane);
                self.starts[lane] = start + whole + LINE_QUADS - end;
            }
            self.unwritten[lane] = unwritten;
        }
        for quad in 0..LINE_QUADS {
            window.0[quad] = window.0[end - LINE_QUADS + quad];
        }
    }

    /// Writes each palette's last line.
    #[inline(always)]
    pub fn finish<L: Lanes>(&mut self, window: &Window<L>) {
        for lane in 0..self.len.min(L::WIDTH) {
            let tail = take(&mut self.unwritten[lane]);
            if tail.len() == LINE_QUADS {
                self.write_lines(tail, window, 0, lane);
            } else {
                write_quads(tail, window, self.starts[lane], lane);
            }
        }
    }

    #[inline(always)]
    fn write_lines<L: Lanes>(
        &self,
        lines: &'out mut [Quad],
        window: &Window<L>,
        start: usize,
        lane: usize,
    ) {
        match self.streamer {
            Some(streamer) if !lines.is_empty() => {
                for (at, slot) in bytemuck::cast_slice_mut::<Quad, L>(lines).iter_mut().enumerate()
                {
                    streamer.write(slot, vector(window, start + at * L::QUADS, lane));
                }
            }
            _ => {
                for (at, slot) in lines.chunks_exact_mut(L::QUADS).enumerate() {
                    vector(window, start + at * L::QUADS, lane).store(slot.as_flattened_mut());
                }
            }
        }
    }
}

#[inline(always)]
fn vector<L: Lanes>(window: &Window<L>, start: usize, lane: usize) -> L {
    L::from_quads(
        #[inline(always)]
        |quad| window.quad(start + quad, lane),
    )
}

#[inline(always)]
fn write_quads<L: Lanes>(quads: &mut [Quad], window: &Window<L>, start: usize, lane: usize) {
    for (at, quad) in quads.iter_mut().enumerate() {
        *quad = window.quad(start + at, lane);
    }
}
