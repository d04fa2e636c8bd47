//! Rays against the characters of all kinds, which obstacles stop.

use super::{World, WorldError};
use crate::animation::{CharacterHit, CrowdError};
use crate::heap::flat;
use crate::spatial::{Hit, Ray};
use crate::{Executor, Handle, LengthError};

/// A ray for [`World::cast_rays`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Shot {
    ray: Ray,
    steps_ago: usize,
    shooter: Handle,
}

impl Shot {
    /// Against everyone, as things are now.
    pub const fn new(ray: Ray) -> Self {
        Self { ray, steps_ago: 0, shooter: Handle::NONE }
    }

    /// Against the characters as they were at the end of an earlier step.
    #[must_use]
    pub const fn with_steps_ago(self, steps_ago: usize) -> Self {
        Self { steps_ago, ..self }
    }

    /// It passes through this one.
    #[must_use]
    pub const fn with_shooter(self, shooter: Handle) -> Self {
        Self { shooter, ..self }
    }
}

/// There must be a hit for each shot, and none may go further back than `kept` steps.
pub(super) fn check_shots(shots: &[Shot], hits: usize, kept: usize) -> Result<(), WorldError> {
    LengthError::exactly("hits", shots.len(), hits)?;
    let early = shots.iter().find(|shot| shot.steps_ago > kept);
    early.map_or(Ok(()), |&Shot { steps_ago, .. }| {
        Err(CrowdError::TooFarBack { steps_ago, kept }.into())
    })
}

/// Working memory.
#[derive(Debug, Default)]
pub(super) struct Volley {
    /// The shots' rays, up to their first obstacles.
    rays: Vec<Ray>,
    walls: Vec<Option<Hit>>,
    /// The shots' indices, by how far back they go.
    order: Vec<usize>,
    hits: Vec<Option<CharacterHit>>,
}

impl Volley {
    /// There is a hit for each shot.
    pub fn cast<'a>(
        &mut self,
        (crowds, obstacles): (
            impl Iterator<Item = &'a crate::animation::Crowd> + Clone,
            Option<&crate::spatial::Bvh>,
        ),
        shots: &[Shot],
        hits: &mut [Option<CharacterHit>],
        executor: &Executor,
    ) -> Result<(), WorldError> {
        hits.fill(None);
        let Self { rays, walls, order, hits: found } = self;
        rays.clear();
        // What a ray ignores is a character's row, and no obstacle.
        rays.extend(shots.iter().map(|shot| shot.ray.ignoring(u32::MAX)));
        walls.clear();
        walls.resize(shots.len(), None);
        obstacles.iter().try_for_each(|boxes| boxes.nearest_hits(rays, walls, executor))?;
        for ((ray, shot), wall) in rays.iter_mut().zip(shots).zip(&*walls) {
            *ray = wall.map_or(shot.ray, |wall| shot.ray.with_length(wall.distance));
        }
        order.clear();
        order.extend(0..shots.len());
        order.sort_unstable_by_key(|&at| (shots[at].steps_ago, at));
        for together in order.chunk_by(|&a, &b| shots[a].steps_ago == shots[b].steps_ago) {
            let steps_ago = shots[together[0]].steps_ago;
            found.resize(together.len(), None);
            // A kind that was added later has a shorter history, and had nobody before that.
            for crowd in crowds.clone().filter(|crowd| crowd.history_len() >= steps_ago) {
                crowd.cast(
                    steps_ago,
                    together.iter().map(|&at| (rays[at], shots[at].shooter)),
                    found,
                    executor,
                );
                for (&at, &hit) in together.iter().zip(&*found) {
                    if hit.is_some_and(|hit| {
                        hits[at].is_none_or(|other| hit.distance < other.distance)
                    }) {
                        hits[at] = hit;
                    }
                }
            }
        }
        Ok(())
    }

    pub fn heap_bytes(&self) -> usize {
        flat(&self.rays) + flat(&self.walls) + flat(&self.order) + flat(&self.hits)
    }
}

/// Rays.
impl<N, X> World<N, X> {
    /// The first hit box of any kind that a ray meets before any [obstacle](World::set_obstacles), as
    /// things are now or, with a [history](super::WorldOptions::with_history), as they were at the end of
    /// a step up to that many ago. Obstacles are where they are now.
    ///
    /// It passes through `shooter`, which may be [`Handle::NONE`]. Only characters near the ray are
    /// posed. The one that is hit may have been despawned since.
    ///
    /// # Errors
    /// The history does not reach so far.
    pub fn cast_ray(
        &self,
        ray: &Ray,
        steps_ago: usize,
        shooter: Handle,
    ) -> Result<Option<CharacterHit>, WorldError> {
        let mut hit = [None];
        self.cast_rays(&[Shot { ray: *ray, steps_ago, shooter }], &mut hit, &Executor::serial())?;
        Ok(hit[0])
    }

    /// Writes what [`World::cast_ray`] gives for each shot. Those of one step share its bounds and poses.
    ///
    /// # Errors
    /// The two lengths differ, or a shot goes further back than the history reaches.
    pub fn cast_rays(
        &self,
        shots: &[Shot],
        hits: &mut [Option<CharacterHit>],
        executor: &Executor,
    ) -> Result<(), WorldError> {
        check_shots(shots, hits.len(), self.history_len())?;
        let crowds = self.kinds.iter().map(|kind| &kind.crowd);
        self.volleys
            .with(|it| it.cast((crowds, self.perception.obstacles.as_ref()), shots, hits, executor))
    }

    /// The most steps that a ray can go back at present.
    pub fn history_len(&self) -> usize {
        self.kinds.iter().map(|kind| kind.crowd.history_len()).max().unwrap_or(0)
    }
}
