//! The back end that every target has: SSE2, NEON, wasm SIMD or plain scalars.

use wide::{CmpLe, CmpLt, f32x4, i32x4};

use super::{Kernel, Lanes, Quad, Real};

/// Four lanes. Any kernel may also use it for arithmetic on a single quad.
pub(crate) type Portable = f32x4;

impl Real for f32x4 {
    #[inline(always)]
    fn splat(value: f32) -> Self {
        f32x4::splat(value)
    }

    #[inline(always)]
    fn sqrt(self) -> Self {
        f32x4::sqrt(self)
    }

    #[inline(always)]
    fn flip_sign(self, sign: Self) -> Self {
        self ^ (sign & f32x4::splat(-0.0))
    }

    #[inline(always)]
    fn select_less(self, other: Self, then: Self, otherwise: Self) -> Self {
        self.cmp_lt(other).blend(then, otherwise)
    }
}

impl Lanes for f32x4 {
    const WIDTH: usize = 4;

    #[inline(always)]
    fn from_quads(quad: impl Fn(usize) -> Quad) -> Self {
        f32x4::new(quad(0))
    }

    #[inline(always)]
    fn transpose_quads(vectors: [Self; 4]) -> [Self; 4] {
        f32x4::transpose(vectors)
    }

    #[inline(always)]
    fn shuffle_quads<const PICKS: i32>(self, other: Self) -> Self {
        let (a, b) = (self.to_array(), other.to_array());
        let picks = PICKS as usize;
        f32x4::new([a[picks & 3], a[picks >> 2 & 3], b[picks >> 4 & 3], b[picks >> 6 & 3]])
    }

    #[inline(always)]
    fn less_bits(self, other: Self) -> u64 {
        self.cmp_lt(other).move_mask() as u64
    }

    #[inline(always)]
    fn less_equal_bits(self, other: Self) -> u64 {
        self.cmp_le(other).move_mask() as u64
    }

    #[inline(always)]
    fn select_less_equal(self, other: Self, then: Self, otherwise: Self) -> Self {
        self.cmp_le(other).blend(then, otherwise)
    }

    #[inline(always)]
    fn masked_integer(self, mask: Self) -> Self {
        bytemuck::cast::<Self, i32x4>(self & mask).round_float()
    }

    #[inline(always)]
    unsafe fn stream(self, slot: &mut Self) {
        #[cfg(target_arch = "x86_64")]
        // SAFETY: x86-64 always has SSE, `slot` is 16 aligned bytes, and the caller fences.
        unsafe {
            std::arch::x86_64::_mm_stream_ps(std::ptr::from_mut(slot).cast(), bytemuck::cast(self));
        }
        #[cfg(not(target_arch = "x86_64"))]
        {
            *slot = self;
        }
    }

    #[inline(never)]
    fn outline<K: Kernel>(kernel: K) -> K::Output {
        kernel.run::<Self>()
    }
}
