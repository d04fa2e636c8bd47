//! Saving and restoring blackboards and populations, through the public API.

mod continuing;
mod forged;
mod meaning;
mod memory;
mod variables;

use phalanx::snapshot::{Persist, Section, Snapshot, SnapshotError};

fn save(thing: &impl Persist) -> Vec<u8> {
    let mut bytes = Vec::new();
    Snapshot::write(&mut bytes, |out| thing.save(out));
    bytes
}

fn root(bytes: &[u8]) -> Section<'_> {
    Snapshot::open(bytes).unwrap().root()
}

/// Why a snapshot is refused as one for other assets. That must change nothing.
#[track_caller]
fn refusal(thing: &mut impl Persist, bytes: &[u8]) -> String {
    let before = save(thing);
    let error = thing.restore(root(bytes)).unwrap_err();
    assert_eq!(thing.check(root(bytes)), Err(error.clone()));
    assert!(save(thing) == before);
    match error {
        SnapshotError::OtherAssets { cause, .. } => cause,
        other => panic!("{other}"),
    }
}

#[track_caller]
fn assert_same(first: &[u8], second: &[u8]) {
    let [a, b] = [first, second].map(|bytes| Snapshot::open(bytes).unwrap());
    assert_eq!(a.first_difference(&b), None);
    assert!(first == second);
}
