//! Sixteen boxes side by side, which one or a few vectors test together.

use super::axes;
use crate::math::{Aabb, Vec3};
use crate::simd::{Lanes, MAX_WIDTH};

/// Children of a node, and items of a leaf. It is the same on every back end, as the tree is.
pub(super) const FAN: usize = MAX_WIDTH;

/// One value for each child or item.
pub(super) type Row = [f32; FAN];

/// The team of a group whose members are of several. Teams are floats so that lanes compare them.
pub(super) const MIXED: f32 = -1.0;

/// What a parent knows of a child.
#[derive(Clone, Copy, Debug)]
pub(super) struct Summary {
    pub bounds: Aabb,
    /// The lowest index below it, which lets a search skip all but one of many equal items.
    pub first: u32,
    pub team: f32,
}

impl Summary {
    pub const EMPTY: Self = Self { bounds: Aabb::EMPTY, first: u32::MAX, team: MIXED };

    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.first == u32::MAX
    }

    #[inline(always)]
    pub fn include(&mut self, other: Self) {
        self.team = if self.is_empty() | (self.team == other.team) { other.team } else { MIXED };
        self.bounds = self.bounds.union(other.bounds);
        self.first = self.first.min(other.first);
    }
}

/// The summaries of up to [`FAN`] children, field by field.
#[derive(Clone, Debug, Default)]
#[repr(C, align(64))]
pub(super) struct Node {
    pub min: [Row; 3],
    pub max: [Row; 3],
    pub teams: Row,
    pub firsts: [u32; FAN],
    /// A bit for each lane that holds something.
    pub used: u64,
}

impl Node {
    /// Replaces the children, and returns the summary of them all.
    #[inline(always)]
    pub fn fill(&mut self, children: impl Iterator<Item = Summary>) -> Summary {
        let mut whole = Summary::EMPTY;
        self.used = 0;
        for (lane, child) in (0..FAN).zip(children).filter(|(_, child)| !child.is_empty()) {
            for axis in 0..3 {
                self.min[axis][lane] = axes(child.bounds.min)[axis];
                self.max[axis][lane] = axes(child.bounds.max)[axis];
            }
            (self.teams[lane], self.firsts[lane]) = (child.team, child.first);
            self.used |= 1 << lane;
            whole.include(child);
        }
        whole
    }
}

#[inline(always)]
pub(super) fn point_at([x, y, z]: &[Row; 3], lane: usize) -> Vec3 {
    Vec3::new(x[lane], y[lane], z[lane])
}

#[inline(always)]
pub(super) fn load<L: Lanes>([x, y, z]: &[Row; 3], at: usize) -> [L; 3] {
    [L::load(&x[at..]), L::load(&y[at..]), L::load(&z[at..])]
}

/// Joins the bits that `test` gives for the vector at each offset into a row.
#[inline(always)]
pub(super) fn across<L: Lanes>(mut test: impl FnMut(usize) -> u64) -> u64 {
    let mut bits = 0;
    for vector in 0..FAN / L::WIDTH {
        bits |= test(vector * L::WIDTH) << (vector * L::WIDTH);
    }
    bits
}
