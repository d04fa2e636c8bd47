//! Putting files in the world, and again when they change.

use std::sync::Arc;
use std::time::Duration;

use bevy::asset::LoadState;
use bevy::prelude::*;
use bevy::time::common_conditions::on_real_timer;
use phalanx::Executor;
use phalanx::behavior::Registry;
use phalanx::project::Project;
use phalanx::world::{AnimationNode, KindId, World, WorldOptions};

use crate::loader::{ProjectAsset, ProjectLoader};
use crate::{Context, Nodes, Simulation};

/// Adds a character file's kind to the world once it has loaded, or starts a scenario, and draws those characters. They have no entities
/// but for those that you give them. Removing or replacing it removes its kinds, and a scenario's level and alliances.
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

/// A [`Cast`]'s files, or an edit to them, cannot be taken up. It is logged too, and the world runs on as it is.
#[derive(EntityEvent, Clone, Debug)]
pub struct Failed {
    /// The cast's.
    pub entity: Entity,
    /// Each error, with its file and line.
    pub cause: String,
}

/// The cause that was last reported, so that it is not repeated.
#[derive(Component)]
struct Reported(String);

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
            (
                look_for_missing_files.run_if(on_real_timer(Duration::from_secs(1))),
                notice_changes,
                take_up::<N, X>,
            )
                .chain()
                .run_if(resource_exists::<Simulation<N, X>>),
        );
}

fn welcome<N: Nodes<X>, X: Context>(inserted: On<Insert, Cast>, mut commands: Commands) {
    commands.entity(inserted.entity).insert(Due).remove::<Reported>();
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
    if let Some(project) = casts.remove(&discarded.entity) {
        project.remove_from(world, casts.values())?;
    }
    Ok(())
}

/// Bevy watches only files that it has read.
fn look_for_missing_files(
    casts: Query<&Cast>,
    (server, assets): (Res<AssetServer>, Res<Assets<ProjectAsset>>),
) {
    for Cast(handle) in casts.iter().filter(|_| server.watching_for_changes()) {
        if assets.get(handle).is_some_and(|it| it.lacks_file) {
            handle.path().into_iter().for_each(|path| server.reload(path));
        }
    }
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

fn take_up<N: Nodes<X>, X: Context>(
    due: Query<(Entity, &Cast, Option<&Reported>), With<Due>>,
    (server, assets, nodes): (Res<AssetServer>, Res<Assets<ProjectAsset>>, Res<OwnNodes<N>>),
    simulation: ResMut<Simulation<N, X>>,
    mut commands: Commands,
) {
    let simulation = simulation.into_inner();
    for (entity, Cast(handle), reported) in &due {
        let mut cast = commands.entity(entity);
        let result = match (assets.get(handle), server.load_state(handle)) {
            (Some(asset), _) => simulation.take_up(&mut cast, asset, &nodes.0),
            (None, LoadState::Failed(cause)) => Err(cause.to_string()),
            (None, _) => continue,
        };
        match result {
            Ok(()) => _ = cast.try_remove::<Reported>(),
            Err(cause) if reported.is_some_and(|it| it.0 == cause) => {}
            Err(cause) => {
                error!("{cause}");
                cast.insert(Reported(cause.clone())).trigger(|entity| Failed { entity, cause });
            }
        }
    }
}

impl<N: Nodes<X>, X: Context> Simulation<N, X> {
    /// A cast stays due while another has one of its kinds' names.
    fn take_up(
        &mut self,
        cast: &mut EntityCommands,
        asset: &ProjectAsset,
        nodes: &MakeNodes<N>,
    ) -> std::result::Result<(), String> {
        let (Self { world, casts, .. }, entity) = (self, cast.id());
        let own = asset.project.iter().flat_map(Project::kinds);
        let mut others = casts.iter().filter(|it| *it.0 != entity).flat_map(|it| it.1.kinds());
        if let Some(taken) = others.find(|other| own.clone().any(|it| it.name() == other.name())) {
            return Err(format!("another cast has a kind `{}` already", taken.name()));
        }
        cast.remove::<Due>();
        let project = asset.project.as_ref().map_err(ToString::to_string)?;
        let added = match casts.get(&entity) {
            Some(earlier) => project.replace_in(earlier, world, &**nodes),
            None => project.add_to(world, &**nodes),
        };
        let added = added.map_err(|errors| errors.to_string())?;
        added.warnings.iter().for_each(|it| warn!("{it}"));
        let models = added.kinds.iter().zip(asset.models.clone());
        cast.insert(Revised(models.map(|(&id, (path, model))| (id, path, model)).collect()));
        if casts.insert(entity, project.clone()).is_none() {
            if project.is_scenario() {
                project.populate(world).map_err(|errors| errors.to_string())?;
            }
            cast.trigger(|entity| Ready { entity, kinds: added.kinds });
        }
        Ok(())
    }
}
