//! Any content behind a valid checksum is refused, or is safe to play.

use std::ops::Range;

use phalanx::Executor;
use phalanx::animation::*;
use phalanx::math::{Aabb, Affine};
use xxhash_rust::xxh3::xxh3_64;

use crate::common::effort;
use crate::persist::cast::*;

const HEADER: usize = 20;

/// The type and the records of each field among some entries.
fn fields(bytes: &[u8], entries: Range<usize>, found: &mut Vec<(u8, Range<usize>)>) {
    let length = |at: usize| u32::from_le_bytes(bytes[at..at + 4].try_into().unwrap()) as usize;
    let mut at = entries.start;
    while at < entries.end {
        let (tag, start) = (bytes[at], at + 18 + length(at + 2));
        at = start + length(start - 8);
        if tag == 0 { fields(bytes, start..at, found) } else { found.push((tag, start..at)) }
    }
}

/// A crowd whose every field has a record, and the verdicts on its snapshot's mutants.
struct Trial {
    bytes: Vec<u8>,
    crowd: Crowd,
    accepted: usize,
    refused: usize,
}

impl Trial {
    fn new() -> Self {
        let mut crowd = busy(4, 11);
        let who = crowd.rows().handles().next().unwrap();
        crowd.override_joint(who, 1, Affine::IDENTITY, 0.5).unwrap();
        crowd.override_joint(who, 3, Affine::IDENTITY, 1.0).unwrap();
        crowd.set_detail(who, Detail::FULL).unwrap();
        crowd.set_detail(who, Detail::every(3)).unwrap();
        let gone = Dice(0).spawn(&mut crowd);
        crowd.despawn(gone).unwrap();
        crowd.set_history(1).unwrap();
        Self { bytes: save(&crowd), crowd, accepted: 0, refused: 0 }
    }

    fn mutate(&mut self, change: impl FnOnce(&mut [u8])) {
        let (mut bytes, end) = (self.bytes.clone(), self.bytes.len() - 8);
        change(&mut bytes);
        let checksum = xxh3_64(&bytes[..end]);
        bytes[end..].copy_from_slice(&checksum.to_le_bytes());
        if restore(&mut self.crowd, &bytes).is_err() {
            self.refused += 1;
            return assert!(save(&self.crowd) == self.bytes);
        }
        self.accepted += 1;
        let (crowd, executor) = (&mut self.crowd, Executor::serial());
        looks(crowd, &executor);
        crowd.write_morph_weights(&mut [0.0; 64 * JOINTS]).unwrap();
        crowd.write_bounds(Pose::Drawn, &mut [Aabb::EMPTY; 64], &executor).unwrap();
        Dice(self.accepted as u64).play(crowd, 1, &executor);
        restore(crowd, &self.bytes).unwrap();
    }

    fn finish(self) {
        assert!(
            self.accepted.min(self.refused) as u64 > effort(50),
            "{} {}",
            self.accepted,
            self.refused
        );
        assert!(self.crowd.heap_bytes() < 2 << 20);
    }
}

#[test]
fn extreme_values_in_any_field_are_refused_or_harmless() {
    let (mut trial, mut all, mut dice) = (Trial::new(), Vec::new(), Dice(1));
    fields(&trial.bytes, HEADER..trial.bytes.len() - 8, &mut all);
    for (tag, records) in all.into_iter().filter(|(_, records)| !records.is_empty()) {
        let floats = [f32::NAN, f32::INFINITY, f32::MAX, -1.0, 0.0, 1e-45, 1.0];
        let floats = floats.map(|float| u64::from(float.to_bits()));
        let values = if tag == 5 { floats } else { [0, 1, 2, 3, 4, 9, u64::MAX] };
        let size = [0, 1, 2, 4, 8, 4, 8, 8, 1][usize::from(tag)];
        for value in [values[dice.below(3)], values[3 + dice.below(4)]] {
            if dice.below(100) as u64 >= effort(100) {
                continue;
            }
            trial.mutate(|bytes| {
                let elements = bytes[records.clone()].chunks_exact_mut(size);
                elements.for_each(|element| element.copy_from_slice(&value.to_le_bytes()[..size]));
            });
        }
    }
    trial.finish();
}

#[test]
fn random_bytes_anywhere_are_refused_or_harmless() {
    let (mut trial, mut dice) = (Trial::new(), Dice(2));
    for _ in 0..effort(600) {
        trial.mutate(|bytes| {
            for _ in 0..=dice.below(2) {
                let at = HEADER + dice.below(bytes.len() - HEADER);
                bytes[at] ^= 1 + dice.below(255) as u8;
            }
        });
    }
    trial.finish();
}
