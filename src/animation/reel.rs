//! Channels that share their key times, and how their keys are stored and read.

use super::timeline::Timeline;
use crate::simd::{Lanes, Portable, Quad, lerp};

/// Channels that share their key times. Between keys, each of their floats is linear.
#[derive(Clone, Debug)]
pub(super) struct Reel {
    pub timeline: Timeline,
    /// Ascending, and not empty.
    pub channels: Vec<u32>,
    pub keys: Keys,
}

/// Key after key, each with a value for each channel.
#[derive(Clone, Debug)]
pub(super) enum Keys {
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
pub(super) struct Packed {
    /// The keys, with half a window of padding at each end.
    pub bytes: Box<[u8]>,
    /// Bytes from one key to the next.
    pub stride: usize,
    /// For each channel, where in `bytes` the window of its first key starts. At most `stride`.
    pub windows: Box<[u32]>,
    pub masks: Box<[[u32; 4]]>,
    /// A value is `base + masked word * scale`. No base is -0, so neither is a value.
    pub scales: Box<[Quad]>,
    pub bases: Box<[Quad]>,
}

impl Packed {
    /// The bytes of a window.
    pub const WINDOW: usize = 8;
}

/// A reel's keys before and after some time.
#[derive(Clone, Copy)]
pub(super) struct Span<'a> {
    reel: &'a Reel,
    from: usize,
    to: usize,
    /// How far the time is from one to the other, in 0..=1.
    t: f32,
}

impl Reel {
    #[inline(always)]
    pub fn span(&self, time: f32) -> Span<'_> {
        let (from, to, t) = self.timeline.locate(time);
        Span { reel: self, from, to, t }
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
            Self::Packed(Packed { bytes, windows, masks, scales, bases, .. }) => {
                let ranges = size_of_val(&**scales) + size_of_val(&**bases);
                bytes.len() + size_of_val(&**windows) + size_of_val(&**masks) + ranges
            }
        }
    }
}

/// Takes channels and their values. Unlike a closure, it can be made to inline into a kernel.
pub(super) trait Sink {
    fn put(&mut self, channel: usize, value: Quad);
}

impl<F: FnMut(usize, Quad)> Sink for F {
    fn put(&mut self, channel: usize, value: Quad) {
        self(channel, value);
    }
}

impl<'a> Span<'a> {
    /// Gives every channel's value. The bits are the same for any `W`.
    #[inline(always)]
    pub fn sample<W: Lanes>(&self, sink: &mut impl Sink) {
        match &self.reel.keys {
            Keys::Floats(quads) => self.all::<W>(&self.floats(quads), sink),
            Keys::Packed(packed) => self.all::<W>(&self.fields(packed), sink),
        }
    }

    /// Gives the values of the channels at some positions, with the bits of [`Span::sample`].
    #[inline(always)]
    pub fn sample_picks(&self, picks: &[u32], sink: &mut impl Sink) {
        match &self.reel.keys {
            Keys::Floats(quads) => self.picks(&self.floats(quads), picks, sink),
            Keys::Packed(packed) => self.picks(&self.fields(packed), picks, sink),
        }
    }

    #[inline(always)]
    fn all<W: Lanes>(&self, pair: &impl KeyPair, sink: &mut impl Sink) {
        let channels = &self.reel.channels[..];
        let vectors = channels.len() / W::QUADS;
        for (vector, channels) in (0..vectors).zip(channels.chunks_exact(W::QUADS)) {
            let values = pair.between(vector * W::QUADS, W::splat(self.t));
            for quad in 0..W::QUADS {
                sink.put(channels[quad] as usize, values.quads()[quad]);
            }
        }
        for at in vectors * W::QUADS..channels.len() {
            sink.put(channels[at] as usize, pair.between(at, Portable::splat(self.t)).to_array());
        }
    }

    #[inline(always)]
    fn picks(&self, pair: &impl KeyPair, picks: &[u32], sink: &mut impl Sink) {
        for &at in picks {
            let value = pair.between(at as usize, Portable::splat(self.t));
            sink.put(self.reel.channels[at as usize] as usize, value.to_array());
        }
    }

    #[inline(always)]
    fn floats(&self, quads: &'a [Quad]) -> FloatPair<'a> {
        let count = self.reel.channels.len();
        FloatPair {
            from: &quads[self.from * count..][..count],
            to: &quads[self.to * count..][..count],
        }
    }

    #[inline(always)]
    fn fields(&self, packed: &'a Packed) -> PackedPair<'a> {
        let (count, reach) = (self.reel.channels.len(), packed.stride + Packed::WINDOW);
        PackedPair {
            from: &packed.bytes[self.from * packed.stride..][..reach],
            to: &packed.bytes[self.to * packed.stride..][..reach],
            windows: &packed.windows[..count],
            masks: bytemuck::cast_slice(&packed.masks[..count]),
            scales: &packed.scales[..count],
            bases: &packed.bases[..count],
        }
    }
}

/// Two neighbouring keys.
trait KeyPair {
    /// The values of as many channels from position `first` on as fill a vector.
    fn between<W: Lanes>(&self, first: usize, t: W) -> W;
}

struct FloatPair<'a> {
    from: &'a [Quad],
    to: &'a [Quad],
}

impl KeyPair for FloatPair<'_> {
    #[inline(always)]
    fn between<W: Lanes>(&self, first: usize, t: W) -> W {
        lerp(load(self.from, first), load(self.to, first), t)
    }
}

struct PackedPair<'a> {
    from: &'a [u8],
    to: &'a [u8],
    windows: &'a [u32],
    masks: &'a [Quad],
    scales: &'a [Quad],
    bases: &'a [Quad],
}

impl KeyPair for PackedPair<'_> {
    #[inline(always)]
    fn between<W: Lanes>(&self, first: usize, t: W) -> W {
        let (windows, masks) = (&self.windows[first..first + W::QUADS], load(self.masks, first));
        let from = words::<W>(self.from, windows).masked_integer(masks);
        let to = words::<W>(self.to, windows).masked_integer(masks);
        load::<W>(self.bases, first) + lerp(from, to, t) * load(self.scales, first)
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
        |quad| {
            let start = windows[quad] as usize;
            let window: u64 = bytemuck::pod_read_unaligned(&key[start..start + Packed::WINDOW]);
            let [a, b, c, d]: [u32; 4] = bytemuck::cast([window; 2]);
            bytemuck::cast([u32::from_le(a), u32::from_le(b), u32::from_le(c), u32::from_le(d)])
        },
    )
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::simd::{Backend, Kernel, Simd};

    /// Channel `c` has byte `c` of each key: x is signed and in its high half, and z in its low.
    fn nibbles() -> Reel {
        let (first, second) = ([0x00, 0x12, 0x7f, 0x80, 0xf1], [0x24, 0x12, 0x00, 0x70, 0x13]);
        let packed = Packed {
            bytes: [&[0xff; 4][..], &first, &second, &[0xff; 4]].concat().into(),
            stride: 5,
            windows: [1, 2, 3, 4, 5].into(),
            masks: [[0xf000_0000, 0, 0x0f00_0000, 0]; 5].into(),
            scales: [[1.0 / (1 << 28) as f32, 1.0, 0.1 / (1 << 24) as f32, 1.0]; 5].into(),
            bases: [[10.0, 3.0, 0.0, 0.0]; 5].into(),
        };
        let timeline = Timeline::new(vec![0.0, 1.0]);
        Reel { timeline, channels: vec![0, 1, 2, 3, 4], keys: Keys::Packed(packed) }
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
        let reel = nibbles();
        let halfway = [(11.0, 2.0), (11.0, 2.0), (13.5, 7.5), (9.5, 0.0), (10.0, 2.0)];
        let want = halfway.map(|(x, z)| [x, 3.0, z * 0.1, 0.0]);
        for backend in Backend::available() {
            assert_eq!(Simd::new(backend).unwrap().run(Sample(reel.span(0.5))), want);
        }
        let mut picked = Vec::new();
        reel.span(0.5).sample_picks(&[2, 4], &mut |channel, value| picked.push((channel, value)));
        assert_eq!(picked, [(2, want[2]), (4, want[4])]);
    }
}
