//! Families of handles, and rows in a snapshot.

use phalanx::math::Random;
use phalanx::snapshot::{Persist, SnapshotError};
use phalanx::{Handle, Rows};

use crate::snapshot::forge::{malformed_at, restore, saved, written};

fn family(number: u8) -> Rows {
    let mut rows = Rows::new();
    rows.join_family(number).unwrap();
    rows
}

fn forged(handles: &[(u64, u64)], free: &[u32]) -> Vec<u8> {
    written(|out| {
        out.handles(
            handles.iter().map(|(row, generation)| Handle::from_bits(generation << 32 | row)),
        );
        out.column("free", free.iter().map(|&generation| [generation]));
    })
}

fn churn(rows: &mut Rows, seed: u64, steps: usize) -> Vec<Handle> {
    let mut random = Random::new(seed);
    let step = |_| {
        let row = random.real(0.0, rows.row_count() as f32) as usize;
        match rows.handle(row).filter(|_| random.chance(0.4)) {
            Some(handle) => rows.despawn(handle).map(|_| handle).unwrap(),
            None => rows.spawn(),
        }
    };
    (0..steps).map(step).collect()
}

#[test]
fn families_share_no_handle() {
    let (mut first, mut second) = (family(0), family(255));
    let (a, b) = (first.spawn(), second.spawn());
    assert_eq!((a.row(), b.row(), a.family(), b.family()), (0, 0, 0, 255));
    assert!(!first.contains(b) && !second.contains(a));
    assert_eq!(format!("{a:?} {b:?}"), "0v1 255:0v1");
    first.despawn(a).unwrap();
    assert!(first.join_family(1).is_err());
}

#[test]
fn a_generation_wraps_within_its_family() {
    for (mut rows, last, next) in [
        (family(0), 0x00FF_FFFF, 1),
        (family(3), 0x03FF_FFFF, 0x0300_0001),
        (family(255), u32::MAX, 0xFF00_0001),
        (Rows::new(), 0x00FF_FFFF, 0x0100_0000),
        (Rows::new(), u32::MAX, 1),
    ] {
        restore(&mut rows, &forged(&[], &[last])).unwrap();
        assert_eq!(rows.spawn().to_bits(), next << 32);
    }
}

#[test]
fn restored_rows_give_the_same_handles() {
    for (seed, steps) in (0..).zip([0, 1, 200, 330, 25_000]) {
        let (mut first, mut second) = (family(2), family(2));
        churn(&mut first, seed, steps);
        for handle in first.handles().step_by(97).collect::<Vec<_>>() {
            first.despawn(handle).unwrap();
        }
        churn(&mut second, 99, 500);
        restore(&mut second, &saved(&first)).unwrap();
        assert_eq!(first, second);
        assert_eq!(churn(&mut first, 7, 900), churn(&mut second, 7, 900));
        second.restore_blank();
        assert_eq!(second, family(2));
    }
}

#[test]
fn impossible_rows_are_refused() {
    let mut rows = Rows::new();
    rows.spawn();
    for bytes in [
        forged(&[(1, 1), (0, 1)], &[]),
        forged(&[(0, 1), (0, 2)], &[1]),
        forged(&[(u32::MAX.into(), 1)], &[1]),
        forged(&[(0, 0)], &[]),
        forged(&[], &[0]),
        written(|out| out.handles([])),
    ] {
        assert_eq!(malformed_at(restore(&mut rows, &bytes)), "/");
    }
    let foreign = restore(&mut family(1), &saved(&rows));
    assert!(matches!(foreign, Err(SnapshotError::OtherAssets { .. })), "{foreign:?}");
}
