//! Channels that share their key times, and how their keys are stored and read.

use super::timeline::Timeline;
use crate::simd::{Lanes, MAX_WIDTH, Portable, Quad, lerp};

/// Channels that share their key times. Between keys, each of their floats is linear.
#[derive(Clone, Debug)]
pub(crate) struct TrackGroup {
    pub timeline: Timeline,
    /// Ascending, and not empty.
    pub channels: Vec<u32>,
    pub keys: Keys,
}

/// Key after key, each with a value for each channel.
#[derive(Clone, Debug)]
pub(crate) enum Keys {
    Floats(Box<[Quad]>),
    Packed(Packed),
}

/// Keys in which each float has only as many bits as it needs.
///
/// A channel is read through a window of two little-endian 32-bit words. Its first and third
/// float are fields of the first word, and the others of the second. The fields lie next to the
/// window's middle, so that windows can overlap and leave no gaps. Masked, and taken as a signed
/// integer, a word is its field times a power of two, which the scale undoes. So every mix of
/// widths is read by the same few instructions.
#[derive(Clone, Debug)]
pub(crate) struct Packed {
    /// The keys, with half a window of padding at each end.
    pub bytes: Box<[u8]>,
    /// Bytes from one key to the next.
    pub stride: usize,
    /// The last is filled up with copies of the last channel.
    pub blocks: Box<[PackedChannels]>,
}

impl Packed {
    /// The bytes of a window.
    pub const WINDOW: usize = 8;
}

/// How to read as many channels as fill the widest vector.
#[derive(Clone, Debug)]
#[repr(C, align(32))]
pub(crate) struct PackedChannels {
    pub masks: [[u32; 4]; Self::CHANNELS],
    /// A value is `base + masked word * scale`. No base is -0, so neither is a value.
    pub scales: [Quad; Self::CHANNELS],
    pub bases: [Quad; Self::CHANNELS],
    /// Where in the bytes the window of the first key starts. At most the stride.
    pub windows: [u32; Self::CHANNELS],
    pub channels: [u32; Self::CHANNELS],
}

impl PackedChannels {
    pub const CHANNELS: usize = MAX_WIDTH / 4;

    /// The values of as many channels from `first` on as fill a vector, between two keys.
    #[inline(always)]
    fn between<W: Lanes>(&self, first: usize, [from, to]: [&[u8]; 2], t: W) -> W {
        let (windows, scales) = (&self.windows[first..], load::<W>(&self.scales, first));
        let masks = load(bytemuck::cast_slice(&self.masks), first);
        let from = words::<W>(from, windows).masked_integer(masks);
        let to = words::<W>(to, windows).masked_integer(masks);
        unpacked([from, to], [load(&self.bases, first), scales], t)
    }
}

/// Scaling each term leaves fewer steps to wait for than scaling a lerp does.
#[inline(always)]
fn unpacked<W: Lanes>([from, to]: [W; 2], [base, scale]: [W; 2], t: W) -> W {
    (base + from * scale) + (to - from) * (scale * t)
}

/// A group's keys before and after some time.
#[derive(Clone, Copy)]
pub(crate) struct Span<'a> {
    group: &'a TrackGroup,
    from: usize,
    to: usize,
    /// How far the time is from one to the other, in 0..=1.
    t: f32,
}

impl TrackGroup {
    #[inline(always)]
    pub fn span(&self, time: f32) -> Span<'_> {
        let (from, to, t) = self.timeline.locate(time);
        Span { group: self, from, to, t }
    }

    /// Samples the channels at some positions for a finite time in each lane, with the bits of
    /// [`Span::sample`]. `put` gets each one's components.
    #[inline(always)]
    pub fn sample_lanes<L: Lanes>(
        &self,
        times: &[f32; MAX_WIDTH],
        picks: &[u32],
        mut put: impl FnMut(usize, [L; 4]),
    ) {
        let (keys, t) = self.timeline.locate_lanes::<L>(times);
        let (count, last) = (self.channels.len(), self.timeline.times().len() - 1);
        match &self.keys {
            Keys::Floats(quads) => {
                let mut pairs = [[&quads[..count]; 2]; MAX_WIDTH];
                for lane in 0..L::WIDTH {
                    let (from, to) = (keys[lane] * count, (keys[lane] + 1).min(last) * count);
                    pairs[lane] = [&quads[from..][..count], &quads[to..][..count]];
                }
                let t = L::transpose_quads([t; 4]);
                for at in picks.iter().map(|&at| at as usize) {
                    let (channel, mut values) = (self.channels[at], t);
                    for vector in 0..4 {
                        let from = L::from_quads(
                            #[inline(always)]
                            |quad| pairs[4 * quad + vector][0][at],
                        );
                        let to = L::from_quads(
                            #[inline(always)]
                            |quad| pairs[4 * quad + vector][1][at],
                        );
                        values[vector] = lerp(from, to, t[vector]);
                    }
                    put(channel as usize, L::transpose_quads(values));
                }
            }
            Keys::Packed(Packed { bytes, stride, blocks }) => {
                let reach = stride + Packed::WINDOW;
                let mut pairs = [[&bytes[..reach]; 2]; MAX_WIDTH];
                for lane in 0..L::WIDTH {
                    let (from, to) = (keys[lane] * stride, (keys[lane] + 1).min(last) * stride);
                    pairs[lane] = [&bytes[from..][..reach], &bytes[to..][..reach]];
                }
                for at in picks.iter().map(|&at| at as usize) {
                    let (block, at) =
                        (&blocks[at / PackedChannels::CHANNELS], at % PackedChannels::CHANNELS);
                    let start = block.windows[at] as usize;
                    let words = L::gather_lanes(
                        #[inline(always)]
                        |lane| {
                            let [from, to] = pairs[lane];
                            bytemuck::cast([window(from, start), window(to, start)])
                        },
                    );
                    let mut values = words;
                    for i in 0..4 {
                        let (mask, scale) = (
                            L::splat(f32::from_bits(block.masks[at][i])),
                            L::splat(block.scales[at][i]),
                        );
                        let (from, to) = (
                            words[i % 2].masked_integer(mask),
                            words[2 + i % 2].masked_integer(mask),
                        );
                        values[i] = unpacked([from, to], [L::splat(block.bases[at][i]), scale], t);
                    }
                    put(block.channels[at] as usize, values);
                }
            }
        }
    }

    /// The channels that `place` keeps, under the numbers that it gives them and with their values
    /// times its factors. `None` if it keeps none.
    pub fn renumbered(&self, place: impl Fn(u32) -> Option<(u32, f32)>) -> Option<Self> {
        let placed =
            self.channels.iter().enumerate().filter_map(|(at, &it)| Some((at, place(it)?)));
        let mut placed = Vec::from_iter(placed);
        placed.sort_by_key(|&(_, (channel, _))| channel);
        let last = *placed.last()?;
        let times = |quad: Quad, factor: f32| quad.map(|value| value * factor + 0.0);
        let keys = match &self.keys {
            Keys::Floats(quads) => {
                let keys = quads.chunks_exact(self.channels.len());
                let pick = |key: &[Quad], &(at, (_, factor)): &(usize, _)| times(key[at], factor);
                Keys::Floats(
                    keys.flat_map(|key| placed.iter().map(move |it| pick(key, it))).collect(),
                )
            }
            Keys::Packed(Packed { bytes, stride, blocks }) => {
                let block = |members: &[(usize, (u32, f32))]| {
                    let mut block = blocks[0].clone();
                    for to in 0..PackedChannels::CHANNELS {
                        let (at, (channel, factor)) = members.get(to).copied().unwrap_or(last);
                        let (from, at) =
                            (&blocks[at / PackedChannels::CHANNELS], at % PackedChannels::CHANNELS);
                        (block.masks[to], block.windows[to]) = (from.masks[at], from.windows[at]);
                        block.scales[to] = times(from.scales[at], factor);
                        (block.bases[to], block.channels[to]) =
                            (times(from.bases[at], factor), channel);
                    }
                    block
                };
                let blocks = placed.chunks(PackedChannels::CHANNELS).map(block).collect();
                Keys::Packed(Packed { bytes: bytes.clone(), stride: *stride, blocks })
            }
        };
        let channels = placed.iter().map(|&(_, (channel, _))| channel).collect();
        Some(Self { timeline: self.timeline.clone(), channels, keys })
    }

    pub fn heap_bytes(&self) -> usize {
        self.timeline.heap_bytes()
            + self.channels.capacity() * size_of::<u32>()
            + self.keys.heap_bytes()
    }
}

impl Keys {
    pub fn heap_bytes(&self) -> usize {
        match self {
            Self::Floats(quads) => size_of_val(&**quads),
            Self::Packed(packed) => packed.bytes.len() + size_of_val(&*packed.blocks),
        }
    }
}

/// Takes channels and their values. Unlike a closure, it can be made to inline into a kernel.
pub(crate) trait Sink {
    fn put(&mut self, channel: usize, value: Quad);
}

impl<F: FnMut(usize, Quad)> Sink for F {
    fn put(&mut self, channel: usize, value: Quad) {
        self(channel, value);
    }
}

impl Span<'_> {
    /// Gives every channel's value, the last perhaps again. The bits are the same for any `W`.
    #[inline(always)]
    pub fn sample<W: Lanes>(&self, sink: &mut impl Sink) {
        match &self.group.keys {
            Keys::Floats(quads) => {
                let done = self.floats_from::<W>(0, quads, sink);
                self.floats_from::<Portable>(done, quads, sink);
            }
            Keys::Packed(packed) => {
                let (keys, t) = (self.packed_keys(packed), W::splat(self.t));
                for block in &packed.blocks {
                    for vector in 0..PackedChannels::CHANNELS / W::QUADS {
                        let first = vector * W::QUADS;
                        put_all(&block.channels[first..], block.between(first, keys, t), sink);
                    }
                }
            }
        }
    }

    /// Gives the values of the channels at some positions, with the bits of [`Span::sample`].
    #[inline(always)]
    pub fn sample_picks(&self, picks: &[u32], sink: &mut impl Sink) {
        let (channels, t) = (&self.group.channels, Portable::splat(self.t));
        let picks = picks.iter().map(|&at| at as usize);
        match &self.group.keys {
            Keys::Floats(quads) => {
                let [from, to] = self.float_keys(quads);
                for at in picks {
                    put_all(&channels[at..], lerp(load(from, at), load(to, at), t), sink);
                }
            }
            Keys::Packed(packed) => {
                let keys = self.packed_keys(packed);
                for at in picks {
                    let (block, at) = (
                        &packed.blocks[at / PackedChannels::CHANNELS],
                        at % PackedChannels::CHANNELS,
                    );
                    put_all(&block.channels[at..], block.between(at, keys, t), sink);
                }
            }
        }
    }

    /// Does as many channels after the first `skipped` as fill whole vectors, and returns that
    /// number.
    #[inline(always)]
    fn floats_from<W: Lanes>(&self, skipped: usize, quads: &[Quad], sink: &mut impl Sink) -> usize {
        let [from, to] = self.float_keys(quads);
        let (channels, t) = (&self.group.channels[skipped..], W::splat(self.t));
        let keys = from[skipped..].chunks_exact(W::QUADS).zip(to[skipped..].chunks_exact(W::QUADS));
        for (channels, (from, to)) in channels.chunks_exact(W::QUADS).zip(keys) {
            put_all(channels, lerp(load(from, 0), load(to, 0), t), sink);
        }
        channels.len() / W::QUADS * W::QUADS
    }

    #[inline(always)]
    fn float_keys<'k>(&self, quads: &'k [Quad]) -> [&'k [Quad]; 2] {
        let count = self.group.channels.len();
        [&quads[self.from * count..][..count], &quads[self.to * count..][..count]]
    }

    #[inline(always)]
    fn packed_keys<'k>(&self, Packed { bytes, stride, .. }: &'k Packed) -> [&'k [u8]; 2] {
        let reach = stride + Packed::WINDOW;
        [&bytes[self.from * stride..][..reach], &bytes[self.to * stride..][..reach]]
    }
}

/// Gives each quad of a vector to the channel at its position.
#[inline(always)]
fn put_all<W: Lanes>(channels: &[u32], values: W, sink: &mut impl Sink) {
    for quad in 0..W::QUADS {
        sink.put(channels[quad] as usize, values.quads()[quad]);
    }
}

#[inline(always)]
fn load<W: Lanes>(quads: &[Quad], first: usize) -> W {
    W::load(quads[first..first + W::QUADS].as_flattened())
}

/// Each quad has the bits of its window's two words, twice over.
#[inline(always)]
fn words<W: Lanes>(key: &[u8], windows: &[u32]) -> W {
    W::from_quads(
        #[inline(always)]
        |quad| bytemuck::cast([window(key, windows[quad] as usize); 2]),
    )
}

/// Its two words, with the first at the lower address.
#[inline(always)]
fn window(key: &[u8], start: usize) -> u64 {
    let window: u64 = bytemuck::pod_read_unaligned(&key[start..start + Packed::WINDOW]);
    let [first, second]: [u32; 2] = bytemuck::cast(window);
    bytemuck::cast([u32::from_le(first), u32::from_le(second)])
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::simd::{Backend, Kernel, Simd};

    /// Channel `c` has byte `c` of each key: x is signed and in its high half, and z in its low.
    fn nibbles() -> TrackGroup {
        let (first, second) = ([0x00, 0x12, 0x7f, 0x80, 0xf1], [0x24, 0x12, 0x00, 0x70, 0x13]);
        let block = |channels: [u32; 4]| PackedChannels {
            masks: [[0xf000_0000, 0, 0x0f00_0000, 0]; 4],
            scales: [[1.0 / (1 << 28) as f32, 1.0, 0.5 / (1 << 24) as f32, 1.0]; 4],
            bases: [[10.0, 3.0, 0.0, 0.0]; 4],
            windows: channels.map(|channel| channel + 1),
            channels,
        };
        let packed = Packed {
            bytes: [&[0xff; 4][..], &first, &second, &[0xff; 4]].concat().into(),
            stride: 5,
            blocks: [block([0, 1, 2, 3]), block([4; 4])].into(),
        };
        let timeline = Timeline::new(vec![0.0, 1.0]);
        TrackGroup { timeline, channels: vec![0, 1, 2, 3, 4], keys: Keys::Packed(packed) }
    }

    #[test]
    fn fields_are_read_alike_at_every_width_and_when_picked() {
        struct Sample<'a>(Span<'a>);
        impl Kernel for Sample<'_> {
            type Output = [Quad; 5];
            fn run<L: Lanes>(self) -> [Quad; 5] {
                let mut values = [[f32::NAN; 4]; 5];
                self.0.sample::<L>(&mut |channel: usize, value| values[channel] = value);
                values
            }
        }
        let group = nibbles();
        let halfway = [(11.0, 2.0), (11.0, 2.0), (13.5, 7.5), (9.5, 0.0), (10.0, 2.0)];
        let want = halfway.map(|(x, z)| [x, 3.0, z * 0.5, 0.0]);
        for backend in Backend::available() {
            assert_eq!(Simd::new(backend).unwrap().run(Sample(group.span(0.5))), want);
        }
        let mut picked = Vec::new();
        group.span(0.5).sample_picks(&[2, 4], &mut |channel, value| picked.push((channel, value)));
        assert_eq!(picked, [(2, want[2]), (4, want[4])]);
    }
}
