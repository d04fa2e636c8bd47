//! Levels of detail in a snapshot, with whose turn it is and what the skipped were last posed with.

use std::rc::Rc;

use super::detail::{Detail, Details, Level};
use crate::Rows;
use crate::animation::assets::persist::SavedIds;
use crate::animation::assets::set::Assets;
use crate::animation::playback::columns::{Reading, Saving};
use crate::animation::playback::owners::{Owners, any, is_flag};
use crate::animation::playback::states::{SavedStates, States};
use crate::rows::set_bits;
use crate::snapshot::{Column, Section, SnapshotError, Writer};

/// Far more than any run reaches, and far from overflowing.
const MAX_FRAME: u64 = 1 << 63;

impl Details {
    pub fn save(&self, out: &mut Writer<'_>, assets: &Assets, rows: &Rows) {
        let alive = || set_bits(rows.alive_mask()).take_while(|&row| row < self.levels.len());
        let reduced = || alive().filter(|&row| self.levels[row].detail != Detail::FULL);
        let levels = || reduced().map(|row| self.levels[row]);
        let turn = |level: Level| {
            [level.due, level.posed].map(|flag| u8::from(flag && level.detail.interval() > 1))
        };
        let handle_of = |row| rows.handle(row).unwrap_or_default();
        out.value("frame", self.frame);
        out.handles(reduced().map(handle_of));
        let mut owned = out.owned();
        owned.column("interval", levels().map(|level| [level.detail.interval()]));
        owned.column("joint_set", levels().map(|level| [level.detail.joints().index() as u16]));
        owned.column("due_and_posed", levels().map(turn));
        if levels().any(|level| level.detail.is_shared()) {
            owned.column("shared", levels().map(|level| [u8::from(level.detail.is_shared())]));
        }
        out.section("remembered", |out| {
            out.handles(set_bits(&self.skips).map(handle_of));
            if self.skipping > 0 {
                self.remembered.save(
                    out,
                    Saving { assets, rows: &self.skips, handle_of: &handle_of },
                    false,
                );
            }
        });
    }
}

pub(crate) struct SavedDetails<'a> {
    pub frame: u64,
    owners: Owners<'a>,
    interval: Column<'a, u8>,
    joint_set: Column<'a, u16>,
    due_and_posed: Column<'a, u8, 2>,
    shared: Option<Column<'a, u8>>,
    remembered: Option<SavedStates<'a>>,
    ids: Rc<SavedIds<'a>>,
}

impl<'a> SavedDetails<'a> {
    /// `alive` are the crowd's characters.
    pub fn read(
        from: Section<'a>,
        alive: Owners<'a>,
        ids: &Rc<SavedIds<'a>>,
        assets: &Assets,
    ) -> Result<Self, SnapshotError> {
        let (frame, owners) = (from.value("frame")?, Owners::among(from, alive, false)?);
        if frame > MAX_FRAME {
            return Err(from.malformed("its frame is beyond 2^63"));
        }
        let interval = owners.column(from, "interval", any)?;
        let remembered = from.section("remembered")?;
        let skipping = owners.handles().zip(interval.iter()).filter(|&(_, [every])| every > 1);
        if !skipping.map(|(handle, _)| handle).eq(remembered.handles()?) {
            return Err(remembered.malformed("its handles are not those that skip frames"));
        }
        let reading = Reading { owners: Owners::of(remembered)?, ids: ids.clone() };
        let remembered = (reading.owners.len() > 0)
            .then(|| SavedStates::read(remembered, reading, assets, false));
        let is_set = |set: u16| usize::from(set) < ids.joint_sets.len();
        Ok(Self {
            frame,
            owners,
            interval,
            joint_set: owners.column(from, "joint_set", is_set)?,
            due_and_posed: owners.column(from, "due_and_posed", is_flag)?,
            shared: owners.optional(from, "shared", is_flag)?,
            remembered: remembered.transpose()?,
            ids: ids.clone(),
        })
    }

    /// `details` is clear, and `present` has been restored.
    pub fn apply(&self, details: &mut Details, present: &States, assets: &Assets) {
        details.frame = self.frame;
        for (record, row) in self.owners.rows().enumerate() {
            let set =
                self.ids.joint_sets[usize::from(self.joint_set.get(record)[0])].1.unwrap_or(0);
            let detail = match (self.interval.get(record), self.shared.map(|it| it.get(record))) {
                ([0], Some([1])) => Detail::SHARED,
                ([interval], _) => Detail::every(interval),
            };
            details.set(row, detail.with_joints(assets.joint_set_names.id(set)));
            if let Some(level) = details.levels.get_mut(row) {
                [level.due, level.posed] = self.due_and_posed.get(record).map(|flag| flag == 1);
            }
        }
        if let Some(remembered) = &self.remembered {
            details.remembered.blank(present.row_count());
            details.remembered.fit_copy_of(present);
            remembered.apply(&mut details.remembered, assets);
        }
    }
}
