//! Neighbours within a radius.
//!
//! The askers of a cluster share one walk of the tree and one sort: the points near any of them
//! are put in order of index, and each asker then picks its own from that short list.

use super::neighbours::Task;
use super::node::{FAN, Row, across, load, point_at};
use super::points::Cluster;
use super::shapes::{Shape, Surroundings, dot, minus, splat, unequal_bits};
use super::walk::any_leaf;
use super::{Neighbours, PointIndex, Search, SpatialError, axes};
use crate::Executor;
use crate::math::{Aabb, Vec3};
use crate::rows::Bits;
use crate::simd::{Kernel, Lanes};

/// Up to this many candidates are sorted by counting, for each, the lesser ones.
const MOST_COUNTED: usize = 256;
/// Rows whose results fit one mask.
const ROWS_PER_WORD: usize = 64 / FAN;

impl PointIndex {
    /// Lists, for each asker, the other points within the radius, in order of index.
    pub fn neighbours(
        &self,
        search: Search,
        out: &mut Neighbours,
        executor: &Executor,
    ) -> Result<(), SpatialError> {
        out.gather(self, search, executor, |task| executor.run(Within(task)))
    }
}

struct Within<'a>(Task<'a>);

impl Kernel for Within<'_> {
    type Output = ();

    #[inline(always)]
    fn run<L: Lanes>(self) {
        let Self(mut task) = self;
        for cluster in task.clusters {
            let askers = task.askers::<L>(cluster);
            if askers.0 == 0 {
                continue;
            }
            let core = Aabb::from_points(askers.map(|lane| point_at(&cluster.positions, lane)));
            let sheet = &mut *task.sheet;
            sheet.candidates.collect::<L>(task.index, &Surroundings { core, reach: task.reach });
            for lane in askers {
                let (asker, start) = (cluster.indices[lane], sheet.found.len());
                let position = point_at(&cluster.positions, lane);
                sheet.candidates.pick::<L>(asker, position, task.reach, &mut sheet.found);
                sheet.lists.push((asker, (sheet.found.len() - start) as u32));
            }
            if !task.report(false) {
                return;
            }
        }
        task.report(true);
    }
}

/// The points near a cluster.
#[derive(Clone, Debug, Default)]
pub(super) struct Candidates {
    /// Sort keys and positions, as they were met.
    met: Vec<(f32, Vec3)>,
    /// The same in order, with NaN after the last.
    positions: Vec<[Row; 3]>,
    keys: Vec<Row>,
}

/// A float that orders as the index does. It is never subnormal, whatever the CPU does to those.
#[inline(always)]
fn key(index: u32) -> f32 {
    f32::from_bits(index + f32::MIN_POSITIVE.to_bits())
}

#[inline(always)]
fn index_of(key: f32) -> u32 {
    key.to_bits() - f32::MIN_POSITIVE.to_bits()
}

impl Candidates {
    #[inline(always)]
    fn collect<L: Lanes>(&mut self, index: &PointIndex, near: &Surroundings) {
        self.met.clear();
        any_leaf::<L, _>(
            &index.tree,
            near,
            #[inline(always)]
            |Cluster { positions, indices, .. }| {
                let mut lanes = Bits(across::<L>(
                    #[inline(always)]
                    |at| near.touches::<L>(load(positions, at), load(positions, at)),
                ));
                // An exact length lets the vector check its room once.
                self.met.extend((0..lanes.0.count_ones()).map(|_| {
                    let lane = lanes.next().unwrap_or(0) % FAN;
                    (key(indices[lane]), point_at(positions, lane))
                }));
                false
            },
        );
        self.sort::<L>();
    }

    #[inline(always)]
    fn sort<L: Lanes>(&mut self) {
        let Self { met, positions, keys } = self;
        let rows = met.len().div_ceil(FAN);
        positions.resize(rows, Default::default());
        keys.resize(rows, Default::default());
        positions[rows - 1] = [[f32::NAN; FAN]; 3];
        let (positions, keys) = (&mut positions[..rows], &mut keys[..rows]);
        let mut put = |place: usize, (key, position): (f32, Vec3)| {
            keys[place / FAN][place % FAN] = key;
            (0..3)
                .for_each(|axis| positions[place / FAN][axis][place % FAN] = axes(position)[axis]);
        };
        if met.len() > MOST_COUNTED {
            met.sort_unstable_by_key(|(key, _)| key.to_bits());
            return met.iter().enumerate().for_each(|(place, &point)| put(place, point));
        }
        // Counting has no branches to mispredict. The counts start at 2^23, where a float's low
        // bits are a whole number.
        const ZERO: f32 = (1 << 23) as f32;
        for points in met.chunks(FAN) {
            let mut own = [0.0; FAN];
            own.iter_mut().zip(points).for_each(|(own, point)| *own = point.0);
            let mut counts = [L::splat(ZERO); FAN / 4];
            for &(other, _) in met.iter() {
                for vector in 0..FAN / L::WIDTH {
                    let own = L::load(&own[vector * L::WIDTH..]);
                    let lesser = L::splat(other).select_less(own, L::splat(1.0), L::splat(0.0));
                    counts[vector] = counts[vector] + lesser;
                }
            }
            for (&count, &point) in bytemuck::cast_slice::<L, u32>(&counts).iter().zip(points) {
                put((count - ZERO.to_bits()) as usize, point);
            }
        }
    }

    /// Appends those within reach of a point, but for itself.
    #[inline(always)]
    fn pick<L: Lanes>(&self, asker: u32, position: Vec3, reach: f32, found: &mut Vec<u32>) {
        let (position, reach, own) = (splat::<L>(position), L::splat(reach), key(asker));
        let words = self.positions.chunks(ROWS_PER_WORD).zip(self.keys.chunks(ROWS_PER_WORD));
        for (positions, keys) in words {
            let mut near = Bits(0);
            for (row, (positions, keys)) in positions.iter().zip(keys).enumerate() {
                near.0 |= across::<L>(
                    #[inline(always)]
                    |at| {
                        let offset = minus(load(positions, at), position);
                        let other = unequal_bits(L::load(&keys[at..]), L::splat(own));
                        dot(offset, offset).less_equal_bits(reach) & other
                    },
                ) << (row * FAN);
            }
            let (keys, count) = (keys.as_flattened(), near.0.count_ones());
            found.extend((0..count).map(|_| index_of(keys[near.next().unwrap_or(0)])));
        }
    }
}
