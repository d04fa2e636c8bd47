//! Neighbors within a radius.
//!
//! The askers of a cluster share one walk of the tree, which collects the points near any of
//! them. Each then picks its own from that short list.

use super::neighbors::Task;
use super::node::{FAN, across, load, point_at};
use super::points::Cluster;
use super::shapes::{Shape, Surroundings, dot, minus, splat};
use super::walk::any_leaf;
use super::{Neighbors, PointIndex, Search, SpatialError, axes};
use crate::Executor;
use crate::math::{Aabb, Vec3};
use crate::rows::Bits;
use crate::simd::{Kernel, Lanes};

/// Candidates whose results fit one mask.
const WORD: usize = 64;

impl PointIndex {
    /// Lists, for each asker, the other points within the radius, in order of index.
    ///
    /// # Errors
    /// The radius is negative or NaN, the mask is too short, or the lists would pass their limit.
    pub fn neighbors(
        &self,
        search: Search,
        out: &mut Neighbors,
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
            let (first_list, mut picked) = (sheet.lists.len(), 0);
            for lane in askers {
                let (asker, position) = (cluster.indices[lane], point_at(&cluster.positions, lane));
                let end = sheet.candidates.pick::<L>(asker, position, task.reach, picked);
                sheet.lists.push((asker, (end - picked) as u32));
                picked = end;
            }
            let start = sheet.found.len();
            sheet.found.resize(start + picked, 0);
            let (mut keys, mut found) = (&sheet.candidates.picked[..], &mut sheet.found[start..]);
            for &(_, len) in &sheet.lists[first_list..] {
                let len = len as usize;
                sort::<L>(keys, &mut found[..len]);
                (keys, found) = (&keys[len..], &mut found[len..]);
            }
            if !task.report(false) {
                return;
            }
        }
        task.report(true);
    }
}

/// The points near a cluster. The vectors only grow, and have room to spare after what is in use.
#[derive(Clone, Debug, Default)]
pub(super) struct Candidates {
    count: usize,
    /// Each one's x, y, z and key.
    columns: [Vec<f32>; 4],
    /// The keys of one asker's neighbours after another's.
    picked: Vec<f32>,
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

/// The `len` values from `start` on, growing to hold them.
#[inline(always)]
fn room(values: &mut Vec<f32>, start: usize, len: usize) -> &mut [f32] {
    if values.len() < start + len {
        values.resize(2 * (start + len), 0.0);
    }
    &mut values[start..][..len]
}

impl Candidates {
    #[inline(always)]
    fn collect<L: Lanes>(&mut self, index: &PointIndex, near: &Surroundings) {
        let (mut count, [x, y, z, keys]) = (0, &mut self.columns);
        any_leaf::<L, _>(
            &index.tree,
            near,
            #[inline(always)]
            |Cluster { positions, indices, .. }| {
                let lanes = across::<L>(
                    #[inline(always)]
                    |at| near.touches::<L>(load(positions, at), load(positions, at)),
                );
                let (x, y, z) = (room(x, count, FAN), room(y, count, FAN), room(z, count, FAN));
                let keys = room(keys, count, FAN);
                for (at, lane) in Bits(lanes).enumerate() {
                    let (at, lane) = (at % FAN, lane % FAN);
                    [x[at], y[at], z[at]] = axes(point_at(positions, lane));
                    keys[at] = key(indices[lane]);
                }
                count += lanes.count_ones() as usize;
                false
            },
        );
        for column in &mut self.columns {
            room(column, count, WORD)[..FAN].fill(f32::NAN);
        }
        self.count = count;
    }

    /// Writes from `picked[end]` on those within reach of an asker, and returns the new end.
    #[inline(always)]
    fn pick<L: Lanes>(&mut self, asker: u32, position: Vec3, reach: f32, mut end: usize) -> usize {
        let (position, reach, own) = (splat::<L>(position), L::splat(reach), key(asker).to_bits());
        let [x, y, z, keys] = &self.columns;
        for first in (0..self.count).step_by(WORD) {
            let (x, y, z) = (&x[first..][..WORD], &y[first..][..WORD], &z[first..][..WORD]);
            let mut near = 0;
            for row in (0..WORD).step_by(FAN) {
                if first + row >= self.count {
                    break;
                }
                near |= across::<L>(
                    #[inline(always)]
                    |at| {
                        let at = row + at;
                        let others = [L::load(&x[at..]), L::load(&y[at..]), L::load(&z[at..])];
                        let offset = minus(others, position);
                        dot(offset, offset).less_equal_bits(reach)
                    },
                ) << row;
            }
            let keys = &keys[first..][..WORD];
            let (picked, mut count) = (room(&mut self.picked, end, WORD + FAN), 0);
            for at in Bits(near) {
                picked[count % WORD] = keys[at % WORD];
                count += usize::from(keys[at % WORD].to_bits() != own);
            }
            end += count;
        }
        end
    }
}

/// Fills `sorted` with the indices of as many `keys`, after which there must be [`FAN`] to spare.
///
/// A short list is sorted by counting the keys less than each, with no branch to mispredict.
#[inline(always)]
fn sort<L: Lanes>(keys: &[f32], sorted: &mut [u32]) {
    let len = sorted.len();
    if len <= FAN {
        count_into::<L, 1>(keys, sorted);
    } else if len <= 2 * FAN {
        count_into::<L, 2>(keys, sorted);
    } else {
        sorted.iter_mut().zip(keys).for_each(|(slot, &key)| *slot = index_of(key));
        sorted.sort_unstable();
    }
}

#[inline(always)]
fn count_into<L: Lanes, const ROWS: usize>(keys: &[f32], sorted: &mut [u32]) {
    let (keys, used) = (&keys[..ROWS * FAN], (1 << sorted.len()) - 1);
    for &key in &keys[..sorted.len()] {
        let mut lesser = 0u64;
        for vector in 0..ROWS * FAN / L::WIDTH {
            let at = vector * L::WIDTH;
            lesser |= L::load(&keys[at..]).less_bits(L::splat(key)) << at;
        }
        sorted[(lesser & used).count_ones() as usize] = index_of(key);
    }
}
