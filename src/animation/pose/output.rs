//! Writing a group's matrices to each character's palette, a cache line at a time.
//!
//! A line goes out one matrix after it is whole, so that it never waits for that matrix's arithmetic.

use std::mem::take;

use bytemuck::cast_slice;

use super::Channel;
use crate::simd::{
    AlignedVec, LINE_QUADS, Lanes, MAX_WIDTH, Portable, Quad, Scatter, Streamer, quads_to_boundary,
};

/// The most quads of a palette that come before its first line boundary.
const HEAD: usize = LINE_QUADS - 1;
/// Far more quads than a line lags behind by, so that few lines wrap round.
const RING: usize = 32;

/// A group's palettes, which have one length.
pub(super) struct Palettes<'a, 'out> {
    /// One for each lane in use. Each has at least one matrix.
    pub lanes: &'a mut [&'out mut [Quad]],
    /// Only if they are aligned as quads are.
    pub streamer: Option<Streamer<'out>>,
}

/// Takes the quads of a group's palettes, in order.
pub(super) struct Writer<'a, L> {
    /// The latest quads of every lane. The first [`HEAD`] are repeated at the end when a line would
    /// wrap round.
    ring: &'a mut [Channel<L>; RING + HEAD],
    /// The first quads of all.
    firsts: &'a mut [Channel<L>; HEAD],
    /// How many quads each lane has had.
    len: usize,
    /// How many quads of each lane have gone out in lines.
    sent: usize,
}

/// What is left of a group's palettes without the lines that all are sure to have, wherever they start.
pub(super) struct Ends<'a, 'out> {
    /// The part before the first boundary. It is written last, right after the end of the lane
    /// before, so that a line which the two share reaches memory whole.
    heads: &'a mut [&'out mut [Quad]],
    tails: [&'out mut [Quad]; MAX_WIDTH],
    streamer: Option<Streamer<'out>>,
}

impl<'a, 'out> Ends<'a, 'out> {
    #[inline(always)]
    pub fn new(Palettes { lanes, streamer }: Palettes<'a, 'out>) -> Self {
        Self { heads: lanes, tails: Default::default(), streamer }
    }

    /// Takes the lines out. Call it once.
    #[inline(always)]
    pub fn cut<L: Lanes>(&mut self) -> Scatter<'out, L> {
        let lines = self.heads[0].len().saturating_sub(HEAD) / LINE_QUADS;
        Scatter::new(
            self.heads.len(),
            self.streamer,
            #[inline(always)]
            |lane| {
                let palette = take(&mut self.heads[lane]);
                // One length for every tail is quicker where there is no line to align.
                let head = if lines == 0 { 0 } else { quads_to_boundary(palette) };
                let (rest, body);
                (self.heads[lane], rest) = palette.split_at_mut(head);
                (body, self.tails[lane]) = rest.split_at_mut(lines * LINE_QUADS);
                (body.as_chunks_mut().0, head)
            },
        )
    }
}

impl<'a, L: Lanes> Writer<'a, L> {
    /// Its working memory, which grows on the first call.
    #[inline(always)]
    pub fn window(memory: &mut AlignedVec) -> &mut [Channel<L>] {
        memory.view_mut(RING + 2 * HEAD)
    }

    #[inline(always)]
    pub fn new(memory: &'a mut AlignedVec) -> Self {
        let (ring, firsts) = Self::window(memory).split_first_chunk_mut().expect("it has room");
        let firsts = firsts.first_chunk_mut().expect("it has room");
        Self { ring, firsts, len: 0, sent: 0 }
    }

    /// Takes the components of the next quad. Call [`Writer::send`] at least once for every four.
    #[inline(always)]
    pub fn put(&mut self, components: [L; 4]) {
        self.ring[self.len % RING] = L::transpose_quads(components);
        self.len += 1;
    }

    /// Writes the next line of every lane, if that is whole.
    #[inline(always)]
    pub fn send(&mut self, lines: &mut Scatter<'_, L>) {
        if self.len < self.sent + HEAD + LINE_QUADS {
            return;
        }
        let start = self.sent % RING / LINE_QUADS * LINE_QUADS;
        if self.sent == 0 {
            *self.firsts = [self.ring[0], self.ring[1], self.ring[2]];
        } else if start == RING - LINE_QUADS {
            self.ring.copy_within(..HEAD, RING);
        }
        let window = self.ring[start..].first_chunk().expect("it has room");
        lines.write(self.sent / LINE_QUADS, window);
        self.sent += LINE_QUADS;
    }

    /// Writes all that is left, after the last [`Writer::send`].
    #[inline(always)]
    pub fn finish(self, Ends { heads, tails, streamer }: &mut Ends<'_, '_>) {
        for lane in 0..heads.len().min(L::WIDTH) {
            let (head, tail) = (take(&mut heads[lane]), take(&mut tails[lane]));
            let (first, at) = (self.sent + head.len(), L::quad_index(lane) % L::WIDTH);
            for (slot, channel) in head.iter_mut().zip(&*self.firsts) {
                write_quad(*streamer, slot, cast_slice(channel)[at]);
            }
            for (slot, quad) in tail.iter_mut().zip(first..) {
                write_quad(*streamer, slot, cast_slice(&self.ring[quad % RING])[at]);
            }
        }
    }
}

#[inline(always)]
fn write_quad<'out>(streamer: Option<Streamer<'out>>, slot: &'out mut Quad, quad: Quad) {
    match streamer {
        Some(streamer) => streamer.write(bytemuck::cast_mut(slot), Portable::new(quad)),
        None => *slot = quad,
    }
}
