//! Characters whose roots follow other characters' sockets.

use std::collections::{BTreeMap, BTreeSet};

use super::batches::{Batches, Source};
use super::{Kind, KindId, World, WorldError};
use crate::animation::{CrowdError, Pose, SocketId};
use crate::heap::flat;
use crate::math::{Affine, Vec3};
use crate::simd::StandardFloats;
use crate::{Executor, Handle};

#[derive(Clone, Debug, Default)]
pub(super) struct Riders {
    /// Each rider's mount and socket.
    pub seats: BTreeMap<Handle, (Handle, SocketId)>,
    /// The same pairs, mount first.
    carried: BTreeSet<(Handle, Handle)>,
    /// Each rider with its depth, mount and socket, shallowest first. Empty when it is out of date.
    order: Vec<(usize, Handle, Handle, SocketId)>,
    batches: Batches<Handle>,
    /// Mounts that have been snapped. Their riders are too, when they next follow.
    snapped: BTreeSet<Handle>,
}

impl Riders {
    pub fn seat(&mut self, rider: Handle, mount: Handle, socket: SocketId) {
        self.unseat(rider);
        self.seats.insert(rider, (mount, socket));
        self.carried.insert((mount, rider));
        self.order.clear();
    }

    fn unseat(&mut self, rider: Handle) -> bool {
        let Some((mount, _)) = self.seats.remove(&rider) else { return false };
        self.carried.remove(&(mount, rider));
        self.order.clear();
        true
    }

    /// Returns the memory of a kind that has no characters.
    pub fn free(&mut self, kind: KindId) {
        self.batches.free(kind);
    }

    pub fn clear(&mut self) {
        self.seats.clear();
        self.carried.clear();
        self.snapped.clear();
        self.batches.clear();
        self.order.clear();
    }

    /// Breadth first from the mounts that ride nothing.
    fn sort(&mut self) {
        let Self { seats, carried, order, .. } = self;
        let lowest = seats.iter().filter(|(_, (mount, _))| !seats.contains_key(mount));
        order.extend(lowest.map(|(&rider, &(mount, socket))| (0, rider, mount, socket)));
        let mut next = 0;
        while let Some(&(depth, mount, ..)) = order.get(next) {
            let above = riders_of(carried, mount);
            order.extend(above.map(|rider| (depth + 1, rider, mount, seats[&rider].1)));
            next += 1;
        }
    }

    pub fn update<N>(
        &mut self,
        kinds: &mut [Kind<N>],
        executor: &Executor,
    ) -> Result<(), CrowdError> {
        if self.order.is_empty() {
            self.sort();
        }
        for level in self.order.chunk_by(|a, b| a.0 == b.0) {
            for &(_, rider, mount, socket) in level {
                self.batches.ask(mount, socket, rider);
                if self.snapped.contains(&mount) {
                    self.snapped.insert(rider);
                }
            }
            self.batches.answer(
                kinds,
                Source::Pose(Pose::Current),
                executor,
                |kinds, riders, seats| {
                    riders.iter().zip(seats).try_for_each(|(&rider, &seat)| {
                        kinds[usize::from(rider.family())].crowd.character(rider)?.set_root(seat);
                        Ok::<(), CrowdError>(())
                    })
                },
            )?;
        }
        for rider in std::mem::take(&mut self.snapped) {
            if self.seats.contains_key(&rider) {
                kinds[usize::from(rider.family())].crowd.snap(rider)?;
            }
        }
        Ok(())
    }

    /// The maps count as half full.
    pub fn heap_bytes(&self) -> usize {
        let pair = size_of::<(Handle, (Handle, SocketId), (Handle, Handle))>();
        2 * pair * self.seats.len() + flat(&self.order) + self.batches.heap_bytes()
    }
}

fn riders_of(carried: &BTreeSet<(Handle, Handle)>, mount: Handle) -> impl Iterator<Item = Handle> {
    let pairs = carried.range((mount, Handle::NONE)..);
    pairs.take_while(move |(own, _)| *own == mount).map(|&(_, rider)| rider)
}

/// A root with its Y axis straight up. Its axes keep their lengths, and it stays mirrored if it is.
fn upright(root: Affine) -> Affine {
    let [x, y, z, position] = root.columns();
    let length = |axis: Vec3| (axis.x * axis.x + axis.y * axis.y + axis.z * axis.z).sqrt();
    let level = |axis: Vec3| Vec3::new(axis.x, 0.0, axis.z);
    // One that looks straight down has its head where it was heading, and one that looks up its feet.
    let ahead =
        if length(level(z)) > 1e-3 * length(z) { level(z) } else { level(y) * -z.y.signum() };
    let ahead = ahead / length(ahead);
    let side = Vec3::new(ahead.z, 0.0, -ahead.x) * length(x).copysign(root.determinant());
    let stood = Affine::from_columns(side, Vec3::unit_y() * length(y), ahead * length(z), position);
    let is_upright = [x.y, y.x, y.z, z.y] == [0.0; 4] && y.y > 0.0;
    if is_upright || !stood.is_finite() { root } else { stood }
}

/// Riders.
impl<N, X> World<N, X> {
    /// Puts a character's root on another's socket in every step, after that has moved and before
    /// either is posed. A mount may ride too. If it is despawned, its riders are
    /// [dismounted](World::dismount).
    ///
    /// # Errors
    /// Either is not alive, the mount has no such socket, or it is the rider or rides on that.
    pub fn mount(
        &mut self,
        rider: Handle,
        mount: Handle,
        socket: SocketId,
    ) -> Result<(), WorldError> {
        self.check_alive(rider)?;
        let socket = self.check_alive(mount)?.crowd.own_socket(socket)?;
        let carries = rider == mount || riders_of(&self.riders.carried, rider).next().is_some();
        let mut below = std::iter::successors(Some(mount), |&above| self.mount_of(above));
        if carries && below.any(|other| other == rider) {
            return Err(WorldError::RidesItself { rider, mount });
        }
        self.riders.seat(rider, mount, socket);
        Ok(())
    }

    /// Stands a rider upright where it is, with its heading and size, and says whether it was riding.
    pub fn dismount(&mut self, rider: Handle) -> bool {
        let was_riding = self.riders.unseat(rider);
        if was_riding {
            self.stand_upright(rider);
        }
        was_riding
    }

    pub(super) fn stand_upright(&mut self, character: Handle) {
        let _floats = StandardFloats::enter();
        if let Ok(mut character) = self.character(character) {
            character.set_root(upright(*character.root()));
        }
    }

    /// Takes a character off its mount, and its riders off it.
    pub(super) fn release_riders(&mut self, character: Handle) {
        self.riders.unseat(character);
        while let Some(rider) = { riders_of(&self.riders.carried, character).next() } {
            self.dismount(rider);
        }
    }

    /// Leaves a character out of [interpolation](World::interpolate) for a step, and all that ride on
    /// it. Call it when you have teleported one.
    ///
    /// # Errors
    /// It is not alive.
    pub fn snap(&mut self, character: Handle) -> Result<(), WorldError> {
        self.own_kind(character)?.crowd.snap(character)?;
        if riders_of(&self.riders.carried, character).next().is_some() {
            self.riders.snapped.insert(character);
        }
        Ok(())
    }

    /// What a character rides, if anything.
    pub fn mount_of(&self, rider: Handle) -> Option<Handle> {
        self.riders.seats.get(&rider).map(|&(mount, _)| mount)
    }
}
