//! A Bevy plugin: phalanx thinks for, moves and poses crowds, which are drawn instanced. The README is the guide.

mod casts;
mod characters;
pub mod convert;
mod drawing;
mod loader;
mod messages;
mod rigs;
mod sockets;

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;
use std::time::Duration;

use bevy::asset::AssetEventSystems;
use bevy::camera::visibility::VisibilitySystems;
use bevy::ecs::schedule::{ScheduleLabel, SingleThreadedExecutor};
use bevy::prelude::*;
use phalanx::Executor;
use phalanx::behavior::Registry;
use phalanx::project::Project;
use phalanx::world::{AnimationNode, World, WorldNode};

pub use casts::{Cast, Failed, Ready};
pub use characters::{Character, Link};
pub use drawing::{CrowdSettings, OwnMeshes};
pub use loader::ProjectAsset;
pub use messages::Happened;
pub use phalanx;
pub use rigs::{Joints, Rig, joint_matrices};
pub use sockets::Socket;

/// The nodes of a world's trees.
pub trait Nodes<X>: WorldNode<X> + 'static {}

impl<N: WorldNode<X> + 'static, X> Nodes<X> for N {}

/// What those nodes may read.
pub trait Context: Default + Send + Sync + 'static {}

impl<X: Default + Send + Sync + 'static> Context for X {}

/// The phalanx world. The first [`Cast`] inserts one with default options, unless you have inserted yours. The plugin waits until it is there.
#[derive(Resource)]
pub struct Simulation<N = AnimationNode, X = ()> {
    /// Steer, spawn and despawn freely, but leave stepping and drawing to the plugin.
    pub world: World<N, X>,
    executor: Executor,
    entities: HashMap<phalanx::Handle, Entity>,
    /// The version that the world runs of each cast.
    casts: BTreeMap<Entity, Project>,
    /// The world's count of steps when the plugin last looked. Another one means that the game has loaded a save.
    steps: u64,
}

impl<N, X> Simulation<N, X> {
    /// A world, and where its work runs.
    pub fn new(world: World<N, X>, executor: Executor) -> Self {
        Self {
            steps: world.step_count(),
            world,
            executor,
            entities: HashMap::new(),
            casts: BTreeMap::new(),
        }
    }

    /// A character's entity, if it has one. [`Link::handle`] goes the other way.
    pub fn entity(&self, character: phalanx::Handle) -> Option<Entity> {
        self.entities.get(&character).copied()
    }
}

/// The plugin's systems, to order yours against.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum PhalanxSystems {
    /// In `FixedPostUpdate`: takes the game's changes, steps, moves the roots and writes messages.
    Step,
    /// In `PostUpdate`, before transforms propagate: takes the game's changes, culls, poses, and moves joints and sockets.
    Draw,
}

/// The systems of each set run in a schedule of their own, on one thread. They follow each other, the library has its own threads, and
/// handing each to another of Bevy's costs more than most of them do.
#[derive(ScheduleLabel, Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Chain {
    Step,
    Draw,
}

impl Chain {
    fn system(self) -> impl FnMut(&mut bevy::ecs::world::World) {
        move |all| all.run_schedule(self)
    }
}

/// Runs the [`Simulation`], and sets Bevy's fixed step to the world's. Add it after Bevy's own plugins.
pub struct PhalanxPlugin;

impl PhalanxPlugin {
    /// The plugin for a `Simulation<N, X>`. `nodes` gets each kind's built-in nodes, and [joins](Registry::join) them to yours.
    pub fn with_nodes<N: Nodes<X>, X: Context>(
        nodes: impl Fn(Registry<AnimationNode>) -> Registry<N> + Send + Sync + 'static,
    ) -> PluginWithNodes<N, X> {
        PluginWithNodes { nodes: Arc::new(nodes), context: std::marker::PhantomData }
    }
}

impl Plugin for PhalanxPlugin {
    fn build(&self, app: &mut App) {
        Self::with_nodes::<_, ()>(|nodes| nodes).build(app);
    }
}

/// See [`PhalanxPlugin::with_nodes`].
pub struct PluginWithNodes<N, X = ()> {
    nodes: casts::MakeNodes<N>,
    context: std::marker::PhantomData<X>,
}

impl<N: Nodes<X>, X: Context> Plugin for PluginWithNodes<N, X> {
    fn build(&self, app: &mut App) {
        let take_changes = || {
            (
                characters::despawn_dead::<N, X>,
                characters::adopt_new::<N, X>,
                characters::sync_roots::<N, X>,
            )
                .chain()
        };
        let stepping = (
            take_changes(),
            step::<N, X>,
            characters::sync_roots::<N, X>,
            messages::forward::<N, X>,
        );
        let drawing = (
            take_changes(),
            rigs::refit::<N, X>,
            drawing::cull::<N, X>,
            draw::<N, X>,
            (rigs::follow::<N, X>, sockets::follow::<N, X>, characters::move_to_drawn::<N, X>),
        );
        for chain in [Chain::Step, Chain::Draw] {
            app.edit_schedule(chain, |it| _ = it.set_executor(SingleThreadedExecutor::new()));
        }
        let exists = resource_exists::<Simulation<N, X>>;
        app.add_plugins(messages::register)
            .init_resource::<CrowdSettings>()
            .add_observer(characters::spawn::<N, X>)
            .add_observer(characters::despawn::<N, X>)
            .add_observer(rigs::welcome)
            .add_observer(rigs::build::<N, X>)
            .add_observer(rigs::take_down)
            .add_systems(First, set_fixed_step::<N, X>.run_if(resource_added::<Simulation<N, X>>))
            .add_systems(Chain::Step, stepping.chain())
            .add_systems(Chain::Draw, drawing.chain())
            .add_systems(FixedPostUpdate, Chain::Step.system().in_set(PhalanxSystems::Step))
            .add_systems(PostUpdate, Chain::Draw.system().in_set(PhalanxSystems::Draw))
            .add_systems(PostUpdate, characters::move_back.after(TransformSystems::Propagate))
            .configure_sets(FixedPostUpdate, PhalanxSystems::Step.run_if(exists))
            .configure_sets(
                PostUpdate,
                PhalanxSystems::Draw
                    .run_if(exists)
                    .before(TransformSystems::Propagate)
                    .before(VisibilitySystems::VisibilityPropagate)
                    .before(AssetEventSystems),
            );
        if app.is_plugin_added::<AssetPlugin>() {
            casts::register::<N, X>(app, self.nodes.clone());
            drawing::register::<N, X>(app);
        }
    }
}

fn set_fixed_step<N: Nodes<X>, X: Context>(
    simulation: Res<Simulation<N, X>>,
    mut time: ResMut<Time<Fixed>>,
) {
    time.set_timestep_hz(simulation.world.steps_in(Duration::from_secs(1)) as f64);
}

fn step<N: Nodes<X>, X: Context>(simulation: ResMut<Simulation<N, X>>) -> Result {
    let Simulation { world, executor, steps, .. } = simulation.into_inner();
    world.simulate(executor)?;
    *steps = world.step_count();
    Ok(())
}

fn draw<N: Nodes<X>, X: Context>(simulation: ResMut<Simulation<N, X>>) -> Result {
    let Simulation { world, executor, .. } = simulation.into_inner();
    Ok(world.draw(executor)?)
}
