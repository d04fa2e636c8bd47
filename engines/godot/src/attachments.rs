//! Godot's nodes on characters' sockets.

use godot::prelude::*;
use phalanx::animation::{Pose, SocketId};
use phalanx::math::Affine;
use phalanx::{Executor, Handle};

use crate::simulation::World;
use crate::{Result, convert};

/// Each node follows a socket, or with none the root, and has the scale that it came with.
#[derive(Default)]
pub struct Attachments(Vec<(Gd<Node3D>, Handle, Option<SocketId>, Vector3)>);

impl Attachments {
    pub fn add(&mut self, node: Gd<Node3D>, character: Handle, socket: Option<SocketId>) {
        let earlier = self.0.iter().find(|it| it.0.instance_id_unchecked() == node.instance_id());
        let scale = earlier.map_or_else(|| node.get_scale(), |it| it.3);
        self.remove(&node);
        self.0.push((node, character, socket, scale));
    }

    pub fn remove(&mut self, node: &Gd<Node3D>) {
        self.0.retain(|it| it.0.instance_id_unchecked() != node.instance_id_unchecked());
    }

    /// Where each node belongs in this frame. One whose character is gone is let go, and stays where it is.
    pub fn places(&mut self, world: &World) -> Vec<(Gd<Node3D>, Transform3D)> {
        self.0
            .retain(|(node, character, ..)| node.is_instance_valid() && world.contains(*character));
        let shown = self.0.iter().filter(|it| it.0.is_inside_tree());
        shown
            .filter_map(|(node, character, socket, scale)| {
                let place = convert::transform(&place(world, *character, *socket).ok()?);
                Some((node.clone(), place.scaled_local(*scale)))
            })
            .collect()
    }
}

fn place(world: &World, character: Handle, socket: Option<SocketId>) -> Result<Affine> {
    let crowd = world.kind(character)?.crowd();
    let (root, mut place) = (*crowd.drawn_root(character)?, [Affine::IDENTITY]);
    let Some(socket) = socket else { return Ok(root) };
    crowd.write_sockets_of(socket, &[character], Pose::Drawn, &mut place, &Executor::serial())?;
    Ok(place[0])
}
