//! Entities that characters carry.

use std::collections::HashMap;

use bevy::prelude::*;
use phalanx::animation::{Pose, SocketId};
use phalanx::math::Affine;
use phalanx::world::KindId;

use crate::convert::to_transform;
use crate::{Context, Link, Nodes, Simulation};

/// Keeps a child of a character on one of its sockets, in the pose that is drawn, also out of view. To hand the entity to another
/// character, change its parent. If that one's kind has no such socket, this is logged and the entity is left alone.
#[derive(Component, Clone, Copy, Debug)]
#[component(immutable)]
#[require(Transform)]
pub struct Socket(pub SocketId);

/// The entities on one socket of one kind, and who carries each.
#[derive(Default)]
pub struct Batch {
    entities: Vec<Entity>,
    carriers: Vec<phalanx::Handle>,
    is_reported: bool,
}

/// Nothing is kept in the world, so loads and reloads need no care.
pub fn follow<N: Nodes<X>, X: Context>(
    (sockets, links): (Query<(Entity, &Socket, &ChildOf)>, Query<&Link>),
    mut transforms: Query<&mut Transform>,
    simulation: Res<Simulation<N, X>>,
    mut batches: Local<HashMap<(KindId, SocketId), Batch>>,
    mut places: Local<Vec<Affine>>,
) -> Result {
    for (entity, &Socket(socket), child_of) in &sockets {
        let Ok(carrier) = links.get(child_of.parent()).map(Link::handle) else { continue };
        let batch = batches.entry((carrier.into(), socket)).or_default();
        batch.entities.push(entity);
        batch.carriers.push(carrier);
    }
    batches.retain(|_, batch| !batch.entities.is_empty());
    for (&(kind, socket), Batch { entities, carriers, is_reported }) in &mut *batches {
        let kind = simulation.world.kind(kind)?;
        let (crowd, executor) = (kind.crowd(), &simulation.executor);
        places.resize(carriers.len(), Affine::IDENTITY);
        let found = crowd.write_sockets_of(socket, carriers, Pose::Drawn, &mut places, executor);
        if let Err(cause) = &found
            && !*is_reported
        {
            error!("{} has no socket on kind `{}`: {cause}", entities[0], kind.name());
        }
        *is_reported = found.is_err();
        for ((entity, carrier), place) in entities.drain(..).zip(carriers.drain(..)).zip(&*places) {
            if let Some(to_local) = crowd.drawn_root(carrier)?.inverse().filter(|_| found.is_ok()) {
                transforms.get_mut(entity)?.set_if_neq(to_transform(&(to_local * *place)));
            }
        }
    }
    Ok(())
}
