//! What happened in a step.

use super::TimerEvent;
use crate::Handle;
use crate::animation::ClipEvent;
use crate::behavior::Event;
use crate::controller::StateEvent;
use crate::expr::FaultKind;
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
    /// A node of its tree named a variable that the other lacks or has not set, or gave a value that does not fit.
    #[non_exhaustive]
    #[allow(missing_docs, reason = "they are who and why")]
    Effect { character: Handle, cause: FaultKind },
    /// An expression of its state machines faulted.
    #[non_exhaustive]
    #[allow(missing_docs, reason = "they are who and why")]
    Machine { character: Handle, cause: FaultKind },
}

impl StepError {
    /// Whom it concerns.
    pub fn character(&self) -> Handle {
        match *self {
            Self::Nowhere(character)
            | Self::Fault(Event { agent: character, .. })
            | Self::Effect { character, .. }
            | Self::Machine { character, .. } => character,
        }
    }
}

impl<N, X> super::World<N, X> {
    /// One of its errors in words.
    pub fn explain(&self, error: &StepError) -> String {
        match error {
            StepError::Nowhere(_) => "its position is not finite".to_owned(),
            StepError::Fault(event) => self
                .kind(event.agent)
                .map_or_else(|gone| gone.to_string(), |it| it.agents.tree().explain(event)),
            StepError::Effect { cause: FaultKind::Unset, .. } => {
                "it changed a variable that the other lacks, or has not set".to_owned()
            }
            StepError::Effect { cause, .. } => format!("it acted on another: {cause}"),
            StepError::Machine { cause, .. } => {
                format!("an expression of its state machines: {cause}")
            }
        }
    }
}

/// The events of the latest step. Those of characters are by kind, then by row.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Events {
    pub(super) timers: Vec<TimerEvent>,
    pub(super) trees: Vec<Event>,
    pub(super) despawned: Vec<Handle>,
    pub(super) states: Vec<StateEvent>,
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

    /// Those whom trees have despawned, in that order.
    pub fn despawned(&self) -> &[Handle] {
        &self.despawned
    }

    /// The states that were left and entered.
    pub fn states(&self) -> &[StateEvent] {
        &self.states
    }

    /// The marks of clips that were crossed.
    pub fn clips(&self) -> &[ClipEvent] {
        &self.clips
    }

    /// Who has arrived, is stuck or cannot get there, and who has entered or left a link.
    pub fn moves(&self) -> &[MoveEvent] {
        &self.moves
    }

    /// Those of perception, of trees, of their effects, and of state machines.
    pub fn errors(&self) -> &[StepError] {
        &self.errors
    }

    /// Drops those of the characters that are not `kept`. Timers stay.
    pub(super) fn retain(&mut self, kept: impl Fn(Handle) -> bool) {
        self.trees.retain(|event| kept(event.agent));
        self.clips.retain(|event| kept(event.character));
        self.moves.retain(|event| kept(event.mover));
        self.despawned.retain(|&character| kept(character));
        self.states.retain(|event| kept(event.character));
        self.errors.retain(|error| kept(error.character()));
    }

    pub(super) fn clear(&mut self) {
        self.timers.clear();
        self.trees.clear();
        self.despawned.clear();
        self.states.clear();
        self.clips.clear();
        self.moves.clear();
        self.errors.clear();
    }

    pub(super) fn heap_bytes(&self) -> usize {
        let Self { timers, trees, despawned, states, clips, moves, errors } = self;
        flat(timers)
            + flat(despawned)
            + flat(states)
            + flat(trees)
            + flat(clips)
            + flat(moves)
            + flat(errors)
    }
}
