//! Asking for many characters' sockets, a kind and a socket at a time.

use super::{Kind, KindId};
use crate::animation::{CrowdError, Pose, SocketId};
use crate::heap::flat;
use crate::math::Affine;
use crate::{Executor, Handle};

/// Where the answers come from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Source {
    /// A pose of their own.
    Pose(Pose),
    /// The drawn pose, which the palettes have just been written with and may have found too.
    Palettes,
}

/// Requests, each with a `T` that says what its answer is for.
#[derive(Clone, Debug)]
pub(super) struct Batches<T> {
    /// Sorted by kind and socket.
    batches: Vec<Batch<T>>,
    /// The index of the one that was last asked, which most likely is again.
    latest: usize,
    worlds: Vec<Affine>,
}

#[derive(Clone, Debug)]
struct Batch<T> {
    key: (KindId, SocketId),
    characters: Vec<Handle>,
    purposes: Vec<T>,
}

impl<T> Default for Batches<T> {
    fn default() -> Self {
        Self { batches: Vec::new(), latest: 0, worlds: Vec::new() }
    }
}

impl<T> Batches<T> {
    /// `socket` is one of the kind's own ids.
    #[inline(always)]
    pub fn ask(&mut self, character: Handle, socket: SocketId, purpose: T) {
        let key = (character.into(), socket);
        let last = self
            .batches
            .get(self.latest)
            .filter(|it| it.key.0 == key.0 && it.key.1.index() == socket.index());
        let found = last.map_or_else(
            || self.batches.binary_search_by_key(&key, |batch| batch.key),
            |_| Ok(self.latest),
        );
        let at = found.unwrap_or_else(|at| {
            self.batches.insert(at, Batch { key, characters: Vec::new(), purposes: Vec::new() });
            at
        });
        self.latest = at;
        self.batches[at].characters.push(character);
        self.batches[at].purposes.push(purpose);
    }

    /// Gives `take` the world transforms for each batch, and forgets the requests.
    pub fn answer<N, E: From<CrowdError>>(
        &mut self,
        kinds: &mut [Kind<N>],
        source: Source,
        executor: &Executor,
        mut take: impl FnMut(&mut [Kind<N>], &[T], &[Affine]) -> Result<(), E>,
    ) -> Result<(), E> {
        let mut asked = self.batches.iter().filter(|batch| !batch.characters.is_empty());
        let answered = asked.try_for_each(|Batch { key: (kind, socket), characters, purposes }| {
            self.worlds.resize(characters.len(), Affine::IDENTITY);
            let crowd = &mut kinds[kind.index()].crowd;
            let worlds = &mut self.worlds;
            match source {
                Source::Pose(pose) => {
                    crowd.write_sockets_of(*socket, characters, pose, worlds, executor)
                }
                Source::Palettes => {
                    crowd.write_palette_sockets(*socket, characters, worlds, executor)
                }
            }?;
            take(kinds, purposes, &self.worlds)
        });
        self.clear();
        answered
    }

    pub fn clear(&mut self) {
        for batch in &mut self.batches {
            batch.characters.clear();
            batch.purposes.clear();
        }
    }

    pub fn free(&mut self, kind: KindId) {
        self.batches.retain(|batch| batch.key.0 != kind);
        self.worlds = Vec::new();
    }

    pub fn heap_bytes(&self) -> usize {
        let each = |batch: &Batch<T>| flat(&batch.characters) + flat(&batch.purposes);
        flat(&self.batches) + flat(&self.worlds) + self.batches.iter().map(each).sum::<usize>()
    }
}
