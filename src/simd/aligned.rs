//! Memory that any back end can view as its vectors.

use bytemuck::{Pod, Zeroable};

/// The size of a cache line, and of the widest vector.
pub(crate) const LINE_BYTES: usize = 64;

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C, align(64))]
struct Line([u8; LINE_BYTES]);

/// Whole, aligned cache lines with no type of their own. New ones are zero.
#[derive(Clone, Debug, Default)]
pub(crate) struct AlignedVec(Vec<Line>);

impl AlignedVec {
    pub fn heap_bytes(&self) -> usize {
        crate::heap::flat(&self.0)
    }

    /// The first `len` values of type `T`, which it has room for.
    #[inline]
    pub fn view<T: Pod>(&self, len: usize) -> &[T] {
        bytemuck::cast_slice(&bytemuck::cast_slice::<_, u8>(&self.0)[..len * size_of::<T>()])
    }

    /// The first `len` values of type `T`, growing to hold them.
    #[inline]
    pub fn view_mut<T: Pod>(&mut self, len: usize) -> &mut [T] {
        let bytes = len * size_of::<T>();
        if bytes > self.0.len() * LINE_BYTES {
            self.0.resize(bytes.div_ceil(LINE_BYTES), Line::zeroed());
        }
        bytemuck::cast_slice_mut(&mut bytemuck::cast_slice_mut::<_, u8>(&mut self.0)[..bytes])
    }
}
