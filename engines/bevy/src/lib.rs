//! A Bevy plugin: trees and animation run in phalanx, and entities follow.

mod characters;
pub mod convert;
mod messages;
mod rigs;
mod sockets;

use std::collections::HashMap;
use std::time::Duration;

use bevy::prelude::*;
use phalanx::Executor;

pub use characters::{Character, Link};
pub use messages::Happened;
pub use rigs::{Rig, joint_matrices};
pub use sockets::Socket;

/// Name your own nodes and context here, if your trees have any.
pub type CrowdWorld = phalanx::world::World;

/// The phalanx world. The plugin waits until this resource is there; insert it before any
/// [`Character`].
#[derive(Resource)]
pub struct Simulation {
    /// Steer, spawn and despawn freely, but leave stepping and drawing to the plugin.
    pub world: CrowdWorld,
    executor: Executor,
    entities: HashMap<phalanx::Handle, Entity>,
}

impl Simulation {
    /// A world, and where its work runs.
    pub fn new(world: CrowdWorld, executor: Executor) -> Self {
        Self { world, executor, entities: HashMap::new() }
    }

    /// A character's entity. [`Link::handle`] goes the other way.
    pub fn entity(&self, character: phalanx::Handle) -> Option<Entity> {
        self.entities.get(&character).copied()
    }
}

/// The plugin's systems, to order yours against.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum PhalanxSystems {
    /// In `FixedPostUpdate`: takes the game's changes, steps, moves the roots and writes messages.
    Step,
    /// In `PostUpdate`, before transforms propagate: takes the game's changes, poses, and moves
    /// joints and sockets.
    Draw,
}

/// Runs the [`Simulation`], and sets Bevy's fixed step to the world's.
pub struct PhalanxPlugin;

impl Plugin for PhalanxPlugin {
    fn build(&self, app: &mut App) {
        let take_changes =
            || (characters::despawn_dead, characters::adopt_new, characters::sync_roots).chain();
        let stepping = (take_changes(), step, characters::sync_roots, messages::forward);
        let drawing = (take_changes(), sockets::attach, draw, (rigs::follow, sockets::follow));

        app.add_plugins(messages::register)
            .add_observer(characters::spawn)
            .add_observer(characters::despawn)
            .add_observer(rigs::build)
            .add_observer(rigs::take_down)
            .add_observer(sockets::detach)
            .add_systems(First, set_fixed_step.run_if(resource_added::<Simulation>))
            .add_systems(FixedPostUpdate, stepping.chain().in_set(PhalanxSystems::Step))
            .add_systems(PostUpdate, drawing.chain().in_set(PhalanxSystems::Draw))
            .configure_sets(
                FixedPostUpdate,
                PhalanxSystems::Step.run_if(resource_exists::<Simulation>),
            )
            .configure_sets(
                PostUpdate,
                PhalanxSystems::Draw
                    .run_if(resource_exists::<Simulation>)
                    .before(TransformSystems::Propagate),
            );
    }
}

fn set_fixed_step(simulation: Res<Simulation>, mut time: ResMut<Time<Fixed>>) {
    time.set_timestep_hz(simulation.world.steps_in(Duration::from_secs(1)) as f64);
}

fn step(simulation: ResMut<Simulation>) -> Result {
    let Simulation { world, executor, .. } = simulation.into_inner();
    Ok(world.simulate(executor)?)
}

fn draw(simulation: ResMut<Simulation>) -> Result {
    let Simulation { world, executor, .. } = simulation.into_inner();
    Ok(world.draw(executor)?)
}
