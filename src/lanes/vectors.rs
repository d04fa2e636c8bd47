//! A vector in each lane.

use std::ops::{Add, Div, Mul, Neg, Sub};

use super::{Flags, Floats, Width};
use crate::math::Vec3;

/// A [`Vec3`] in each lane. The operators also take one `Vec3` or `f32` on the right.
#[derive(Clone, Copy)]
#[allow(missing_docs, reason = "they are the axes")]
pub struct Vectors<W: Width> {
    pub x: Floats<W>,
    pub y: Floats<W>,
    pub z: Floats<W>,
}

impl<W: Width> Vectors<W> {
    /// The same in every lane.
    #[inline(always)]
    pub fn splat(Vec3 { x, y, z }: Vec3) -> Self {
        Self { x: x.into(), y: y.into(), z: z.into() }
    }

    /// The dot products.
    #[inline(always)]
    pub fn dot(self, other: impl Into<Self>) -> Floats<W> {
        let other = other.into();
        self.x * other.x + self.y * other.y + self.z * other.z
    }

    /// The cross products.
    #[inline(always)]
    #[must_use]
    pub fn cross(self, other: impl Into<Self>) -> Self {
        let (Self { x: a, y: b, z: c }, Self { x, y, z }) = (self, other.into());
        Self { x: b * z - c * y, y: c * x - a * z, z: a * y - b * x }
    }

    /// The lengths.
    #[inline(always)]
    pub fn length(self) -> Floats<W> {
        self.dot(self).sqrt()
    }

    /// The lengths over the ground, without Y.
    #[inline(always)]
    pub fn level_length(self) -> Floats<W> {
        (self.x * self.x + self.z * self.z).sqrt()
    }

    /// Where no component is infinite or NaN.
    #[inline(always)]
    pub fn is_finite(self) -> Flags<W> {
        self.x.is_finite() & self.y.is_finite() & self.z.is_finite()
    }

    #[inline(always)]
    pub(crate) fn from_array([x, y, z]: [W; 3]) -> Self {
        Self { x: Floats(x), y: Floats(y), z: Floats(z) }
    }
}

impl<W: Width> Flags<W> {
    /// [`Flags::select`] for vectors.
    #[inline(always)]
    pub fn select_vectors(self, then: Vectors<W>, otherwise: impl Into<Vectors<W>>) -> Vectors<W> {
        let Vectors { x, y, z } = otherwise.into();
        Vectors { x: self.select(then.x, x), y: self.select(then.y, y), z: self.select(then.z, z) }
    }
}

impl<W: Width> From<Vec3> for Vectors<W> {
    #[inline(always)]
    fn from(vector: Vec3) -> Self {
        Self::splat(vector)
    }
}

macro_rules! operators {
    ($($trait:ident $method:ident: $other:ty, |$it:ident| $parts:expr;)+) => {$(
        impl<W: Width, T: Into<$other>> $trait<T> for Vectors<W> {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: T) -> Self {
                let $it = other.into();
                let [x, y, z] = $parts;
                Self { x: self.x.$method(x), y: self.y.$method(y), z: self.z.$method(z) }
            }
        }
    )+};
}

operators! {
    Add add: Self, |it| [it.x, it.y, it.z];
    Sub sub: Self, |it| [it.x, it.y, it.z];
    Mul mul: Floats<W>, |it| [it; 3];
    Div div: Floats<W>, |it| [it; 3];
}

impl<W: Width> Neg for Vectors<W> {
    type Output = Self;

    #[inline(always)]
    fn neg(self) -> Self {
        Self { x: -self.x, y: -self.y, z: -self.z }
    }
}

impl<W: Width> std::fmt::Debug for Vectors<W> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        [self.x, self.y, self.z].fmt(f)
    }
}
