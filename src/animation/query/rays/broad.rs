//! The characters whose bounds a ray passes through, nearest first.

use crate::Executor;
use crate::heap::flat;
use crate::math::{Aabb, Vec3};
use crate::simd::{Lanes, Portable, Real};
use crate::spatial::{Bvh, MAX_ITEMS, Ray};

/// Up to this many rays look at every box, which is quicker than building a tree.
const FEW_RAYS: usize = 12;
/// Covers the rounding of a distance.
const FURTHER: f32 = 1.0 + 1e-5;

/// Every character's bounds, arranged for one batch of rays.
#[derive(Clone, Debug, Default)]
pub(super) struct Broad {
    /// By row.
    pub bounds: Vec<Aabb>,
    has_tree: bool,
    tree: Bvh,
    /// Without a tree: the rows that any of the rays passes through.
    near: Vec<u32>,
    /// The size of some character, by which searches of the tree are paced.
    stride: f32,
}

/// A character on a ray's way. They are in the order in which the ray enters their bounds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Candidate {
    /// The bits of a distance, which is not negative.
    entry: u32,
    pub row: u32,
}

/// Working memory for [`Broad::next`].
#[derive(Clone, Debug, Default)]
pub(super) struct Shortlist {
    rows: Vec<u32>,
    pub candidates: Vec<Candidate>,
}

impl Shortlist {
    pub fn heap_bytes(&self) -> usize {
        flat(&self.rows) + flat(&self.candidates)
    }
}

impl Broad {
    /// Call this once `bounds` is filled in.
    pub fn arrange(&mut self, rays: &[Ray], executor: &Executor) {
        self.has_tree = rays.len() > FEW_RAYS && self.bounds.len() <= MAX_ITEMS;
        if self.has_tree {
            self.tree.rebuild(&self.bounds, None, executor).expect("the boxes are not too many");
            let first = self.bounds.iter().find(|bounds| bounds.is_finite());
            self.stride = first.map_or(0.0, |bounds| (bounds.max - bounds.min).mag());
            return;
        }
        self.near.clear();
        for ray in rays.iter().filter(|ray| can_hit(ray)) {
            let slabs = Slabs::new(ray, ray.length() * FURTHER);
            let met = (0..).zip(&self.bounds).filter(|(_, bounds)| slabs.entry(bounds).is_some());
            self.near.extend(met.map(|(row, _)| row));
        }
        self.near.sort_unstable();
        self.near.dedup();
    }

    /// Lists a ray's next `count` candidates, starting with `from`, that may have a hit no further
    /// than `limit`. Returns where to go on from, unless there are no more.
    pub fn next(
        &self,
        ray: &Ray,
        (from, limit): (Candidate, f32),
        count: usize,
        Shortlist { rows, candidates }: &mut Shortlist,
        executor: &Executor,
    ) -> Option<Candidate> {
        /// How far ahead each try looks, in strides. A long ray through a dense crowd ends early.
        const HORIZONS: [f32; 4] = [4.0, 16.0, 64.0, f32::INFINITY];

        let limit = limit * FURTHER;
        for strides in &HORIZONS[if self.has_tree { 0 } else { 3 }..] {
            // Where this is NaN, `min` gives the limit.
            let horizon = (f32::from_bits(from.entry) + self.stride * strides).min(limit);
            if self.has_tree {
                self.tree.along_ray(&ray.with_length(horizon * FURTHER), rows, executor);
            }
            let slabs = Slabs::new(ray, horizon);
            let met = if self.has_tree { &*rows } else { &self.near }.iter().filter_map(|&row| {
                Some(Candidate { entry: slabs.entry(&self.bounds[row as usize])?.to_bits(), row })
            });
            candidates.clear();
            candidates.extend(met.filter(|&met| met >= from && ray.ignored() != Some(met.row)));
            if candidates.len() > count {
                let next = *candidates.select_nth_unstable(count).1;
                candidates.truncate(count);
                return Some(next);
            } else if horizon == limit {
                break;
            }
        }
        None
    }

    pub fn heap_bytes(&self) -> usize {
        flat(&self.bounds) + self.tree.heap_bytes() + flat(&self.near)
    }
}

pub(super) fn can_hit(ray: &Ray) -> bool {
    let vectors = [ray.origin(), ray.direction()];
    ray.length() >= 0.0 && vectors.iter().flat_map(Vec3::as_array).all(|value| value.is_finite())
}

/// A ray, ready to be tried on many boxes. The lanes are the axes, with the last twice.
struct Slabs {
    origin: Portable,
    /// The reciprocal of the direction.
    slowness: Portable,
    length: Portable,
}

impl Slabs {
    fn new(ray: &Ray, length: f32) -> Self {
        let slowness = Portable::splat(1.0) / axes(ray.direction());
        Self { origin: axes(ray.origin()), slowness, length: Portable::splat(length.min(f32::MAX)) }
    }

    /// A box that is not finite is never entered, as in a [`Bvh`].
    #[inline(always)]
    fn entry(&self, bounds: &Aabb) -> Option<f32> {
        let (zero, min, max) = (Portable::splat(0.0), axes(bounds.min), axes(bounds.max));
        let near = self.slowness.select_less(zero, max, min);
        let far = self.slowness.select_less(zero, min, max);
        // A ray that runs along a face gives NaN, which both comparisons pass over.
        let enters = zero.greater((near - self.origin) * self.slowness);
        let leaves = (far - self.origin) * self.slowness;
        let leaves = leaves.select_less(self.length, leaves, self.length);
        let entry = enters.fast_max(enters.shuffle_quads::<0b01_00_11_10>(enters));
        let entry = entry.fast_max(entry.shuffle_quads::<0b10_11_00_01>(entry));
        (leaves.less_bits(entry) == 0 && bounds.is_finite()).then(|| entry.lanes()[0])
    }
}

#[inline(always)]
fn axes(vector: Vec3) -> Portable {
    Portable::new([vector.x, vector.y, vector.z, vector.z])
}
