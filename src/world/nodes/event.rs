//! Waiting for a marked time of a clip.

use super::memory::Visit;
use super::{Settings, try_each};
use crate::animation::{Characters, CrowdNames, EventId};
use crate::behavior::{Block, Outcome, Output, Status};

#[derive(Clone, Debug)]
pub(super) struct WaitForEvent {
    event: EventId,
    /// The character's count of the event when the wait began.
    count: Output<u16>,
    succeeded: Visit,
}

impl WaitForEvent {
    pub fn new(settings: &mut Settings<'_, '_, '_>) -> Self {
        Self {
            event: settings.named("event", CrowdNames::find_event, EventId::from_index),
            count: settings.ports.state(0),
            succeeded: Visit::new(settings.ports),
        }
    }

    /// A run that follows straight on another waits from where that ended, so a loop has no gap.
    pub fn start<X>(&self, block: &mut Block<'_, X>, characters: &mut Characters<'_>) {
        for agent in block.agents() {
            if !self.succeeded.is_recent(block, agent)
                && let Ok(count) = characters.at(agent).event_count(self.event)
            {
                block.set(&self.count, agent, count);
            }
        }
    }

    pub fn tick<X>(&self, block: &mut Block<'_, X>, characters: &mut Characters<'_>) -> Outcome {
        try_each(block, |block, agent| {
            let count = characters.at(agent).event_count(self.event)?;
            if count == block.get(&self.count, agent) {
                return Ok(Status::Running);
            }
            block.set(&self.count, agent, count);
            self.succeeded.note(block, agent);
            Ok(Status::Success)
        })
    }
}
