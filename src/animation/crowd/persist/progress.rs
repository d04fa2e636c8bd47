//! What advances leave behind besides poses: root motion, and the counts of events.

use super::columns::{Owners, any, each_section, is_flag};
use super::definitions::Ids;
use crate::animation::crowd::advance::Travel;
use crate::animation::{Crowd, Motion, RootMotion};
use crate::math::Vec3;
use crate::rows::set_bits;
use crate::snapshot::{Column, Section, SnapshotError, Writer};

pub(super) fn save(out: &mut Writer<'_>, crowd: &Crowd) {
    let (rows, blank) = (|| set_bits(crowd.rows.alive_mask()), Travel::default());
    let travels = || rows().map(crowd.travel.column(0, &blank));
    let mode = |travel: &Travel| match travel.mode {
        RootMotion::Apply => [0u8],
        RootMotion::Report => [1],
    };
    let motion = |travel: &Travel| {
        let Motion { translation: Vec3 { x, y, z }, turn } = travel.motion;
        [x, y, z, turn]
    };
    out.owned().column("root_motion_mode", travels().map(mode));
    out.owned().column("root_motion", travels().map(motion));
    out.section("events", |out| {
        for (event, name) in crowd.library.event_names.all().iter().enumerate() {
            let counts = rows().map(|row| [crowd.event_counts.row(row)[event]]);
            out.section(name, |out| out.owned().column("count", counts));
        }
    });
}

pub(super) struct SavedProgress<'a> {
    owners: Owners<'a>,
    mode: Column<'a, u8>,
    motion: Column<'a, f32, 4>,
    /// By the event's index in this crowd.
    event_counts: Vec<(usize, Column<'a, u16>)>,
}

impl<'a> SavedProgress<'a> {
    /// The section's handles have been checked.
    pub fn read(from: Section<'a>, ids: &Ids<'_>) -> Result<Self, SnapshotError> {
        let owners = Owners::of(from)?;
        let counts = |_, from| owners.column(from, "count", any);
        Ok(Self {
            owners,
            mode: owners.column(from, "root_motion_mode", is_flag)?,
            motion: owners.column(from, "root_motion", f32::is_finite)?,
            event_counts: each_section(from.section("events")?, &ids.events, counts)?,
        })
    }

    /// The crowd's columns are blank, and have all the rows.
    pub fn apply(&self, crowd: &mut Crowd) {
        let travels = self.mode.iter().zip(self.motion.iter());
        for (row, ([mode], motion @ [x, y, z, turn])) in self.owners.rows().zip(travels) {
            if mode != 0 || motion.map(f32::to_bits) != [0; 4] {
                crowd.travel.widen(1, crowd.rows.row_count());
                crowd.travel.row_mut(row)[0] = Travel {
                    mode: if mode == 0 { RootMotion::Apply } else { RootMotion::Report },
                    motion: Motion { translation: Vec3::new(x, y, z), turn },
                };
            }
        }
        for &(event, counts) in &self.event_counts {
            for (row, [count]) in self.owners.rows().zip(counts.iter()) {
                crowd.event_counts.row_mut(row)[event] = count;
            }
        }
    }
}
