//! Tests of a shape against a vector of boxes.
//!
//! Rounding never reverses an order, so a test that passes for a box passes for every box around
//! it. Pruning a tree with these needs no margin, and gives exactly what testing every item does.

use super::node::{Node, across, load};
use crate::math::{Aabb, Frustum, Vec3};
use crate::simd::Lanes;

pub(super) trait Shape {
    /// A bit for each of the boxes that the shape touches.
    fn touches<L: Lanes>(&self, min: [L; 3], max: [L; 3]) -> u64;

    #[inline(always)]
    fn children<L: Lanes>(&self, node: &Node) -> u64 {
        node.used
            & across::<L>(
                #[inline(always)]
                |at| self.touches::<L>(load(&node.min, at), load(&node.max, at)),
            )
    }
}

#[inline(always)]
pub(super) fn unequal_bits<L: Lanes>(a: L, b: L) -> u64 {
    a.less_bits(b) | b.less_bits(a)
}

#[inline(always)]
pub(super) fn dot<L: Lanes>(a: [L; 3], b: [L; 3]) -> L {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}

#[inline(always)]
pub(super) fn splat<L: Lanes>(vector: Vec3) -> [L; 3] {
    [L::splat(vector.x), L::splat(vector.y), L::splat(vector.z)]
}

#[inline(always)]
pub(super) fn minus<L: Lanes>(a: [L; 3], b: [L; 3]) -> [L; 3] {
    [a[0] - b[0], a[1] - b[1], a[2] - b[2]]
}

/// The corner of each box that lies furthest along `direction`.
#[inline(always)]
pub(super) fn corner_along<L: Lanes>(direction: [L; 3], min: [L; 3], max: [L; 3]) -> [L; 3] {
    let mut corner = max;
    for axis in 0..3 {
        corner[axis] = direction[axis].select_less(L::splat(0.0), min[axis], max[axis]);
    }
    corner
}

/// The square of the distance from `from` to each box.
#[inline(always)]
pub(super) fn gap_squared<L: Lanes>(from: Aabb, min: [L; 3], max: [L; 3]) -> L {
    let (above, below) = (minus(min, splat(from.max)), minus(splat(from.min), max));
    let mut gap = above;
    for axis in 0..3 {
        gap[axis] = above[axis].greater(below[axis]).greater(L::splat(0.0));
    }
    dot(gap, gap)
}

/// All that is within some distance of a box. Around a point, it is a sphere.
pub(super) struct Surroundings {
    pub core: Aabb,
    /// The square of the distance.
    pub reach: f32,
}

impl Shape for Surroundings {
    #[inline(always)]
    fn touches<L: Lanes>(&self, min: [L; 3], max: [L; 3]) -> u64 {
        gap_squared(self.core, min, max).less_equal_bits(L::splat(self.reach))
    }
}

impl Shape for Aabb {
    #[inline(always)]
    fn touches<L: Lanes>(&self, min: [L; 3], max: [L; 3]) -> u64 {
        let mut bits = !0;
        for axis in 0..3 {
            bits &= min[axis].less_equal_bits(splat(self.max)[axis]);
            bits &= splat::<L>(self.min)[axis].less_equal_bits(max[axis]);
        }
        bits
    }
}

impl Shape for Frustum {
    #[inline(always)]
    fn touches<L: Lanes>(&self, min: [L; 3], max: [L; 3]) -> u64 {
        let mut bits = (1 << L::WIDTH) - 1;
        for plane in self.planes() {
            let normal = splat(plane.xyz());
            let height = dot(normal, corner_along(normal, min, max)) + L::splat(plane.w);
            bits &= !height.less_bits(L::splat(0.0));
        }
        bits
    }
}
