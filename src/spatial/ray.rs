//! Rays, and where they enter boxes.

use super::node::{Node, Row, across, load};
use super::shapes::{Shape, corner_along, splat};
use super::walk::{Probe, Rank};
use super::{direction_and_length, is_finite};
use crate::math::Vec3;
use crate::rows::Bits;
use crate::simd::Lanes;

/// A half-line or a segment, ends included. One whose origin or direction is not finite, or whose
/// length is negative or NaN, hits nothing.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Ray {
    origin: Vec3,
    direction: Vec3,
    length: f32,
    ignored: Option<u32>,
}

impl Ray {
    /// A ray with no end. The direction may have any length; if it is zero, the ray is a point.
    #[inline]
    pub fn new(origin: Vec3, direction: Vec3) -> Self {
        let direction = direction_and_length(direction).0;
        Self { origin, direction, length: f32::INFINITY, ignored: None }
    }

    /// The segment from one point to another.
    #[inline]
    pub fn between(from: Vec3, to: Vec3) -> Self {
        let (direction, length) = direction_and_length(to - from);
        Self { origin: from, direction, length, ignored: None }
    }

    /// Ends the ray at this distance from its origin.
    #[must_use]
    pub fn with_length(self, length: f32) -> Self {
        Self { length, ..self }
    }

    /// Passes through one box, such as the shooter's own.
    #[must_use]
    pub fn ignoring(self, index: u32) -> Self {
        Self { ignored: Some(index), ..self }
    }

    pub(crate) fn ignored(&self) -> Option<u32> {
        self.ignored
    }

    /// Where it starts.
    pub fn origin(&self) -> Vec3 {
        self.origin
    }

    /// Where it points, with a length of 1, or else 0.
    pub fn direction(&self) -> Vec3 {
        self.direction
    }

    /// How far it goes.
    pub fn length(&self) -> f32 {
        self.length
    }

    /// The point at a distance from its origin.
    pub fn at(&self, distance: f32) -> Vec3 {
        self.origin + self.direction * distance
    }
}

/// Where a ray first meets a box.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Hit {
    /// The box.
    pub index: u32,
    /// From the ray's origin; 0 if that is inside the box.
    pub distance: f32,
}

/// A ray on its way through a tree.
pub(super) struct Cast {
    origin: Vec3,
    /// The reciprocal of the direction.
    slowness: Vec3,
    pub ignored: Option<u32>,
    best: Rank,
}

impl Cast {
    /// `None` for a ray that can hit nothing.
    #[inline(always)]
    pub fn new(&Ray { origin, direction, length, ignored }: &Ray) -> Option<Self> {
        (is_finite(origin) && is_finite(direction) && length >= 0.0).then(|| Self {
            origin,
            slowness: Vec3::one() / direction,
            ignored,
            best: Rank::beyond(length.min(f32::MAX)),
        })
    }

    #[inline(always)]
    pub fn hit(&self) -> Option<Hit> {
        self.best.found().map(|rank| Hit { index: rank.index(), distance: rank.distance() })
    }

    /// Where the ray enters each box, and the boxes that it does enter.
    #[inline(always)]
    fn entries<L: Lanes>(&self, min: [L; 3], max: [L; 3]) -> (L, u64) {
        let (origin, slowness) = (splat::<L>(self.origin), splat::<L>(self.slowness));
        let (near, far) = (corner_along(slowness, max, min), corner_along(slowness, min, max));
        let (mut entry, mut exit) = (L::splat(0.0), L::splat(self.best.distance()));
        // A ray that runs along a face gives NaN, which both comparisons pass over.
        for axis in 0..3 {
            entry = entry.greater((near[axis] - origin[axis]) * slowness[axis]);
            let leaves = (far[axis] - origin[axis]) * slowness[axis];
            exit = leaves.select_less(exit, leaves, exit);
        }
        (entry, entry.less_equal_bits(exit))
    }
}

impl Shape for Cast {
    #[inline(always)]
    fn touches<L: Lanes>(&self, min: [L; 3], max: [L; 3]) -> u64 {
        self.entries(min, max).1
    }
}

impl Probe<Node> for Cast {
    #[inline(always)]
    fn bar(&self) -> Rank {
        self.best
    }

    #[inline(always)]
    fn measure<L: Lanes>(&self, node: &Node, distances: &mut Row) -> u64 {
        across::<L>(
            #[inline(always)]
            |at| {
                let (entry, bits) = self.entries::<L>(load(&node.min, at), load(&node.max, at));
                entry.store(&mut distances[at..]);
                bits
            },
        )
    }

    #[inline(always)]
    fn visit<L: Lanes>(&mut self, leaf: &Node) {
        let mut distances = Row::default();
        for lane in Bits(leaf.used & self.measure::<L>(leaf, &mut distances)) {
            if Some(leaf.firsts[lane]) != self.ignored {
                self.best = self.best.min(Rank::new(distances[lane], leaf.firsts[lane]));
            }
        }
    }
}
