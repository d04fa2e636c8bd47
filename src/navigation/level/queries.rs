//! What a host may ask of a level.

use super::Level;
use super::changes::LinkId;
use super::sweep::PASSING;
use crate::math::{Random, Vec3};
use crate::navigation::flat::{distance, flat, is_finite, length};
use crate::navigation::mesh::Spot;
use crate::navigation::route::{Scratch, Target};
use crate::simd::StandardFloats;

/// A way through a level. Between its points it is straight from above, and follows the floor.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Path {
    points: Vec<Vec3>,
    links: Vec<(usize, LinkId)>,
}

impl Path {
    /// The start, the corners and the end.
    pub fn points(&self) -> &[Vec3] {
        &self.points
    }

    /// Each link that it crosses, with the index of the point at which that starts.
    pub fn links(&self) -> &[(usize, LinkId)] {
        &self.links
    }

    /// The sum of the distances between its points.
    pub fn length(&self) -> f32 {
        self.points.windows(2).map(|pair| distance(pair[0], pair[1])).sum()
    }
}

/// Queries, for a mover of some radius. Any number of threads may ask at once. A point that is not walkable
/// stands for [the nearest](Level::nearest) that is.
impl Level {
    /// The nearest point at which it can stand, if there is one within the
    /// [snap distance](super::LevelOptions::with_snap).
    pub fn nearest(&self, point: Vec3, radius: f32) -> Option<Vec3> {
        let _floats = StandardFloats::enter();
        Some(self.in_world(&self.spot(point, self.radius_in_cells(radius))?, point))
    }

    /// Whether it can get from one point to another.
    pub fn is_reachable(&self, from: Vec3, to: Vec3, radius: f32) -> bool {
        let (_floats, own) = (StandardFloats::enter(), self.radius_in_cells(radius));
        let Some((start, goal)) = self.spot(from, own).zip(self.spot(to, own)) else {
            return false;
        };
        let mesh = self.mesh(Self::size_of(own));
        match mesh.are_joined(start.region, goal.region) {
            true => !mesh.has_one_way_links() || self.path(from, to, radius).is_some(),
            false => self.is_direct(&start, &goal, own, &mut 0),
        }
    }

    /// A short and cheap way between two points, if there is any. It is searched for at once, with no budget.
    pub fn path(&self, from: Vec3, to: Vec3, radius: f32) -> Option<Path> {
        let (_floats, radius) = (StandardFloats::enter(), self.radius_in_cells(radius));
        let (start, goal) = (self.spot(from, radius)?, self.spot(to, radius)?);
        let mut path = Path { points: vec![self.in_world(&start, from)], links: Vec::new() };
        if !self.is_direct(&start, &goal, radius, &mut 0) {
            self.scratch.with(|Scratch { search, tracer }| {
                let target = Target { size: Self::size_of(radius), goal, start: Some(start) };
                search.advance(self, &target, u32::MAX);
                tracer.trace(self, search, [start, goal], radius, usize::MAX, &mut 0)?;
                for corner in &tracer.corners {
                    path.links.extend(corner.link.map(|link| (path.points.len(), link)));
                    path.points.push(self.ground.to_world(corner.point));
                }
                Some(())
            })?;
        }
        path.points.push(self.in_world(&goal, to));
        Some(path)
    }

    /// Whether it can walk straight from one point to the other. Both must be on the floor, within half the
    /// height. With a radius of 0 it is a line of sight along the ground.
    pub fn is_clear_line(&self, from: Vec3, to: Vec3, radius: f32) -> bool {
        let (_floats, ground) = (StandardFloats::enter(), &self.ground);
        let radius = if radius > self.inset { self.radius_in_cells(radius) * PASSING } else { 0.0 };
        let (from, to) = (ground.to_grid(from), ground.to_grid(to));
        ground.floor_at(from).is_some_and(|it| (it.0 - from.y).abs() < 0.5 * ground.headroom)
            && ground.line_to(from, to, radius, &mut 0).is_some()
    }

    /// A point that is joined to `center`, and within `range` of it seen from above. All are about as likely.
    /// The range may be infinite; the time follows the area that it covers.
    pub fn random_point(
        &self,
        center: Vec3,
        range: f32,
        radius: f32,
        random: &mut Random,
    ) -> Option<Vec3> {
        const TRIES: usize = 16;
        let (_floats, own) = (StandardFloats::enter(), self.radius_in_cells(radius));
        let (start, mesh) = (self.spot(center, own)?, self.mesh(Self::size_of(own)));
        let (middle, range) = (flat(self.ground.to_grid(center)), range * self.ground.per_unit);
        let mut tries = (0..TRIES).map_while(|_| {
            mesh.random_point(&self.ground, (middle, range.min(1e9)), start.region, random)
        });
        let drawn = tries.find_map(|point| {
            let spot = mesh.locate(&self.ground, point, own, 2.0)?;
            (length(flat(spot.point) - middle) <= range).then_some(spot)
        });
        let spot = drawn.or((length(flat(start.point) - middle) <= range).then_some(start))?;
        Some(self.in_world(&spot, center)).filter(|_| range >= 0.0)
    }

    /// The nearest walkable point to one of the world. `radius` is in cells.
    pub(in crate::navigation) fn spot(&self, point: Vec3, radius: f32) -> Option<Spot> {
        let point = Some(self.ground.to_grid(point)).filter(|&point| is_finite(point))?;
        self.mesh(Self::size_of(radius)).locate(&self.ground, point, radius, self.snap)
    }

    /// Where a spot is in the world. If it was found at `asked` itself, that place is kept bit for bit.
    pub(in crate::navigation) fn in_world(&self, spot: &Spot, asked: Vec3) -> Vec3 {
        let height = self.ground.patch(spot.point).height(flat(spot.point));
        let found = self.ground.to_world(Vec3 { y: height, ..spot.point });
        let is_same = flat(self.ground.to_grid(asked)) == flat(spot.point);
        if is_same { Vec3 { y: found.y, ..asked } } else { found }
    }

    /// Whether the straight way is clear, and no other can be cheaper.
    pub(in crate::navigation) fn is_direct(
        &self,
        from: &Spot,
        to: &Spot,
        radius: f32,
        work: &mut u32,
    ) -> bool {
        let ground = &self.ground;
        ground.line_to(from.point, to.point, radius * PASSING, work) == Some(ground.costs[0])
    }
}
