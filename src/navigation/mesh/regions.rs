//! Where a disc fits in one tile, cut into regions that are convex or nearly so.

use crate::math::Vec2;
use crate::navigation::flat::{ceil, dot, floor};
use crate::navigation::level::ground::Ground;
use crate::navigation::level::tile::{HEIGHT_STEPS, Layer, Mask, SIDE};

/// The most regions, and the most portals, of one tile. Any more are left out.
pub(super) const MOST_IN_TILE: usize = 1 << 15;

/// A rectangle of a region's anchors. Its bounds are cells of the tile, and are inclusive.
#[derive(Clone, Copy, Debug)]
pub(super) struct Slab {
    pub low: [u8; 2],
    pub high: [u8; 2],
    pub layer: u8,
    pub cost: u8,
    pub region: u16,
}

/// How far a cell's anchor is from its low corner. A disc of an even size is centred between cells.
pub(super) fn anchor_offset(size: u8) -> f32 {
    if size.is_multiple_of(2) { 1.0 } else { 0.5 }
}

/// For each layer, the cells at whose anchor a disc of `size` cells touches no wall.
fn anchors(ground: &Ground, tile: usize, size: u8) -> Vec<Mask> {
    let (layers, radius) = (&ground.tiles[tile].layers, 0.5 * f32::from(size));
    let mut masks = Vec::from_iter(layers.iter().map(|layer| layer.free));
    let first = Vec2::from(ground.corner(tile).map(|at| at as f32 + anchor_offset(size)));
    let (low, high) = (Vec2::broadcast(radius), Vec2::broadcast(radius + SIDE as f32));
    ground.each_wall(first - low, first + high, |wall| {
        let cells = |low: f32, high: f32| {
            ceil(low - radius).max(0) as usize
                ..(floor(high + radius) + 1).clamp(0, SIDE as i32) as usize
        };
        let (low, high) = (wall.low - first, wall.high - first);
        for (z, x) in cells(low.y, high.y).flat_map(|z| cells(low.x, high.x).map(move |x| (z, x))) {
            let anchor = first + Vec2::new(x as f32, z as f32);
            let away = anchor - wall.nearest(anchor);
            if dot(away, away) < radius * radius {
                for (mask, layer) in masks.iter_mut().zip(layers) {
                    let height = layer.height(z * SIDE + x) as f32 / HEIGHT_STEPS;
                    mask[z] &= !(u32::from(ground.is_beside(&wall, height)) << x);
                }
            }
        }
    });
    masks
}

/// The anchors of one row that a region ends with so far.
#[derive(Clone, Debug)]
struct Growing {
    /// The index of its latest slab.
    slab: usize,
    /// Its first and last column in each of its rows.
    rows: Vec<[u8; 2]>,
}

/// The slabs of a tile, and how many regions they make.
pub(super) fn slabs(ground: &Ground, tile: usize, size: u8) -> (Vec<Slab>, usize) {
    // A sampled wall is a flight of steps. A straight way may graze those, since a disc slides along them.
    let may_graze = !ground.is_tiled && size > 2;
    let (own, mut slabs, mut count) = (&ground.tiles[tile], Vec::<Slab>::new(), 0);
    for ((number, layer), mask) in (0..).zip(&own.layers).zip(anchors(ground, tile, size)) {
        let is_plain = own.walls.is_empty() && own.layers.len() == 1 && layer.has_one_cost();
        let are_alike = |a: usize, b: usize| is_plain || are_alike(ground, layer, a, b);
        let (mut above, mut next) = (Vec::<Growing>::new(), Vec::new());
        for z in 0..SIDE {
            let runs = runs(mask[z], |x| are_alike(z * SIDE + x - 1, z * SIDE + x));
            for &run @ [first, last] in &runs {
                let mut touching = above.iter().filter(|it| overlap(it.latest(), run).is_some());
                let only = touching.next().filter(|_| touching.next().is_none());
                let grown = only.filter(|it| {
                    let shared = overlap(it.latest(), run).into_iter().flatten();
                    runs.iter().filter(|&&other| overlap(it.latest(), other).is_some()).count() == 1
                        && shared
                            .map(|x| z * SIDE + usize::from(x))
                            .all(|at| are_alike(at - SIDE, at))
                        && it.stays_convex(run, may_graze)
                });
                let (low, high, cost) =
                    ([first, z as u8], [last, z as u8], layer.cost(z * SIDE + usize::from(first)));
                let (mut region, mut rows) = (count as u16, Vec::new());
                if let Some(grown) = grown {
                    (region, rows) = (slabs[grown.slab].region, grown.rows.clone());
                } else if count == MOST_IN_TILE {
                    continue;
                }
                count += usize::from(grown.is_none());
                rows.push(run);
                if let Some(&Growing { slab, .. }) = grown.filter(|it| it.latest() == run) {
                    slabs[slab].high = high;
                    next.push(Growing { slab, rows });
                } else {
                    next.push(Growing { slab: slabs.len(), rows });
                    slabs.push(Slab { low, high, layer: number, cost, region });
                }
            }
            above.clear();
            above.append(&mut next);
        }
    }
    slabs.shrink_to_fit();
    (slabs, count)
}

fn are_alike(ground: &Ground, layer: &Layer, a: usize, b: usize) -> bool {
    layer.cost(a) == layer.cost(b) && layer.height(a).abs_diff(layer.height(b)) <= ground.climb
}

/// The first and last column of each run of set bits. `goes_on` says whether one is like the one before it.
fn runs(row: u32, goes_on: impl Fn(usize) -> bool) -> Vec<[u8; 2]> {
    let mut runs: Vec<[u8; 2]> = Vec::new();
    for x in crate::rows::Bits(row.into()) {
        match runs.last_mut().filter(|run| usize::from(run[1]) + 1 == x && goes_on(x)) {
            Some(run) => run[1] += 1,
            None => runs.push([x as u8; 2]),
        }
    }
    runs
}

fn overlap(a: [u8; 2], b: [u8; 2]) -> Option<std::ops::RangeInclusive<u8>> {
    Some(a[0].max(b[0])..=a[1].min(b[1])).filter(|shared| !shared.is_empty())
}

impl Growing {
    fn latest(&self) -> [u8; 2] {
        self.rows[self.rows.len() - 1]
    }

    /// Whether no line between its anchors would leave it, or by less than a cell, with one more row.
    fn stays_convex(&self, run: [u8; 2], may_graze: bool) -> bool {
        let rows = &self.rows;
        if rows.iter().all(|&row| row == run) {
            return true;
        }
        let is_hollow = |(side, inwards): (usize, i32)| {
            (0..rows.len()).any(|from| {
                let column = |row: [u8; 2]| i32::from(row[side]) - i32::from(rows[from][side]);
                let (across, along) = (column(run), (rows.len() - from) as i32);
                (1..).zip(&rows[from + 1..]).any(|(down, &row)| {
                    let depth = (column(row) * along - across * down) * inwards;
                    depth > 0 && 5 * depth * depth > 4 * (across * across + along * along)
                })
            })
        };
        may_graze && ![(0, 1), (1, -1)].into_iter().any(is_hollow)
    }
}
