//! Boxes with rounded edges, and how far a matrix can stretch them.

use crate::math::{Aabb, Affine, Vec3};
use crate::simd::{Lanes, Portable, Real};

/// An [`Aabb`] whose axes are the first three lanes.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Corners {
    min: Portable,
    max: Portable,
}

impl Corners {
    /// It passes over any NaN in `other`.
    #[inline(always)]
    pub fn union(self, other: Self) -> Self {
        let min = other.min.select_less(self.min, other.min, self.min);
        Self { min, max: self.max.greater(other.max) }
    }

    /// Every sum of a point of one box and a point of the other.
    #[inline(always)]
    pub fn sum(self, other: Self) -> Self {
        Self { min: self.min + other.min, max: self.max + other.max }
    }
}

impl From<Aabb> for Corners {
    #[inline(always)]
    fn from(Aabb { min, max }: Aabb) -> Self {
        let min = Portable::new([min.x, min.y, min.z, 0.0]);
        Self { min, max: Portable::new([max.x, max.y, max.z, 0.0]) }
    }
}

impl From<Corners> for Aabb {
    #[inline(always)]
    fn from(corners: Corners) -> Self {
        let (min, max) = (corners.min.to_array(), corners.max.to_array());
        Self::new(Vec3::new(min[0], min[1], min[2]), Vec3::new(max[0], max[1], max[2]))
    }
}

/// All points within `radius` of a box. A box alone grows when it is turned, and a ball does not.
#[derive(Clone, Copy, Debug)]
pub(super) struct Volume {
    center: Portable,
    half_size: Portable,
    pub radius: f32,
}

impl Volume {
    #[inline(always)]
    pub fn new(core: impl Into<Corners>, radius: f32) -> Self {
        let Corners { min, max } = core.into();
        Self { center: min * 0.5 + max * 0.5, half_size: max * 0.5 - min * 0.5, radius }
    }

    /// The same, wider by a part of its size.
    #[inline(always)]
    pub fn loosened(self, part: f32) -> Self {
        let [x, y, z, _] = self.half_size.to_array();
        Self { radius: self.radius + (x + y + z + self.radius) * part, ..self }
    }

    /// A box that holds it after a transform, wider by the part `slack` of its coordinates.
    #[inline(always)]
    pub fn placed(&self, transform: &Affine, slack: f32) -> Corners {
        let &[a, b, c] = transform.rows();
        let rows = [Portable::new(a), Portable::new(b), Portable::new(c), Portable::splat(0.0)];
        let [x, y, z, origin] = Portable::transpose_quads(rows);
        let center = combine([x, y, z], self.center) + origin;
        let half_size = combine([x.abs(), y.abs(), z.abs()], self.half_size)
            + (x * x + y * y + z * z).sqrt() * self.radius;
        let half_size = half_size + (half_size + center.abs() + origin.abs()) * slack;
        Corners { min: center - half_size, max: center + half_size }
    }
}

/// The matrix with these columns, times `vector`.
#[inline(always)]
fn combine([x, y, z]: [Portable; 3], vector: Portable) -> Portable {
    x * vector.shuffle_quads::<0b00_00_00_00>(vector)
        + y * vector.shuffle_quads::<0b01_01_01_01>(vector)
        + z * vector.shuffle_quads::<0b10_10_10_10>(vector)
}

/// No vector grows by more than this factor. It is exact if the axes are at right angles.
pub(super) fn stretch(transform: &Affine) -> f32 {
    // Gershgorin's bound on the eigenvalues of the matrix of the axes' dot products.
    let [x, y, z, _] = transform.columns();
    let row = |axis: Vec3| axis.dot(x).abs() + axis.dot(y).abs() + axis.dot(z).abs();
    row(x).max(row(y)).max(row(z)).sqrt()
}

/// On each axis, the greatest size of a coordinate in a box.
pub(super) fn farthest(bounds: Aabb) -> Vec3 {
    bounds.min.abs().max_by_component(bounds.max.abs())
}

/// Every sum of a point of one box and a point of the other.
pub(super) fn sum(a: Aabb, b: Aabb) -> Aabb {
    Aabb::new(a.min + b.min, a.max + b.max)
}

pub(super) const fn point(at: Vec3) -> Aabb {
    Aabb::new(at, at)
}

pub(super) const ORIGIN: Aabb = point(Vec3::broadcast(0.0));
