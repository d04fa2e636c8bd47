//! How much memory an [`AlignedVec`] holds.

impl super::AlignedVec {
    pub fn heap_bytes(&self) -> usize {
        crate::rows::heap_bytes(&self.0)
    }
}
