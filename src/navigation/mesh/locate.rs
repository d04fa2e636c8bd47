//! Finding points in a mesh.

use super::regions::{Slab, anchor_offset};
use super::{Id, Mesh};
use crate::math::{Random, Vec2, Vec3};
use crate::navigation::flat::{distance, flat, floor, length, raised};
use crate::navigation::level::ground::Ground;
use crate::navigation::level::tile::{HEIGHT_STEPS, SIDE};

/// A walkable point in grid space, at the height of its cell, and the region that routes start from there.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(in crate::navigation) struct Spot {
    pub point: Vec3,
    pub region: Id,
}

impl Mesh {
    /// A slab's lowest and highest anchor.
    fn bounds(&self, corner: [i32; 2], slab: &Slab) -> [Vec2; 2] {
        let first = Vec2::from(corner.map(|at| at as f32 + anchor_offset(self.size)));
        let anchor = |[x, z]: [u8; 2]| first + Vec2::new(x.into(), z.into());
        [anchor(slab.low), anchor(slab.high)]
    }

    /// The height of a slab at the anchor that is nearest to a place.
    fn height(&self, ground: &Ground, (tile, slab): (usize, &Slab), place: Vec2) -> f32 {
        let corner = ground.corner(tile);
        let cell = |axis: usize| {
            let own = floor(place[axis] - corner[axis] as f32 - anchor_offset(self.size) + 0.5);
            own.clamp(slab.low[axis].into(), slab.high[axis].into()) as usize
        };
        let layer = &ground.tiles[tile].layers[usize::from(slab.layer)];
        layer.height(cell(1) * SIDE + cell(0)) as f32 / HEIGHT_STEPS
    }

    /// The nearest of the regions' points within `range` seen from above, of those that are `wanted`.
    fn nearest(
        &self,
        ground: &Ground,
        (point, slack): (Vec3, f32),
        (range, rise): (f32, f32),
        wanted: impl Fn(Vec3) -> bool,
    ) -> Option<Spot> {
        let (at, mut least, mut best) = (flat(point), f32::INFINITY, None);
        let reach = Vec2::broadcast(range + 1.5);
        for tile in ground.tiles_in(at - reach, at + reach) {
            let corner = ground.corner(tile);
            let [x, z] = [0, 1].map(|axis| floor(at[axis]) - corner[axis]);
            let mut cells = floor(range.min(1e6)) + 2;
            for slab in &self.tiles[tile].slabs {
                let beyond = |own: i32, axis: usize| {
                    (i32::from(slab.low[axis]) - own).max(own - i32::from(slab.high[axis]))
                };
                if beyond(x, 0).max(beyond(z, 1)) > cells {
                    continue;
                }
                let ([low, high], slack) = (self.bounds(corner, slab), Vec2::broadcast(slack));
                let place = at.clamped(low - slack, high + slack);
                if length(place - at) > range.min(least) {
                    continue;
                }
                let found = raised(place, self.height(ground, (tile, slab), place));
                let own = distance(found, point);
                if own < least && (found.y - point.y).abs() <= rise && wanted(found) {
                    let region = Id::new(tile, slab.region.into());
                    (least, best) = (own, Some(Spot { point: found, region }));
                    cells = cells.min(floor(least.min(1e6)) + 2);
                }
            }
        }
        best
    }

    /// The nearest spot for a disc of this mesh's size, within `snap` seen from above.
    pub fn locate(&self, ground: &Ground, point: Vec3, radius: f32, snap: f32) -> Option<Spot> {
        let slack = (0.5 * f32::from(self.size) - radius).clamp(0.0, 0.5);
        // Whoever stands on a floor stays on its own side of every wall.
        let beside = |on_floor: Vec3| {
            let is_seen = |found: Vec3| {
                length(flat(found - on_floor)) < 0.1 * radius
                    || ground.line_to(on_floor, found, 0.0, &mut 0).is_some()
            };
            let near = (2.0 * radius + 1.0, 0.5 * ground.headroom);
            let spot = self.nearest(ground, (on_floor, slack), near, is_seen)?;
            let point = if ground.is_clear(on_floor, radius) { on_floor } else { spot.point };
            Some(Spot { point, ..spot })
        };
        let on_floor = ground.floor_at(point).map(|(y, _)| Vec3 { y, ..point });
        let is_near = |on_floor: &Vec3| (on_floor.y - point.y).abs() < 0.5 * ground.headroom;
        on_floor.filter(is_near).and_then(beside).or_else(|| {
            // One whom an obstacle has covered stays on its own side too.
            let is_covered = ground.has_floor_between(point, point);
            let (from, reach) = ((point, slack), (snap, 4.0 * snap));
            let joined =
                || self.nearest(ground, from, reach, |it| ground.has_floor_between(point, it));
            let found = is_covered.then(joined).flatten();
            let found = found.or_else(|| self.nearest(ground, from, reach, |_| true))?;
            // Between two slabs there is room too.
            let below = ground.step_to(Vec3 { y: found.point.y, ..point });
            let own = below.filter(|_| length(flat(found.point - point)) < 1.0);
            own.and_then(|y| beside(Vec3 { y, ..point })).or(Some(found))
        })
    }

    /// The nearest point of a spot's own region. A spot may lie between two regions, from where not all of either is in sight.
    pub fn inside(&self, ground: &Ground, spot: &Spot, slack: f32) -> Vec3 {
        let (tile, at, slack) = (spot.region.tile(), flat(spot.point), Vec2::broadcast(slack));
        let own = |slab: &&Slab| usize::from(slab.region) == spot.region.index();
        let places = self.tiles[tile].slabs.iter().filter(own).map(|slab| {
            let [low, high] = self.bounds(ground.corner(tile), slab);
            at.clamped(low - slack, high + slack)
        });
        let nearest = places.min_by(|a, b| length(*a - at).total_cmp(&length(*b - at)));
        raised(nearest.unwrap_or(at), spot.point.y)
    }

    /// A point of the regions that are joined to one, in the square that reaches `range` from a place. It may be
    /// up to half a cell too near to a wall.
    pub fn random_point(
        &self,
        ground: &Ground,
        (center, range): (Vec2, f32),
        joined_to: Id,
        random: &mut Random,
    ) -> Option<Vec3> {
        let (reach, half) = (Vec2::broadcast(range), Vec2::broadcast(0.5));
        let (mut total, mut chosen) = (0.0, None);
        for tile in ground.tiles_in(center - reach - half, center + reach) {
            for slab in &self.tiles[tile].slabs {
                let [low, high] = self.bounds(ground.corner(tile), slab);
                let low = (low - half).max_by_component(center - reach);
                let size = (high + half).min_by_component(center + reach) - low;
                let region = Id::new(tile, slab.region.into());
                if size.x > 0.0 && size.y > 0.0 && self.are_joined(region, joined_to) {
                    let area = f64::from(size.x * size.y);
                    total += area;
                    if random.fraction() * total < area {
                        chosen = Some(((tile, slab), low, size));
                    }
                }
            }
        }
        let (slab, low, size) = chosen?;
        let place = low + Vec2::new(random.real(0.0, size.x), random.real(0.0, size.y));
        Some(raised(place, self.height(ground, slab, place)))
    }
}
