//! The characters as they were some steps ago, for rays.

use super::{Crowd, CrowdError};
use crate::animation::CharacterHit;
use crate::animation::hit_box::Targets;
use crate::animation::states::States;
use crate::spatial::Ray;
use crate::{Executor, Handle, Rows};

/// The characters at the end of one step.
#[derive(Clone, Debug, Default)]
pub(super) struct Record {
    pub rows: Rows,
    /// It may lack the definitions that were added since.
    pub states: States,
}

#[derive(Clone, Debug, Default)]
pub(super) struct History {
    /// The latest first. Those from `len` on are kept for their memory.
    pub slots: Vec<Record>,
    len: usize,
    /// The most records: one for each step back and one for the present, or none.
    pub limit: usize,
}

impl History {
    /// The latest first.
    pub fn records(&self) -> &[Record] {
        &self.slots[..self.len]
    }

    /// Keeps `len` records, or as many as it may. The caller fills the new ones.
    pub fn resize(&mut self, len: usize) -> &mut [Record] {
        self.len = len.min(self.limit);
        self.slots.resize_with(self.slots.len().max(self.len), Record::default);
        &mut self.slots[..self.len]
    }
}

/// Rewound hits.
impl Crowd {
    /// The most steps that [`Crowd::set_history`] accepts.
    pub const MAX_HISTORY: usize = 1024;

    /// Chooses how many steps [`Crowd::cast_ray_back`] can go back. The default, 0, keeps no
    /// history. Records that are too old for the new length are dropped.
    pub fn set_history(&mut self, steps: usize) -> Result<(), CrowdError> {
        if steps > Self::MAX_HISTORY {
            return Err(CrowdError::HistoryTooLong { steps, limit: Self::MAX_HISTORY });
        }
        let history = &mut self.history;
        history.limit = if steps == 0 { 0 } else { steps + 1 };
        history.slots.truncate(history.limit);
        history.resize(history.len);
        Ok(())
    }

    /// Copies every character into the history, if one is kept. Call it at the end of each step.
    /// Once the history is full it reuses the oldest record's memory.
    pub fn record(&mut self) {
        let records = self.history.resize(self.history.len + 1);
        if !records.is_empty() {
            records.rotate_right(1);
            records[0].rows.clone_from(&self.rows);
            records[0].states.copy_from(&self.states);
        }
    }

    /// The most steps that [`Crowd::cast_ray_back`] can go back at present: the number of records
    /// before the latest.
    pub fn history_len(&self) -> usize {
        self.history.len.saturating_sub(1)
    }

    /// As [`Crowd::cast_ray`], against the characters as they were. 0 steps ago is the present, and
    /// 1 is the [record](Crowd::record) before the latest.
    ///
    /// The hit names the handle that the character had then, which may since have died. If
    /// `ignoring` was alive then, the ray passes through it, in place of any row that it ignores
    /// itself. Give [`Handle::NONE`] for nobody.
    pub fn cast_ray_back(
        &mut self,
        ray: &Ray,
        steps_ago: usize,
        ignoring: Handle,
    ) -> Result<Option<CharacterHit>, CrowdError> {
        if steps_ago > self.history_len() {
            return Err(CrowdError::TooFarBack { steps_ago, kept: self.history_len() });
        }
        let Self { library, rows, states, history, caster, bounder, poser, .. } = self;
        let targets = if steps_ago == 0 {
            Targets { library, states, rows }
        } else {
            let Record { rows, states } = &mut history.slots[steps_ago];
            states.widen_for(library);
            Targets { library, states, rows }
        };
        let ray = targets.rows.row(ignoring).map_or(*ray, |row| ray.ignoring(row as u32));
        let mut hit = [None];
        caster.cast(targets, bounder, poser, &[ray], &mut hit, &Executor::serial());
        Ok(hit[0])
    }
}
