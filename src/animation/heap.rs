//! Counting the bytes that vectors hold.

pub(super) use crate::rows::heap_bytes as flat;

/// A vector's own bytes, and those that each of its elements holds.
pub(super) fn nested<T>(vector: &Vec<T>, each: impl Fn(&T) -> usize) -> usize {
    flat(vector) + vector.iter().map(each).sum::<usize>()
}
