//! Sockets, joints and bounds.

use super::{Crowd, Scratch};
use crate::animation::assets::{CrowdError, SocketId};
use crate::animation::pose::{Job, Layout, Matrices, Outputs, PoseRequest, Space};
use crate::math::{Aabb, Affine};
use crate::rows::has_bit;
use crate::simd::StandardFloats;
use crate::{Executor, Handle, LengthError, StaleHandle};

/// Which of a character's poses a query is about. They differ by its level of detail, and by
/// [interpolation](Crowd::interpolate).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Pose {
    /// What it is playing now, on the whole skeleton. Use it for anything that affects the game.
    #[default]
    Current,
    /// What its matrices show at its level of detail. Use it for what is drawn along with them.
    Drawn,
}

/// Sockets. Only their joints' ancestors are computed, with the IK that moves those.
impl Crowd {
    #[inline(always)]
    fn request(&self, pose: Pose, row: usize) -> PoseRequest<'_> {
        match pose {
            Pose::Current => PoseRequest::whole(&self.states, row),
            Pose::Drawn => self.view.drawn(&self.assets, &self.states, row),
        }
    }

    /// A socket's world transform, in a character's current pose.
    ///
    /// # Errors
    /// The character is not alive, or the crowd has no such socket.
    pub fn socket(&self, socket: SocketId, character: Handle) -> Result<Affine, CrowdError> {
        let (mut world, executor) = ([Affine::IDENTITY], &Executor::serial());
        self.write_sockets_of(socket, &[character], Pose::Current, &mut world, executor)?;
        Ok(world[0])
    }

    /// Writes a socket's world transform for every character, by row. Free rows are left as they were.
    ///
    /// # Errors
    /// The crowd has no such socket, or more rows than `worlds`.
    pub fn write_sockets(
        &self,
        socket: SocketId,
        pose: Pose,
        worlds: &mut [Affine],
        executor: &Executor,
    ) -> Result<(), CrowdError> {
        LengthError::at_least("worlds", self.rows.row_count(), worlds.len())?;
        let worlds = &mut worlds[..self.rows.row_count()];
        self.place_socket((socket, pose), (Some(self.rows.alive_mask()), Some), worlds, executor)
    }

    /// Writes a socket's world transform for each of some characters.
    ///
    /// # Errors
    /// One is not alive, the crowd has no such socket, or the two lengths differ.
    pub fn write_sockets_of(
        &self,
        socket: SocketId,
        characters: &[Handle],
        pose: Pose,
        worlds: &mut [Affine],
        executor: &Executor,
    ) -> Result<(), CrowdError> {
        LengthError::exactly("worlds", characters.len(), worlds.len())?;
        characters.iter().try_for_each(|&character| self.rows.row(character).map(drop))?;
        let row_at = |place: usize| Some(characters[place].row());
        self.place_socket((socket, pose), (None, row_at), worlds, executor)
    }

    /// Writes the world transform of each joint in a character's current pose, at any level of detail.
    ///
    /// # Errors
    /// It is not alive, or `worlds` has another length than the skeleton has joints.
    pub fn write_joints(&self, character: Handle, worlds: &mut [Affine]) -> Result<(), CrowdError> {
        LengthError::exactly("worlds", self.skeleton().joint_count(), worlds.len())?;
        let request = self.request(Pose::Current, self.rows.row(character)?);
        let outputs = Outputs::Palette(Matrices::Joints);
        self.write_worlds(outputs, (None, &|_| Some(request)), worlds, &Executor::serial());
        Ok(())
    }

    /// `row_at` says whose socket goes in each of the `places` of `worlds`, if anyone's.
    pub(super) fn place_socket(
        &self,
        (socket, pose): (SocketId, Pose),
        (places, row_at): (Option<&[u64]>, impl Fn(usize) -> Option<usize> + Sync),
        worlds: &mut [Affine],
        executor: &Executor,
    ) -> Result<(), CrowdError> {
        let outputs = Outputs::Socket(self.assets.socket_names.index(socket)?);
        let request = |place| Some(self.request(pose, row_at(place)?));
        self.write_worlds(outputs, (places, &request), worlds, executor);
        if pose == Pose::Drawn && self.view.roots_follow && self.skips_frames() {
            let _floats = StandardFloats::enter();
            for (place, world) in worlds.iter_mut().enumerate() {
                let row =
                    row_at(place).filter(|_| places.is_none_or(|places| has_bit(places, place)));
                *world = row
                    .and_then(|row| self.view.drift(&self.states, row))
                    .map_or(*world, |drift| drift * *world);
            }
        }
        Ok(())
    }

    fn write_worlds<'a>(
        &'a self,
        outputs: Outputs,
        (places, request): (
            Option<&'a [u64]>,
            &'a (dyn Fn(usize) -> Option<PoseRequest<'a>> + Sync),
        ),
        worlds: &mut [Affine],
        executor: &Executor,
    ) {
        let (space, layout) = (Space::World, Layout::RowMajor3x4);
        let job = Job { assets: &self.assets, outputs, space, layout, places, request };
        self.scratch.with(|it| it.poser.run(job, bytemuck::cast_slice_mut(worlds), executor));
    }
}

/// Bounds, in world space. They hold every joint, rigid part, hit box and enclosed mesh, and then the
/// margin.
///
/// The first query after a clip or a mesh is added measures the clips, unless the crowd has hit
/// boxes and has spawned or advanced since.
impl Crowd {
    /// A box that holds a character. It is empty or not finite if the character's root is not finite.
    ///
    /// # Errors
    /// It is not alive.
    pub fn bounds(&self, character: Handle, pose: Pose) -> Result<Aabb, StaleHandle> {
        let mut bounds = [Aabb::EMPTY];
        self.bound_rows(self.rows.row(character)?, pose, &mut bounds, &Executor::serial());
        Ok(bounds[0])
    }

    /// Writes every character's bounds, by row. Free rows get [`Aabb::EMPTY`].
    ///
    /// For a character that skips frames, [`Pose::Drawn`] holds both what its matrices show now and
    /// what the next write will make them show, so it serves before or after that write.
    ///
    /// # Errors
    /// The crowd has more rows than `bounds`.
    pub fn write_bounds(
        &self,
        pose: Pose,
        bounds: &mut [Aabb],
        executor: &Executor,
    ) -> Result<(), LengthError> {
        LengthError::at_least("bounds", self.rows.row_count(), bounds.len())?;
        self.bound_rows(0, pose, &mut bounds[..self.rows.row_count()], executor);
        Ok(())
    }

    fn bound_rows(&self, first: usize, pose: Pose, boxes: &mut [Aabb], executor: &Executor) {
        let (assets, alive) = (&*self.assets, self.rows.alive_mask());
        let row = |place: usize| Some(first + place).filter(|&row| has_bit(alive, row));
        self.bounds.measure(assets, executor);
        boxes.fill(Aabb::EMPTY);
        self.scratch.with(|Scratch { poser, bounds, .. }| {
            let shown = |place| Some(self.request(pose, row(place)?));
            self.bounds.enclose(assets, (poser, bounds), shown, boxes, executor);
            if pose == Pose::Drawn && self.skips_frames() {
                let _floats = StandardFloats::enter();
                for (place, bounds) in boxes.iter_mut().enumerate() {
                    let drift = row(place).and_then(|row| self.view.drift(&self.states, row));
                    *bounds = drift.map_or(*bounds, |drift| bounds.transformed(&drift));
                }
                let coming = |place| self.view.coming(assets, &self.states, row(place)?);
                self.bounds.enclose(assets, (poser, bounds), coming, boxes, executor);
            }
        });
    }
}
