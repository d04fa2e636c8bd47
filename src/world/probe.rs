//! Sockets and rays for nodes.

use super::queries::index_of;
use super::rays::{Volley, check_shots};
use super::{Kind, KindId, Shot, WorldError};
use crate::animation::{CharacterHit, Crowd, CrowdError, SocketId};
use crate::behavior::{Block, Ports};
use crate::math::Affine;
use crate::pool::Pool;
use crate::spatial::Bvh;
use crate::{Executor, Handle, Rows};

/// Everyone's pose as it was when the trees began, which nodes then change.
#[derive(Debug, Default)]
pub(super) struct Poses {
    crowds: Vec<Crowd>,
    /// The world's, for the tick.
    pub obstacles: Option<Bvh>,
    volleys: Pool<Volley>,
}

impl Poses {
    pub fn freeze<N>(&mut self, kinds: &[Kind<N>], obstacles: Option<Bvh>) {
        self.crowds.truncate(kinds.len());
        self.crowds.extend(kinds[self.crowds.len()..].iter().map(|kind| kind.crowd.emptied()));
        self.crowds.iter_mut().zip(kinds).for_each(|(copy, kind)| copy.mirror(&kind.crowd));
        self.obstacles = obstacles;
    }

    pub fn heap_bytes(&self) -> usize {
        self.crowds.iter().map(Crowd::heap_bytes).sum::<usize>()
            + self.volleys.heap_bytes(Volley::heap_bytes)
    }
}

/// Lets a node of yours ask for sockets and cast rays. Like [`Proximity`](super::Proximity), it sees everyone as they were when the trees
/// of this step began, and outside a world's tick nobody.
///
/// ```
/// use phalanx::animation::{Characters, SocketId};
/// use phalanx::behavior::{Block, Outcome, UserNode};
/// use phalanx::world::Probe;
///
/// struct IsHandRaised(Probe, SocketId);
///
/// impl UserNode<Characters<'_>> for IsHandRaised {
///     fn tick(&self, block: &mut Block, _: &mut Characters) -> Outcome {
///         block.each(|block, agent| self.0.socket(block, self.1, block.handle(agent)).is_ok_and(|it| it.translation().y > 2.0))
///     }
/// }
/// ```
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Probe {}

impl Probe {
    /// Has the world copy what shapes its characters' poses before each tick of this tree.
    pub fn new(ports: &mut Ports<'_, '_>) -> Self {
        ports.want_poses();
        Self {}
    }

    /// As [`World::socket`](super::World::socket).
    ///
    /// # Errors
    /// The character is not alive, or its kind has no such socket.
    pub fn socket<X>(
        &self,
        block: &Block<'_, X>,
        socket: SocketId,
        character: Handle,
    ) -> Result<Affine, CrowdError> {
        match index_of(block).and_then(|it| it.poses.crowds.get(KindId::from(character).index())) {
            Some(crowd) => crowd.socket(socket, character),
            None => {
                Err(Rows::new().row(character).expect_err("nobody is alive in new rows").into())
            }
        }
    }

    /// As [`World::cast_rays`](super::World::cast_rays). Each call finds everyone's bounds, so give it all the rays of a block.
    ///
    /// # Errors
    /// The two lengths differ, or a shot goes back in time.
    pub fn cast_rays<X>(
        &self,
        block: &Block<'_, X>,
        shots: &[Shot],
        hits: &mut [Option<CharacterHit>],
    ) -> Result<(), WorldError> {
        check_shots(shots, hits.len(), 0)?;
        hits.fill(None);
        let Some(Poses { crowds, obstacles, volleys }) = index_of(block).map(|it| &it.poses) else {
            return Ok(());
        };
        volleys.with(|it| {
            it.cast((crowds.iter(), obstacles.as_ref()), shots, hits, &Executor::serial())
        })
    }

    /// The index that its source gives a joint of a character.
    #[cfg(feature = "capi")]
    pub(crate) fn source_of<X>(
        &self,
        block: &Block<'_, X>,
        character: Handle,
        joint: usize,
    ) -> Option<usize> {
        Some(
            index_of(block)?
                .poses
                .crowds
                .get(KindId::from(character).index())?
                .skeleton()
                .source_indices()[joint],
        )
    }
}
