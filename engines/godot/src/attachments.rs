//! Godot's nodes on characters' sockets.

use godot::prelude::*;
use phalanx::animation::{Pose, SocketId};
use phalanx::math::Affine;
use phalanx::{Executor, Handle};

use crate::simulation::World;
use crate::{Result, convert};

/// Each node follows a socket, or with none the root.
#[derive(Default)]
pub struct Attachments(Vec<(Gd<Node3D>, Handle, Option<SocketId>)>);

impl Attachments {
    pub fn add(&mut self, node: Gd<Node3D>, character: Handle, socket: Option<SocketId>) {
        self.remove(&node);
        self.0.push((node, character, socket));
    }

    pub fn remove(&mut self, node: &Gd<Node3D>) {
        self.0.retain(|it| it.0.instance_id_unchecked() != node.instance_id_unchecked());
    }

    /// Where each node belongs in this frame. One whose character is gone is let go, and stays where it is.
    pub fn places(&mut self, world: &World) -> Vec<(Gd<Node3D>, Transform3D)> {
        self.0
            .retain(|(node, character, _)| node.is_instance_valid() && world.contains(*character));
        let shown = self.0.iter().filter(|it| it.0.is_inside_tree());
        shown
            .filter_map(|(node, character, socket)| {
                Some((node.clone(), convert::transform(&place(world, *character, *socket).ok()?)))
            })
            .collect()
    }
}

fn place(world: &World, character: Handle, socket: Option<SocketId>) -> Result<Affine> {
    let crowd = world.kind(character)?.crowd();
    let (root, mut place) = (*crowd.drawn_root(character)?, [Affine::IDENTITY]);
    let Some(socket) = socket else { return Ok(root) };
    if crowd.detail(character)?.interval() > 0 {
        crowd.write_sockets_of(
            socket,
            &[character],
            Pose::Drawn,
            &mut place,
            &Executor::serial(),
        )?;
        return Ok(place[0]);
    }
    // Without a palette it has no drawn pose.
    Ok(root
        * crowd.root(character)?.inverse().unwrap_or(Affine::IDENTITY)
        * crowd.socket(socket, character)?)
}
