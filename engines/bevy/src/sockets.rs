//! Entities that characters carry.

use bevy::prelude::*;
use phalanx::animation::{Pose, SocketId};
use phalanx::scene::SceneNode;

use crate::convert::to_transform;
use crate::{Context, Link, Nodes, Simulation};

/// Keeps a child of a character on one of its sockets, in the pose that is drawn. To hand the
/// entity to another character, change its parent.
#[derive(Component, Clone, Copy, Debug)]
#[component(immutable)]
#[require(Transform, Attachment)]
pub struct Socket(pub SocketId);

/// The character that a socket is attached to, and its node in the drawn scene.
#[derive(Component, Default)]
pub struct Attachment(Option<(phalanx::Handle, SceneNode)>);

impl Attachment {
    fn release<N: Nodes<X>, X: Context>(&mut self, simulation: &mut Simulation<N, X>) {
        if let Some((_, node)) = self.0.take() {
            // It is refused only if the node has gone with its character.
            let _ = simulation.world.scene_mut(Pose::Drawn).remove(node);
        }
    }
}

pub fn attach<N: Nodes<X>, X: Context>(
    mut sockets: Query<(&Socket, &mut Attachment, Option<&ChildOf>)>,
    links: Query<&Link>,
    mut simulation: ResMut<Simulation<N, X>>,
) -> Result {
    for (socket, mut attachment, child_of) in &mut sockets {
        let carrier = child_of.and_then(|of| links.get(of.parent()).ok()).map(Link::handle);
        if carrier != attachment.0.map(|(character, _)| character) {
            attachment.release(&mut simulation);
            if let Some(carrier) = carrier {
                let node = simulation.world.attach(carrier, socket.0, Pose::Drawn)?;
                attachment.0 = Some((carrier, node));
            }
        }
    }
    Ok(())
}

pub fn detach<N: Nodes<X>, X: Context>(
    discarded: On<Discard, Socket>,
    mut attachments: Query<&mut Attachment>,
    simulation: Option<ResMut<Simulation<N, X>>>,
) {
    if let (Ok(mut attachment), Some(mut simulation)) =
        (attachments.get_mut(discarded.entity), simulation)
    {
        attachment.release(&mut simulation);
    }
}

pub fn follow<N: Nodes<X>, X: Context>(
    mut sockets: Query<(&Attachment, &mut Transform)>,
    simulation: Res<Simulation<N, X>>,
) -> Result {
    let scene = simulation.world.scene(Pose::Drawn);
    for (attachment, mut transform) in &mut sockets {
        let Some((character, node)) = attachment.0 else { continue };
        let kind = simulation.world.kind(character)?;
        let shown = kind.crowd().detail(character)?.interval() > 0;
        if shown && let Some(to_local) = kind.crowd().root(character)?.inverse() {
            transform.set_if_neq(to_transform(&(to_local * scene.world(node)?)));
        }
    }
    Ok(())
}
