//! Rays against characters, as they are and as they were.

use super::{Crowd, Scratch};
use crate::animation::assets::CrowdError;
use crate::animation::query::CharacterHit;
use crate::animation::query::rays::Targets;
use crate::spatial::Ray;
use crate::{Executor, Handle, LengthError};

/// Hit boxes. Rays meet what each character is playing now, on the whole skeleton, at every level
/// of detail. [`Ray::ignoring`] takes a character's row.
impl Crowd {
    /// The most steps that [`Crowd::set_history`] accepts.
    pub const MAX_HISTORY: usize = 1024;

    /// The first hit box that a ray meets. Of equally near ones it is that of the lowest row, and
    /// then the one with the lowest id.
    ///
    /// Each call finds every character's bounds, so give many rays to [`Crowd::cast_rays`].
    pub fn cast_ray(&self, ray: &Ray) -> Option<CharacterHit> {
        let mut hit = [None];
        self.cast(0, [(*ray, Handle::NONE)], &mut hit, &Executor::serial());
        hit[0]
    }

    /// Writes what [`Crowd::cast_ray`] gives for each ray. Only characters near the rays are posed,
    /// and none twice.
    ///
    /// # Errors
    /// The two lengths differ.
    pub fn cast_rays(
        &self,
        rays: &[Ray],
        hits: &mut [Option<CharacterHit>],
        executor: &Executor,
    ) -> Result<(), LengthError> {
        LengthError::exactly("hits", rays.len(), hits.len())?;
        self.cast(0, rays.iter().map(|&ray| (ray, Handle::NONE)), hits, executor);
        Ok(())
    }

    /// Chooses how many steps [`Crowd::cast_ray_back`] can go back. The default, 0, keeps no
    /// history. Records that are too old for the new length are dropped.
    ///
    /// # Errors
    /// It is over [`Crowd::MAX_HISTORY`].
    pub fn set_history(&mut self, steps: usize) -> Result<(), CrowdError> {
        if steps > Self::MAX_HISTORY {
            return Err(CrowdError::HistoryTooLong { steps, limit: Self::MAX_HISTORY });
        }
        self.history.set_limit(if steps == 0 { 0 } else { steps + 1 });
        Ok(())
    }

    /// Adds the characters to the history, if one is kept. Call it at the end of each step. It stores
    /// what has changed, and once the history is full it reuses the oldest record's memory.
    pub fn record(&mut self) {
        self.history.record(self.rows.alive_mask(), self.rows.handles(), &self.states);
    }

    /// The most steps that [`Crowd::cast_ray_back`] can go back at present: the number of records
    /// before the latest.
    pub fn history_len(&self) -> usize {
        self.history.len().saturating_sub(1)
    }

    /// The first hit box that a ray meets among the characters as they were. 0 steps ago is the
    /// present, and 1 is the [record](Crowd::record) before the latest.
    ///
    /// The hit names the handle that the character had then, which may since have died. If
    /// `ignoring` was alive then, the ray passes through it, in place of any row that it ignores
    /// itself. Give [`Handle::NONE`] for nobody.
    ///
    /// # Errors
    /// The history does not reach so far.
    pub fn cast_ray_back(
        &self,
        ray: &Ray,
        steps_ago: usize,
        ignoring: Handle,
    ) -> Result<Option<CharacterHit>, CrowdError> {
        if steps_ago > self.history_len() {
            return Err(CrowdError::TooFarBack { steps_ago, kept: self.history_len() });
        }
        let mut hit = [None];
        self.cast(steps_ago, [(*ray, ignoring)], &mut hit, &Executor::serial());
        Ok(hit[0])
    }

    /// Each ray comes with whom it passes through. The history reaches `steps_ago`.
    pub(crate) fn cast(
        &self,
        steps_ago: usize,
        rays: impl IntoIterator<Item = (Ray, Handle)>,
        hits: &mut [Option<CharacterHit>],
        executor: &Executor,
    ) {
        hits.fill(None);
        if hits.is_empty() || self.assets.hit_boxes.is_empty() {
            return;
        }
        self.scratch.with(|Scratch { poser, bounds, caster, rewound, .. }| {
            let states = if steps_ago == 0 {
                caster.aim(self.rows.handles(), rays);
                &self.states
            } else {
                self.history.rewind(steps_ago, &mut rewound.frame, &self.assets);
                caster.aim(rewound.frame.living(), rays);
                &rewound.frame.states
            };
            let targets = Targets { assets: &self.assets, bounds: &self.bounds, states };
            caster.cast(targets, (poser, bounds), hits, executor);
        });
    }

    /// Measures any new clips if there are hit boxes, so that no ray has to wait for that.
    #[inline]
    pub(crate) fn prepare_rays(&self, executor: &Executor) {
        if !self.assets.hit_boxes.is_empty() {
            self.bounds.measure(&self.assets, executor);
        }
    }
}
