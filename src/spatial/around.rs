//! The points around one place, for a caller that picks among them.

use super::PointIndex;
use super::node::{Node, Row, across, load, point_at};
use super::points::Cluster;
use super::shapes::{Shape, Surroundings, gap_squared};
use super::walk::{Descent, Probe, Rank, any_leaf};
use crate::math::{Aabb, Vec3};
use crate::rows::Bits;
use crate::simd::{Lanes, Portable};

/// The square of a distance, with the bits that the index works with.
#[inline]
pub(crate) fn distance_squared(a: Vec3, b: Vec3) -> f32 {
    let Vec3 { x, y, z } = a - b;
    x * x + y * y + z * z
}

/// `center` is finite, and so is `reach`, which is the square of a radius.
impl PointIndex {
    /// Calls `visit` with the index of each point within reach.
    pub(crate) fn each_around(&self, center: Vec3, reach: f32, mut visit: impl FnMut(u32)) {
        let near = Surroundings { core: Aabb::new(center, center), reach };
        any_leaf::<Portable, _>(&self.tree, &near, |Cluster { positions, indices, .. }| {
            for lane in Bits(across::<Portable>(|at| {
                near.touches::<Portable>(load(positions, at), load(positions, at))
            })) {
                // A lane that is not used is nowhere.
                if !point_at(positions, lane).x.is_nan() {
                    visit(indices[lane]);
                }
            }
            false
        });
    }

    /// The nearest point within reach whose team and index are accepted, and of equally near ones the
    /// lowest index.
    pub(crate) fn nearest_to(
        &self,
        (center, reach): (Vec3, f32),
        accepts_team: impl Fn(u16) -> bool,
        accepts: impl Fn(u32) -> bool,
    ) -> Option<u32> {
        let mut pick = Pick { center, accepts_team, accepts, best: Rank::beyond(reach) };
        Descent::default().search::<Portable, _>(&self.tree, &mut pick);
        pick.best.found().map(Rank::index)
    }
}

struct Pick<T, A> {
    center: Vec3,
    accepts_team: T,
    accepts: A,
    best: Rank,
}

impl<T: Fn(u16) -> bool, A: Fn(u32) -> bool> Probe<Cluster> for Pick<T, A> {
    fn bar(&self) -> Rank {
        self.best
    }

    fn measure<L: Lanes>(&self, node: &Node, distances: &mut Row) -> u64 {
        let own = Aabb::new(self.center, self.center);
        for at in (0..distances.len()).step_by(L::WIDTH) {
            gap_squared::<L>(own, load(&node.min, at), load(&node.max, at))
                .store(&mut distances[at..]);
        }
        let may_hold =
            |&lane: &usize| node.teams[lane] < 0.0 || (self.accepts_team)(node.teams[lane] as u16);
        Bits(node.used).filter(may_hold).fold(0, |lanes, lane| lanes | 1 << lane)
    }

    fn visit<L: Lanes>(&mut self, cluster: &Cluster) {
        for (lane, &index) in cluster.indices.iter().enumerate() {
            let squared = distance_squared(point_at(&cluster.positions, lane), self.center);
            if squared <= self.best.distance()
                && Rank::new(squared, index) < self.best
                && (self.accepts)(index)
            {
                self.best = Rank::new(squared, index);
            }
        }
    }
}
