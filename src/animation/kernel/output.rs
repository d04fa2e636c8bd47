//! Writing a group's matrices to each character's palette, a cache line at a time.

use std::mem::take;

use bytemuck::{cast_slice, cast_slice_mut};

use super::Channel;
use crate::simd::{AlignedVec, LINE_BYTES, Lanes, MAX_WIDTH, Portable, Quad, Streamer};

const LINE_QUADS: usize = LINE_BYTES / size_of::<Quad>();
const MATRICES: usize = 8;
const WINDOW_QUADS: usize = LINE_QUADS + MATRICES * 4;

/// The latest quads of every lane's palette.
pub(super) struct Window<'a, L> {
    /// Palettes start anywhere in a cache line, so the first [`LINE_QUADS`] are kept from the batch
    /// before, to complete the line that it ended in.
    quads: &'a mut [Channel<L>; WINDOW_QUADS],
    /// The first quads of all, which may share a line with the end of another palette.
    heads: &'a mut [Channel<L>; LINE_QUADS - 1],
}

impl<'a, L: Lanes> Window<'a, L> {
    /// Matrices in a batch. Eight fill whole lines in every layout.
    pub const MATRICES: usize = MATRICES;

    #[inline(always)]
    pub fn new(memory: &'a mut AlignedVec) -> Self {
        let (quads, heads) =
            memory.view_mut(WINDOW_QUADS + LINE_QUADS - 1).split_at_mut(WINDOW_QUADS);
        Self {
            quads: quads.try_into().expect("cut to size"),
            heads: heads.try_into().expect("cut to size"),
        }
    }

    /// Stores the batch's matrix number `at`. Its elements are asked for by row and column, in the
    /// order of memory, so that only four are held at a time.
    #[inline(always)]
    pub fn put<const QUADS: usize, const ROW_MAJOR: bool>(
        &mut self,
        at: usize,
        element: impl Fn(usize, usize) -> L,
    ) {
        let quads = &mut self.quads[LINE_QUADS + at % MATRICES * QUADS..][..QUADS];
        for quad in 0..QUADS {
            let mut components = [L::splat(0.0); 4];
            for component in 0..4 {
                let index = quad * 4 + component;
                components[component] = match if ROW_MAJOR {
                    (quad, component)
                } else {
                    (index % QUADS, index / QUADS)
                } {
                    (3, column) => L::splat(if column == 3 { 1.0 } else { 0.0 }),
                    (row, column) => element(row, column),
                };
            }
            quads[quad] = L::transpose_quads(components);
        }
    }
}

/// What is still to be written of each lane's palette.
pub(super) struct Palettes<'out> {
    /// The part before the first line boundary. It is written last, right after the end of the
    /// lane before, so that a line which the two share reaches memory whole.
    heads: [&'out mut [Quad]; MAX_WIDTH],
    bodies: [&'out mut [Quad]; MAX_WIDTH],
    len: usize,
    streamer: Option<Streamer<'out>>,
}

impl<'out> Palettes<'out> {
    #[inline(always)]
    pub fn new(streamer: Option<Streamer<'out>>) -> Self {
        Self { heads: Default::default(), bodies: Default::default(), len: 0, streamer }
    }

    /// Adds a lane. Its palette has at least one matrix.
    #[inline(always)]
    pub fn push(&mut self, palette: &'out mut [f32]) {
        let address = palette.as_ptr().addr();
        if !address.is_multiple_of(size_of::<Quad>()) {
            self.streamer = None;
        }
        let head = address.wrapping_neg() % LINE_BYTES / size_of::<Quad>();
        (self.heads[self.len], self.bodies[self.len]) =
            palette.as_chunks_mut().0.split_at_mut(head);
        self.len += 1;
    }

    /// Writes the lines that a batch completes in every lane, or after the last, all that is left.
    #[inline(always)]
    pub fn write<L: Lanes, const QUADS: usize>(
        &mut self,
        window: &mut Window<L>,
        first: bool,
        last: bool,
    ) {
        let batch = MATRICES * QUADS;
        if first {
            window.heads.copy_from_slice(&window.quads[LINE_QUADS..][..LINE_QUADS - 1]);
        }
        let skipped = if first { LINE_QUADS } else { 0 };
        if last {
            return self.finish(window, skipped);
        }
        for lane in 0..self.len.min(L::WIDTH) {
            let quads = &window.quads[self.heads[lane].len() % LINE_QUADS..];
            // Two calls, so that each has a constant length.
            if first {
                self.write_lines(lane, &quads[LINE_QUADS..batch]);
            } else {
                self.write_lines(lane, &quads[..batch]);
            }
        }
        window.quads.copy_within(batch..batch + LINE_QUADS, 0);
    }

    /// Writes all that is left, which follows the window's first `skipped` quads.
    #[inline(always)]
    fn finish<L: Lanes>(&mut self, window: &Window<L>, skipped: usize) {
        for lane in 0..self.len.min(L::WIDTH) {
            let head = take(&mut self.heads[lane]);
            let quads = &window.quads[skipped + head.len()..][..self.bodies[lane].len()];
            self.write_quads::<L, Portable>(head, window.heads, lane);
            let (lines, tail) = quads.split_at(quads.len() / LINE_QUADS * LINE_QUADS);
            self.write_lines(lane, lines);
            let rest = take(&mut self.bodies[lane]);
            self.write_quads::<L, Portable>(rest, tail, lane);
        }
    }

    #[inline(always)]
    fn write_lines<L: Lanes>(&mut self, lane: usize, quads: &[Channel<L>]) {
        let lines;
        (lines, self.bodies[lane]) = take(&mut self.bodies[lane]).split_at_mut(quads.len());
        self.write_quads::<L, L>(lines, quads, lane);
    }

    /// Fills `out` from one lane of `quads`, with stores of type `W`.
    #[inline(always)]
    fn write_quads<L: Lanes, W: Lanes>(
        &self,
        out: &'out mut [Quad],
        quads: &[Channel<L>],
        lane: usize,
    ) {
        let at = L::quad_index(lane) % L::WIDTH;
        let sources = quads.chunks_exact(W::QUADS);
        match self.streamer {
            Some(streamer) if !out.is_empty() => {
                for (slot, quads) in cast_slice_mut::<Quad, W>(out).iter_mut().zip(sources) {
                    streamer.write(slot, vector(quads, at));
                }
            }
            _ => {
                for (slot, quads) in out.chunks_exact_mut(W::QUADS).zip(sources) {
                    vector::<L, W>(quads, at).store(slot.as_flattened_mut());
                }
            }
        }
    }
}

#[inline(always)]
fn vector<L: Lanes, W: Lanes>(quads: &[Channel<L>], at: usize) -> W {
    W::from_quads(
        #[inline(always)]
        |quad| cast_slice::<L, Quad>(&quads[quad])[at],
    )
}
