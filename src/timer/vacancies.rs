//! The free indices of the slab.

use super::MAX_TIMERS;
use crate::heap::flat;

const DEPTH: usize = 5;
const _: () = assert!(MAX_TIMERS <= 64_usize.pow(DEPTH as u32));

/// A set that gives up its lowest member in constant time.
///
/// Taking the lowest keeps timers dense and fills memory in order, where a free list would chase
/// pointers through all of it. It also leaves no order to save.
#[derive(Clone, Default)]
pub(super) struct Vacancies {
    /// Layer 0 has a bit for each index, and each other layer one for each word below that is
    /// not 0.
    layers: [Vec<u64>; DEPTH],
    /// No word of layer 0 before this one has a member.
    first_word: usize,
}

impl Vacancies {
    /// Makes room for the indices below `count`.
    pub fn reserve(&mut self, mut count: usize) {
        for layer in &mut self.layers {
            count = count.div_ceil(64);
            layer.resize(count.max(layer.len()), 0);
        }
    }

    pub fn heap_bytes(&self) -> usize {
        self.layers.iter().map(flat).sum()
    }

    pub fn clear(&mut self) {
        self.layers.iter_mut().for_each(|layer| layer.fill(0));
        self.first_word = 0;
    }

    #[inline]
    pub fn insert(&mut self, mut index: usize) {
        self.first_word = self.first_word.min(index / 64);
        for layer in &mut self.layers {
            let word = &mut layer[index / 64];
            if std::mem::replace(word, *word | 1 << (index % 64)) != 0 {
                break;
            }
            index /= 64;
        }
    }

    /// Takes the lowest member of a set that has one.
    #[inline]
    pub fn take_lowest(&mut self) -> usize {
        if self.layers[0][self.first_word] == 0 {
            let descend = |word, layer: &Vec<u64>| word * 64 + lowest_bit(layer[word]);
            self.first_word = self.layers[1..].iter().rev().fold(0, descend);
        }
        let mut position = self.first_word;
        let lowest = position * 64 + lowest_bit(self.layers[0][position]);
        for layer in &mut self.layers {
            let word = &mut layer[position];
            *word &= *word - 1;
            if *word != 0 {
                break;
            }
            position /= 64;
        }
        lowest
    }
}

#[inline]
fn lowest_bit(word: u64) -> usize {
    word.trailing_zeros() as usize
}
