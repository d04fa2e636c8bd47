//! A quad in `f64`, so that baking adds no rounding of its own.

use std::ops::{Add, Mul, Sub};

use crate::animation::assets::tiny;
use crate::simd::Quad;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Value(pub [f64; 4]);

impl Value {
    /// `floats` from lane `first` on, and zero elsewhere.
    pub fn in_lanes(first: usize, floats: &[f32]) -> Self {
        let mut value = Self::default();
        for (lane, &float) in value.0[first..].iter_mut().zip(floats) {
            *lane = float.into();
        }
        value
    }

    /// Never gives -0 or [`tiny`].
    pub fn to_quad(self) -> Quad {
        self.0.map(|lane| tiny::flush_tiny(lane as f32))
    }

    pub fn zip(self, other: Self, combine: impl Fn(f64, f64) -> f64) -> Self {
        let (Self(a), Self(b)) = (self, other);
        Self([combine(a[0], b[0]), combine(a[1], b[1]), combine(a[2], b[2]), combine(a[3], b[3])])
    }

    pub fn abs(self) -> Self {
        Self(self.0.map(f64::abs))
    }

    /// The size of the largest lane.
    pub fn largest(self) -> f64 {
        self.abs().0.into_iter().fold(0.0, f64::max)
    }

    pub fn dot(self, other: Self) -> f64 {
        let (Self(a), Self(b)) = (self, other);
        a[0] * b[0] + a[1] * b[1] + a[2] * b[2] + a[3] * b[3]
    }

    pub fn length(self) -> f64 {
        self.dot(self).sqrt()
    }

    pub fn lerp(self, to: Self, part: f64) -> Self {
        self * (1.0 - part) + to * part
    }

    /// As a unit quaternion. Zero gives no rotation.
    pub fn normalized(self) -> Self {
        let length = self.length();
        if length == 0.0 { Self([0.0, 0.0, 0.0, 1.0]) } else { self * (1.0 / length) }
    }

    /// The same rotation, in the hemisphere of `other`.
    pub fn facing(self, other: Self) -> Self {
        if self.dot(other) < 0.0 { self * -1.0 } else { self }
    }

    /// The lowest and highest corner of the box around some values, of which there is at least one.
    pub fn bounds(values: &[Self]) -> (Self, Self) {
        values.iter().fold((values[0], values[0]), |(low, high), &value| {
            (low.zip(value, f64::min), high.zip(value, f64::max))
        })
    }
}

impl From<Quad> for Value {
    fn from([x, y, z, w]: Quad) -> Self {
        Self([x.into(), y.into(), z.into(), w.into()])
    }
}

impl Add for Value {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        self.zip(other, f64::add)
    }
}

impl Sub for Value {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        self.zip(other, f64::sub)
    }
}

impl Mul<f64> for Value {
    type Output = Self;

    fn mul(self, factor: f64) -> Self {
        self.zip(Self([factor; 4]), f64::mul)
    }
}
