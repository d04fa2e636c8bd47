//! The index of points, and how it is built.

use super::node::{FAN, Row, Summary};
use super::tree::Tree;
use super::{Mask, SpatialError, axes, is_finite};
use crate::heap::flat;
use crate::math::{Aabb, Vec3};
use crate::{Executor, LengthError};

/// What a [`PointIndex`] is built from. A point's index is its place in these slices.
#[derive(Clone, Copy, Debug)]
pub struct Points<'a, P> {
    positions: &'a [P],
    teams: Option<&'a [u16]>,
    alive: Mask<'a>,
    noticeable: Mask<'a>,
}

impl<'a, P: Copy + Into<Vec3>> Points<'a, P> {
    /// Positions as `Vec3` or `[f32; 3]`, or as `Vec2`, which lie at z = 0.
    pub fn new(positions: &'a [P]) -> Self {
        Self { positions, teams: None, alive: Mask::default(), noticeable: Mask::default() }
    }

    /// Each point's team. By default every point is an enemy of all the others.
    #[must_use]
    pub fn with_teams(self, teams: &'a [u16]) -> Self {
        Self { teams: Some(teams), ..self }
    }

    /// Leaves out the points whose bit is clear in a mask like [`Rows::alive_mask`].
    ///
    /// [`Rows::alive_mask`]: crate::Rows::alive_mask
    #[must_use]
    pub fn with_alive(self, alive: &'a [u64]) -> Self {
        Self { alive: Mask(Some(alive)), ..self }
    }

    /// Those whose bit is clear look for enemies, but nothing finds them. It has a bit for each.
    pub(crate) fn with_noticeable(self, noticeable: &'a [u64]) -> Self {
        Self { noticeable: Mask(Some(noticeable)), ..self }
    }
}

/// Up to [`FAN`] points that lie near each other.
#[derive(Clone, Debug, Default)]
#[repr(C, align(64))]
pub(super) struct Cluster {
    /// NaN in the lanes that are not used, so that those fail every test of distance.
    pub positions: [Row; 3],
    pub indices: [u32; FAN],
    pub teams: Row,
}

/// Finds neighbours among points that may all move every frame.
///
/// ```
/// use phalanx::Executor;
/// use phalanx::math::Vec3;
/// use phalanx::spatial::{Neighbors, PointIndex, Points, Search};
///
/// let executor = Executor::serial();
/// let positions = [0.0, 1.0, 9.0].map(|x| Vec3::new(x, 0.0, 0.0));
/// let mut index = PointIndex::new();
/// index.rebuild(Points::new(&positions), &executor)?;
///
/// let mut near = Neighbors::new();
/// index.neighbors(Search::within(2.0), &mut near, &executor)?;
/// assert_eq!(near.of(0), [1]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct PointIndex {
    pub(super) tree: Tree<Cluster>,
    /// By index; not finite for a point that is left out.
    pub(super) positions: Vec<Vec3>,
    /// By index, or empty.
    pub(super) teams: Vec<u16>,
    not_finite: Vec<u32>,
}

impl PointIndex {
    /// An index of no points.
    pub fn new() -> Self {
        Self::default()
    }

    /// Replaces all the points, reusing memory. Returns those that are alive but were left out
    /// because their position is not finite. An error changes nothing.
    ///
    /// # Errors
    /// There are too many, or their teams or mask have the wrong length.
    pub fn rebuild<P: Copy + Into<Vec3>>(
        &mut self,
        points: Points<P>,
        executor: &Executor,
    ) -> Result<&[u32], SpatialError> {
        let count = points.positions.len();
        SpatialError::check_count(count)?;
        points.alive.check("alive", count)?;
        LengthError::exactly("teams", count, points.teams.map_or(count, <[u16]>::len))?;

        self.teams.clear();
        self.teams.extend_from_slice(points.teams.unwrap_or_default());
        self.positions.clear();
        self.positions.extend(points.positions.iter().map(|&position| position.into()));
        self.not_finite.clear();
        for (index, position) in self.positions.iter_mut().enumerate() {
            if !points.alive.has(index) {
                position.x = f32::NAN;
            } else if !is_finite(*position) {
                self.not_finite.push(index as u32);
            }
        }
        self.index(points.noticeable, executor);
        Ok(&self.not_finite)
    }

    fn index(&mut self, noticeable: Mask<'_>, executor: &Executor) {
        let Self { tree, positions, teams, .. } = self;
        tree.arrange(
            (0..positions.len()).filter(|&at| is_finite(positions[at]) && noticeable.has(at)),
            positions,
        );
        tree.fit(executor, |cluster, members| {
            let mut whole = Summary::EMPTY;
            cluster.positions = [[f32::NAN; FAN]; 3];
            for (lane, &first) in (0..FAN).zip(members) {
                let position = positions[first as usize];
                let team = teams.get(first as usize).map_or(0.0, |&team| team.into());
                (0..3).for_each(|axis| cluster.positions[axis][lane] = axes(position)[axis]);
                (cluster.indices[lane], cluster.teams[lane]) = (first, team);
                whole.include(Summary { bounds: Aabb::new(position, position), first, team });
            }
            whole
        });
    }

    /// The bytes that it holds on the heap.
    pub fn heap_bytes(&self) -> usize {
        let Self { tree, positions, teams, not_finite } = self;
        tree.heap_bytes() + flat(positions) + flat(teams) + flat(not_finite)
    }

    /// How many points were given, with those that are left out: the length of every output.
    pub fn row_count(&self) -> usize {
        self.positions.len()
    }
}
