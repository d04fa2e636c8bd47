//! Rows in a snapshot.

use super::{Bits, Handle, Rows};
use crate::snapshot::{Persist, Section, SnapshotError, Writer};

impl Persist for Rows {
    fn save(&self, out: &mut Writer<'_>) {
        out.handles(self.handles());
        let free = (0..)
            .step_by(64)
            .zip(&self.alive)
            .flat_map(|(first, alive)| Bits(!alive).map(move |bit| first + bit));
        let free = free.take_while(|&row| row < self.row_count());
        out.column("free", free.map(|row| [self.generations[row]]));
    }

    fn check(&self, from: Section<'_>) -> Result<(), SnapshotError> {
        self.restored(from, None).map(drop)
    }

    fn restore(&mut self, from: Section<'_>) -> Result<(), SnapshotError> {
        self.clone_from(&self.restored(from, None)?);
        Ok(())
    }

    fn restore_blank(&mut self) {
        self.clone_from(&Self { family: self.family, ..Self::default() });
    }
}

impl Rows {
    /// A saved handle of these rows, as it is now.
    pub(crate) fn adopt(&self, saved: Handle) -> Handle {
        self.family.map_or(saved, |own| saved.in_family(own))
    }

    /// The rows that a section holds, in the family of these. They must have been saved in that, or
    /// else in `saved_family`.
    pub(crate) fn restored(
        &self,
        from: Section<'_>,
        saved_family: Option<u8>,
    ) -> Result<Self, SnapshotError> {
        let (mut living, free) =
            (from.handles()?.peekable(), from.field("free")?.column::<u32, 1>()?);
        let (alive_count, mut free) = (living.len(), free.iter());
        let row_count = alive_count + free.len();
        let mut rows = Self {
            generations: Vec::with_capacity(row_count),
            alive: vec![0; row_count.div_ceil(64)],
            alive_count,
            reusable: vec![0; row_count.div_ceil(64 * 64)],
            family: self.family,
        };
        for row in 0..row_count {
            let generation = if let Some(handle) = living.next_if(|handle| handle.row() == row) {
                rows.alive[row / 64] |= 1 << (row % 64);
                handle.generation
            } else {
                rows.reusable[row / (64 * 64)] |= 1 << (row / 64 % 64);
                free.next().ok_or_else(|| from.malformed("its handles are out of order"))?[0]
            };
            let family = Handle { row: 0, generation }.family();
            if let Some(own) = saved_family.or(self.family).filter(|&own| own != family) {
                return Err(from.other_assets(format!("it was number {family}, and is now {own}")));
            }
            let handle = Handle { row: 0, generation };
            let generation = self.family.map_or(handle, |own| handle.in_family(own)).generation;
            if generation == 0 {
                return Err(from.malformed(format!("row {row} has no generation")));
            }
            rows.generations.push(generation);
        }
        Ok(rows)
    }
}
