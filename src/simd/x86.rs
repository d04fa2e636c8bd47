//! The AVX2 and AVX-512 back ends.
//!
//! The lane types are private, and only the `run_*` functions, which take proof of the CPU's
//! features, hand them to a kernel. So wherever one is named its instructions exist: that is the
//! safety argument of every block below that says "the CPU has it".

use std::arch::asm;
use std::arch::x86_64::*;
use std::ops::{Add, Div, Mul, Sub};

use bytemuck::{Pod, Zeroable, cast};
use fearless_simd::prelude::*;
use fearless_simd::{Avx2, Avx512, f32x8, f32x16};

use super::{Kernel, Lanes, Quad, Real};

pub(super) fn run_avx2<K: Kernel>(_proof: Avx2, kernel: K) -> K::Output {
    Avx2Lanes::outline(kernel)
}

pub(super) fn run_avx512<K: Kernel>(_proof: Avx512, kernel: K) -> K::Output {
    Avx512Lanes::outline(kernel)
}

macro_rules! operator {
    ($lanes:ident, $trait:ident, $method:ident) => {
        impl $trait for $lanes {
            type Output = Self;

            #[cfg_attr(not(unoptimised), inline(always))]
            fn $method(self, other: Self) -> Self {
                Self(self.vector().$method(other.vector()).into())
            }
        }
    };
}

/// `fearless_simd` does the arithmetic. It has no in-block shuffles or streaming stores, so each
/// back end names its own.
macro_rules! back_end {
    (
        $lanes:ident($register:ty), $token:ident, $vector:ident, width: $width:literal,
        unpack: ($low:ident, $high:ident), shuffle: $shuffle:ident, stream: $stream:ident,
        join: $join:ident, max: $max:ident, convert: $convert:ident,
        registers: $class:ident in $feature:literal $(, $own:item)*
    ) => {
        #[derive(Clone, Copy, Pod, Zeroable)]
        #[repr(transparent)]
        struct $lanes($register);

        impl $lanes {
            #[cfg_attr(not(unoptimised), inline(always))]
            fn token() -> $token {
                // SAFETY: the CPU has it.
                unsafe { $token::assume_supported() }
            }

            #[cfg_attr(not(unoptimised), inline(always))]
            fn vector(self) -> $vector<$token> {
                self.0.simd_into(Self::token())
            }
        }

        operator!($lanes, Add, add);
        operator!($lanes, Sub, sub);
        operator!($lanes, Mul, mul);
        operator!($lanes, Div, div);

        impl Real for $lanes {
            #[cfg_attr(not(unoptimised), inline(always))]
            fn splat(value: f32) -> Self {
                Self($vector::splat(Self::token(), value).into())
            }

            #[cfg_attr(not(unoptimised), inline(always))]
            fn sqrt(self) -> Self {
                Self(self.vector().sqrt().into())
            }

            #[cfg_attr(not(unoptimised), inline(always))]
            fn flip_sign(self, sign: Self) -> Self {
                let bits = self.vector().to_bits() ^ (sign.vector().to_bits() & 1 << 31);
                Self($vector::from_bits(bits).into())
            }

            #[cfg_attr(not(unoptimised), inline(always))]
            fn select_less(self, other: Self, then: Self, otherwise: Self) -> Self {
                let less = self.vector().simd_lt(other.vector());
                Self(less.select(then.vector(), otherwise.vector()).into())
            }
        }

        impl Lanes for $lanes {
            const WIDTH: usize = $width;

            #[cfg_attr(not(unoptimised), inline(always))]
            fn from_quads(quad: impl Fn(usize) -> Quad) -> Self {
                // SAFETY: the CPU has it.
                Self(unsafe { $join(quad) })
            }

            #[cfg_attr(not(unoptimised), inline(always))]
            fn transpose_quads([a, b, c, d]: [Self; 4]) -> [Self; 4] {
                const FIRST_PAIRS: i32 = 0b01_00_01_00;
                const SECOND_PAIRS: i32 = 0b11_10_11_10;
                // SAFETY: the CPU has it.
                unsafe {
                    let (ab_low, cd_low) = ($low(a.0, b.0), $low(c.0, d.0));
                    let (ab_high, cd_high) = ($high(a.0, b.0), $high(c.0, d.0));
                    [
                        Self($shuffle::<FIRST_PAIRS>(ab_low, cd_low)),
                        Self($shuffle::<SECOND_PAIRS>(ab_low, cd_low)),
                        Self($shuffle::<FIRST_PAIRS>(ab_high, cd_high)),
                        Self($shuffle::<SECOND_PAIRS>(ab_high, cd_high)),
                    ]
                }
            }

            #[cfg_attr(not(unoptimised), inline(always))]
            fn shuffle_quads<const PICKS: i32>(self, other: Self) -> Self {
                // SAFETY: the CPU has it.
                Self(unsafe { $shuffle::<PICKS>(self.0, other.0) })
            }

            #[cfg_attr(not(unoptimised), inline(always))]
            fn less_bits(self, other: Self) -> u64 {
                self.vector().simd_lt(other.vector()).to_bitmask()
            }

            #[cfg_attr(not(unoptimised), inline(always))]
            fn less_equal_bits(self, other: Self) -> u64 {
                self.vector().simd_le(other.vector()).to_bitmask()
            }

            #[cfg_attr(not(unoptimised), inline(always))]
            fn select_less_equal(self, other: Self, then: Self, otherwise: Self) -> Self {
                let at_most = self.vector().simd_le(other.vector());
                Self(at_most.select(then.vector(), otherwise.vector()).into())
            }

            #[cfg_attr(not(unoptimised), inline(always))]
            fn greater(self, other: Self) -> Self {
                // SAFETY: the CPU has it. It gives its second operand unless the first is greater.
                Self(unsafe { $max(other.0, self.0) })
            }

            #[cfg_attr(not(unoptimised), inline(always))]
            fn masked_integer(self, mask: Self) -> Self {
                let bits = self.vector().to_bits() & mask.vector().to_bits();
                // SAFETY: the CPU has it.
                Self(unsafe { $convert(bits.into()) })
            }

            #[cfg_attr(not(unoptimised), inline(always))]
            fn opaque(self) -> Self {
                #[inline]
                #[target_feature(enable = $feature)]
                fn hide(mut value: $register) -> $register {
                    // SAFETY: it is only a comment.
                    unsafe {
                        asm!("/* {} */", inout($class) value, options(pure, nomem, nostack, preserves_flags));
                    }
                    value
                }
                // SAFETY: the CPU has it.
                Self(unsafe { hide(self.0) })
            }

            #[cfg_attr(not(unoptimised), inline(always))]
            unsafe fn stream(self, slot: &mut Self) {
                // SAFETY: the CPU has it, `slot` is a whole aligned vector, and the caller fences.
                unsafe { $stream(std::ptr::from_mut(slot).cast(), self.0) }
            }

            $($own)*

            #[inline(never)]
            fn outline<K: Kernel>(kernel: K) -> K::Output {
                Self::token().vectorize(
                    #[inline(always)]
                    || kernel.run::<Self>(),
                )
            }
        }
    };
}

back_end!(
    Avx2Lanes(__m256), Avx2, f32x8, width: 8,
    unpack: (_mm256_unpacklo_ps, _mm256_unpackhi_ps), shuffle: _mm256_shuffle_ps,
    stream: _mm256_stream_ps, join: join_two, max: _mm256_max_ps, convert: _mm256_cvtepi32_ps,
    registers: ymm_reg in "avx",
    /// The intrinsic cannot fold an offset into its address, which costs an instruction each time.
    #[cfg_attr(not(unoptimised), inline(always))]
    unsafe fn stream_line([low, high, ..]: [Self; 4], start: *mut Self, offset: usize) {
        // SAFETY: the CPU has it, and the caller vouches for the rest.
        unsafe { stream_two([low.0, high.0], start.cast(), offset) }
    }
);

back_end!(
    Avx512Lanes(__m512), Avx512, f32x16, width: 16,
    unpack: (_mm512_unpacklo_ps, _mm512_unpackhi_ps), shuffle: _mm512_shuffle_ps,
    stream: _mm512_stream_ps, join: join_four, max: _mm512_max_ps, convert: _mm512_cvtepi32_ps,
    registers: zmm_reg in "avx512f"
);

/// # Safety
/// As for [`Lanes::stream_line`].
#[inline]
#[target_feature(enable = "avx")]
unsafe fn stream_two([low, high]: [__m256; 2], start: *mut __m256, offset: usize) {
    // SAFETY: it writes only that line.
    unsafe {
        asm!(
            "vmovntps [{start} + {offset}], {low}",
            "vmovntps [{start} + {offset} + 32], {high}",
            start = in(reg) start,
            offset = in(reg) offset,
            low = in(ymm_reg) low,
            high = in(ymm_reg) high,
            options(nostack, preserves_flags),
        );
    }
}

/// # Safety
/// The CPU must have AVX.
#[cfg_attr(not(unoptimised), inline(always))]
unsafe fn join_two(quad: impl Fn(usize) -> Quad) -> __m256 {
    let (low, high) = (cast(quad(0)), cast(quad(1)));
    // SAFETY: the CPU has it.
    unsafe { _mm256_set_m128(high, low) }
}

/// # Safety
/// The CPU must have AVX-512F.
#[cfg_attr(not(unoptimised), inline(always))]
unsafe fn join_four(quad: impl Fn(usize) -> Quad) -> __m512 {
    let [a, b, c, d] = [cast(quad(0)), cast(quad(1)), cast(quad(2)), cast(quad(3))];
    // SAFETY: the CPU has it.
    unsafe {
        let ab = _mm512_insertf32x4::<1>(_mm512_zextps128_ps512(a), b);
        _mm512_insertf32x4::<3>(_mm512_insertf32x4::<2>(ab, c), d)
    }
}
