//! Compiled state machines, and their step.

use std::sync::Arc;

use super::compile::{Code, compile};
use super::def::{ControllerDef, StateId};
use super::error::ControllerError;
use super::task::{PATCH_FADE, Task, Worker};
use crate::animation::{Crowd, LayerId};
use crate::blackboard::{Blackboard, Schema};
use crate::expr::{EvalError, Fault};
use crate::heap::{flat, nested};
use crate::simd::{BLOCK, StandardFloats};
use crate::{Executor, Handle, LengthError};

const PREFIX: &str = "machine:";

/// Machines keep their state in the blackboard, under names that no script can spell.
pub(crate) fn variable_name(of: &str, what: &str) -> String {
    format!("{PREFIX}{what}:{of}")
}

#[cfg(feature = "inspector")]
pub(crate) fn is_machine_variable(name: &str) -> bool {
    name.starts_with(PREFIX)
}

/// A character has entered a state, or left it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct StateEvent {
    /// Who.
    pub character: Handle,
    /// The machine's.
    pub layer: LayerId,
    /// Which.
    pub state: StateId,
    /// It is false for one that was left, which comes first.
    pub entered: bool,
}

/// Compiled state machines, for a crowd and a blackboard that have the same rows. A [world](crate::world) makes its own.
///
/// All its state is in those two, so it is saved and hashed with them.
#[derive(Clone, Debug)]
pub struct Controller {
    def: Arc<ControllerDef>,
    code: Arc<Code>,
    schema: Schema,
    workers: Vec<Worker>,
    events: Vec<StateEvent>,
    faults: Vec<Fault>,
}

impl Controller {
    /// Compiles machines, and adds to the blackboard their triggers and the variables that hold their state.
    ///
    /// # Errors
    /// It lists every name that is unknown, expression that does not compile and number that is out of range.
    pub fn new(
        def: impl Into<Arc<ControllerDef>>,
        crowd: &Crowd,
        board: &mut Blackboard,
    ) -> Result<Self, ControllerError> {
        let def = def.into();
        let (code, (workers, events, faults)) =
            (compile(&def, crowd, board)?.into(), Default::default());
        Ok(Self { def, code, schema: board.schema(), workers, events, faults })
    }

    /// What it was made from.
    pub fn def(&self) -> &Arc<ControllerDef> {
        &self.def
    }

    /// Sets the parameters, and lets each machine of each character take at most one transition. Call it before the crowd advances.
    ///
    /// # Errors
    /// The blackboard or the crowd is not the one that it was compiled for, or the first has more rows.
    pub fn step(
        &mut self,
        crowd: &mut Crowd,
        board: &mut Blackboard,
        executor: &Executor,
    ) -> Result<(), EvalError> {
        const BLOCKS_WORTH_A_THREAD: usize = 128;
        if !board.has_schema(self.schema) {
            return Err(EvalError::ForeignProgram);
        }
        if self.code.machines.iter().any(|it| it.layer.index() >= crowd.layer_names().len()) {
            return Err(EvalError::ForeignProgram);
        }
        LengthError::at_least("crowd", board.rows().row_count(), crowd.rows().row_count())?;
        let (_floats, (rows, mut view), mut characters) =
            (StandardFloats::enter(), board.view(), crowd.characters());
        let blocks = rows.alive_mask().len();
        let size = executor.task_size(blocks, BLOCKS_WORTH_A_THREAD).max(1);
        self.workers.resize_with(self.workers.len().max(blocks.div_ceil(size)), Worker::default);
        let tasks = (0..blocks).step_by(size).zip(&mut self.workers).map(|(first, worker)| {
            let count = characters.row_count().min(size * BLOCK);
            let characters = characters.take_rows(count).expect("it has so many");
            Task {
                code: &self.code,
                rows,
                blocks: first..blocks.min(first + size),
                view: view.take(size),
                characters,
                worker,
            }
        });
        executor.for_each(tasks, |task| executor.run(task));
        self.events.clear();
        self.faults.clear();
        for Worker { workspace, events, .. } in &mut self.workers {
            self.events.extend(events.drain(..).map(|it| it.1));
            self.faults.append(&mut workspace.faults);
            workspace.release_texts();
        }
        self.faults
            .sort_unstable_by_key(|fault| (fault.row, fault.kind as u8, fault.span.range().start));
        Ok(())
    }

    /// Those of the latest step, by row and then by layer.
    pub fn events(&self) -> &[StateEvent] {
        &self.events
    }

    /// Those of the latest step's expressions, by row. A condition that faults is false, and a parameter stays as it was.
    pub fn faults(&self) -> &[Fault] {
        &self.faults
    }

    /// The name of the state that a character's layer is in. There is none before its first step.
    pub fn state(&self, board: &Blackboard, character: Handle, layer: &str) -> Option<&str> {
        let id =
            *board.get(board.key::<u32>(&variable_name(layer, "state")).ok()?, character).ok()?;
        self.state_name(StateId(id))
    }

    /// The name of one of its states.
    pub fn state_name(&self, id: StateId) -> Option<&str> {
        let (compiled, defined) = (self.code.machines.iter(), &self.def.machines);
        let mut states =
            compiled.zip(defined).flat_map(|(own, def)| own.states.iter().zip(&def.states));
        states.find(|it| it.0.id == id).map(|it| &*it.1.name)
    }

    /// Compiles it again if variables have come, which a reloaded tree may have put in the place of others.
    pub(crate) fn follow(&mut self, crowd: &Crowd, board: &mut Blackboard) {
        if board.schema() != self.schema {
            // With the old code, what no longer fits shows as faults.
            compile(&self.def, crowd, board).into_iter().for_each(|code| self.code = code.into());
            self.schema = board.schema();
        }
    }

    /// Has everyone play what its states now say, after those have been changed under it.
    pub(crate) fn refresh(&self, crowd: &mut Crowd, board: &mut Blackboard) {
        let ((rows, mut view), mut characters) = (board.view(), crowd.characters());
        for (row, machine) in
            rows.handles().flat_map(|it| self.code.machines.iter().map(move |own| (it.row(), own)))
        {
            let id = view.block::<u32>(view.slot(machine.state), row / BLOCK)[row % BLOCK];
            let Some(state) = machine.states.iter().find(|state| state.id.0 == id) else {
                continue;
            };
            let mut character = characters.at(row);
            let playing =
                character.playback(machine.layer).ok().and_then(|it| it.current().copied());
            if playing.is_some_and(|it| state.clips.contains(&it.clip()) && it.wrap() == state.wrap)
            {
                _ = character.set_speed(machine.layer, state.speed);
            } else {
                state.play(&mut character, machine.layer, (0.0, PATCH_FADE), view.random(row));
            }
        }
    }

    /// The bytes of its working memory.
    pub fn heap_bytes(&self) -> usize {
        nested(&self.workers, Worker::heap_bytes) + flat(&self.events) + flat(&self.faults)
    }
}
