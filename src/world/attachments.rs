//! Nodes of a scene that follow sockets.

use super::batches::{Batches, Source};
use super::lists::Lists;
use super::{Kind, KindId, World, WorldError};
use crate::animation::{Pose, SocketId};
use crate::heap::{flat, nested};
use crate::rows::{Bits, set_bit};
use crate::scene::{Scene, SceneNode};
use crate::simd::BLOCK;
use crate::{Executor, Handle};

/// A scene, and those of its roots that follow one pose of their characters.
#[derive(Clone, Debug)]
pub(super) struct Attachments {
    pose: Pose,
    pub scene: Scene,
    /// By the node's index. The host may have removed the node since.
    pub anchors: Lists<(SceneNode, SocketId)>,
    batches: Batches<SceneNode>,
    /// For each kind, the rows whose drawn nodes are known to be hidden.
    hidden: Vec<Vec<u64>>,
}

impl Attachments {
    pub fn new(pose: Pose) -> Self {
        let mut scene = Scene::new();
        scene.join_family((pose == Pose::Drawn).into()).expect("it is new");
        Self {
            pose,
            scene,
            anchors: Lists::default(),
            batches: Batches::default(),
            hidden: Vec::new(),
        }
    }

    pub fn remove_all_of(&mut self, character: Handle) {
        while let Some((node, _)) = self.anchors.pop(character) {
            // It is refused only if the host has removed it already.
            let _ = self.scene.remove(node);
        }
    }

    /// Forgets who holds what.
    pub fn clear(&mut self) {
        self.anchors.clear();
        self.batches.clear();
        self.hidden.iter_mut().for_each(Vec::clear);
    }

    /// Returns the memory of a kind that has no characters.
    pub fn free(&mut self, kind: KindId) {
        self.anchors.free(kind);
        self.batches.free(kind);
        self.hidden.get_mut(kind.index()).map(std::mem::take);
    }

    /// `source` gives this scene's pose.
    pub fn update<N>(
        &mut self,
        kinds: &mut [Kind<N>],
        source: Source,
        executor: &Executor,
    ) -> Result<(), WorldError> {
        let Self { pose, scene, anchors, batches, hidden } = self;
        if *pose == Pose::Drawn {
            // The host may have shown one of those that are known to be hidden.
            if scene.take_revealed() {
                hidden.iter_mut().for_each(Vec::clear);
            }
            hidden.resize_with(kinds.len(), Vec::new);
            for (index, (kind, hidden)) in kinds.iter().zip(hidden).enumerate() {
                hidden.resize(anchors.row_count(index).div_ceil(BLOCK), 0);
                for (block, (shown, hidden)) in kind.crowd.shown().zip(hidden).enumerate() {
                    for at in Bits(shown | !std::mem::replace(hidden, !shown)) {
                        for (character, (node, socket)) in anchors.of_row(index, block * BLOCK + at)
                        {
                            let is_shown = shown >> at & 1 == 1;
                            if scene.set_hidden(node, !is_shown).is_ok() && is_shown {
                                batches.ask(character, socket, node);
                            }
                        }
                    }
                }
            }
            // Those were shown here, and not by the host.
            scene.take_revealed();
        } else {
            for (character, (node, socket)) in anchors.iter() {
                if scene.contains(node)
                    && kinds[usize::from(character.family())].rows().contains(character)
                {
                    batches.ask(character, socket, node);
                }
            }
        }
        batches.answer(kinds, source, executor, |_, nodes, worlds| {
            scene.set_locals(nodes, worlds).map_err(WorldError::from)
        })?;
        scene.update(executor);
        Ok(())
    }

    pub fn heap_bytes(&self) -> usize {
        self.scene.heap_bytes()
            + self.anchors.heap_bytes()
            + self.batches.heap_bytes()
            + nested(&self.hidden, flat)
    }
}

/// Scenes and attachments.
///
/// There are two scenes, and neither takes the other's nodes. [`Pose::Current`] names the one that
/// is part of the simulation, and [`Pose::Drawn`] the one that is only looked at: that may differ
/// from player to player, and is left out of the state hash.
impl<N, X> World<N, X> {
    /// One of the scenes.
    pub fn scene(&self, pose: Pose) -> &Scene {
        &self.attachments[usize::from(pose == Pose::Drawn)].scene
    }

    /// One of the scenes, to change.
    pub fn scene_mut(&mut self, pose: Pose) -> &mut Scene {
        &mut self.attachments[usize::from(pose == Pose::Drawn)].scene
    }

    /// The nodes of one scene that follow a character's sockets, in no particular order. One that is not
    /// alive has none.
    pub fn attachments(&self, character: Handle, pose: Pose) -> impl Iterator<Item = SceneNode> {
        let Attachments { scene, anchors, .. } =
            &self.attachments[usize::from(pose == Pose::Drawn)];
        let own = anchors.of_row(character.family().into(), character.row());
        own.filter(move |&(owner, (node, _))| owner == character && scene.contains(node))
            .map(|(_, (node, _))| node)
    }

    /// Adds a root to that pose's scene, which follows a character's socket from the end of this step
    /// on. Hang things below it. It goes, with those, when it is removed or the character despawned.
    ///
    /// A drawn one is hidden, and not moved, while its character has no palette. For one with
    /// [shared poses](crate::animation::SharedPoses), their table has the socket. Every draw decides
    /// that anew, so to hide a thing yourself, hide its own node below this one.
    ///
    /// # Errors
    /// The character is not alive, its kind has no such socket, or the scene is full.
    pub fn attach(
        &mut self,
        character: Handle,
        socket: SocketId,
        pose: Pose,
    ) -> Result<SceneNode, WorldError> {
        let (root, socket) =
            (*self.root(character)?, self.check_alive(character)?.crowd.own_socket(socket)?);
        let Attachments { scene, anchors, hidden, .. } =
            &mut self.attachments[usize::from(pose == Pose::Drawn)];
        let node = scene.add(None, root)?;
        anchors.insert(character, node.index(), (node, socket));
        if let Some(hidden) = hidden.get_mut(usize::from(character.family())) {
            set_bit(hidden, character.row(), false);
        }
        Ok(node)
    }
}
