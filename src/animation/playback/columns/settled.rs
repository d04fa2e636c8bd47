//! Whether an advance can leave a character's upper layers and IK goals unread.
//!
//! It is only a short cut. A blank cell is always right, so nothing of it is saved.

use super::{Cells, Column, Reading, Saving};
use crate::animation::assets::set::Assets;
use crate::animation::playback::strided::Strided;
use crate::snapshot::{Section, SnapshotError, Writer};

pub(crate) struct Settled;

impl Column for Settled {
    type Cell = bool;
    type Saved<'a> = ();

    const SHAPES_POSE: bool = false;

    fn width(assets: &Assets) -> usize {
        (assets.layers.len() + assets.chains.len()).min(1)
    }

    fn interpolate(_: &mut bool, _: &bool, _: f32, _: &Assets) {}

    fn save(_: &Strided<bool>, _: &mut Writer<'_>, _: Saving<'_>) {}

    fn read<'a>(_: Section<'a>, _: &Reading<'a>, _: &Assets) -> Result<(), SnapshotError> {
        Ok(())
    }

    fn apply((): &(), _: Cells<'_, Self>, _: &Reading<'_>, _: &Assets) {}
}
