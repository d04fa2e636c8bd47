//! One entity for each character, standing where it stands, whichever side makes a change.

use bevy::prelude::*;
use phalanx::animation::Playback;
use phalanx::math::Affine;
use phalanx::world::KindId;

use crate::convert::{to_phalanx, to_transform};
use crate::{Context, Nodes, Simulation};

/// Makes an entity a character, until this is removed. Its `Transform` is its place in the world, so it must have no parent that moves it.
/// Its `GlobalTransform` is where it is drawn, between two steps. One that cannot be spawned is logged and removed.
#[derive(Component, Clone, Debug)]
#[component(immutable)]
#[require(Transform, Visibility)]
pub struct Character {
    /// Its skeleton, clips and tree.
    pub kind: KindId,
    /// The team that it starts in.
    pub team: u16,
    /// What it starts by playing.
    pub playback: Playback,
}

impl Character {
    /// One that is at rest until its tree plays something.
    pub fn new(kind: KindId, team: u16) -> Self {
        Self { kind, team, playback: Playback::REST }
    }
}

/// Added with every [`Character`]: who it is in phalanx.
#[derive(Component, Debug)]
pub struct Link {
    handle: phalanx::Handle,
    // Both sides' places when they last agreed, which tell who has moved it since.
    transform: Transform,
    root: Affine,
    /// What stands in for its `Transform` while transforms propagate.
    drawn: Option<Transform>,
}

impl Link {
    /// Its handle in the world, and in its kind's crowd, agents and blackboard.
    pub fn handle(&self) -> phalanx::Handle {
        self.handle
    }
}

impl<N, X> Simulation<N, X> {
    /// The components that make an entity of a character which has none.
    ///
    /// # Errors
    /// It is not alive, or has an entity.
    pub fn link(&self, handle: phalanx::Handle) -> Result<(Character, Transform, Link)> {
        if let Some(entity) = self.entity(handle) {
            return Err(format!("{handle:?} has the entity {entity} already").into());
        }
        let (root, playback) = (*self.world.root(handle)?, *self.world.playback(handle)?);
        let (team, transform) = (self.world.team(handle)?, to_transform(&root));
        Ok((
            Character { kind: handle.into(), team, playback },
            transform,
            Link { handle, transform, root, drawn: None },
        ))
    }
}

pub fn spawn<N: Nodes<X>, X: Context>(
    inserted: On<Insert, Character>,
    characters: Query<(&Character, &Transform, Option<&Link>)>,
    mut simulation: ResMut<Simulation<N, X>>,
    mut commands: Commands,
) -> Result {
    let (character, &transform, link) = characters.get(inserted.entity)?;
    let handle = match link {
        Some(adopted) if simulation.world.contains(adopted.handle) => adopted.handle,
        _ => {
            let (&Character { kind, team, playback }, root) = (character, to_phalanx(&transform));
            let spawned = simulation.world.spawn(kind, team, root, playback);
            let Ok(handle) = spawned
                .inspect_err(|cause| error!("{} cannot be a character: {cause}", inserted.entity))
            else {
                commands.entity(inserted.entity).try_remove::<Character>();
                return Ok(());
            };
            commands.entity(inserted.entity).insert(Link { handle, transform, root, drawn: None });
            handle
        }
    };
    simulation.entities.insert(handle, inserted.entity);
    Ok(())
}

pub fn despawn<N: Nodes<X>, X: Context>(
    discarded: On<Discard, Character>,
    links: Query<&Link>,
    simulation: Option<ResMut<Simulation<N, X>>>,
    mut commands: Commands,
) -> Result {
    commands.entity(discarded.entity).try_remove::<(Link, crate::Rig)>();
    if let (Ok(link), Some(mut simulation)) = (links.get(discarded.entity), simulation) {
        simulation.entities.remove(&link.handle);
        if simulation.world.contains(link.handle) {
            simulation.world.despawn(link.handle)?;
        }
    }
    Ok(())
}

/// Despawns the entities of those who were despawned in phalanx.
pub fn despawn_dead<N: Nodes<X>, X: Context>(
    links: Query<(Entity, &Link)>,
    simulation: Res<Simulation<N, X>>,
    mut commands: Commands,
) {
    for (entity, link) in &links {
        if !simulation.world.contains(link.handle) {
            commands.entity(entity).try_despawn();
        }
    }
}

/// Gives entities to those who were spawned in phalanx, unless a cast has their kind.
pub fn adopt_new<N: Nodes<X>, X: Context>(
    simulation: Res<Simulation<N, X>>,
    mut commands: Commands,
) -> Result {
    let mut linked = [0; 256];
    simulation.entities.keys().for_each(|&handle| linked[KindId::from(handle).index()] += 1);
    for (kind, linked) in simulation.world.kinds().iter().zip(linked) {
        if kind.rows().alive_count() == linked
            || simulation
                .casts
                .values()
                .any(|it| it.kinds().iter().any(|own| own.name() == kind.name()))
        {
            continue;
        }
        for handle in kind.rows().handles().filter(|&handle| simulation.entity(handle).is_none()) {
            commands.spawn(simulation.link(handle)?);
        }
    }
    Ok(())
}

/// Copies each place from the side that has changed it. If both have, the entity's wins, unless a save was loaded.
pub fn sync_roots<N: Nodes<X>, X: Context>(
    mut characters: Query<(&mut Link, &mut Transform)>,
    mut simulation: ResMut<Simulation<N, X>>,
) -> Result {
    let steps = simulation.world.step_count();
    let has_loaded = std::mem::replace(&mut simulation.steps, steps) != steps;
    for (mut link, mut transform) in &mut characters {
        let crowd = simulation.world.kind_mut(link.handle)?.crowd_mut();
        let root = &mut crowd.roots_mut()[link.handle.row()];
        if *transform != link.transform && !(has_loaded && *root != link.root) {
            if transform.with_translation(link.transform.translation) == link.transform {
                // Keeping the axes keeps rounding out of a character that is pushed every frame.
                *root = link.root;
                root.set_translation(transform.translation.to_array().into());
            } else {
                *root = to_phalanx(&transform);
            }
        } else if *root != link.root {
            *transform = to_transform(root);
        } else {
            continue;
        }
        (link.transform, link.root) = (*transform, *root);
    }
    Ok(())
}

/// Puts entities where their characters are drawn, so that their children move as smoothly.
pub fn move_to_drawn<N: Nodes<X>, X: Context>(
    mut characters: Query<(&mut Link, &mut Transform)>,
    simulation: Res<Simulation<N, X>>,
) -> Result {
    for (mut link, mut transform) in &mut characters {
        let drawn = simulation.world.kind(link.handle)?.crowd().drawn_root(link.handle)?;
        if *drawn != link.root {
            *transform = to_transform(drawn);
            link.drawn = Some(*transform);
        }
    }
    Ok(())
}

/// Undoes [`move_to_drawn`], unless the game has moved an entity since.
pub fn move_back(mut characters: Query<(&mut Link, &mut Transform)>) {
    for (mut link, mut transform) in &mut characters {
        if link.drawn.is_some() && link.drawn.take() == Some(*transform) {
            *transform = link.transform;
        }
    }
}
