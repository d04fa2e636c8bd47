//! Making snapshots, also such as no release writes.

use phalanx::StateHasher;
use phalanx::snapshot::{Persist, Snapshot, SnapshotError, Writer};

pub const HEADER: usize = 20;

pub fn written(write: impl FnOnce(&mut Writer<'_>)) -> Vec<u8> {
    let mut bytes = Vec::new();
    Snapshot::write(&mut bytes, write);
    bytes
}

pub fn saved(thing: &impl Persist) -> Vec<u8> {
    written(|out| thing.save(out))
}

/// Also holds `check` to the same answer, and a refusal to changing nothing.
#[track_caller]
pub fn restore(thing: &mut impl Persist, bytes: &[u8]) -> Result<(), SnapshotError> {
    let (before, root) = (saved(thing), Snapshot::open(bytes)?.root());
    let (checked, restored) = (thing.check(root), thing.restore(root));
    assert_eq!(checked, restored);
    assert!(restored.is_ok() || saved(thing) == before, "{restored:?} changed it");
    restored
}

/// A file with a true header and checksum around any bytes.
pub fn sealed(version: u32, body: &[u8]) -> Vec<u8> {
    let length = (HEADER + body.len() + 8) as u64;
    let mut bytes = [b"PHLXSNAP", &version.to_le_bytes()[..], &length.to_le_bytes(), body].concat();
    bytes.extend(StateHasher::new().bytes(&bytes).finish().to_le_bytes());
    bytes
}

pub fn body(bytes: &[u8]) -> &[u8] {
    &bytes[HEADER..bytes.len() - 8]
}

pub fn entry(tag: u8, name: &str, width: u32, payload: &[u8]) -> Vec<u8> {
    let (name_length, length) = (name.len() as u32, payload.len() as u64);
    let head = [&[tag, 0][..], &name_length.to_le_bytes(), name.as_bytes()].concat();
    [&head[..], &width.to_le_bytes(), &length.to_le_bytes(), payload].concat()
}

/// The snapshot with each byte of its body changed in several ways, behind a valid checksum.
pub fn mutants(bytes: &[u8]) -> impl Iterator<Item = Vec<u8>> {
    let original = body(bytes);
    (0..original.len()).flat_map(move |at| {
        let byte = original[at];
        [0, 255, byte ^ 1, byte ^ 2, byte ^ 128].into_iter().filter(move |&new| new != byte).map(
            move |new| {
                let mut changed = original.to_vec();
                changed[at] = new;
                sealed(1, &changed)
            },
        )
    })
}

#[track_caller]
pub fn malformed_at<T: std::fmt::Debug>(result: Result<T, SnapshotError>) -> String {
    match result {
        Err(SnapshotError::Malformed { place, .. }) => place,
        other => panic!("{other:?} is not malformed"),
    }
}
