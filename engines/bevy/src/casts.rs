//! Putting files in the world, and again when they change.

use std::sync::Arc;

use bevy::prelude::*;
use phalanx::Executor;
use phalanx::behavior::Registry;
use phalanx::world::{AnimationNode, KindId, World, WorldOptions};

use crate::loader::{ProjectAsset, ProjectLoader};
use crate::{Context, Nodes, Simulation};

/// Adds a character file's kind to the world once it has loaded, or starts a scenario, and draws those characters. They have no entities
/// but for those that you give them. Removing it removes its kinds.
#[derive(Component, Clone, Debug)]
#[component(immutable)]
#[require(Transform, Visibility)]
pub struct Cast(pub Handle<ProjectAsset>);

/// A [`Cast`] has come into the world. It does not come again for a reload.
#[derive(EntityEvent, Clone, Debug)]
pub struct Ready {
    /// The cast's.
    pub entity: Entity,
    /// In the order of its file. A character file has one.
    pub kinds: Vec<KindId>,
}

/// The world has taken up a version of the cast, whose meshes are yet to be made.
#[derive(Component)]
pub struct Revised(
    pub  Vec<(
        KindId,
        bevy::asset::AssetPath<'static>,
        std::result::Result<Arc<phalanx::formats::Model>, String>,
    )>,
);

/// Its files are yet to be taken up.
#[derive(Component)]
struct Due;

pub type MakeNodes<N> = Arc<dyn Fn(Registry<AnimationNode>) -> Registry<N> + Send + Sync>;

#[derive(Resource)]
struct OwnNodes<N>(MakeNodes<N>);

pub fn register<N: Nodes<X>, X: Context>(app: &mut App, nodes: MakeNodes<N>) {
    app.init_asset::<ProjectAsset>()
        .init_asset_loader::<ProjectLoader>()
        .insert_resource(OwnNodes(nodes))
        .add_observer(welcome::<N, X>)
        .add_observer(dismiss::<N, X>)
        .add_systems(
            PreUpdate,
            (notice_changes, take_up::<N, X>).chain().run_if(resource_exists::<Simulation<N, X>>),
        );
}

fn welcome<N: Nodes<X>, X: Context>(inserted: On<Insert, Cast>, mut commands: Commands) {
    commands.entity(inserted.entity).insert(Due);
    commands.queue(|all: &mut bevy::ecs::world::World| -> Result {
        if !all.contains_resource::<Simulation<N, X>>() {
            all.insert_resource(Simulation::<N, X>::new(
                World::new(WorldOptions::default(), X::default())?,
                Executor::default(),
            ));
        }
        Ok(())
    });
}

fn dismiss<N: Nodes<X>, X: Context>(
    discarded: On<Discard, Cast>,
    simulation: Option<ResMut<Simulation<N, X>>>,
    mut commands: Commands,
) -> Result {
    commands.entity(discarded.entity).try_insert(Revised(Vec::new()));
    let Some(Simulation { world, casts, .. }) = simulation.map(ResMut::into_inner) else {
        return Ok(());
    };
    for kind in casts.remove(&discarded.entity).iter().flat_map(|it| it.kinds()) {
        world.find_kind(kind.name()).into_iter().try_for_each(|id| world.remove_kind(id))?;
    }
    Ok(())
}

fn notice_changes(
    mut events: MessageReader<AssetEvent<ProjectAsset>>,
    casts: Query<(Entity, &Cast)>,
    mut commands: Commands,
) {
    for event in events.read() {
        casts
            .iter()
            .filter(|it| event.is_modified(&it.1.0))
            .for_each(|it| _ = commands.entity(it.0).insert(Due));
    }
}

/// Errors are logged, and leave the world as it is.
fn take_up<N: Nodes<X>, X: Context>(
    due: Query<(Entity, &Cast), With<Due>>,
    (assets, nodes): (Res<Assets<ProjectAsset>>, Res<OwnNodes<N>>),
    simulation: ResMut<Simulation<N, X>>,
    mut commands: Commands,
) -> Result {
    let Simulation { world, casts, .. } = simulation.into_inner();
    for (entity, ProjectAsset { project, models }) in
        due.iter().filter_map(|(entity, cast)| Some((entity, assets.get(&cast.0)?)))
    {
        commands.entity(entity).remove::<Due>();
        let mut others = casts.iter().filter(|it| *it.0 != entity).flat_map(|it| it.1.kinds());
        if let Some(taken) =
            others.find(|other| project.kinds().iter().any(|own| own.name() == other.name()))
        {
            error!("another cast has a kind `{}` already", taken.name());
            continue;
        }
        let added = match casts.get(&entity) {
            Some(earlier) => project.replace_in(earlier, world, &*nodes.0),
            None => project.add_to(world, &*nodes.0),
        };
        let Ok(added) = added.inspect_err(|errors| error!("{errors}")) else { continue };
        added.warnings.iter().for_each(|it| warn!("{it}"));
        commands.entity(entity).insert(Revised(
            added
                .kinds
                .iter()
                .zip(models.clone())
                .map(|(&id, (path, model))| (id, path, model))
                .collect(),
        ));
        if casts.insert(entity, project.clone()).is_none() {
            if project.is_scenario() {
                project.populate(world)?;
            }
            commands.trigger(Ready { entity, kinds: added.kinds });
        }
    }
    Ok(())
}
