//! Boxes with rounded edges, and how far a matrix can stretch them.

use crate::math::{Aabb, Affine, Vec3};
use crate::simd::{Lanes, Portable, Real};

/// All points within `radius` of a box. A box alone grows when it is turned, and a ball does not.
#[derive(Clone, Copy, Debug)]
pub(super) struct Volume {
    pub center: Vec3,
    pub half_size: Vec3,
    pub radius: f32,
}

impl Volume {
    #[inline(always)]
    pub fn new(core: Aabb, radius: f32) -> Self {
        Self { center: core.center(), half_size: core.max * 0.5 - core.min * 0.5, radius }
    }

    /// A box that holds it after a transform, wider by the part `slack` of its coordinates.
    #[inline(always)]
    pub fn placed(&self, transform: &Affine, slack: f32) -> Aabb {
        // The lanes are the three axes.
        let &[a, b, c] = transform.rows();
        let [x, y, z, origin] = Portable::transpose_quads([a, b, c, [0.0; 4]].map(Portable::new));
        let size = |value: Portable| value.flip_sign(value);
        let center = x * self.center.x + y * self.center.y + z * self.center.z + origin;
        let half_size = size(x) * self.half_size.x
            + size(y) * self.half_size.y
            + size(z) * self.half_size.z
            + (x * x + y * y + z * z).sqrt() * self.radius;
        let half_size = half_size + (half_size + size(center) + size(origin)) * slack;
        let corner = |corner: Portable| {
            let [x, y, z, _] = corner.to_array();
            Vec3::new(x, y, z)
        };
        Aabb::new(corner(center - half_size), corner(center + half_size))
    }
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
#[inline(always)]
pub(super) fn sum(a: Aabb, b: Aabb) -> Aabb {
    Aabb::new(a.min + b.min, a.max + b.max)
}

#[inline(always)]
pub(super) const fn point(at: Vec3) -> Aabb {
    Aabb::new(at, at)
}

pub(super) const ORIGIN: Aabb = point(Vec3::broadcast(0.0));
