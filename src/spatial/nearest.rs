//! The k nearest neighbours.

use super::neighbors::Task;
use super::node::{Node, Row, across, load, point_at};
use super::points::Cluster;
use super::shapes::{dot, gap_squared, minus, splat};
use super::walk::{Descent, Probe, Rank};
use super::{Neighbors, PointIndex, Search, SpatialError};
use crate::Executor;
use crate::math::{Aabb, Vec3};
use crate::rows::Bits;
use crate::simd::{Kernel, Lanes};

/// Up to this many ranks are kept in order as they come. More are sorted in batches.
const MOST_INSERTED: usize = 32;

impl PointIndex {
    /// Lists, for each asker, the `count` nearest other points, or as many as are within the
    /// radius. The nearest is first, and of equally near ones the lowest index.
    ///
    /// # Errors
    /// The radius is negative or NaN, the mask is too short, or the lists would pass their limit.
    pub fn nearest(
        &self,
        count: usize,
        search: Search,
        out: &mut Neighbors,
        executor: &Executor,
    ) -> Result<(), SpatialError> {
        let count = count.min(self.row_count());
        out.gather(self, search, executor, |task| {
            if count > 0 {
                executor.run(Nearest { task, count });
            }
        })
    }
}

struct Nearest<'a> {
    task: Task<'a>,
    count: usize,
}

impl Kernel for Nearest<'_> {
    type Output = ();

    #[inline(always)]
    fn run<L: Lanes>(self) {
        let Self { mut task, count } = self;
        let mut descent = Descent::default();
        for cluster in task.clusters {
            for lane in task.askers::<L>(cluster) {
                let (asker, sheet) = (cluster.indices[lane], &mut *task.sheet);
                sheet.ranks.clear();
                let mut best = Shortlist {
                    asker,
                    position: point_at(&cluster.positions, lane),
                    count,
                    ranks: &mut sheet.ranks,
                    bar: Rank::beyond(task.reach),
                };
                descent.search::<L, _>(&task.index.tree, &mut best);
                if count > MOST_INSERTED {
                    best.settle();
                }
                sheet.found.extend(sheet.ranks.iter().map(|rank| rank.index()));
                sheet.lists.push((asker, sheet.ranks.len() as u32));
            }
            if !task.report(false) {
                return;
            }
        }
        task.report(true);
    }
}

/// The nearest points so far, ranked by the squares of their distances.
struct Shortlist<'a> {
    asker: u32,
    position: Vec3,
    count: usize,
    ranks: &'a mut Vec<Rank>,
    bar: Rank,
}

impl Shortlist<'_> {
    #[inline(always)]
    fn admit(&mut self, rank: Rank) {
        if self.count > MOST_INSERTED {
            self.ranks.push(rank);
            if self.ranks.len() == 2 * self.count {
                self.settle();
            }
            return;
        }
        // The greater of each pair moves on, so there is no branch to mispredict.
        let mut carried = rank;
        for kept in self.ranks.iter_mut() {
            (*kept, carried) = (carried.min(*kept), carried.max(*kept));
        }
        if self.ranks.len() < self.count {
            self.ranks.push(carried);
        }
        self.raise_bar();
    }

    fn settle(&mut self) {
        self.ranks.sort_unstable();
        self.ranks.truncate(self.count);
        self.raise_bar();
    }

    #[inline(always)]
    fn raise_bar(&mut self) {
        self.bar = *self.ranks.get(self.count - 1).unwrap_or(&self.bar);
    }
}

impl Probe<Cluster> for Shortlist<'_> {
    #[inline(always)]
    fn bar(&self) -> Rank {
        self.bar
    }

    #[inline(always)]
    fn measure<L: Lanes>(&self, node: &Node, distances: &mut Row) -> u64 {
        let own = Aabb::new(self.position, self.position);
        for at in (0..distances.len()).step_by(L::WIDTH) {
            gap_squared::<L>(own, load(&node.min, at), load(&node.max, at))
                .store(&mut distances[at..]);
        }
        !0
    }

    #[inline(always)]
    fn visit<L: Lanes>(&mut self, cluster: &Cluster) {
        let mut distances = Row::default();
        let near = across::<L>(
            #[inline(always)]
            |at| {
                let offset = minus::<L>(load(&cluster.positions, at), splat(self.position));
                let squared = dot(offset, offset);
                squared.store(&mut distances[at..]);
                squared.less_equal_bits(L::splat(self.bar.distance()))
            },
        );
        for lane in Bits(near) {
            let rank = Rank::new(distances[lane], cluster.indices[lane]);
            if rank < self.bar && rank.index() != self.asker {
                self.admit(rank);
            }
        }
    }
}
