//! Where regions meet.

use super::regions::{MOST_IN_TILE, anchor_offset};
use super::{Id, Mesh};
use crate::math::{Vec2, Vec3};
use crate::navigation::level::ground::Ground;
use crate::navigation::level::tile::{HEIGHT_STEPS, SIDE};

/// A straight border between two regions.
#[derive(Clone, Copy, Debug)]
pub(in crate::navigation) struct Portal {
    /// The one on its low side, and the one on its high side.
    pub regions: [Id; 2],
    /// 0 if it is crossed along X, and 1 along Z.
    pub axis: u8,
    /// Where it lies on that axis: half way between two rows of anchors.
    pub line: f32,
    /// Its first and last anchor on the other axis, and their heights.
    pub span: [f32; 2],
    pub heights: [f32; 2],
}

impl Portal {
    /// A place as its coordinates across and along the portal, or the reverse.
    #[inline(always)]
    pub fn swizzle(&self, place: Vec2) -> Vec2 {
        if self.axis == 0 { place } else { Vec2::new(place.y, place.x) }
    }

    /// A point from its coordinates across and along. It has the height of the nearer end.
    #[inline(always)]
    pub fn point(&self, across: f32, along: f32) -> Vec3 {
        let place = self.swizzle(Vec2::new(across, along));
        let end = usize::from(along + along > self.span[0] + self.span[1]);
        Vec3::new(place.x, self.heights[end], place.y)
    }

    #[inline(always)]
    pub fn middle(&self) -> Vec2 {
        self.swizzle(Vec2::new(self.line, 0.5 * (self.span[0] + self.span[1])))
    }

    /// Where the shortest way between two places that touches it does so, and whether that way is straight.
    #[inline(always)]
    pub fn crossing(&self, from: Vec2, to: Vec2) -> (Vec2, bool) {
        let (from, to) = (self.swizzle(from), self.swizzle(to));
        let (before, after) = (from.x - self.line, to.x - self.line);
        let part = before.abs() / (before.abs() + after.abs() + 1e-9);
        let along = from.y + (to.y - from.y) * part;
        let within = self.clamp(along);
        (self.swizzle(Vec2::new(self.line, within)), (within == along) & (before * after <= 0.0))
    }

    /// Searches take it to be whole cells wide, so that those of open ground leave no gaps.
    #[inline(always)]
    fn clamp(&self, along: f32) -> f32 {
        let (low, high) = (self.span[0] - 0.5, self.span[1] + 0.5);
        let along = if along < low { low } else { along };
        if along > high { high } else { along }
    }
}

/// A tile's cells with one more column and row, which are its neighbours'.
const WIDE: usize = SIDE + 1;

impl Mesh {
    /// Those within a tile, and on its high sides.
    pub(super) fn find_portals(&self, ground: &Ground, tile: usize) -> Vec<Portal> {
        let (corner, mut portals) = (ground.corner(tile), Vec::<Portal>::new());
        let (regions, offset) = (self.regions_of_cells(ground, tile), anchor_offset(self.size));
        for ((layer, own), axis) in
            ground.tiles[tile].layers.iter().zip(&regions).flat_map(|it| [(it, 0), (it, 1)])
        {
            for (across, along) in (0..SIDE).flat_map(|a| (0..SIDE).map(move |b| (a, b))) {
                let cell =
                    |across: usize| if axis == 0 { [across, along] } else { [along, across] };
                let ([x, z], [next_x, next_z]) = (cell(across), cell(across + 1));
                let Some(from) =
                    own[z * WIDE + x].filter(|&it| own[next_z * WIDE + next_x] != Some(it))
                else {
                    continue;
                };
                let next = [corner[0] + next_x as i32, corner[1] + next_z as i32];
                let height = layer.height(z * SIDE + x);
                let joined = ground.joined(next, height);
                let Some(to) = joined.and_then(|it| regions.get(it.0)?[next_z * WIDE + next_x])
                else {
                    continue;
                };
                let line = (corner[axis] + across as i32) as f32 + offset + 0.5;
                let at = (corner[1 - axis] + along as i32) as f32 + offset;
                let (regions, axis, height) =
                    ([from, to], axis as u8, height as f32 / HEIGHT_STEPS);
                let is_full = portals.len() == MOST_IN_TILE;
                match portals.last_mut() {
                    Some(last)
                        if (last.regions, last.axis, last.line, last.span[1] + 1.0)
                            == (regions, axis, line, at) =>
                    {
                        (last.span[1], last.heights[1]) = (at, height);
                    }
                    _ if is_full => {}
                    _ => portals.push(Portal {
                        regions,
                        axis,
                        line,
                        span: [at; 2],
                        heights: [height; 2],
                    }),
                }
            }
        }
        portals.shrink_to_fit();
        portals
    }

    /// For each layer, the region of each cell.
    fn regions_of_cells(&self, ground: &Ground, tile: usize) -> Vec<[Option<Id>; WIDE * WIDE]> {
        let ([left, near], mut layers) = (ground.corner(tile), Vec::new());
        for [dx, dz] in [[0, 0], [SIDE, 0], [0, SIDE]] {
            let Some((other, _)) = ground.place([left + dx as i32, near + dz as i32]) else {
                continue;
            };
            let count = layers.len().max(ground.tiles[other].layers.len());
            layers.resize(count, [None; WIDE * WIDE]);
            for slab in &self.tiles[other].slabs {
                let within = |axis: usize, by: usize| {
                    by + usize::from(slab.low[axis])
                        ..WIDE.min(by + usize::from(slab.high[axis]) + 1)
                };
                for (z, x) in within(1, dz).flat_map(|z| within(0, dx).map(move |x| (z, x))) {
                    layers[usize::from(slab.layer)][z * WIDE + x] =
                        Some(Id::new(other, slab.region.into()));
                }
            }
        }
        layers
    }

    /// For each region of a tile where its portals start in a list, and that list.
    pub(super) fn list_portals(&self, ground: &Ground, tile: usize) -> (Vec<u32>, Vec<Id>) {
        let ([left, near], side) = (ground.corner(tile), SIDE as i32);
        let owners = [[left, near], [left - side, near], [left, near - side]];
        let mut pairs = Vec::new();
        for (owner, _) in owners.into_iter().filter_map(|cell| ground.place(cell)) {
            for (index, portal) in self.tiles[owner].portals.iter().enumerate() {
                let own = portal.regions.into_iter().filter(|region| region.tile() == tile);
                pairs.extend(own.map(|region| (region.index(), Id::new(owner, index))));
            }
        }
        pairs.sort_unstable();
        let count = self.tiles[tile].costs.len();
        let starts = (0..=count).map(|region| pairs.partition_point(|it| it.0 < region) as u32);
        (starts.collect(), pairs.iter().map(|it| it.1).collect())
    }
}
