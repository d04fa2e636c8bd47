//! Scenes and attachments
//!
//! A world has a scene for each `PhxPose`: a simulated one, and one that only draws.

use bytemuck::cast_slice;

use super::*;
use crate::math::{Affine, Transform};
use crate::scene::{Keep, Scene, SceneNode};

#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct PhxSceneNodeInfo {
    /// Null for a root.
    pub parent: PhxSceneNode,
    pub local: PhxAffine,
    pub world: PhxAffine,
    /// A small number that no other living node of the scene has, for arrays of your own.
    pub index: u32,
    /// Whether neither it nor any above it is hidden.
    pub visible: PhxBool,
}

/// Adds a node below `parent`, or with null as a root.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn phx_scene_add(
    world: PhxWorld,
    scene: PhxPose,
    parent: PhxSceneNode,
    local: *const PhxTransform,
    node: *mut PhxSceneNode,
) -> PhxStatus {
    answer(node, || {
        let local: Transform = cast(read(local, "local")?);
        world.with_scene(scene, |scene| Ok(scene.add(parent.unless_null(), local)?.into()))
    })
}

/// Adds a root that follows a character's socket in that pose, and goes when the character does.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn phx_scene_attach(
    world: PhxWorld,
    scene: PhxPose,
    character: PhxCharacter,
    socket: PhxSocket,
    node: *mut PhxSceneNode,
) -> PhxStatus {
    answer(node, || {
        Ok(world.lock()?.world.attach(character.get(), socket.get()?, pose_of(scene)?)?.into())
    })
}

/// Removes a node and all below it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn phx_scene_remove(
    world: PhxWorld,
    scene: PhxPose,
    node: PhxSceneNode,
) -> PhxStatus {
    call(|| world.with_scene(scene, |scene| Ok(scene.remove(node.get())?)))
}

/// `parent` may be null. The node keeps its local transform, or with `keep_world` its place in the world.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn phx_scene_reparent(
    world: PhxWorld,
    scene: PhxPose,
    node: PhxSceneNode,
    parent: PhxSceneNode,
    keep_world: PhxBool,
) -> PhxStatus {
    let keep = if keep_world == 0 { Keep::Local } else { Keep::World };
    call(|| {
        world.with_scene(scene, |scene| {
            Ok(scene.reparent(node.get(), parent.unless_null(), keep)?)
        })
    })
}

/// Gives `count` nodes `count` transforms.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn phx_scene_set_locals(
    world: PhxWorld,
    scene: PhxPose,
    nodes: *const PhxSceneNode,
    locals: *const PhxTransform,
    count: usize,
) -> PhxStatus {
    call(|| {
        let nodes = cast_slice(array(nodes, count, "nodes")?);
        let locals: &[Transform] = cast_slice(array(locals, count, "locals")?);
        world.with_scene(scene, |scene| Ok(scene.set_locals(nodes, locals)?))
    })
}

/// Writes `count` world transforms for `count` nodes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn phx_scene_worlds(
    world: PhxWorld,
    scene: PhxPose,
    nodes: *const PhxSceneNode,
    transforms: *mut PhxAffine,
    count: usize,
) -> PhxStatus {
    call(|| {
        let nodes = array(nodes, count, "nodes")?;
        let out = array_mut(transforms.cast::<Affine>(), count, "transforms")?;
        world.ask_scene(scene, |scene| {
            nodes.iter().try_for_each(|node| scene.is_hidden(node.get()).map(drop))?;
            for (node, out) in nodes.iter().zip(out) {
                *out = scene.world(node.get())?;
            }
            Ok(())
        })
    })
}

/// Hides a node with all below it, or shows it again.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn phx_scene_set_hidden(
    world: PhxWorld,
    scene: PhxPose,
    node: PhxSceneNode,
    hidden: PhxBool,
) -> PhxStatus {
    call(|| world.with_scene(scene, |scene| Ok(scene.set_hidden(node.get(), hidden != 0)?)))
}

/// A node's parent, transforms and visibility.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn phx_scene_node_info(
    world: PhxWorld,
    scene: PhxPose,
    node: PhxSceneNode,
    info: *mut PhxSceneNodeInfo,
    size: usize,
) -> PhxStatus {
    let node = node.get();
    answer_sized(info, size, || {
        world.ask_scene(scene, |scene| {
            Ok(PhxSceneNodeInfo {
                parent: scene.parent(node)?.unwrap_or_default().into(),
                local: cast(scene.local(node)?.to_affine()),
                world: cast(scene.world(node)?),
                index: node.index() as u32,
                visible: scene.is_visible(node)?.into(),
            })
        })
    })
}

/// Lists the nodes that the scene's latest update moved, parents first. Some may have been removed since.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn phx_scene_changed(
    world: PhxWorld,
    scene: PhxPose,
    nodes: *mut PhxSceneNode,
    capacity: usize,
    count: *mut usize,
) -> PhxStatus {
    let list = (nodes, size_of::<PhxSceneNode>(), capacity);
    call(|| {
        world.ask_scene(scene, |scene| {
            write_list(scene.changed().iter().map(|&node| node.into()), list, count)
        })
    })
}

impl PhxWorld {
    fn ask_scene<T>(self, pose: PhxPose, ask: impl FnOnce(&Scene) -> Result<T>) -> Result<T> {
        ask(self.read()?.world.scene(pose_of(pose)?))
    }

    fn with_scene<T>(self, pose: PhxPose, work: impl FnOnce(&mut Scene) -> Result<T>) -> Result<T> {
        work(self.lock()?.world.scene_mut(pose_of(pose)?))
    }
}

impl From<SceneNode> for PhxSceneNode {
    fn from(node: SceneNode) -> Self {
        cast(node)
    }
}

impl PhxSceneNode {
    fn get(self) -> SceneNode {
        cast(self)
    }

    fn unless_null(self) -> Option<SceneNode> {
        (self.id != 0).then(|| self.get())
    }
}
