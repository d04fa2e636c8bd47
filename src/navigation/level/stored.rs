//! A level's floors as a baked file has them.

use serde::{Deserialize, Serialize};

use super::ground::Ground;
use super::tile::{AREA, Layer, SIDE};
use super::{Level, LevelOptions};
use crate::Executor;
use crate::navigation::NavError;
use crate::navigation::error::{check_point, check_positive};
use crate::simd::StandardFloats;

#[derive(Serialize, Deserialize)]
pub(crate) struct StoredLevel {
    origin: [f32; 3],
    cell: f32,
    /// Tiles along X and Z.
    size: [u16; 2],
    is_tiled: bool,
    /// Row by row, each with its layers.
    tiles: Vec<Vec<Runs>>,
}

/// Runs of cells: how many, their cost, and by how much each is higher than the cell before.
type Runs = Vec<(u16, u8, i32)>;

impl StoredLevel {
    pub fn new(Level { ground, .. }: &Level) -> Self {
        let runs = |layer: &Layer| {
            let (mut runs, mut height) = (Runs::new(), 0);
            for at in 0..AREA {
                let is_present = layer.present[at / SIDE] >> (at % SIDE) & 1 == 1;
                let (cost, rise) =
                    if is_present { (layer.cost(at), layer.height(at) - height) } else { (0, 0) };
                height += rise;
                match runs.last_mut().filter(|run| (run.1, run.2) == (cost, rise)) {
                    Some(run) => run.0 += 1,
                    None => runs.push((1, cost, rise)),
                }
            }
            runs
        };
        let Ground { origin, cell, size, is_tiled, .. } = *ground;
        let tiles =
            ground.tiles.iter().map(|tile| tile.layers.iter().map(runs).collect()).collect();
        Self { origin: origin.into(), cell, size: size.map(|it| it as u16), is_tiled, tiles }
    }

    /// `options` are those that it was made with.
    pub fn open(&self, options: &LevelOptions, executor: &Executor) -> Result<Level, NavError> {
        let (_floats, whole) =
            (StandardFloats::enter(), |holds| NavError::check(holds, "level's floors", "whole"));
        options
            .check()
            .and(check_positive("cell", self.cell))
            .and(check_point("origin", &self.origin))?;
        let cells = self.size.map(|it| u64::from(it) * SIDE as u64);
        let mut ground = Ground::new((self.origin.into(), self.cell), cells, options)?;
        whole(
            ground.tiles.len() == self.tiles.len() && self.tiles.iter().all(|it| it.len() <= 32),
        )?;
        (ground.is_tiled, ground.costs) = (self.is_tiled, [u8::MAX, 1]);
        for (tile, layers) in ground.tiles.iter_mut().zip(&self.tiles) {
            for runs in layers {
                whole(runs.iter().map(|run| usize::from(run.0)).sum::<usize>() == AREA)?;
                let (mut heights, mut costs, mut height) = ([0; AREA], [0; AREA], 0i32);
                let cells = runs.iter().flat_map(|run| std::iter::repeat_n(run, run.0.into()));
                for (at, &(_, cost, rise)) in cells.enumerate() {
                    height = height.saturating_add(rise);
                    // Steps on a level of tiles take it to be flat.
                    whole(height.unsigned_abs() <= if self.is_tiled { 0 } else { 1 << 24 })?;
                    (heights[at], costs[at]) = (height, cost);
                    if cost != 0 {
                        ground.costs = [ground.costs[0].min(cost), ground.costs[1].max(cost)];
                    }
                }
                tile.layers.extend(Layer::new(&heights, &costs));
            }
        }
        Level::new(ground, options, executor)
    }
}
