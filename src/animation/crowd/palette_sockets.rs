//! Sockets that are computed along with the palettes.
//!
//! Alone, a socket costs a quarter of a pose, since its clips are sampled again. With the palettes it
//! costs one more matrix, but for everyone who is posed. So those come along that many characters
//! were asked for in the last draw. The bits are the same either way.

use super::drawing::Whom;
use super::{Crowd, Pose};
use crate::animation::assets::{CrowdError, SocketId};
use crate::animation::pose::{PaletteOptions, Placement, SocketBits, Space};
use crate::heap::flat;
use crate::math::Affine;
use crate::{Executor, Handle, LengthError};

/// A socket comes along from when one in so many of the shown characters is asked for it.
const FROM_PART: usize = 4;
/// It then stays down to this part, so that the plan does not change with every frame.
const UNTIL_PART: usize = 16;

#[derive(Clone, Debug, Default)]
pub(super) struct PaletteSockets {
    /// Those of the latest [`Crowd::write_palettes_and_sockets`].
    sockets: SocketBits,
    /// Those of the next.
    wanted: SocketBits,
    packed: bool,
    /// For each place of the palettes, a world transform for each of `sockets`.
    worlds: Vec<Affine>,
}

impl PaletteSockets {
    /// The first `len` of the world transforms, to write.
    pub fn room(&mut self, len: usize) -> &mut [Affine] {
        self.worlds.resize(self.worlds.len().max(len), Affine::IDENTITY);
        &mut self.worlds[..len]
    }

    pub fn heap_bytes(&self) -> usize {
        flat(&self.worlds)
    }
}

impl Crowd {
    /// Writes the palettes that are due, and prepares for [`Crowd::write_palette_sockets`].
    pub(crate) fn write_palettes_and_sockets(
        &mut self,
        age: usize,
        options: &PaletteOptions,
        palettes: &mut [f32],
        executor: &Executor,
    ) -> Result<(), CrowdError> {
        let is_possible = options.space == Space::World && self.palette_stride(options)? > 0;
        let own = &mut self.palette_sockets;
        let wanted = std::mem::take(&mut own.wanted);
        own.sockets = if is_possible { wanted } else { 0 };
        own.packed = options.placement == Placement::Packed;
        self.pose(
            Whom::Due { earlier: age.wrapping_sub(1) },
            options,
            palettes,
            self.palette_sockets.sockets,
            executor,
        )
    }

    /// Writes a socket's transform in the drawn pose of some characters, none of whom has changed
    /// since [`Crowd::write_palettes_and_sockets`].
    pub(crate) fn write_palette_sockets(
        &mut self,
        socket: SocketId,
        characters: &[Handle],
        worlds: &mut [Affine],
        executor: &Executor,
    ) -> Result<(), CrowdError> {
        let index = self.assets.socket_names.index(socket)?;
        let (bit, shown) =
            (SocketBits::checked_shl(1, index as u32).unwrap_or(0), self.shown_count());
        let PaletteSockets { sockets, wanted, packed, worlds: found } = &mut self.palette_sockets;
        let is_found = *sockets & bit != 0;
        // One that needs matrices would change the bits of a palette that does not.
        let (evenness, joint) = (&self.assets.evenness, self.assets.sockets[index].0);
        let fits = evenness.reaches[joint] || !evenness.reaches_skins;
        if fits && characters.len() * if is_found { UNTIL_PART } else { FROM_PART } >= shown {
            *wanted |= bit;
        }
        if !is_found {
            return self.write_sockets_of(socket, characters, Pose::Drawn, worlds, executor);
        }

        LengthError::exactly("worlds", characters.len(), worlds.len())?;
        let (stride, index) = (sockets.count_ones(), (*sockets & (bit - 1)).count_ones());
        let has_turn = |row| self.view.details.level(row).has_turn();
        let mut all_posed = true;
        for (&character, world) in characters.iter().zip(&mut *worlds) {
            let row = self.rows.row(character)?;
            let place = if *packed { self.view.packing.place(row) } else { Some(row) };
            match place.filter(|_| has_turn(row)) {
                Some(place) => *world = found[place * stride as usize + index as usize],
                None => all_posed = false,
            }
        }
        if all_posed {
            return Ok(());
        }
        let between_turns =
            |place: usize| Some(characters[place].row()).filter(|&row| !has_turn(row));
        self.place_socket((socket, Pose::Drawn), (None, between_turns), worlds, executor)
    }
}
