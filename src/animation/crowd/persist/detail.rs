//! What a camera decides: levels of detail, turns, and what the skipped were last posed with.

use super::columns::{Owners, any, is_flag};
use super::definitions::Ids;
use super::states::{self, SavedStates};
use crate::Rows;
use crate::animation::crowd::detail::Level;
use crate::animation::library::Library;
use crate::animation::{Crowd, Detail, JointSetId};
use crate::rows::set_bits;
use crate::snapshot::{Column, Section, SnapshotError, Writer};

/// Far more than any run reaches, and far from overflowing.
const MAX_FRAME: u64 = 1 << 63;

pub(super) fn save(out: &mut Writer<'_>, Crowd { library, rows, details, .. }: &Crowd) {
    let alive = |any: bool| set_bits(if any { rows.alive_mask() } else { &[] });
    let reduced = || {
        alive(details.levels.width() > 0).filter(|&row| details.level(row).detail != Detail::FULL)
    };
    let levels = || reduced().map(|row| details.level(row));
    let turn = |level: Level| {
        [level.due, level.posed].map(|flag| u8::from(flag && level.detail.interval() > 1))
    };
    out.value("frame", details.frame);
    out.handles(reduced().filter_map(|row| rows.handle(row)));
    let mut owned = out.owned();
    owned.column("interval", levels().map(|level| [level.detail.interval()]));
    owned.column("joint_set", levels().map(|level| [level.detail.joints().index() as u16]));
    owned.column("due_and_posed", levels().map(turn));

    let skipping = || set_bits(&details.skips);
    out.section("remembered", |out| {
        out.handles(skipping().filter_map(|row| rows.handle(row)));
        states::save(out, library, rows, &details.remembered, skipping);
    });
}

pub(super) struct SavedDetails<'a> {
    frame: u64,
    owners: Owners<'a>,
    interval: Column<'a, u8>,
    joint_set: Column<'a, u16>,
    due_and_posed: Column<'a, u8, 2>,
    remembered: SavedStates<'a>,
}

impl<'a> SavedDetails<'a> {
    pub fn read(
        from: Section<'a>,
        rows: &Rows,
        library: &Library,
        ids: &Ids<'_>,
    ) -> Result<Self, SnapshotError> {
        let (frame, owners) = (from.value("frame")?, Owners::among(from, rows)?);
        if frame > MAX_FRAME {
            return Err(from.malformed("its frame is beyond 2^63"));
        }
        if !owners.rows().is_sorted_by(|one, next| one < next) {
            return Err(from.malformed("its handles are out of order"));
        }
        let interval = owners.column(from, "interval", any)?;
        let remembered = from.section("remembered")?;
        let skipping = from.handles()?.zip(interval.iter()).filter(|&(_, [every])| every > 1);
        if !skipping.map(|(handle, _)| handle).eq(remembered.handles()?) {
            return Err(remembered.malformed("its handles are not those that skip frames"));
        }
        let is_set = |set: u16| usize::from(set) < ids.joint_sets.len();
        Ok(Self {
            frame,
            owners,
            interval,
            joint_set: owners.column(from, "joint_set", is_set)?,
            due_and_posed: owners.column(from, "due_and_posed", is_flag)?,
            remembered: SavedStates::read(remembered, rows, library, ids)?,
        })
    }

    /// The crowd has its rows and states, and blank details.
    pub fn apply(&self, Crowd { library, rows, states, details, .. }: &mut Crowd, ids: &Ids<'_>) {
        details.frame = self.frame;
        details.levels.widen(self.owners.len().min(1), rows.row_count());
        for (record, row) in self.owners.rows().enumerate() {
            let set = ids.joint_sets[usize::from(self.joint_set.get(record)[0])].1;
            let detail = Detail::every(self.interval.get(record)[0]);
            details.set(row, detail.with_joints(JointSetId::from_index(set)));
            let level = &mut details.levels.row_mut(row)[0];
            [level.due, level.posed] = self.due_and_posed.get(record).map(|flag| flag == 1);
        }
        if details.skipping > 0 {
            details.remembered.blank(library, rows.row_count());
            self.remembered.apply(&mut details.remembered, library, ids);
            // Rows are copied between the two, so they need the same widths.
            states.overrides.widen(details.remembered.overrides.width(), rows.row_count());
            details.fit(states);
        }
    }
}
