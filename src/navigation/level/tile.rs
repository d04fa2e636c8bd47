//! A square of a level's cells, with every floor that lies in it.

use super::walls::Walls;
use crate::StateHasher;
use crate::heap::nested;

/// Cells along a tile's side: one for each bit of a row.
pub(in crate::navigation) const SIDE: usize = 32;
pub(in crate::navigation) const AREA: usize = SIDE * SIDE;
/// Heights are whole numbers, of which so many make the side of a cell.
pub(in crate::navigation) const HEIGHT_STEPS: f32 = 16.0;

/// A bit for each cell: bit `x` of row `z`.
pub(in crate::navigation) type Mask = [u32; SIDE];

#[derive(Clone, Debug, Default)]
pub(in crate::navigation) struct Tile {
    /// Layer `n` has the `n`th floor from below of each cell. Only heights say which cells are joined.
    pub layers: Vec<Layer>,
    pub walls: Walls,
}

#[derive(Clone, Debug)]
pub(in crate::navigation) struct Layer {
    /// The cells with a floor.
    pub present: Mask,
    /// Those that no obstacle covers.
    pub free: Mask,
    lowest: i32,
    heights: Heights,
    costs: Costs,
}

/// Above the lowest.
#[derive(Clone, Debug)]
enum Heights {
    Level,
    Bytes(Box<[u8; AREA]>),
    Words(Box<[u16; AREA]>),
    Wide(Box<[u32; AREA]>),
}

#[derive(Clone, Debug)]
enum Costs {
    Same(u8),
    Each(Box<[u8; AREA]>),
}

impl Layer {
    /// Cells with a cost of 0 have no floor. It is `None` if none has.
    pub fn new(heights: &[i32; AREA], costs: &[u8; AREA]) -> Option<Self> {
        let cells = || (0..AREA).filter(|&at| costs[at] != 0);
        let (first, mut present) = (cells().next()?, [0; SIDE]);
        let (mut lowest, mut highest, mut is_even) = (i32::MAX, i32::MIN, true);
        for at in cells() {
            present[at / SIDE] |= 1 << (at % SIDE);
            (lowest, highest) = (lowest.min(heights[at]), highest.max(heights[at]));
            is_even &= costs[at] == costs[first];
        }
        let above = |at: usize| if costs[at] == 0 { 0 } else { heights[at].abs_diff(lowest) };
        let heights = match highest.abs_diff(lowest) {
            0 => Heights::Level,
            1..=0xff => Heights::Bytes(Box::new(std::array::from_fn(|at| above(at) as u8))),
            0x100..=0xffff => Heights::Words(Box::new(std::array::from_fn(|at| above(at) as u16))),
            _ => Heights::Wide(Box::new(std::array::from_fn(above))),
        };
        let costs = if is_even { Costs::Same(costs[first]) } else { Costs::Each(Box::new(*costs)) };
        Some(Self { present, free: present, lowest, heights, costs })
    }

    /// `at` is `z * SIDE + x`, here and below.
    #[inline(always)]
    pub fn is_free(&self, at: usize) -> bool {
        self.free[at / SIDE % SIDE] >> (at % SIDE) & 1 == 1
    }

    #[inline(always)]
    pub fn height(&self, at: usize) -> i32 {
        self.lowest
            + match &self.heights {
                Heights::Level => 0,
                Heights::Bytes(heights) => heights[at % AREA].into(),
                Heights::Words(heights) => heights[at % AREA].into(),
                Heights::Wide(heights) => heights[at % AREA] as i32,
            }
    }

    #[inline(always)]
    pub fn cost(&self, at: usize) -> u8 {
        match &self.costs {
            Costs::Same(cost) => *cost,
            Costs::Each(costs) => costs[at % AREA],
        }
    }

    pub fn has_one_cost(&self) -> bool {
        matches!(self.costs, Costs::Same(_))
    }

    fn heap_bytes(&self) -> usize {
        let width = match self.heights {
            Heights::Level => 0,
            Heights::Bytes(_) => 1,
            Heights::Words(_) => 2,
            Heights::Wide(_) => 4,
        };
        AREA * (width + usize::from(!self.has_one_cost()))
    }
}

impl Tile {
    /// The layer and the height of a cell's free floor that is nearest to a height.
    #[inline(always)]
    pub fn floor_near(&self, at: usize, near: i32) -> Option<(usize, i32)> {
        let mut best = None;
        for (index, layer) in self.layers.iter().enumerate().filter(|it| it.1.is_free(at)) {
            let height = layer.height(at);
            if best.is_none_or(|(_, other)| near.abs_diff(height) < near.abs_diff(other)) {
                best = Some((index, height));
            }
        }
        best
    }

    /// Obstacles are left out.
    pub fn hash(&self, hasher: &mut StateHasher) {
        hasher.integer(self.layers.len() as u64);
        for layer in &self.layers {
            let cells: [[u8; 5]; AREA] = std::array::from_fn(|at| {
                let [a, b, c, d] = layer.height(at).to_le_bytes();
                let is_present = layer.present[at / SIDE] >> (at % SIDE) & 1 == 1;
                [a, b, c, d, if is_present { layer.cost(at) } else { 0 }]
            });
            hasher.bytes(cells.as_flattened());
        }
    }

    pub fn heap_bytes(&self) -> usize {
        nested(&self.layers, Layer::heap_bytes) + self.walls.heap_bytes()
    }
}
