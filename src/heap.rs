//! Counting the bytes that vectors hold.

/// The bytes that a vector has taken from the heap, not counting what its elements own.
pub(crate) fn flat<T>(vector: &Vec<T>) -> usize {
    vector.capacity() * size_of::<T>()
}

/// A vector's own bytes, and those that each of its elements holds.
pub(crate) fn nested<T>(vector: &Vec<T>, each: impl Fn(&T) -> usize) -> usize {
    flat(vector) + vector.iter().map(each).sum::<usize>()
}
