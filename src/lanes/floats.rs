//! A number in each lane, and a truth in each.

use std::fmt;
use std::ops::{Add, BitAnd, BitOr, Div, Mul, Neg, Not, Sub};

use super::Width;
use crate::math::formula::sin_cos;

/// An `f32` in each lane. The operators also take an `f32` on the right, which stands for all lanes.
#[derive(Clone, Copy)]
pub struct Floats<W>(pub(crate) W);

/// Whether something holds, in each lane.
#[derive(Clone, Copy)]
pub struct Flags<W>(
    /// 1 where it does, and 0 elsewhere.
    W,
);

impl<W: Width> Floats<W> {
    /// The same in every lane.
    #[inline(always)]
    pub fn splat(value: f32) -> Self {
        Self(W::splat(value))
    }

    /// The square roots.
    #[inline(always)]
    #[must_use]
    pub fn sqrt(self) -> Self {
        Self(self.0.sqrt())
    }

    /// Without their signs.
    #[inline(always)]
    #[must_use]
    pub fn abs(self) -> Self {
        Self(self.0.magnitude())
    }

    /// With the signs of others.
    #[inline(always)]
    #[must_use]
    pub fn copysign(self, sign: Self) -> Self {
        Self(self.0.magnitude().flip_sign(sign.0))
    }

    /// The lesser in each lane; its own where either is NaN.
    #[inline(always)]
    #[must_use]
    pub fn min(self, other: impl Into<Self>) -> Self {
        let other = other.into().0;
        Self(other.select_less(self.0, other, self.0))
    }

    /// The greater in each lane; its own where either is NaN.
    #[inline(always)]
    #[must_use]
    pub fn max(self, other: impl Into<Self>) -> Self {
        Self(self.0.greater(other.into().0))
    }

    /// Brought between two bounds. NaN stays.
    #[inline(always)]
    #[must_use]
    pub fn clamp(self, low: impl Into<Self>, high: impl Into<Self>) -> Self {
        self.max(low).min(high)
    }

    /// The sines and cosines, within 2e-7 up to 10,000 radians.
    #[inline(always)]
    pub fn sin_cos(self) -> (Self, Self) {
        let (sin, cos) = sin_cos(self.0);
        (Self(sin), Self(cos))
    }

    /// Where it is `<` another. As with the operators, no comparison holds for NaN.
    #[inline(always)]
    pub fn less(self, other: impl Into<Self>) -> Flags<W> {
        Flags(self.0.select_less(other.into().0, W::splat(1.0), W::splat(0.0)))
    }

    /// Where it is `<=` another.
    #[inline(always)]
    pub fn less_equal(self, other: impl Into<Self>) -> Flags<W> {
        Flags(self.0.select_less_equal(other.into().0, W::splat(1.0), W::splat(0.0)))
    }

    /// Where it is `>` another.
    #[inline(always)]
    pub fn greater(self, other: impl Into<Self>) -> Flags<W> {
        other.into().less(self)
    }

    /// Where it is `>=` another.
    #[inline(always)]
    pub fn greater_equal(self, other: impl Into<Self>) -> Flags<W> {
        other.into().less_equal(self)
    }

    /// Where it is neither infinite nor NaN.
    #[inline(always)]
    pub fn is_finite(self) -> Flags<W> {
        self.abs().less(f32::INFINITY)
    }
}

impl<W: Width> Flags<W> {
    /// `then` where it holds, and `otherwise` elsewhere.
    #[inline(always)]
    pub fn select(self, then: impl Into<Floats<W>>, otherwise: impl Into<Floats<W>>) -> Floats<W> {
        Floats(W::splat(0.0).select_less(self.0, then.into().0, otherwise.into().0))
    }

    #[inline(always)]
    pub(crate) fn from_bits(lanes: u64) -> Self {
        Self(W::select(lanes, W::splat(1.0), W::splat(0.0)))
    }

    #[inline(always)]
    pub(crate) fn to_bits(self) -> u64 {
        W::splat(0.0).less_bits(self.0)
    }
}

impl<W: Width> fmt::Debug for Flags<W> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.0.lanes().iter().map(|&it| it > 0.0)).finish()
    }
}

impl<W: Width> From<f32> for Floats<W> {
    #[inline(always)]
    fn from(value: f32) -> Self {
        Self::splat(value)
    }
}

impl<W: Width> fmt::Debug for Floats<W> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.lanes().fmt(f)
    }
}

macro_rules! operators {
    ($($trait:ident $method:ident),+) => {$(
        impl<W: Width, T: Into<Self>> $trait<T> for Floats<W> {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: T) -> Self {
                Self(self.0.$method(other.into().0))
            }
        }
    )+};
}

operators!(Add add, Sub sub, Mul mul, Div div);

impl<W: Width> Neg for Floats<W> {
    type Output = Self;

    #[inline(always)]
    fn neg(self) -> Self {
        Self(self.0.flip_sign(W::splat(-1.0)))
    }
}

impl<W: Width> BitAnd for Flags<W> {
    type Output = Self;

    #[inline(always)]
    #[allow(clippy::suspicious_arithmetic_impl, reason = "they are 0 and 1")]
    fn bitand(self, other: Self) -> Self {
        Self(self.0 * other.0)
    }
}

impl<W: Width> BitOr for Flags<W> {
    type Output = Self;

    #[inline(always)]
    fn bitor(self, other: Self) -> Self {
        Self(self.0.greater(other.0))
    }
}

impl<W: Width> Not for Flags<W> {
    type Output = Self;

    #[inline(always)]
    fn not(self) -> Self {
        Self(W::splat(1.0) - self.0)
    }
}
