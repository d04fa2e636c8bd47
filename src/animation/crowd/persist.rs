//! A crowd in a snapshot. `docs/formats/snapshot-crowds.md` has the format.
//!
//! Each part has a `Saved` type that is read and checked in full before anything is changed.
//! Applying one of those cannot fail.

use std::rc::Rc;

use super::Crowd;
use crate::Rows;
use crate::animation::assets::persist::SavedIds;
use crate::animation::playback::columns::{Reading, Saving};
use crate::animation::playback::owners::Owners;
use crate::animation::playback::states::SavedStates;
use crate::animation::query::history::persist::SavedHistory;
use crate::animation::view::Instances;
use crate::animation::view::persist::SavedDetails;
use crate::snapshot::{Fit, Persist, Section, SnapshotError, Writer};

/// A restore that goes further ahead than this many advances is drawn at once, and not on the way.
const LONGEST_CATCH_UP: u64 = 16;

/// Definitions are matched by name, so more may have been added since the save, in any order.
///
/// Restoring clears [`Crowd::events`] and gives out packed places afresh: call
/// [`Crowd::rewrite_palettes`] to have every character's matrices back.
impl Persist for Crowd {
    fn save(&self, out: &mut Writer<'_>) {
        let Self { assets, rows, states, view, history, scratch, .. } = self;
        let handle_of = |row| rows.handle(row).unwrap_or_default();
        rows.save(out);
        states.save(out, Saving { assets, rows: rows.alive_mask(), handle_of: &handle_of }, true);
        out.unhashed().section("definitions", |out| assets.save(out));
        out.unhashed().section("detail", |out| view.details.save(out, assets, rows));
        out.unhashed().section("history", |out| {
            if history.len() > 0 {
                scratch.with(|scratch| history.save(out, assets, &mut scratch.rewound));
            }
        });
    }

    fn check(&self, from: Section<'_>) -> Result<(), SnapshotError> {
        self.read(from, &mut Fit::exact()).map(drop)
    }

    fn restore(&mut self, from: Section<'_>) -> Result<(), SnapshotError> {
        self.apply(self.read(from, &mut Fit::exact())?);
        Ok(())
    }

    fn restore_blank(&mut self) {
        self.rows.make_mut().restore_blank();
        self.blank();
    }
}

pub(crate) struct SavedCrowd<'a> {
    pub rows: Rows,
    states: SavedStates<'a>,
    details: SavedDetails<'a>,
    history: SavedHistory<'a>,
}

impl Crowd {
    pub(crate) fn read<'a>(
        &self,
        from: Section<'a>,
        fit: &mut Fit,
    ) -> Result<SavedCrowd<'a>, SnapshotError> {
        let assets = &*self.assets;
        let ids = Rc::new(SavedIds::read(from.section("definitions")?, assets, fit)?);
        let (rows, owners) = (self.rows.restored(from, fit.saved_family)?, Owners::of(from)?);
        Ok(SavedCrowd {
            details: SavedDetails::read(from.section("detail")?, owners, &ids, assets)?,
            history: SavedHistory::read(from.section("history")?, rows.row_count(), &ids, assets)?,
            states: SavedStates::read(from, Reading { owners, ids }, assets, true)?,
            rows,
        })
    }

    /// `saved` is what this crowd has read, and it has not changed since.
    pub(crate) fn apply(&mut self, saved: SavedCrowd<'_>) {
        if saved.details.frame > self.view.details.frame + LONGEST_CATCH_UP {
            self.snap_all();
        }
        self.rows = saved.rows.into();
        self.blank();
        let Self { assets, rows, states, view, history, scratch, .. } = self;
        saved.states.apply(states, assets);
        saved.details.apply(&mut view.details, states, assets);
        scratch.with(|it| saved.history.apply(history, rows, assets, &mut it.rewound));
    }

    /// Gives every row its defaults. It keeps the memory of all that it clears.
    fn blank(&mut self) {
        self.states.blank(self.rows.row_count());
        self.advancer.clear();
        self.view.details.clear();
        self.view.interpolation.suspend();
        self.view.packing.clear();
        self.view.culling.clear();
        self.view.instances.iter_mut().for_each(Instances::clear);
        self.history.clear();
    }
}
