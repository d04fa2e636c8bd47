//! Writing one cache line to each of several places in turn.

use std::marker::PhantomData;
use std::ptr::NonNull;

use super::{LINE_BYTES, Lanes, MAX_WIDTH, Quad, Streamer};

pub(crate) const LINE_QUADS: usize = LINE_BYTES / size_of::<Quad>();

/// The rows of transposed quads that one line of every lane is taken from. A lane's line starts in
/// one of the first [`LINE_QUADS`].
pub(crate) type Window<L> = [[L; 4]; 2 * LINE_QUADS - 1];

type Line = [Quad; LINE_QUADS];

/// How many whole quads come before the first line boundary.
#[inline(always)]
pub(crate) fn quads_to_boundary(quads: &[Quad]) -> usize {
    quads.as_ptr().addr().wrapping_neg() % LINE_BYTES / size_of::<Quad>()
}

/// A run of lines for each lane. One bounds check serves a line of them all.
pub(crate) struct Scatter<'out, L> {
    /// The first `lanes` are each of `len` lines or more, borrowed for `'out`.
    starts: [NonNull<Line>; MAX_WIDTH],
    /// For each lane, the offset in bytes of its first quad in a [`Window`]. It is in the first rows.
    firsts: [usize; MAX_WIDTH],
    lanes: usize,
    len: usize,
    /// `len` if every lane is in use and streamed, and otherwise 0.
    streamed_len: usize,
    /// Only while every run starts on a line boundary.
    streamer: Option<Streamer<'out>>,
    width: PhantomData<L>,
}

impl<'out, L: Lanes> Scatter<'out, L> {
    /// `run` gives each lane's, and the row of each window in which its lines start.
    #[inline(always)]
    pub fn new(
        lanes: usize,
        streamer: Option<Streamer<'out>>,
        mut run: impl FnMut(usize) -> (&'out mut [Line], usize),
    ) -> Self {
        let (mut starts, mut firsts) = ([NonNull::dangling(); MAX_WIDTH], [0; MAX_WIDTH]);
        let (lanes, mut len, mut addresses) = (lanes.min(L::WIDTH), usize::MAX, 0);
        for lane in 0..lanes {
            let (run, row) = run(lane);
            (len, addresses) = (len.min(run.len()), addresses | run.as_ptr().addr());
            starts[lane] = NonNull::from(run).cast();
            firsts[lane] = (row % LINE_QUADS * L::WIDTH + L::quad_index(lane)) * size_of::<Quad>();
        }
        let streamer = streamer.filter(|_| addresses.is_multiple_of(LINE_BYTES));
        let streamed_len = if streamer.is_some() && lanes == L::WIDTH { len } else { 0 };
        Self { starts, firsts, lanes, len, streamed_len, streamer, width: PhantomData }
    }

    /// Fills one line of every lane.
    #[inline(always)]
    pub fn write(&mut self, line: usize, window: &Window<L>) {
        if line < self.streamed_len {
            return self.write_lanes::<true>(L::WIDTH, line, window);
        }
        assert!(line < self.len, "a run has no more lines");
        match self.streamer {
            Some(_) => self.write_lanes::<true>(self.lanes, line, window),
            None => self.write_lanes::<false>(self.lanes, line, window),
        }
    }

    #[inline(always)]
    fn write_lanes<const STREAM: bool>(&mut self, lanes: usize, line: usize, window: &Window<L>) {
        let quads = window.as_ptr().cast::<Quad>();
        for lane in 0..lanes.min(L::WIDTH) {
            let (start, first) = (self.starts[lane].cast::<L>(), self.firsts[lane]);
            let mut vectors = [L::splat(0.0); LINE_QUADS];
            for vector in 0..LINE_QUADS / L::QUADS {
                vectors[vector] = L::from_quads(
                    #[inline(always)]
                    // SAFETY: `first` is in one of the first four of seven rows, and this is at
                    // most three rows on.
                    |at| unsafe { *quads.byte_add(first).add((vector * L::QUADS + at) * L::WIDTH) },
                );
            }
            // SAFETY: the line is within its run, which nothing else can touch during `'out`. With a
            // streamer it is aligned, and is fenced before that ends.
            unsafe {
                if STREAM {
                    L::stream_line(vectors, start.as_ptr(), line * LINE_BYTES);
                    continue;
                }
                for vector in 0..LINE_QUADS / L::QUADS {
                    start
                        .byte_add(line * LINE_BYTES)
                        .add(vector)
                        .write_unaligned(vectors[vector].opaque());
                }
            }
        }
    }
}
