//! Writing a group's matrices to each character's palette, a cache line at a time.
//!
//! A few lines go out after every few dozen operations. Longer bursts fill the store queue, and
//! then the arithmetic waits for memory.

use std::mem::take;

use bytemuck::cast_slice;

use super::Channel;
use crate::simd::{
    AlignedVec, LINE_QUADS, Lanes, MAX_WIDTH, Portable, Quad, Scatter, Streamer, TURN_LANES,
    quads_to_boundary,
};

/// The most quads of a palette that come before its first line boundary.
const HEAD: usize = LINE_QUADS - 1;
/// More quads than a line lags behind by.
const RING: usize = 16;

/// A group's palettes, which have one length, cut at their line boundaries.
pub(super) struct Palettes<'out> {
    /// The part before the first boundary. It is written last, right after the end of the lane
    /// before, so that a line which the two share reaches memory whole.
    heads: [&'out mut [Quad]; MAX_WIDTH],
    /// As many lines as a palette is sure to have, wherever it starts.
    lines: Scatter<'out>,
    tails: [&'out mut [Quad]; MAX_WIDTH],
    /// For each lane, where its first line starts among the quads of a window.
    offsets: [u8; MAX_WIDTH],
    lanes: usize,
    /// Only if the palettes are aligned as quads are.
    streamer: Option<Streamer<'out>>,
}

impl<'out> Palettes<'out> {
    #[inline(always)]
    pub fn new(streamer: Option<Streamer<'out>>) -> Self {
        let (heads, tails, offsets, lanes) = Default::default();
        Self { heads, lines: Scatter::new(streamer), tails, offsets, lanes, streamer }
    }

    /// Adds a lane. Its palette has at least one matrix.
    #[inline(always)]
    pub fn push<L: Lanes>(&mut self, palette: &'out mut [Quad]) {
        let (lane, lines) = (self.lanes, (palette.len() - HEAD) / LINE_QUADS);
        // One length for every tail is quicker where there is no line to align.
        let head = if lines == 0 { 0 } else { quads_to_boundary(palette) };
        let (first, rest) = palette.split_at_mut(head);
        let (body, tail) = rest.split_at_mut(lines * LINE_QUADS);
        self.lines.set(lane, body.as_chunks_mut().0);
        (self.heads[lane], self.tails[lane]) = (first, tail);
        self.offsets[lane] = (head * L::WIDTH + L::quad_index(lane)) as u8;
        self.lanes += 1;
    }

    #[inline(always)]
    fn write_quad(&self, slot: &'out mut Quad, quad: Quad) {
        match self.streamer {
            Some(streamer) => streamer.write(bytemuck::cast_mut(slot), Portable::new(quad)),
            None => *slot = quad,
        }
    }
}

/// Takes the quads of a group's palettes, in order.
pub(super) struct Writer<'a, 'out, L> {
    /// The latest quads of every lane. The first [`HEAD`] are repeated at the end, so that no line
    /// wraps round.
    ring: &'a mut [Channel<L>; RING + HEAD],
    /// The first quads of all.
    heads: &'a mut [Channel<L>; HEAD],
    palettes: &'a mut Palettes<'out>,
    /// How many quads each lane has had.
    len: usize,
    /// The `len` at which a turn is due: evenly, from when the first line is complete.
    next_turn: usize,
}

impl<'a, 'out, L: Lanes> Writer<'a, 'out, L> {
    const TURNS_A_LINE: usize = L::WIDTH / TURN_LANES;

    /// Its working memory, which grows on the first call.
    #[inline(always)]
    pub fn window(memory: &mut AlignedVec) -> &mut [Channel<L>] {
        memory.view_mut(RING + 2 * HEAD)
    }

    #[inline(always)]
    pub fn new(memory: &'a mut AlignedVec, palettes: &'a mut Palettes<'out>) -> Self {
        let (ring, heads) = Self::window(memory).split_first_chunk_mut().expect("it has room");
        let heads = heads.first_chunk_mut().expect("it has room");
        Self { ring, heads, palettes, len: 0, next_turn: HEAD + LINE_QUADS }
    }

    /// Takes the components of the next quad.
    #[inline(always)]
    pub fn put(&mut self, components: [L; 4]) {
        let (quads, at) = (L::transpose_quads(components), self.len % RING);
        self.ring[at] = quads;
        if at < HEAD {
            self.ring[RING + at] = quads;
            if self.len < HEAD {
                self.heads[at] = quads;
            }
        }
        self.len += 1;
        if self.len == self.next_turn {
            self.next_turn += LINE_QUADS / Self::TURNS_A_LINE;
            self.take_turn();
        }
    }

    #[inline(always)]
    fn take_turn(&mut self) {
        let Palettes { lines, offsets, .. } = &mut *self.palettes;
        let start = lines.turns() / Self::TURNS_A_LINE * LINE_QUADS % RING;
        let quads: &[Quad] = cast_slice(&self.ring[start..][..HEAD + LINE_QUADS]);
        lines.take_turn::<L>(
            #[inline(always)]
            |lane| {
                let (at, step) = (usize::from(offsets[lane]) % (LINE_QUADS * L::WIDTH), L::WIDTH);
                [quads[at], quads[at + step], quads[at + 2 * step], quads[at + 3 * step]]
            },
        );
    }

    /// Writes all that is left, after the last quad.
    #[inline(always)]
    pub fn finish(mut self) {
        while !self.palettes.lines.turns().is_multiple_of(Self::TURNS_A_LINE) {
            self.take_turn();
        }
        let Self { ring, heads, palettes, .. } = self;
        let start = palettes.lines.turns() / Self::TURNS_A_LINE * LINE_QUADS;
        for lane in 0..palettes.lanes.min(L::WIDTH) {
            let (head, tail) = (take(&mut palettes.heads[lane]), take(&mut palettes.tails[lane]));
            let (first, at) = (start + head.len(), L::quad_index(lane) % L::WIDTH);
            for (slot, channel) in head.iter_mut().zip(&*heads) {
                palettes.write_quad(slot, cast_slice(channel)[at]);
            }
            for (slot, quad) in tail.iter_mut().zip(first..) {
                palettes.write_quad(slot, cast_slice(&ring[quad % RING])[at]);
            }
        }
    }
}
