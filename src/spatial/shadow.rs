//! What one face of an obstacle hides from an eye.
//!
//! A box counts as hidden only if every ray to it passes through the face by a margin that is far
//! more than a ray's rounding. So passing over such boxes changes no answer.

use super::axes;
use crate::math::{Aabb, Vec3};
use crate::simd::Lanes;

/// A part of each coordinate, as counted from the eye.
const MARGIN: f32 = 1e-5;
/// Beyond these sizes products could overflow or vanish, so nothing is hidden.
const SIZES: std::ops::RangeInclusive<f32> = 1e-9..=1e15;

/// The face of an obstacle across an axis, on whichever side the eye is.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Face {
    obstacle: Aabb,
    axis: usize,
}

impl Face {
    /// The one through which a segment that meets the obstacle enters it, unless it starts inside.
    pub fn entered(obstacle: Aabb, from: Vec3, to: Vec3) -> Option<Self> {
        let gaps = axes((obstacle.min - from).max_by_component(from - obstacle.max));
        let when = |axis: usize| gaps[axis] / axes(to - from)[axis].abs();
        let outside = (0..3).filter(|&axis| gaps[axis] > 0.0);
        Some(Self { obstacle, axis: outside.max_by(|&a, &b| when(a).total_cmp(&when(b)))? })
    }
}

/// All of it is counted from the eye.
#[derive(Clone, Copy, Default)]
pub(super) struct Shadow {
    /// The face's axis, and then the other two.
    axes: [usize; 3],
    eye: [f32; 3],
    /// Whether the face lies towards the lower end of its axis.
    is_behind: bool,
    distance: f32,
    /// The face's lower and upper edge on each of the other axes, moved in by the margin.
    edges: [[f32; 2]; 2],
}

impl Shadow {
    /// `None` if the eye is not in front of the face.
    #[inline(always)]
    pub fn new(Face { obstacle, axis }: Face, eye: Vec3) -> Option<Self> {
        let (min, max) = (axes(obstacle.min - eye), axes(obstacle.max - eye));
        let (order, distance) = ([axis, (axis + 1) % 3, (axis + 2) % 3], min[axis].max(-max[axis]));
        let edges = [order[1], order[2]].map(|other| {
            let [low, high] =
                [min[other], max[other]].map(|it| it.clamp(-SIZES.end(), *SIZES.end()));
            [low + low.abs() * MARGIN, high - high.abs() * MARGIN]
        });
        let (eye, is_behind) = (order.map(|axis| axes(eye)[axis]), max[axis] < 0.0);
        SIZES.contains(&distance).then_some(Self { axes: order, eye, is_behind, distance, edges })
    }

    /// The boxes that are wholly hidden.
    #[inline(always)]
    pub fn hides<L: Lanes>(&self, min: [L; 3], max: [L; 3]) -> u64 {
        let (axis, eye, distance) =
            (self.axes[0] % 3, L::splat(self.eye[0]), L::splat(self.distance));
        let (near, far) = match self.is_behind {
            true => (eye - max[axis], eye - min[axis]),
            false => (min[axis] - eye, max[axis] - eye),
        };
        let mut hidden = L::splat(self.distance * (1.0 + MARGIN)).less_bits(near)
            & far.less_bits(L::splat(*SIZES.end()));
        for side in 0..2 {
            // A ray to an offset `o` at a depth `d` crosses the face's plane at `o * distance / d`.
            let (axis, eye) = (self.axes[side + 1] % 3, L::splat(self.eye[side + 1]));
            let [low, high] = self.edges[side];
            let lowest = L::splat(low) * if low < 0.0 { near } else { far };
            let highest = L::splat(high) * if high < 0.0 { far } else { near };
            hidden &= lowest.less_equal_bits((min[axis] - eye) * distance);
            hidden &= ((max[axis] - eye) * distance).less_equal_bits(highest);
        }
        hidden
    }
}
