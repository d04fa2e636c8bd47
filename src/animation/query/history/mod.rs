//! The characters as they were some steps ago, for rays.
//!
//! A record holds only the words in which the characters differ from a *keyframe*, which is a whole
//! copy that many records share. So any step is one pass away, however long ago it was.

pub(crate) mod persist;

use std::collections::VecDeque;

use crate::Handle;
use crate::animation::assets::set::Assets;
use crate::animation::playback::delta;
use crate::animation::playback::states::States;
use crate::animation::playback::strided::Strided;
use crate::heap::{flat, nested};
use crate::rows::set_bits;

/// Who was alive at the end of a step, and how they stood. Other rows hold anything.
#[derive(Clone, Debug, Default)]
pub(crate) struct Frame {
    pub alive: Vec<u64>,
    pub handles: Strided<Handle>,
    pub states: States,
    /// The record that it is, if any.
    serial: Option<u64>,
}

impl Frame {
    /// Grows to at least the rows of `states`.
    fn fit_handles(&mut self) {
        self.handles.widen(1, 0);
        self.handles.resize(self.states.row_count());
    }

    pub fn living(&self) -> impl Iterator<Item = Handle> {
        set_bits(&self.alive).map(|row| self.handles[row])
    }

    pub fn heap_bytes(&self) -> usize {
        flat(&self.alive) + self.handles.heap_bytes() + self.states.heap_bytes()
    }
}

#[derive(Clone, Debug, Default)]
struct Record {
    /// No other record of this crowd has had it.
    serial: u64,
    keyframe: usize,
    alive: Vec<u64>,
    changes: Vec<u32>,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct History {
    /// The latest first.
    records: VecDeque<Record>,
    /// Records that are kept for their memory.
    spare: Vec<Record>,
    /// Those that no record names are kept for their memory.
    keyframes: Vec<Frame>,
    /// The words that the first step after the latest keyframe took, once there has been one.
    first_step: Option<usize>,
    /// The most records: one for each step back and one for the present, or none.
    limit: usize,
    next_serial: u64,
    /// The handles of the step that is being recorded.
    handles: Strided<Handle>,
}

impl History {
    pub fn len(&self) -> usize {
        self.records.len()
    }

    /// Drops the records that are too old.
    pub fn set_limit(&mut self, limit: usize) {
        self.limit = limit;
        self.records.truncate(limit);
        self.spare.clear();
        if limit == 0 {
            *self = Self { next_serial: self.next_serial, ..Self::default() };
        }
    }

    pub fn clear(&mut self) {
        self.spare.extend(self.records.drain(..));
    }

    /// Adds the latest record. `alive` are the rows of `living`.
    pub fn record(&mut self, alive: &[u64], living: impl Iterator<Item = Handle>, states: &States) {
        if self.limit == 0 {
            return;
        }
        let oldest = (self.records.len() == self.limit).then(|| self.records.pop_back()).flatten();
        let mut record = oldest.or_else(|| self.spare.pop()).unwrap_or_default();
        self.handles.widen(1, 0);
        self.handles.resize(states.row_count());
        living.for_each(|handle| self.handles[handle.row()] = handle);

        let fits =
            |&at: &usize| self.keyframes[at].states.is_as_wide_as(states) && !self.is_worn(states);
        let latest = self.records.front().map(|latest| latest.keyframe).filter(fits);
        record.keyframe = latest.unwrap_or_else(|| self.add_keyframe(alive, states));
        let keyframe = &mut self.keyframes[record.keyframe];
        keyframe.states.fit_copy_of(states);
        keyframe.fit_handles();
        record.changes.clear();
        delta::encode(&self.handles, &keyframe.handles, alive, &mut record.changes);
        states.encode(&keyframe.states, alive, &mut record.changes);
        self.first_step = latest.map(|_| self.first_step.unwrap_or(record.changes.len()));
        record.alive.clear();
        record.alive.extend_from_slice(alive);
        (record.serial, self.next_serial) = (self.next_serial, self.next_serial + 1);
        self.records.push_front(record);
    }

    /// Whether a new keyframe would take less memory than it saves. It waits for the one before the
    /// latest to be free, so there are two at most unless columns are added.
    fn is_worn(&self, states: &States) -> bool {
        let (Some(latest), Some(oldest)) = (self.records.front(), self.records.back()) else {
            return false;
        };
        let excess = latest.changes.len().saturating_sub(self.first_step.unwrap_or(usize::MAX));
        oldest.keyframe == latest.keyframe
            && excess * size_of::<u32>() * self.limit > states.cell_bytes()
    }

    fn add_keyframe(&mut self, alive: &[u64], states: &States) -> usize {
        let is_free = |at: &usize| self.records.iter().all(|record| record.keyframe != *at);
        let index = (0..self.keyframes.len()).find(is_free).unwrap_or(self.keyframes.len());
        self.keyframes.resize_with(self.keyframes.len().max(index + 1), Frame::default);
        let keyframe = &mut self.keyframes[index];
        keyframe.states.fit_copy_of(states);
        keyframe.fit_handles();
        keyframe.states.view().copy(states, 0, alive);
        keyframe.handles.view().copy(&self.handles, 0, alive);
        index
    }

    /// Makes `frame` the record that is `age` before the latest, as wide as the assets need now.
    pub fn rewind(&self, age: usize, frame: &mut Frame, assets: &Assets) {
        let Record { serial, keyframe, alive, changes } = &self.records[age];
        if frame.serial.replace(*serial) != Some(*serial) {
            let (keyframe, mut words) = (&self.keyframes[*keyframe], &changes[..]);
            frame.states.fit_copy_of(&keyframe.states);
            frame.fit_handles();
            frame.alive.clone_from(alive);
            delta::decode(&mut frame.handles, &keyframe.handles, alive, &mut words);
            frame.states.decode(&keyframe.states, alive, &mut words);
        }
        frame.states.fit(assets, 0, false);
    }

    pub fn heap_bytes(&self) -> usize {
        let record = |record: &Record| flat(&record.alive) + flat(&record.changes);
        self.records.capacity() * size_of::<Record>()
            + self.records.iter().map(record).sum::<usize>()
            + nested(&self.spare, record)
            + nested(&self.keyframes, Frame::heap_bytes)
            + self.handles.heap_bytes()
    }
}
