//! What a camera decides: culling, levels of detail, shared poses, interpolation and packing. None of it reaches the
//! simulation.

mod camera;
pub(super) mod culling;
pub(super) mod detail;
mod instances;
pub(super) mod interpolation;
pub(super) mod packing;
pub(super) mod persist;
mod policy;
pub(super) mod shared;

pub use camera::Camera;
pub use detail::Detail;
pub use instances::{Instance, Instances};
pub use policy::DetailPolicy;
pub use shared::{SharedPoses, SharingOptions};

use self::culling::Culling;
use self::detail::Details;
use self::interpolation::Interpolation;
use self::packing::Packing;
use self::shared::Sharing;
use crate::animation::assets::set::Assets;
use crate::animation::playback::states::States;
use crate::animation::pose::PoseRequest;
use crate::heap::nested;
use crate::math::Affine;
use crate::rows::{has_bit, set_bits};

#[derive(Clone, Debug, Default)]
pub(crate) struct View {
    pub details: Details,
    pub interpolation: Interpolation,
    pub packing: Packing,
    pub culling: Culling,
    pub sharing: Sharing,
    /// One for each level of the latest cull.
    pub instances: Vec<Instances>,
    /// Whether those carry the roots, so that one who skips frames moves in every frame.
    pub roots_follow: bool,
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

    /// If a character's root has moved on without its pose, what takes that pose to where it is drawn.
    #[inline]
    pub fn drift(&self, present: &States, row: usize) -> Option<Affine> {
        if !self.roots_follow || self.details.level(row).detail.interval() <= 1 {
            return None;
        }
        let (now, then) =
            (self.interpolation.drawn(present, row).roots[row], self.details.remembered.roots[row]);
        Some(now * then.inverse().filter(|_| now != then)?)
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
                (levels[row].posed, levels[row].age) = (true, 0);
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
        self.culling.forget(row);
        if detail.interval() > 1 && old.interval() <= 1 {
            self.details.remembered.fit_copy_of(present);
            self.details.remembered.copy_row(row, present);
        }
        if (detail.interval() == 0) != (old.interval() == 0) {
            self.packing.invalidate();
        }
    }

    /// Forgets a row, whose character has come or gone.
    pub fn reset(&mut self, row: usize) {
        self.details.set(row, Detail::FULL);
        self.interpolation.snap(row);
        self.packing.remove(row);
        self.culling.reset(row);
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
        (self.details.heap_bytes() + self.interpolation.heap_bytes() + self.packing.heap_bytes())
            + (self.culling.heap_bytes()
                + self.sharing.heap_bytes()
                + nested(&self.instances, Instances::heap_bytes))
    }
}

/// A character with an overridden joint that its level leaves out is drawn with all joints.
#[inline(always)]
fn request<'a>(assets: &Assets, states: &'a States, row: usize, detail: Detail) -> PoseRequest<'a> {
    let set = detail.joints().index();
    let is_whole = set == 0
        || states.overrides(row).iter().any(|it| !has_bit(&assets.joint_sets[set], it.joint));
    PoseRequest { states, row, joints: if is_whole { 0 } else { set } }
}
