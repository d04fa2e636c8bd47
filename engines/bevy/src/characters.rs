//! One entity for each character, standing where it stands, whichever side makes a change.

use bevy::prelude::*;
use phalanx::animation::Playback;
use phalanx::math::Affine;
use phalanx::world::KindId;

use crate::Simulation;
use crate::convert::{to_phalanx, to_transform};

/// Makes an entity a character, until this is removed. Its `Transform` is its place in the world,
/// so it must have no parent that moves it.
#[derive(Component, Clone, Debug)]
#[component(immutable)]
#[require(Transform)]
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
}

impl Link {
    /// Its handle in the world, and in its kind's crowd, agents and blackboard.
    pub fn handle(&self) -> phalanx::Handle {
        self.handle
    }
}

pub fn spawn(
    inserted: On<Insert, Character>,
    characters: Query<(&Character, &Transform, Option<&Link>)>,
    mut simulation: ResMut<Simulation>,
    mut commands: Commands,
) -> Result {
    let (character, &transform, link) = characters.get(inserted.entity)?;
    let handle = match link {
        Some(adopted) if simulation.world.contains(adopted.handle) => adopted.handle,
        _ => {
            let (&Character { kind, team, playback }, root) = (character, to_phalanx(&transform));
            let handle = simulation.world.spawn(kind, team, root, playback)?;
            commands.entity(inserted.entity).insert(Link { handle, transform, root });
            handle
        }
    };
    simulation.entities.insert(handle, inserted.entity);
    Ok(())
}

pub fn despawn(
    discarded: On<Discard, Character>,
    links: Query<&Link>,
    simulation: Option<ResMut<Simulation>>,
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
pub fn despawn_dead(
    links: Query<(Entity, &Link)>,
    simulation: Res<Simulation>,
    mut commands: Commands,
) {
    for (entity, link) in &links {
        if !simulation.world.contains(link.handle) {
            commands.entity(entity).try_despawn();
        }
    }
}

/// Gives entities to those who were spawned in phalanx. The dead must be gone already.
pub fn adopt_new(simulation: Res<Simulation>, mut commands: Commands) -> Result {
    let kinds = simulation.world.kinds();
    let alive: usize = kinds.iter().map(|kind| kind.rows().alive_count()).sum();
    if alive == simulation.entities.len() {
        return Ok(());
    }
    for kind in kinds {
        for handle in kind.rows().handles().filter(|&handle| simulation.entity(handle).is_none()) {
            let (root, playback) = (*kind.crowd().root(handle)?, *kind.crowd().playback(handle)?);
            let (team, transform) = (kind.blackboard().team(handle)?, to_transform(&root));
            let character = Character { kind: handle.into(), team, playback };
            commands.spawn((character, transform, Link { handle, transform, root }));
        }
    }
    Ok(())
}

/// Copies each place from the side that has changed it. If both have, the entity's wins.
pub fn sync_roots(
    mut characters: Query<(&mut Link, &mut Transform)>,
    mut simulation: ResMut<Simulation>,
) -> Result {
    for (mut link, mut transform) in &mut characters {
        let crowd = simulation.world.kind_mut(link.handle)?.crowd_mut();
        let root = &mut crowd.roots_mut()[link.handle.row()];
        if *transform != link.transform {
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
