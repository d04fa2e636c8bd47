//! A step's events as Bevy messages.

use bevy::prelude::*;
use phalanx::animation::ClipEvent;
use phalanx::behavior;
use phalanx::controller::StateEvent;
use phalanx::navigation::MoveEvent;
use phalanx::world::{StepError, TimerEvent};

use crate::{Context, Nodes, Simulation};

/// A [`ClipEvent`], a [`behavior::Event`], a [`StateEvent`], a [`MoveEvent`], a [`TimerEvent`] or a [`StepError`]. `Update` can read
/// those of all the steps of its frame.
#[derive(Message, Clone, Debug)]
pub struct Happened<E: Send + Sync + 'static> {
    /// Whom it concerns. `None` for a timer without an owner, or a character that has no entity.
    pub entity: Option<Entity>,
    /// As phalanx reports it.
    pub event: E,
}

pub fn register(app: &mut App) {
    app.add_message::<Happened<ClipEvent>>()
        .add_message::<Happened<behavior::Event>>()
        .add_message::<Happened<TimerEvent>>()
        .add_message::<Happened<StateEvent>>()
        .add_message::<Happened<MoveEvent>>()
        .add_message::<Happened<StepError>>();
}

pub fn forward<N: Nodes<X>, X: Context>(
    simulation: Res<Simulation<N, X>>,
    clips: MessageWriter<Happened<ClipEvent>>,
    trees: MessageWriter<Happened<behavior::Event>>,
    states: MessageWriter<Happened<StateEvent>>,
    moves: MessageWriter<Happened<MoveEvent>>,
    timers: MessageWriter<Happened<TimerEvent>>,
    errors: MessageWriter<Happened<StepError>>,
) {
    let events = simulation.world.events();
    write(&simulation, clips, events.clips(), |event| event.character);
    write(&simulation, trees, events.trees(), |event| event.agent);
    write(&simulation, timers, events.timers(), |event| event.owner);
    write(&simulation, states, events.states(), |event| event.character);
    write(&simulation, moves, events.moves(), |event| event.mover);
    write(&simulation, errors, events.errors(), StepError::character);
}

fn write<N: Nodes<X>, X: Context, E: Clone + Send + Sync>(
    simulation: &Simulation<N, X>,
    mut writer: MessageWriter<Happened<E>>,
    events: &[E],
    whom: impl Fn(&E) -> phalanx::Handle,
) {
    for event in events {
        writer.write(Happened { entity: simulation.entity(whom(event)), event: event.clone() });
    }
}
