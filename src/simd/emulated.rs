//! Sixteen lanes on any CPU, for testing what the kernels do at that width.
//!
//! With `--cfg emulate_avx512` it stands in for the AVX-512 back end, which most build machines
//! cannot run.

use std::array::from_fn;
use std::ops::{Add, Div, Mul, Sub};

use bytemuck::{Pod, Zeroable};

use super::{Kernel, Lanes, Portable, Quad, Real};

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
pub(super) struct Sixteen([Portable; 4]);

impl Sixteen {
    fn zip(self, other: Self, join: impl Fn(Portable, Portable) -> Portable) -> Self {
        Self(from_fn(|quad| join(self.0[quad], other.0[quad])))
    }

    fn bits(self, other: Self, compare: impl Fn(Portable, Portable) -> u64) -> u64 {
        (0..4).map(|quad| compare(self.0[quad], other.0[quad]) << (4 * quad)).sum()
    }
}

macro_rules! operators {
    ($($trait:ident $method:ident),+) => {$(
        impl $trait for Sixteen {
            type Output = Self;

            fn $method(self, other: Self) -> Self {
                self.zip(other, $trait::$method)
            }
        }
    )+};
}

operators!(Add add, Sub sub, Mul mul, Div div);

impl Real for Sixteen {
    fn splat(value: f32) -> Self {
        Self([Real::splat(value); 4])
    }

    fn sqrt(self) -> Self {
        Self(self.0.map(Real::sqrt))
    }

    fn flip_sign(self, sign: Self) -> Self {
        self.zip(sign, Real::flip_sign)
    }

    fn select_less(self, other: Self, then: Self, otherwise: Self) -> Self {
        Self(from_fn(|q| self.0[q].select_less(other.0[q], then.0[q], otherwise.0[q])))
    }
}

impl Lanes for Sixteen {
    const WIDTH: usize = 16;

    fn from_quads(quad: impl Fn(usize) -> Quad) -> Self {
        Self(from_fn(|index| quad(index).into()))
    }

    fn transpose_quads(vectors: [Self; 4]) -> [Self; 4] {
        let quads: [_; 4] = from_fn(|quad| Lanes::transpose_quads(vectors.map(|v| v.0[quad])));
        from_fn(|vector| Self(quads.map(|transposed| transposed[vector])))
    }

    fn shuffle_quads<const PICKS: i32>(self, other: Self) -> Self {
        self.zip(other, Lanes::shuffle_quads::<PICKS>)
    }

    fn less_bits(self, other: Self) -> u64 {
        self.bits(other, Lanes::less_bits)
    }

    fn less_equal_bits(self, other: Self) -> u64 {
        self.bits(other, Lanes::less_equal_bits)
    }

    fn select_less_equal(self, other: Self, then: Self, otherwise: Self) -> Self {
        Self(from_fn(|q| self.0[q].select_less_equal(other.0[q], then.0[q], otherwise.0[q])))
    }

    fn masked_integer(self, mask: Self) -> Self {
        self.zip(mask, Lanes::masked_integer)
    }

    unsafe fn stream(self, slot: &mut Self) {
        *slot = self;
    }

    fn outline<K: Kernel>(kernel: K) -> K::Output {
        kernel.run::<Self>()
    }
}
