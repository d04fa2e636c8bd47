//! The edges of the floors, as short segments that are sorted by place.

use super::ground::Ground;
use super::tile::{HEIGHT_STEPS, SIDE};
use crate::heap::flat;
use crate::math::Vec2;
use crate::navigation::flat::floor;
use crate::rows::Bits;

/// Cells along the side of a bucket, and buckets along that of a tile.
const BUCKET: usize = 8;
const BUCKETS: usize = SIDE / BUCKET;

/// From a cell to the neighbour behind each of its sides.
const OUTWARDS: [[i32; 2]; 4] = [[1, 0], [-1, 0], [0, 1], [0, -1]];

/// The same side of some cells in a row, behind which there is no joined floor.
#[derive(Clone, Copy, Debug)]
struct Edge {
    /// The first cell, within its tile.
    cell: [u8; 2],
    count: u8,
    side: u8,
    height: f32,
}

/// Those of one tile's cells.
#[derive(Clone, Debug, Default)]
pub(in crate::navigation) struct Walls {
    edges: Vec<Edge>,
    /// Where each bucket's edges start. One more closes the last.
    starts: [u32; BUCKETS * BUCKETS + 1],
}

/// A segment along X or Z.
#[derive(Clone, Copy, Debug)]
pub(in crate::navigation) struct Wall {
    pub low: Vec2,
    pub high: Vec2,
    /// That of the floor which it bounds.
    pub height: f32,
    side: u8,
}

impl Wall {
    #[inline(always)]
    pub fn nearest(&self, to: Vec2) -> Vec2 {
        let clamp = |value: f32, low: f32, high: f32| {
            let value = if value < low { low } else { value };
            if value > high { high } else { value }
        };
        Vec2::new(clamp(to.x, self.low.x, self.high.x), clamp(to.y, self.low.y, self.high.y))
    }

    /// It points at the floor.
    pub fn normal(&self) -> Vec2 {
        Vec2::from(OUTWARDS[usize::from(self.side)].map(|part| -part as f32))
    }
}

impl Walls {
    pub fn of(ground: &Ground, tile: usize) -> Self {
        let ([left, near], layers) = (ground.corner(tile), &ground.tiles[tile].layers);
        let mut found: Vec<Edge> = Vec::new();
        for (layer, (side, [dx, dz])) in
            layers.iter().flat_map(|layer| (0..).zip(OUTWARDS).map(move |side| (layer, side)))
        {
            // For each line of cells along this side, the edge that may go on.
            let mut latest = [usize::MAX; SIDE];
            for (z, x) in (0..SIDE).flat_map(|z| Bits(layer.free[z].into()).map(move |x| (z, x))) {
                let (height, next) = (layer.height(z * SIDE + x), [x as i32 + dx, z as i32 + dz]);
                let at = (next[1] * SIDE as i32 + next[0]) as usize;
                let is_joined_within = next.iter().all(|&it| (it as usize) < SIDE)
                    && layer.is_free(at)
                    && layer.height(at).abs_diff(height) <= ground.climb;
                if is_joined_within
                    || ground.joined([left + next[0], near + next[1]], height).is_some()
                {
                    continue;
                }
                let (height, (line, along)) =
                    (height as f32 / HEIGHT_STEPS, if dx == 0 { (z, x) } else { (x, z) });
                let goes_on = |edge: &&mut Edge| {
                    usize::from(edge.cell[usize::from(dx != 0)] + edge.count) == along
                        && along % BUCKET != 0
                        && (edge.height - height).abs() < ground.headroom / 16.0
                };
                match found.get_mut(latest[line]).filter(goes_on) {
                    Some(edge) => edge.count += 1,
                    None => {
                        latest[line] = found.len();
                        found.push(Edge { cell: [x as u8, z as u8], count: 1, side, height });
                    }
                }
            }
        }
        let bucket = |edge: &Edge| {
            usize::from(edge.cell[1]) / BUCKET * BUCKETS + usize::from(edge.cell[0]) / BUCKET
        };
        found.sort_by_key(bucket);
        found.shrink_to_fit();
        let starts = std::array::from_fn(|at| found.partition_point(|it| bucket(it) < at) as u32);
        Self { edges: found, starts }
    }

    pub fn is_empty(&self) -> bool {
        self.edges.is_empty()
    }

    pub fn heap_bytes(&self) -> usize {
        flat(&self.edges)
    }
}

impl Ground {
    /// Whether a wall is in the way of one who stands at this height, and not on another floor.
    #[inline(always)]
    pub fn is_beside(&self, wall: &Wall, height: f32) -> bool {
        (wall.height - height).abs() < 0.75 * self.headroom
    }

    /// Visits at least every wall that is within a box, on any floor.
    #[inline(always)]
    pub fn each_wall(&self, low: Vec2, high: Vec2, mut visit: impl FnMut(Wall)) {
        let [columns, rows] = self.tile_ranges(low, high);
        for row in *rows.start()..*rows.end() + 1 {
            for column in *columns.start()..*columns.end() + 1 {
                let walls = &self.tiles[row as usize * self.size[0] + column as usize].walls;
                if walls.is_empty() {
                    continue;
                }
                let (left, near) = (column * SIDE as i32, row * SIDE as i32);
                let bucket = |at: f32, first: i32| {
                    (floor(at) - first).clamp(0, SIDE as i32 - 1) as usize / BUCKET
                };
                let (first, last) = (bucket(low.x, left), bucket(high.x, left));
                for z in bucket(low.y, near)..bucket(high.y, near) + 1 {
                    let [from, to] = [first, last + 1].map(|x| walls.starts[z * BUCKETS + x]);
                    for &Edge { cell: [x, z], count, side, height } in
                        &walls.edges[from as usize..to as usize]
                    {
                        let x = (left + i32::from(x) + i32::from(side == 0)) as f32;
                        let z = (near + i32::from(z) + i32::from(side == 2)) as f32;
                        let (low, count) = (Vec2::new(x, z), f32::from(count));
                        let way = if side < 2 { [0.0, count] } else { [count, 0.0] };
                        visit(Wall { low, high: low + Vec2::from(way), height, side });
                    }
                }
            }
        }
    }
}
