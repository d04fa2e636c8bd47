//! Copying rows without allocating.

use super::Rows;

impl Rows {
    /// Becomes equal to `other`, in the memory that it has already.
    pub(crate) fn copy_from(&mut self, other: &Self) {
        let Self { generations, alive, alive_count, reusable, family } = other;
        self.generations.clone_from(generations);
        self.alive.clone_from(alive);
        self.reusable.clone_from(reusable);
        (self.alive_count, self.family) = (*alive_count, *family);
    }
}
