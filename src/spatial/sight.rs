//! The nearest enemy inside a view cone.

use std::f32::consts::{PI, TAU};

use super::node::{Node, Row, across, load, point_at};
use super::points::Cluster;
use super::shadow::{Face, Shadow};
use super::shapes::{corner_along, dot, gap_squared, minus, splat, unequal_bits};
use super::walk::{Descent, Probe, Rank, least};
use super::{Bvh, Mask, PointIndex, Ray, SpatialError, direction_and_length, is_finite};
use crate::math::{Aabb, Vec3};
use crate::rows::Bits;
use crate::simd::{BLOCK, Kernel, Lanes, Portable};
use crate::{Executor, Handle, LengthError};

const ASKERS_WORTH_A_THREAD: usize = 4 * BLOCK;
/// Less than any cosine, however it is rounded.
const ALL_AROUND: f32 = -2.0;

/// Who looks for enemies, and what they can see.
#[derive(Clone, Copy, Debug)]
pub struct Sight<'a, P = Vec3> {
    range: f32,
    facings: Option<&'a [P]>,
    field_of_view: f32,
    askers: Mask<'a>,
    obstacles: Option<&'a Bvh>,
    /// Pairs of teams that are no enemies, sorted, each both ways round.
    peace: &'a [[u16; 2]],
}

impl Sight<'_> {
    /// Everyone looks all around, up to `range`, which may be infinite.
    pub fn within(range: f32) -> Self {
        Self {
            range,
            facings: None,
            field_of_view: TAU,
            askers: Mask::default(),
            obstacles: None,
            peace: &[],
        }
    }
}

impl<'a, P> Sight<'a, P> {
    /// Each point sees a cone about its facing, `field_of_view` radians from edge to edge. A
    /// facing may have any length. One that is zero sees all around, and one that is not finite
    /// sees nothing.
    #[must_use]
    pub fn with_cone<F: Copy + Into<Vec3>>(
        self,
        facings: &'a [F],
        field_of_view: f32,
    ) -> Sight<'a, F> {
        let Self { range, askers, obstacles, peace, .. } = self;
        Sight { range, facings: Some(facings), field_of_view, askers, obstacles, peace }
    }

    /// Only the points whose bit is set look. The others' outputs stay as they are.
    #[must_use]
    pub fn with_askers(self, askers: &'a [u64]) -> Self {
        Self { askers: Mask(Some(askers)), ..self }
    }

    /// An enemy is not seen if [`Ray::between`] the asker and it hits one of these boxes.
    #[must_use]
    pub fn with_obstacles(self, obstacles: &'a Bvh) -> Self {
        Self { obstacles: Some(obstacles), ..self }
    }

    pub(crate) fn with_peace(self, peace: &'a [[u16; 2]]) -> Self {
        Self { peace, ..self }
    }
}

/// The columns that [`PointIndex::nearest_enemies`] writes, each as long as the positions were.
/// The default has none.
#[derive(Debug, Default)]
pub struct Sightings<'a> {
    seen: Option<&'a mut [bool]>,
    distances: Option<&'a mut [f32]>,
    indices: Option<&'a mut [Option<u32>]>,
    targets: Option<&'a mut [Handle]>,
    handles: &'a [Handle],
}

impl<'a> Sightings<'a> {
    /// Gets whether an enemy is seen.
    #[must_use]
    pub fn with_seen(self, seen: &'a mut [bool]) -> Self {
        Self { seen: Some(seen), ..self }
    }

    /// Gets its distance, or infinity.
    #[must_use]
    pub fn with_distances(self, distances: &'a mut [f32]) -> Self {
        Self { distances: Some(distances), ..self }
    }

    /// Gets its index.
    #[must_use]
    pub fn with_indices(self, indices: &'a mut [Option<u32>]) -> Self {
        Self { indices: Some(indices), ..self }
    }

    /// `targets` gets its entry in `handles`, or [`Handle::NONE`].
    #[must_use]
    pub fn with_targets(self, targets: &'a mut [Handle], handles: &'a [Handle]) -> Self {
        Self { targets: Some(targets), handles, ..self }
    }

    fn check(&self, rows: usize) -> Result<(), LengthError> {
        let lengths = [
            ("seen", self.seen.as_deref().map(<[_]>::len)),
            ("distances", self.distances.as_deref().map(<[_]>::len)),
            ("indices", self.indices.as_deref().map(<[_]>::len)),
            ("targets", self.targets.as_deref().map(<[_]>::len)),
            ("handles", self.targets.is_some().then_some(self.handles.len())),
        ];
        let check =
            |(name, len): (_, Option<_>)| LengthError::exactly(name, rows, len.unwrap_or(rows));
        lengths.into_iter().try_for_each(check)
    }

    /// Cuts off the first rows.
    fn take(&mut self, rows: usize) -> Self {
        Self {
            seen: self.seen.as_mut().and_then(|column| column.split_off_mut(..rows)),
            distances: self.distances.as_mut().and_then(|column| column.split_off_mut(..rows)),
            indices: self.indices.as_mut().and_then(|column| column.split_off_mut(..rows)),
            targets: self.targets.as_mut().and_then(|column| column.split_off_mut(..rows)),
            handles: self.handles,
        }
    }

    #[inline(always)]
    fn write(&mut self, row: usize, enemy: Option<Rank>) {
        if let Some(seen) = &mut self.seen {
            seen[row] = enemy.is_some();
        }
        if let Some(distances) = &mut self.distances {
            distances[row] = enemy.map_or(f32::INFINITY, |enemy| enemy.distance().sqrt());
        }
        if let Some(indices) = &mut self.indices {
            indices[row] = enemy.map(Rank::index);
        }
        if let Some(targets) = &mut self.targets {
            targets[row] = enemy.map_or(Handle::NONE, |enemy| self.handles[enemy.index() as usize]);
        }
    }
}

impl PointIndex {
    /// Finds, for each asker, the nearest point of another team that it sees, and of equally near
    /// ones the lowest index. An asker that is not in the index sees nothing. An error writes
    /// nothing.
    ///
    /// # Errors
    /// The range or the cone is not valid, or a buffer has the wrong length.
    pub fn nearest_enemies<P: Copy + Into<Vec3> + Sync>(
        &self,
        sight: Sight<P>,
        mut out: Sightings,
        executor: &Executor,
    ) -> Result<(), SpatialError> {
        let rows = self.row_count();
        let lens = sight.lens()?;
        LengthError::exactly("facings", rows, sight.facings.map_or(rows, <[P]>::len))?;
        sight.askers.check("askers", rows)?;
        out.check(rows)?;

        let words = (0..rows.div_ceil(BLOCK)).map(|block| sight.askers.word(block));
        let askers: usize = words.map(|word| word.count_ones() as usize).sum();
        let size = executor.task_size(rows, ASKERS_WORTH_A_THREAD * (rows / askers.max(1)).max(1));
        let tasks = (0..rows).step_by(size).map(|first| {
            let end = rows.min(first + size);
            Look { index: self, sight, lens, first, end, out: out.take(end - first) }
        });
        executor.for_each(tasks, |look| executor.run(look));
        Ok(())
    }
}

/// The search for the askers from `first`, which starts a block, up to `end`.
struct Look<'a, 'out, P> {
    index: &'a PointIndex,
    sight: Sight<'a, P>,
    lens: Lens<'a>,
    first: usize,
    end: usize,
    out: Sightings<'out>,
}

impl<P: Copy + Into<Vec3>> Kernel for Look<'_, '_, P> {
    type Output = ();

    #[inline(always)]
    fn run<L: Lanes>(self) {
        let Self { index, sight, lens, first, end, mut out } = self;
        // Neighbouring rows tend to stand behind one wall, so the latest face is tried first.
        let (mut descent, mut face) = (Descent::default(), None);
        for block in (first..end).step_by(BLOCK) {
            let askers = sight.askers.word(block / BLOCK) & !0 >> (BLOCK - BLOCK.min(end - block));
            for row in Bits(askers).map(|bit| block + bit) {
                let facing = sight.facings.map_or(Vec3::zero(), |facings| facings[row].into());
                let team = index.teams.get(row).copied();
                let mut eye = Eye::new(&lens, row as u32, (index.positions[row], facing), team);
                if is_finite(eye.position) && is_finite(facing) {
                    face.into_iter().for_each(|face| eye.add_shadow(face));
                    descent.search::<L, _>(&index.tree, &mut eye);
                    face = eye.face.or(face.filter(|_| eye.best.found().is_none()));
                }
                out.write(row - first, eye.best.found());
            }
        }
    }
}

/// Differs from the team of every point and every group.
const NO_TEAM: f32 = -2.0;

const MOST_SHADOWS: usize = 4;

/// How all the askers of a search see.
#[derive(Clone, Copy)]
pub(super) struct Lens<'a> {
    /// The square of the range.
    pub reach: f32,
    /// Of the angle from a facing to the cone's edge.
    pub cosine: f32,
    pub obstacles: Option<&'a Bvh>,
    pub peace: &'a [[u16; 2]],
}

impl<'a, P> Sight<'a, P> {
    pub(super) fn lens(&self) -> Result<Lens<'a>, SpatialError> {
        let reach = super::reach("range", self.range)?;
        let half_angle = SpatialError::check_size("field_of_view", self.field_of_view)? / 2.0;
        let cosine = if half_angle < PI { libm::cosf(half_angle) } else { ALL_AROUND };
        Ok(Lens { reach, cosine, obstacles: self.obstacles, peace: self.peace })
    }
}

impl<'a> Lens<'a> {
    /// A team, with each that is no enemy of it.
    #[inline(always)]
    pub fn friends(&self, team: Option<u16>) -> &'a [[u16; 2]] {
        let friends = &self.peace[self.peace.partition_point(|pair| Some(pair[0]) < team)..];
        &friends[..friends.partition_point(|pair| Some(pair[0]) == team)]
    }
}

/// One asker's search. Ranks hold the squares of distances.
pub(super) struct Eye<'a> {
    asker: u32,
    position: Vec3,
    team: f32,
    /// Its team, with each that is no enemy of that.
    friends: &'a [[u16; 2]],
    facing: Vec3,
    /// Of the angle from the facing to the cone's edge.
    cosine: f32,
    obstacles: Option<&'a Bvh>,
    /// The latest place that proved to be behind an obstacle. A whole team may stand on it.
    hidden: Option<Vec3>,
    /// The latest that has blocked a ray of its own.
    pub face: Option<Face>,
    /// Of the latest faces, as a ring.
    shadows: [Shadow; MOST_SHADOWS],
    shadow_count: usize,
    pub best: Rank,
}

impl<'a> Eye<'a> {
    #[inline(always)]
    pub fn new(
        lens: &Lens<'a>,
        asker: u32,
        (position, facing): (Vec3, Vec3),
        team: Option<u16>,
    ) -> Self {
        let all_around = facing == Vec3::zero();
        Self {
            asker,
            position,
            team: team.map_or(NO_TEAM, f32::from),
            friends: lens.friends(team),
            facing: if all_around { facing } else { direction_and_length(facing).0 },
            cosine: if all_around { ALL_AROUND } else { lens.cosine },
            obstacles: lens.obstacles,
            hidden: None,
            face: None,
            shadows: Default::default(),
            shadow_count: 0,
            best: Rank::beyond(lens.reach),
        }
    }

    /// The squares of the distances to some points, and those that would be better than the best but for
    /// obstacles.
    #[inline(always)]
    pub fn candidates<L: Lanes>(&self, points: [L; 3], teams: L) -> (L, u64) {
        let offset = minus::<L>(points, splat(self.position));
        let squared = dot(offset, offset);
        let mut lanes =
            squared.less_equal_bits(L::splat(self.best.distance())) & self.enemies(teams);
        if self.cosine != ALL_AROUND {
            lanes &= (L::splat(self.cosine) * squared.sqrt())
                .less_equal_bits(dot(offset, splat(self.facing)));
        }
        (squared, lanes)
    }

    #[inline(always)]
    fn enemies<L: Lanes>(&self, teams: L) -> u64 {
        let mut enemies = unequal_bits(teams, L::splat(self.team));
        for &[_, friend] in self.friends {
            enemies &= unequal_bits(teams, L::splat(friend.into()));
        }
        enemies
    }

    #[inline(always)]
    pub fn add_shadow(&mut self, face: Face) {
        if let Some(shadow) = Shadow::new(face, self.position) {
            self.shadows[self.shadow_count % MOST_SHADOWS] = shadow;
            self.shadow_count += 1;
        }
    }

    /// Takes a candidate that is better than the best, if it can be seen. It says whether that has taught
    /// it a new shadow.
    #[inline(always)]
    pub fn consider<L: Lanes>(&mut self, rank: Rank, place: Vec3) -> bool {
        if rank.index() == self.asker || self.hidden == Some(place) {
            return false;
        }
        let blocker = match self.obstacles {
            Some(boxes) => boxes.blocker::<L>(&Ray::between(self.position, place)),
            None => None,
        };
        let Some(obstacle) = blocker else {
            self.best = rank;
            return false;
        };
        self.hidden = Some(place);
        let Some(face) = Face::entered(obstacle, self.position, place) else {
            // Every ray from within an obstacle meets it.
            self.best = Rank::beyond(0.0);
            return false;
        };
        let is_new = self.face.replace(face) != Some(face);
        if is_new {
            self.add_shadow(face);
        }
        is_new
    }

    /// The boxes that are known to be behind an obstacle.
    #[inline(always)]
    pub fn in_shadow<L: Lanes>(&self, min: [L; 3], max: [L; 3]) -> u64 {
        let mut hidden = 0;
        for shadow in &self.shadows[..self.shadow_count.min(MOST_SHADOWS)] {
            hidden |= shadow.hides(min, max);
        }
        hidden
    }

    #[inline(always)]
    fn points_in_shadow<L: Lanes>(&self, cluster: &Cluster) -> u64 {
        across::<L>(
            #[inline(always)]
            |at| self.in_shadow::<L>(load(&cluster.positions, at), load(&cluster.positions, at)),
        )
    }
}

impl Probe<Cluster> for Eye<'_> {
    #[inline(always)]
    fn bar(&self) -> Rank {
        self.best
    }

    #[inline(always)]
    fn measure<L: Lanes>(&self, node: &Node, distances: &mut Row) -> u64 {
        let (position, facing) = (splat::<L>(self.position), splat::<L>(self.facing));
        across::<L>(
            #[inline(always)]
            |at| {
                let (min, max) = (load(&node.min, at), load(&node.max, at));
                let mut squared =
                    gap_squared::<L>(Aabb::new(self.position, self.position), min, max);
                squared.store(&mut distances[at..]);
                // A point is in the cone if it is `cosine` times as far ahead as it is away. No
                // point of a box is further ahead than one corner, and the least that is asked of
                // any is asked of the nearest or, if the cone opens backwards, the furthest.
                if self.cosine < 0.0 {
                    let (mut far, behind) = (minus(max, position), minus(position, min));
                    for axis in 0..3 {
                        far[axis] = far[axis].greater(behind[axis]);
                    }
                    squared = dot(far, far);
                }
                let ahead = dot(minus(corner_along(facing, min, max), position), facing);
                let outside = ahead.less_bits(L::splat(self.cosine) * squared.sqrt());
                self.enemies(L::load(&node.teams[at..])) & !outside & !self.in_shadow(min, max)
            },
        )
    }

    #[inline(always)]
    fn skips(&self, node: &Node, lane: usize) -> bool {
        // Only a ray that was blocked can have taught it anything new.
        self.hidden.is_some_and(|place| {
            let (min, max) = (point_at(&node.min, lane), point_at(&node.max, lane));
            place == min && place == max || self.in_shadow::<Portable>(splat(min), splat(max)) != 0
        })
    }

    #[inline(always)]
    fn visit<L: Lanes>(&mut self, cluster: &Cluster) {
        let mut distances = Row::default();
        let mut lanes = across::<L>(
            #[inline(always)]
            |at| {
                let (squared, lanes) =
                    self.candidates(load(&cluster.positions, at), L::load(&cluster.teams[at..]));
                squared.store(&mut distances[at..]);
                lanes
            },
        );
        if self.shadow_count > 0 && lanes != 0 {
            lanes &= !self.points_in_shadow::<L>(cluster);
        }
        while let Some((rank, lane)) = least::<L>(lanes, &distances, &cluster.indices) {
            lanes ^= 1 << lane;
            if rank >= self.best {
                return;
            } else if self.consider::<L>(rank, point_at(&cluster.positions, lane)) {
                lanes &= !self.points_in_shadow::<L>(cluster);
            }
        }
    }
}
