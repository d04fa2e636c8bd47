//! Rows in a snapshot.

use super::{Handle, Rows};
use crate::snapshot::{Persist, Section, SnapshotError, Writer};

impl Persist for Rows {
    fn save(&self, out: &mut Writer<'_>) {
        out.handles(self.handles());
        let free = (0..self.row_count()).filter(|&row| self.handle(row).is_none());
        out.column("free", free.map(|row| [self.generations[row]]));
    }

    fn check(&self, from: Section<'_>) -> Result<(), SnapshotError> {
        self.restored(from).map(drop)
    }

    fn restore(&mut self, from: Section<'_>) -> Result<(), SnapshotError> {
        self.clone_from(&self.restored(from)?);
        Ok(())
    }

    fn restore_blank(&mut self) {
        self.clone_from(&Self { family: self.family, ..Self::default() });
    }
}

impl Rows {
    /// The rows that a section holds, which must be of the same family as these.
    pub(crate) fn restored(&self, from: Section<'_>) -> Result<Self, SnapshotError> {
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
            if let Some(own) = self.family.filter(|&own| own != family) {
                return Err(from.other_assets(format!("it was number {family}, and is now {own}")));
            }
            if generation == 0 {
                return Err(from.malformed(format!("row {row} has no generation")));
            }
            rows.generations.push(generation);
        }
        Ok(rows)
    }
}
