//! Counting the bytes that vectors hold.

/// The bytes that a vector has taken from the heap, not counting what its elements own.
pub(crate) fn flat<T>(vector: &Vec<T>) -> usize {
    vector.capacity() * size_of::<T>()
}

/// A vector's own bytes, and those that each of its elements holds.
pub(crate) fn nested<T>(vector: &Vec<T>, each: impl Fn(&T) -> usize) -> usize {
    flat(vector) + vector.iter().map(each).sum::<usize>()
}

/// Makes room for `len` values. A large column grows by an eighth and not by as much again, since most of
/// a world's memory is in those.
pub(crate) fn make_room<T>(values: &mut Vec<T>, len: usize) {
    const LARGE_BYTES: usize = 1 << 16;
    if len > values.capacity() && len.saturating_mul(size_of::<T>()) > LARGE_BYTES {
        values.reserve_exact(len.max(values.capacity() + values.capacity() / 8) - values.len());
    }
}
