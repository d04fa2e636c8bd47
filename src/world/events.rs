//! What happened in a step.

use super::TimerEvent;
use crate::Handle;
use crate::animation::ClipEvent;
use crate::behavior::Event;
use crate::heap::flat;
use crate::navigation::MoveEvent;

/// Something went wrong for one character. The step went on for all.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum StepError {
    /// Its position is not finite, so it neither sees nor is seen.
    Nowhere(Handle),
    /// A script or a port faulted. [`Tree::explain`](crate::behavior::Tree::explain) puts it in words.
    Fault(Event),
}

/// The events of the latest step. Those of characters are by kind, then by row.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Events {
    pub(super) timers: Vec<TimerEvent>,
    pub(super) trees: Vec<Event>,
    pub(super) clips: Vec<ClipEvent>,
    pub(super) moves: Vec<MoveEvent>,
    pub(super) errors: Vec<StepError>,
}

impl Events {
    /// The timers that fired, in their order.
    pub fn timers(&self) -> &[TimerEvent] {
        &self.timers
    }

    /// What trees emitted and logged, also while they were halted or reset since the step before.
    pub fn trees(&self) -> &[Event] {
        &self.trees
    }

    /// The marks of clips that were crossed.
    pub fn clips(&self) -> &[ClipEvent] {
        &self.clips
    }

    /// Who has arrived, is stuck or cannot get there, and who has entered or left a link.
    pub fn moves(&self) -> &[MoveEvent] {
        &self.moves
    }

    /// Those of perception, then those of trees.
    pub fn errors(&self) -> &[StepError] {
        &self.errors
    }

    /// Drops those of the characters that are not `kept`. Timers stay.
    pub(super) fn retain(&mut self, kept: impl Fn(Handle) -> bool) {
        self.trees.retain(|event| kept(event.agent));
        self.clips.retain(|event| kept(event.character));
        self.moves.retain(|event| kept(event.mover));
        self.errors.retain(
            |(StepError::Nowhere(agent) | StepError::Fault(Event { agent, .. }))| kept(*agent),
        );
    }

    pub(super) fn clear(&mut self) {
        self.timers.clear();
        self.trees.clear();
        self.clips.clear();
        self.moves.clear();
        self.errors.clear();
    }

    pub(super) fn heap_bytes(&self) -> usize {
        let Self { timers, trees, clips, moves, errors } = self;
        flat(timers) + flat(trees) + flat(clips) + flat(moves) + flat(errors)
    }
}
