//! The hierarchy of boxes.

use super::node::{Node, Summary, point_at};
use super::ray::Cast;
use super::shapes::{Shape, Surroundings};
use super::tree::Tree;
use super::walk::{Descent, any_leaf};
use super::{Hit, Mask, Ray, SpatialError, is_finite};
use crate::heap::flat;
use crate::math::{Aabb, Frustum, Vec3};
use crate::rows::Bits;
use crate::simd::{Kernel, Lanes};
use crate::{Executor, LengthError};

const RAYS_PER_TASK: usize = 128;

/// A bounding volume hierarchy. A box's index is its place in the slice that it was built from.
///
/// ```
/// use phalanx::Executor;
/// use phalanx::math::{Aabb, Vec3};
/// use phalanx::spatial::{Bvh, Ray};
///
/// let executor = Executor::serial();
/// let walls = [9.0, 5.0].map(|x| Aabb::around(Vec3::new(x, 0.0, 0.0), Vec3::one()));
/// let mut bvh = Bvh::new();
/// bvh.rebuild(&walls, None, &executor)?;
///
/// let mut hits = [None];
/// bvh.nearest_hits(&[Ray::new(Vec3::zero(), Vec3::unit_x())], &mut hits, &executor)?;
/// assert_eq!(hits[0].map(|hit| hit.index), Some(1));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Bvh {
    /// A leaf is a node whose children are single boxes.
    tree: Tree<Node>,
    centers: Vec<Vec3>,
    not_finite: Vec<u32>,
}

impl Bvh {
    /// A hierarchy of no boxes.
    pub fn new() -> Self {
        Self::default()
    }

    /// Replaces all the boxes, reusing memory. It leaves out those that are empty or whose bit is
    /// clear in `alive`, a mask like [`Rows::alive_mask`](crate::Rows::alive_mask). Returns those
    /// that it left out because they are not finite. An error changes nothing.
    ///
    /// # Errors
    /// There are too many, or the mask is too short.
    pub fn rebuild(
        &mut self,
        boxes: &[Aabb],
        alive: Option<&[u64]>,
        executor: &Executor,
    ) -> Result<&[u32], SpatialError> {
        let boxes = Boxes::new(boxes, alive)?;
        boxes.survey(&mut self.not_finite);
        self.arrange(boxes, executor);
        Ok(&self.not_finite)
    }

    /// As [`Bvh::rebuild`], and with the same answers afterwards, but it keeps the boxes in their
    /// groups. That is quicker, while queries slow down as the groups drift apart. It rebuilds if
    /// there is a box that the last build did not have.
    ///
    /// # Errors
    /// There are too many, or the mask is too short.
    pub fn refit(
        &mut self,
        boxes: &[Aabb],
        alive: Option<&[u64]>,
        executor: &Executor,
    ) -> Result<&[u32], SpatialError> {
        let boxes = Boxes::new(boxes, alive)?;
        let present = boxes.survey(&mut self.not_finite);
        if present > self.tree.item_count() || self.fit(boxes, executor) < present {
            self.arrange(boxes, executor);
        }
        Ok(&self.not_finite)
    }

    /// The bytes that it holds on the heap.
    pub fn heap_bytes(&self) -> usize {
        self.tree.heap_bytes() + flat(&self.centers) + flat(&self.not_finite)
    }

    fn arrange(&mut self, boxes: Boxes, executor: &Executor) {
        self.centers.clear();
        self.centers.extend(boxes.all.iter().map(|bounds| bounds.center()));
        let present = (0..boxes.all.len()).filter(|&index| boxes.get(index).is_some());
        self.tree.arrange(present, &self.centers);
        self.fit(boxes, executor);
    }

    /// Returns how many of the boxes have a place in the tree.
    fn fit(&mut self, boxes: Boxes, executor: &Executor) -> usize {
        let summary = |&first: &u32| match boxes.get(first as usize) {
            Some(bounds) => Summary { bounds, first, ..Summary::EMPTY },
            None => Summary::EMPTY,
        };
        self.tree.fit(executor, |leaf, members| leaf.fill(members.iter().map(summary)));
        self.tree.leaves.iter().map(|leaf| leaf.used.count_ones() as usize).sum()
    }

    /// Writes the first box that each ray meets, and of equally near ones the lowest index.
    ///
    /// # Errors
    /// The output does not have one element for each ray.
    pub fn nearest_hits(
        &self,
        rays: &[Ray],
        hits: &mut [Option<Hit>],
        executor: &Executor,
    ) -> Result<(), LengthError> {
        self.cast_all("hits", rays, hits, executor)
    }

    /// Writes whether each ray meets any box. With [`Ray::between`], false is a line of sight.
    ///
    /// # Errors
    /// The output does not have one element for each ray.
    pub fn any_hits(
        &self,
        rays: &[Ray],
        blocked: &mut [bool],
        executor: &Executor,
    ) -> Result<(), LengthError> {
        self.cast_all("blocked", rays, blocked, executor)
    }

    fn cast_all<'a, Answer: Send>(
        &'a self,
        name: &'static str,
        rays: &'a [Ray],
        out: &'a mut [Answer],
        executor: &Executor,
    ) -> Result<(), LengthError>
    where
        Volley<'a, Answer>: Kernel<Output = ()>,
    {
        LengthError::exactly(name, rays.len(), out.len())?;
        let size = executor.task_size(rays.len(), RAYS_PER_TASK);
        executor.for_each(rays.chunks(size).zip(out.chunks_mut(size)), |(rays, out)| {
            executor.run(Volley { bvh: self, rays, out });
        });
        Ok(())
    }

    /// Replaces `found` by all the boxes that a ray meets, in order of index.
    pub fn along_ray(&self, ray: &Ray, found: &mut Vec<u32>, executor: &Executor) {
        let cast = Cast::new(ray);
        let ignored = cast.as_ref().and_then(|cast| cast.ignored);
        executor.run(Overlap { bvh: self, shape: cast, found });
        found.retain(|&index| Some(index) != ignored);
    }

    /// Replaces `found` by the boxes that touch a box, in order of index.
    pub fn in_box(&self, bounds: Aabb, found: &mut Vec<u32>, executor: &Executor) {
        executor.run(Overlap { bvh: self, shape: (!bounds.is_empty()).then_some(bounds), found });
    }

    /// Replaces `found` by the boxes that touch a sphere, in order of index. There are none if
    /// the centre is not finite, or the radius is negative or NaN.
    pub fn in_sphere(&self, center: Vec3, radius: f32, found: &mut Vec<u32>, executor: &Executor) {
        let reach = super::reach("radius", radius).ok().filter(|_| is_finite(center));
        let shape = reach.map(|reach| Surroundings { core: Aabb::new(center, center), reach });
        executor.run(Overlap { bvh: self, shape, found });
    }

    /// Replaces `found` by the boxes that are not wholly outside any one plane, in order of
    /// index. Those are all that touch the frustum, and a few just beyond its edges.
    pub fn in_frustum(&self, frustum: &Frustum, found: &mut Vec<u32>, executor: &Executor) {
        executor.run(Overlap { bvh: self, shape: Some(*frustum), found });
    }

    /// Any one box that a ray meets.
    #[inline(always)]
    pub(super) fn blocker<L: Lanes>(&self, ray: &Ray) -> Option<Aabb> {
        let (cast, mut found) = (Cast::new(ray)?, None);
        any_leaf::<L, _>(
            &self.tree,
            &cast,
            #[inline(always)]
            |leaf| {
                let met = Bits(cast.children::<L>(leaf))
                    .find(|&at| Some(leaf.firsts[at]) != cast.ignored);
                found = met.map(|at| Aabb::new(point_at(&leaf.min, at), point_at(&leaf.max, at)));
                found.is_some()
            },
        );
        found
    }
}

/// The caller's boxes.
#[derive(Clone, Copy)]
struct Boxes<'a> {
    all: &'a [Aabb],
    alive: Mask<'a>,
}

impl<'a> Boxes<'a> {
    fn new(all: &'a [Aabb], alive: Option<&'a [u64]>) -> Result<Self, SpatialError> {
        SpatialError::check_count(all.len())?;
        Mask(alive).check("alive", all.len())?;
        Ok(Self { all, alive: Mask(alive) })
    }

    /// A box, unless it is left out.
    #[inline]
    fn get(self, index: usize) -> Option<Aabb> {
        let bounds = *self.all.get(index)?;
        (self.alive.has(index) && bounds.is_finite() && !bounds.is_empty()).then_some(bounds)
    }

    /// Lists the living boxes that are not finite, and counts those that are not left out.
    fn survey(self, not_finite: &mut Vec<u32>) -> usize {
        not_finite.clear();
        let mut present = 0;
        for (index, &bounds) in self.all.iter().enumerate() {
            if self.get(index).is_some() {
                present += 1;
            } else if self.alive.has(index) && !bounds.is_finite() && bounds != Aabb::EMPTY {
                not_finite.push(index as u32);
            }
        }
        present
    }
}

/// Some rays, and a place for the answer to each.
struct Volley<'a, Answer> {
    bvh: &'a Bvh,
    rays: &'a [Ray],
    out: &'a mut [Answer],
}

impl Kernel for Volley<'_, Option<Hit>> {
    type Output = ();

    #[inline(always)]
    fn run<L: Lanes>(self) {
        let mut descent = Descent::default();
        for (ray, hit) in self.rays.iter().zip(self.out) {
            *hit = None;
            if let Some(mut cast) = Cast::new(ray) {
                descent.search::<L, _>(&self.bvh.tree, &mut cast);
                *hit = cast.hit();
            }
        }
    }
}

impl Kernel for Volley<'_, bool> {
    type Output = ();

    #[inline(always)]
    fn run<L: Lanes>(self) {
        for (ray, blocked) in self.rays.iter().zip(self.out) {
            *blocked = self.bvh.blocker::<L>(ray).is_some();
        }
    }
}

struct Overlap<'a, S> {
    bvh: &'a Bvh,
    /// `None` touches nothing.
    shape: Option<S>,
    found: &'a mut Vec<u32>,
}

impl<S: Shape> Kernel for Overlap<'_, S> {
    type Output = ();

    #[inline(always)]
    fn run<L: Lanes>(self) {
        let Self { bvh, shape, found } = self;
        found.clear();
        let Some(shape) = shape else { return };
        any_leaf::<L, _>(
            &bvh.tree,
            &shape,
            #[inline(always)]
            |leaf| {
                found.extend(Bits(shape.children::<L>(leaf)).map(|lane| leaf.firsts[lane]));
                false
            },
        );
        found.sort_unstable();
    }
}
