//! What a camera decides: levels of detail, interpolation and packing. None of it reaches the
//! simulation.

pub(super) mod detail;
pub(super) mod interpolation;
pub(super) mod packing;
pub(super) mod persist;

pub use detail::Detail;

use self::detail::Details;
use self::interpolation::Interpolation;
use self::packing::Packing;
use crate::animation::assets::JointSetId;
use crate::animation::assets::set::Assets;
use crate::animation::playback::states::States;
use crate::animation::pose::PoseRequest;
use crate::rows::{has_bit, set_bits};

#[derive(Clone, Debug, Default)]
pub(crate) struct View {
    pub details: Details,
    pub interpolation: Interpolation,
    pub packing: Packing,
}

impl View {
    /// The pose that a character's matrices show. For a hidden one, that which they would show.
    #[inline(always)]
    pub fn drawn<'a>(
        &'a self,
        assets: &Assets,
        present: &'a States,
        row: usize,
    ) -> PoseRequest<'a> {
        let detail = self.details.level(row).detail;
        match detail.interval() {
            0 => PoseRequest::whole(self.interpolation.drawn(present, row), row),
            1 => request(assets, self.interpolation.drawn(present, row), row, detail),
            _ => request(assets, &self.details.remembered, row, detail),
        }
    }

    /// For a character that skips frames and is due, the pose that the next write will give it.
    pub fn coming<'a>(
        &'a self,
        assets: &Assets,
        present: &'a States,
        row: usize,
    ) -> Option<PoseRequest<'a>> {
        let level = self.details.level(row);
        (level.due && level.detail.interval() > 1)
            .then(|| request(assets, self.interpolation.drawn(present, row), row, level.detail))
    }

    /// Has those who skip frames and are due take on their pose. Call it just before posing them.
    pub fn remember_due(&mut self, present: &States) {
        let Details { levels, skips, remembered, .. } = &mut self.details;
        for row in set_bits(skips) {
            if levels[row].due {
                remembered.copy_row(row, self.interpolation.drawn(present, row));
                levels[row].posed = true;
            }
        }
    }

    /// `detail` has one of the assets' own joint sets.
    pub fn set_detail(&mut self, present: &States, row: usize, detail: Detail) {
        let old = self.details.level(row).detail;
        if detail == old {
            return;
        }
        self.details.set(row, detail);
        if detail.interval() > 1 && old.interval() <= 1 {
            self.details.remembered.fit_copy_of(present);
            self.details.remembered.copy_row(row, present);
        }
        self.packing.invalidate();
    }

    /// Forgets a row, whose character has come or gone.
    pub fn reset(&mut self, row: usize) {
        self.details.set(row, Detail::FULL);
        self.interpolation.snap(row);
        self.packing.remove(row);
    }

    /// Call it after each advance.
    pub fn next_frame(&mut self) {
        self.details.next_frame();
        self.interpolation.suspend();
    }

    /// Call it whenever the crowd's columns have widened.
    pub fn fit(&mut self, present: &States) {
        if self.details.remembered.row_count() > 0 {
            self.details.remembered.fit_copy_of(present);
        }
        self.interpolation.fit(present);
    }

    pub fn heap_bytes(&self) -> usize {
        self.details.heap_bytes() + self.interpolation.heap_bytes() + self.packing.heap_bytes()
    }
}

/// A character with an overridden joint that its level leaves out is drawn with all joints.
#[inline(always)]
fn request<'a>(assets: &Assets, states: &'a States, row: usize, detail: Detail) -> PoseRequest<'a> {
    let set = detail.joints().index();
    let is_whole = set == 0
        || states.overrides(row).iter().any(|it| !has_bit(&assets.joint_sets[set], it.joint));
    PoseRequest { states, row, joints: if is_whole { JointSetId::ALL } else { detail.joints() } }
}
