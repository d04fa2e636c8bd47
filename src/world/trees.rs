//! The stage in which trees tick. All kinds see each other as they stood when it began.

use std::time::Duration;

use super::kinds::Settled;
use super::passes::each_kind;
use super::whereabouts::Directory;
use super::{Events, Kind, StepError, WorldError, WorldNode};
use crate::behavior::Deed;
use crate::behavior::{Claims, EventKind, Surroundings};
use crate::blackboard::{Field, Frozen};
use crate::heap::{flat, nested};
use crate::{Executor, Handle};

/// Working memory.
#[derive(Clone, Debug, Default)]
pub(super) struct TreeStage {
    /// What any kind's scripts read of others.
    fields: Vec<Field>,
    /// Those, for each kind.
    frozen: Vec<Frozen>,
    claims: Claims,
    /// What is yet to be done, and by whom.
    pub effects: Vec<(Handle, Deed)>,
}

impl TreeStage {
    pub fn run<N: WorldNode<X>, X: Sync>(
        &mut self,
        Settled { all: kinds, links }: &mut Settled<N>,
        (dt, context, index): (Duration, &X, Option<&Directory>),
        events: &mut Events,
        executor: &Executor,
    ) -> Result<(), WorldError> {
        kinds.iter_mut().try_for_each(|kind| kind.agents.sense(Some(kind.crowd.roots())))?;
        self.freeze(kinds);
        let around = Surroundings {
            others: &self.frozen,
            lent: index.map(|index| index as _),
            is_costly: true,
        };
        each_kind(kinds, executor, |Kind { agents, crowd, .. }, executor| {
            agents.walk((true, None), dt, (crowd.characters(), context, around), executor)
        })?;
        self.frozen.iter_mut().for_each(Frozen::release);

        // Each kind's writes to shared variables build on those of the kinds before it.
        for index in 0..kinds.len() {
            if kinds[index].agents.has_shared_writes() {
                links.refresh(kinds, Kind::blackboard_mut, index);
            }
            let agents = &mut kinds[index].agents;
            agents.finish_walk(true);
            links.note(index, agents.blackboard_mut());
            for event in agents.events().iter().cloned() {
                match event.kind {
                    EventKind::Effect(effect) => self.effects.push((event.agent, effect.0)),
                    EventKind::Fault(_) => events.errors.push(StepError::Fault(event)),
                    _ => events.trees.push(event),
                }
            }
        }
        links.spread(kinds, Kind::blackboard_mut);
        self.claims.settle(kinds, Kind::agents_mut);
        Ok(())
    }

    fn freeze<N>(&mut self, kinds: &[Kind<N>]) {
        self.fields.clear();
        self.fields.extend(kinds.iter().flat_map(|kind| kind.agents.tree().fields()));
        self.fields.sort_unstable();
        self.fields.dedup();
        self.frozen
            .resize_with(if self.fields.is_empty() { 0 } else { kinds.len() }, Frozen::default);
        for (frozen, kind) in self.frozen.iter_mut().zip(kinds) {
            frozen.update(kind.blackboard(), &self.fields, Some(kind.crowd.roots()));
        }
    }

    pub fn heap_bytes(&self) -> usize {
        flat(&self.fields)
            + flat(&self.effects)
            + nested(&self.frozen, Frozen::heap_bytes)
            + self.claims.heap_bytes()
    }
}
