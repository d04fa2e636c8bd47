//! Root motion for each character. It is allocated when the first clip with root motion is added.

use super::{Cells, Column, Reading, Saving};
use crate::animation::assets::Motion;
use crate::animation::assets::set::Assets;
use crate::animation::playback::delta::cell;
use crate::animation::playback::owners::is_flag;
use crate::animation::playback::strided::Strided;
use crate::math::Vec3;
use crate::rows::set_bits;
use crate::snapshot::{self, Section, SnapshotError, Writer};

/// What becomes of the motion that was taken out of a character's clips.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum RootMotion {
    /// It moves the root, and is reported too.
    #[default]
    Apply,
    /// It is only reported, such as for a character controller to move the root by.
    Report,
}

#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub(crate) struct Travel {
    /// Of the latest step.
    pub motion: Motion,
    /// What rounding has kept from the root's position so far, in world space.
    pub remainder: [f32; 3],
    pub mode: RootMotion,
}

cell!(Travel = Travel::default(), 8, Travel::to_words, Travel::from_words);

impl Travel {
    fn to_words(self) -> [u32; 8] {
        let (Motion { translation: Vec3 { x, y, z }, turn }, [a, b, c]) =
            (self.motion, self.remainder);
        let [x, y, z, turn, a, b, c] = [x, y, z, turn, a, b, c].map(f32::to_bits);
        [x, y, z, turn, a, b, c, (self.mode == RootMotion::Report).into()]
    }

    fn from_words([floats @ .., mode]: [u32; 8]) -> Self {
        let [x, y, z, turn, remainder @ ..] = floats.map(f32::from_bits);
        let mode = if mode == 0 { RootMotion::Apply } else { RootMotion::Report };
        Self { mode, motion: Motion { translation: Vec3::new(x, y, z), turn }, remainder }
    }
}

pub(crate) struct Travels;

pub(crate) struct SavedTravels<'a> {
    mode: snapshot::Column<'a, u8>,
    motion: snapshot::Column<'a, f32, 4>,
    remainder: Option<snapshot::Column<'a, f32, 3>>,
}

impl Column for Travels {
    type Cell = Travel;
    type Saved<'a> = SavedTravels<'a>;

    const SHAPES_POSE: bool = false;

    fn width(assets: &Assets) -> usize {
        assets.has_root_motion.into()
    }

    fn interpolate(_: &mut Travel, _: &Travel, _: f32, _: &Assets) {}

    fn save(cells: &Strided<Travel>, out: &mut Writer<'_>, saving: Saving<'_>) {
        let travels =
            || set_bits(saving.rows).map(|row| cells.get(row).copied().unwrap_or_default());
        let motion = |travel: Travel| {
            let Motion { translation: Vec3 { x, y, z }, turn } = travel.motion;
            [x, y, z, turn]
        };
        let mut out = out.owned();
        out.column(
            "root_motion_mode",
            travels().map(|it| [u8::from(it.mode == RootMotion::Report)]),
        );
        out.column("root_motion", travels().map(motion));
        if !cells.is_empty() && travels().any(|travel| travel.remainder != [0.0; 3]) {
            out.column("root_remainder", travels().map(|travel| travel.remainder));
        }
    }

    fn read<'a>(
        from: Section<'a>,
        Reading { owners, .. }: &Reading<'a>,
        _: &Assets,
    ) -> Result<Self::Saved<'a>, SnapshotError> {
        Ok(SavedTravels {
            mode: owners.column(from, "root_motion_mode", is_flag)?,
            motion: owners.column(from, "root_motion", f32::is_finite)?,
            remainder: owners.optional(from, "root_remainder", f32::is_finite)?,
        })
    }

    fn apply(
        saved: &Self::Saved<'_>,
        (cells, rows): Cells<'_, Self>,
        reading: &Reading<'_>,
        _: &Assets,
    ) {
        for (record, row) in reading.owners.rows().enumerate() {
            let [a, b, c] = saved.remainder.map_or([0.0; 3], |saved| saved.get(record));
            let [x, y, z, turn] = saved.motion.get(record);
            let [x, y, z, turn, a, b, c] = [x, y, z, turn, a, b, c].map(f32::to_bits);
            let words = [x, y, z, turn, a, b, c, saved.mode.get(record)[0].into()];
            if words != [0; 8] {
                cells.widen(1, rows);
                cells[row] = Travel::from_words(words);
            }
        }
    }
}
