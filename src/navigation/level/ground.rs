//! The layered grid of floors.
//!
//! All of `level`, `mesh` and the searches work in *grid space*, whose unit is the side of a cell.

use std::ops::RangeInclusive;

use super::LevelOptions;
use super::tile::{HEIGHT_STEPS, SIDE, Tile};
use crate::heap::nested;
use crate::math::{Vec2, Vec3};
use crate::navigation::NavError;
use crate::navigation::flat::{ceil, flat, floor, length};
use crate::simd::lerp;

/// The most cells along a side, and the most tiles in all.
const MAX_SIDE: u64 = 1 << 16;
pub(in crate::navigation) const MAX_TILES: u64 = (1 << 17) - 1;

/// A cell's column and row.
pub(in crate::navigation) type Cell = [i32; 2];

#[derive(Clone, Debug)]
pub(in crate::navigation) struct Ground {
    /// Where grid space has its origin in the world, and its unit there.
    pub origin: Vec3,
    pub cell: f32,
    pub per_unit: f32,
    /// Tiles along X and Z.
    pub size: [usize; 2],
    /// Row by row.
    pub tiles: Vec<Tile>,
    /// Neighbouring floors are joined if their heights differ by no more steps than this.
    pub climb: u32,
    pub headroom: f32,
    /// Whether its cells are a game's own tiles, and not a sampling of geometry.
    pub is_tiled: bool,
    /// The least and the greatest of any cell.
    pub costs: [u8; 2],
}

/// The square between the middles of four cells, over which their heights are blended.
#[derive(Clone, Copy, Debug)]
pub(in crate::navigation) struct Patch {
    corner: Cell,
    heights: [f32; 4],
    /// Whether all four are joined, so that it is the same from each. If not, the cell's own height stands in.
    pub is_whole: bool,
}

impl Patch {
    #[inline(always)]
    pub fn has(&self, place: Vec2) -> bool {
        [floor(place.x - 0.5), floor(place.y - 0.5)] == self.corner
    }

    #[inline(always)]
    pub fn height(&self, place: Vec2) -> f32 {
        let ([a, b, c, d], [left, near]) = (self.heights, self.corner);
        let (x, z) = (place.x - 0.5 - left as f32, place.y - 0.5 - near as f32);
        lerp(lerp(a, b, x), lerp(c, d, x), z) / HEIGHT_STEPS
    }
}

impl Ground {
    /// With no floors yet, and room for so many cells along X and Z.
    pub fn new(
        (origin, cell): (Vec3, f32),
        cells: [u64; 2],
        options: &LevelOptions,
    ) -> Result<Self, NavError> {
        NavError::check_limit("cells along a side", cells[0].max(cells[1]), MAX_SIDE)?;
        let size = cells.map(|count| count.div_ceil(SIDE as u64));
        let area = (SIDE * SIDE) as u64;
        NavError::check_limit("cells", size[0] * size[1] * area, MAX_TILES * area)?;
        let size = size.map(|count| count as usize);
        Ok(Self {
            origin,
            cell,
            per_unit: 1.0 / cell,
            size,
            tiles: vec![Tile::default(); size[0] * size[1]],
            climb: (options.climb.min(0.49 * options.height) / cell * HEIGHT_STEPS + 0.5) as u32,
            headroom: options.height / cell,
            is_tiled: false,
            costs: [1; 2],
        })
    }

    #[inline(always)]
    pub fn to_grid(&self, point: Vec3) -> Vec3 {
        (point - self.origin) * self.per_unit
    }

    #[inline(always)]
    pub fn to_world(&self, point: Vec3) -> Vec3 {
        point * self.cell + self.origin
    }

    /// The first cell of a tile.
    #[inline(always)]
    pub fn corner(&self, tile: usize) -> Cell {
        [tile % self.size[0], tile / self.size[0]].map(|at| (at * SIDE) as i32)
    }

    /// A cell's tile, and its place in that.
    #[inline(always)]
    pub fn place(&self, [x, z]: Cell) -> Option<(usize, usize)> {
        let (x, z) = (x as u32 as usize, z as u32 as usize);
        (x / SIDE < self.size[0] && z / SIDE < self.size[1])
            .then(|| (z / SIDE * self.size[0] + x / SIDE, z % SIDE * SIDE + x % SIDE))
    }

    /// The columns and rows of the tiles that a box touches. They may be empty.
    #[inline(always)]
    pub fn tile_ranges(&self, low: Vec2, high: Vec2) -> [RangeInclusive<i32>; 2] {
        let range = |low: f32, high: f32, count: usize| {
            (floor(low) >> 5).max(0)..=(floor(high) >> 5).min(count as i32 - 1)
        };
        [range(low.x, high.x, self.size[0]), range(low.y, high.y, self.size[1])]
    }

    /// The tiles that a box touches, in order.
    pub fn tiles_in(&self, low: Vec2, high: Vec2) -> impl Iterator<Item = usize> + Clone + use<> {
        let ([columns, rows], width) = (self.tile_ranges(low, high), self.size[0]);
        rows.flat_map(move |z| columns.clone().map(move |x| z as usize * width + x as usize))
    }

    /// The layer and height of a cell's floor that is joined to one at this height.
    #[inline(always)]
    pub fn joined(&self, cell: Cell, height: i32) -> Option<(usize, i32)> {
        let (tile, at) = self.place(cell)?;
        self.tiles[tile].floor_near(at, height).filter(|it| it.1.abs_diff(height) <= self.climb)
    }

    /// The height and the cost of the nearest floor above or below a point.
    #[inline(always)]
    pub fn floor_at(&self, point: Vec3) -> Option<(f32, u8)> {
        let (tile, at) = self.place([floor(point.x), floor(point.z)])?;
        let (layer, height) = self.tiles[tile].floor_near(at, (point.y * HEIGHT_STEPS) as i32)?;
        Some((height as f32 / HEIGHT_STEPS, self.tiles[tile].layers[layer].cost(at)))
    }

    /// The height of the floor at a point's place, if it is within a step of that.
    #[inline(always)]
    pub fn step_to(&self, point: Vec3) -> Option<f32> {
        let (height, _) = self.floor_at(point)?;
        ((height - point.y).abs() * HEIGHT_STEPS <= self.climb as f32 + 0.5).then_some(height)
    }

    /// Whether there would be floor all the way from one point to another, but for obstacles.
    pub fn has_floor_between(&self, from: Vec3, to: Vec3) -> bool {
        let (pieces, mut height) =
            (ceil(4.0 * length(flat(to - from))).max(1), (from.y * HEIGHT_STEPS) as i32);
        (0..=pieces).all(|piece| {
            let point = from + (to - from) * (piece as f32 / pieces as f32);
            let Some((tile, at)) = self.place([floor(point.x), floor(point.z)]) else {
                return false;
            };
            let layers = self.tiles[tile]
                .layers
                .iter()
                .filter(|it| it.present[at / SIDE] >> (at % SIDE) & 1 == 1);
            let next =
                layers.map(|layer| layer.height(at)).find(|it| it.abs_diff(height) <= self.climb);
            next.map(|next| height = next).is_some()
        })
    }

    /// The patch around a point that is on the floor of its cell.
    #[inline]
    pub fn patch(&self, point: Vec3) -> Patch {
        let (own, left, near) =
            ((point.y * HEIGHT_STEPS) as i32, floor(point.x - 0.5), floor(point.z - 0.5));
        let (mut heights, mut is_whole) = ([own; 4], true);
        for (at, height) in (0..).zip(&mut heights).filter(|_| !self.is_tiled) {
            let found = self.joined([left + at % 2, near + at / 2], own);
            (*height, is_whole) = (found.map_or(own, |it| it.1), is_whole && found.is_some());
        }
        is_whole &= heights.iter().all(|a| heights.iter().all(|b| a.abs_diff(*b) <= self.climb));
        Patch { corner: [left, near], heights: heights.map(|it| it as f32), is_whole }
    }

    pub fn heap_bytes(&self) -> usize {
        nested(&self.tiles, Tile::heap_bytes)
    }
}
