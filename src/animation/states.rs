//! All that decides the poses of a crowd's characters, as columns.

use super::Playback;
use super::ik::{GoalState, Override};
use super::layer::LayerState;
use super::strided::Strided;
use crate::math::Affine;
use crate::rows::put;

#[derive(Clone, Debug, Default)]
pub(super) struct States {
    pub roots: Vec<Affine>,
    /// Of the base layer.
    pub playbacks: Vec<Playback>,
    /// The layers above it.
    pub layers: Strided<LayerState>,
    pub parameters: Strided<f32>,
    pub goals: Strided<GoalState>,
    /// By ascending joint. It has a cell from when the crowd's first joint is overridden.
    pub overrides: Strided<Vec<Override>>,
}

impl States {
    /// Starts a row afresh. It is at most the number of rows so far.
    pub fn reset(&mut self, row: usize, root: Affine, playback: Playback) {
        put(&mut self.roots, row, root);
        put(&mut self.playbacks, row, playback);
        self.layers.reset(row);
        self.parameters.reset(row);
        self.goals.reset(row);
        self.overrides.reset(row);
    }

    /// Grows to the rows and widths of `other`.
    pub fn make_room_for(&mut self, other: &Self) {
        let rows = self.roots.len();
        self.layers.widen(other.layers.width(), rows);
        self.parameters.widen(other.parameters.width(), rows);
        self.goals.widen(other.goals.width(), rows);
        self.overrides.widen(other.overrides.width(), rows);
        (rows..other.roots.len()).for_each(|row| self.reset(row, Affine::IDENTITY, Playback::REST));
    }

    /// Both have the same widths.
    #[inline]
    pub fn copy_row(&mut self, row: usize, from: &Self) {
        self.roots[row] = from.roots[row];
        self.playbacks[row] = from.playbacks[row];
        self.layers.row_mut(row).copy_from_slice(from.layers.row(row));
        self.parameters.row_mut(row).copy_from_slice(from.parameters.row(row));
        self.goals.row_mut(row).copy_from_slice(from.goals.row(row));
        self.overrides.row_mut(row).clone_from_slice(from.overrides.row(row));
    }

    #[inline(always)]
    pub fn overrides(&self, row: usize) -> &[Override] {
        self.overrides.row(row).first().map_or(&[], Vec::as_slice)
    }
}
