//! A step's events as Bevy messages.

use bevy::prelude::*;
use phalanx::animation::ClipEvent;
use phalanx::behavior;
use phalanx::world::{StepError, TimerEvent};

use crate::Simulation;

/// A [`ClipEvent`], a [`behavior::Event`], a [`TimerEvent`] or a [`StepError`]. `Update` can read
/// those of all the steps of its frame.
#[derive(Message, Clone, Debug)]
pub struct Happened<E: Send + Sync + 'static> {
    /// Whom it concerns. `None` for a timer without an owner, or a character that is gone.
    pub entity: Option<Entity>,
    /// As phalanx reports it.
    pub event: E,
}

pub fn register(app: &mut App) {
    app.add_message::<Happened<ClipEvent>>()
        .add_message::<Happened<behavior::Event>>()
        .add_message::<Happened<TimerEvent>>()
        .add_message::<Happened<StepError>>();
}

pub fn forward(
    simulation: Res<Simulation>,
    clips: MessageWriter<Happened<ClipEvent>>,
    trees: MessageWriter<Happened<behavior::Event>>,
    timers: MessageWriter<Happened<TimerEvent>>,
    errors: MessageWriter<Happened<StepError>>,
) {
    let events = simulation.world.events();
    write(&simulation, clips, events.clips(), |event| event.character);
    write(&simulation, trees, events.trees(), |event| event.agent);
    write(&simulation, timers, events.timers(), |event| event.owner);
    write(&simulation, errors, events.errors(), |error| match error {
        StepError::Nowhere(character) => *character,
        StepError::Fault(event) => event.agent,
        _ => phalanx::Handle::NONE,
    });
}

fn write<E: Clone + Send + Sync>(
    simulation: &Simulation,
    mut writer: MessageWriter<Happened<E>>,
    events: &[E],
    whom: impl Fn(&E) -> phalanx::Handle,
) {
    for event in events {
        writer.write(Happened { entity: simulation.entity(whom(event)), event: event.clone() });
    }
}
