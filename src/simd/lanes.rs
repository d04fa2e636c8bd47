//! The lane trait.

use std::ops::{Add, Div, Mul, Sub};

use bytemuck::Pod;

/// The most lanes of any back end.
pub(crate) const MAX_WIDTH: usize = 16;

/// Four floats that move together: a rotation, a padded vector or a matrix row.
pub(crate) type Quad = [f32; 4];

/// For each four bits, 1 where one is set and 0 elsewhere.
static FLAGS: [Quad; 16] = {
    let (mut flags, mut at) = ([[0.0; 4]; 16], 0);
    while at < 64 {
        flags[at / 4][at % 4] = ((at / 4) >> (at % 4) & 1) as f32;
        at += 1;
    }
    flags
};

/// Arithmetic that rounds alike on one `f32` and in every lane of every back end, so that a
/// formula written over it gives one character the same bits alone as in a crowd.
pub(crate) trait Real:
    Copy + Add<Output = Self> + Sub<Output = Self> + Mul<Output = Self> + Div<Output = Self>
{
    fn splat(value: f32) -> Self;

    fn sqrt(self) -> Self;

    /// `self`, negated where the sign bit of `sign` is set.
    fn flip_sign(self, sign: Self) -> Self;

    /// `then` where `self < other`, and `otherwise` elsewhere, also where either is NaN.
    fn select_less(self, other: Self, then: Self, otherwise: Self) -> Self;

    #[inline(always)]
    fn magnitude(self) -> Self {
        self.flip_sign(self)
    }
}

/// A vector of `f32`, which is also `WIDTH / 4` quads side by side.
pub(crate) trait Lanes: Real + Pod {
    /// 4, 8 or 16.
    const WIDTH: usize;
    /// Quads in one vector.
    const QUADS: usize = Self::WIDTH / 4;

    /// Quad `i` of the result is `quad(i)`.
    fn from_quads(quad: impl Fn(usize) -> Quad) -> Self;

    /// Transposes the 4x4 matrix at each quad position; it is its own inverse.
    ///
    /// It turns four vectors of components (all x, all y, all z, all w) into four vectors of whole
    /// quads, where lane `i`'s is at [`Lanes::quad_index`]`(i)`. Nothing crosses a 128-bit
    /// boundary, so it is eight cheap shuffles at any width.
    fn transpose_quads(vectors: [Self; 4]) -> [Self; 4];

    /// At each quad position, two floats of `self` and then two of `other`. `PICKS` holds their
    /// four indices, two bits each, with the first lowest.
    fn shuffle_quads<const PICKS: i32>(self, other: Self) -> Self;

    /// Bit `i` is set where lane `i` of `self` is less than that of `other`.
    fn less_bits(self, other: Self) -> u64;

    /// Bit `i` is set where lane `i` of `self` is less than or equal to that of `other`.
    fn less_equal_bits(self, other: Self) -> u64;

    /// `then` where `self <= other`, and `otherwise` elsewhere, also where either is NaN.
    fn select_less_equal(self, other: Self, then: Self, otherwise: Self) -> Self;

    /// Bit `i` is set where lane `i` of `self` equals that of `other`.
    #[inline(always)]
    fn equal_bits(self, other: Self) -> u64 {
        self.less_equal_bits(other) & other.less_equal_bits(self)
    }

    /// The greater in each lane; `self` where they are equal or either is NaN.
    #[inline(always)]
    fn greater(self, other: Self) -> Self {
        self.select_less(other, other, self)
    }

    /// In each lane, the bits that are also set in `mask`, as a signed integer rounded to a float.
    fn masked_integer(self, mask: Self) -> Self;

    /// The same, with its origin hidden from the compiler. Where a shuffle's result is stored a quad
    /// at a time, that keeps the shuffle from being done a quad at a time too.
    #[inline(always)]
    fn opaque(self) -> Self {
        self
    }

    /// Writes past the caches. Use [`super::Streamer`].
    ///
    /// # Safety
    /// This thread must issue a store fence before anything else touches `slot`.
    unsafe fn stream(self, slot: &mut Self);

    /// Streams the cache line at `offset` bytes from `start`. Its vectors are the first of `vectors`.
    ///
    /// # Safety
    /// As for [`Lanes::stream`], and the line is aligned and may be written.
    #[inline(always)]
    unsafe fn stream_line(vectors: [Self; 4], start: *mut Self, offset: usize) {
        for vector in 0..4 / Self::QUADS {
            // SAFETY: it is within that line.
            unsafe { vectors[vector].stream(&mut *start.byte_add(offset).add(vector)) }
        }
    }

    /// Where a lane's quad lies among the `WIDTH` quads of a transposed `[Self; 4]`.
    #[inline(always)]
    fn quad_index(lane: usize) -> usize {
        lane % 4 * Self::QUADS + lane / 4
    }

    /// The components of `WIDTH` quads, which [`Lanes::transpose_quads`] gives back in their order.
    #[inline(always)]
    fn gather(quad: impl Fn(usize) -> Quad) -> [Self; 4] {
        let mut vectors = [Self::splat(0.0); 4];
        for vector in 0..4 {
            vectors[vector] = Self::from_quads(
                #[inline(always)]
                |at| quad(vector * Self::QUADS + at),
            );
        }
        Self::transpose_quads(vectors)
    }

    /// The components of a quad for each lane.
    #[inline(always)]
    fn gather_lanes(quad: impl Fn(usize) -> Quad) -> [Self; 4] {
        Self::gather(
            #[inline(always)]
            |at| quad(at % Self::QUADS * 4 + at / Self::QUADS),
        )
    }

    /// A value for each lane.
    #[inline(always)]
    fn from_fn(value: impl Fn(usize) -> f32) -> Self {
        Self::from_quads(
            #[inline(always)]
            |at| [value(4 * at), value(4 * at + 1), value(4 * at + 2), value(4 * at + 3)],
        )
    }

    /// [`Lanes::transpose_quads`] for components whose quads are then taken one by one.
    #[inline(always)]
    fn whole_quads(components: [Self; 4]) -> [Self; 4] {
        let [a, b, c, d] = Self::transpose_quads(components);
        [a.opaque(), b.opaque(), c.opaque(), d.opaque()]
    }

    /// One lane's quad of some [`Lanes::whole_quads`].
    #[inline(always)]
    fn quad_of(transposed: &[Self; 4], lane: usize) -> Quad {
        bytemuck::cast_slice(transposed)[Self::quad_index(lane) % Self::WIDTH]
    }

    /// `then` in the lanes whose bit is set, and `otherwise` in the others.
    #[inline(always)]
    fn select(bits: u64, then: Self, otherwise: Self) -> Self {
        let flags = Self::from_quads(
            #[inline(always)]
            |at| FLAGS[(bits >> (4 * at)) as usize % 16],
        );
        Self::splat(0.0).select_less(flags, then, otherwise)
    }

    /// Reads the first `WIDTH` values.
    #[inline(always)]
    fn load(values: &[f32]) -> Self {
        bytemuck::pod_read_unaligned(bytemuck::cast_slice(&values[..Self::WIDTH]))
    }

    /// Writes the first `WIDTH` values.
    #[inline(always)]
    fn store(self, values: &mut [f32]) {
        values[..Self::WIDTH].copy_from_slice(self.lanes());
    }

    /// Writes the first `3 * WIDTH` values: x, y and z of one lane after another.
    #[inline(always)]
    fn store_triples([x, y, z]: [Self; 3], values: &mut [f32]) {
        const EVEN: i32 = 0b10_00_10_00;
        const ODD: i32 = 0b11_01_11_01;
        const EVEN_THEN_ODD: i32 = 0b11_01_10_00;
        let xy = x.shuffle_quads::<EVEN>(y);
        let yz = y.shuffle_quads::<ODD>(z);
        let zx = z.shuffle_quads::<EVEN_THEN_ODD>(x);
        let thirds = [
            xy.shuffle_quads::<EVEN>(zx),
            yz.shuffle_quads::<EVEN_THEN_ODD>(xy),
            zx.shuffle_quads::<ODD>(yz),
        ];
        let quads: &mut [Quad] = bytemuck::cast_slice_mut(&mut values[..3 * Self::WIDTH]);
        for at in 0..3 * Self::QUADS {
            quads[at] = thirds[at % 3].quads()[at / 3];
        }
    }

    #[inline(always)]
    fn lanes(&self) -> &[f32] {
        bytemuck::cast_slice(std::slice::from_ref(self))
    }

    #[inline(always)]
    fn quads(&self) -> &[Quad] {
        bytemuck::cast_slice(std::slice::from_ref(self))
    }

    /// Runs a kernel in a function of its own, compiled for this back end. It keeps one pass of
    /// a large kernel from sharing registers and stack with the others.
    fn outline<K: Kernel>(kernel: K) -> K::Output;
}

/// A batch of work that is compiled once for each back end. Mark `run` `#[inline(always)]`.
pub(crate) trait Kernel {
    type Output;

    fn run<L: Lanes>(self) -> Self::Output;
}

/// Exactly `from` when `t` is 0 or the ends are equal, unless `from` is -0.
#[inline(always)]
pub(crate) fn lerp<R: Real>(from: R, to: R, t: R) -> R {
    from + (to - from) * t
}

impl Real for f32 {
    #[inline(always)]
    fn splat(value: f32) -> Self {
        value
    }

    #[inline(always)]
    fn sqrt(self) -> Self {
        f32::sqrt(self)
    }

    #[inline(always)]
    fn flip_sign(self, sign: Self) -> Self {
        f32::from_bits(self.to_bits() ^ (sign.to_bits() & 1 << 31))
    }

    #[inline(always)]
    fn select_less(self, other: Self, then: Self, otherwise: Self) -> Self {
        if self < other { then } else { otherwise }
    }
}
