//! The file: its bytes, its refusals and its hash.

use phalanx::snapshot::{Section, Snapshot, SnapshotError, VERSION, Writer};
use phalanx::{Handle, StateHasher};

use crate::allocations::steady_allocations;
use crate::snapshot::forge::{HEADER, body, entry, malformed_at, mutants, sealed, written};

fn every_type(out: &mut Writer<'_>) {
    out.column("hp", [[7_u16], [258]]);
    out.section("s", |out| {
        out.handles([Handle::from_bits(3 << 32 | 1)]);
        out.owned().column("at", [[1.0, f32::from_bits(0xFFC0_0001)]]);
        out.unhashed().bits("b", [0, 5, 0]);
    });
    out.texts("t", ["é", ""]);
    out.blobs("o", 2, [&[1, 2][..]]);
    out.value("n", 9_u32);
    out.value("d", -2.0_f64);
}

fn hex(text: &str) -> Vec<u8> {
    text.split_whitespace().map(|byte| u8::from_str_radix(byte, 16).unwrap()).collect()
}

#[test]
fn the_bytes_are_those_of_the_documented_format() {
    let documented = "02  00  02 00 00 00 68 70  01 00 00 00  04 00 00 00 00 00 00 00  07 00 02 01";
    assert!(include_str!("../../../docs/formats/snapshot.md").contains(documented));
    let mut expected = hex(&format!(
        "50 48 4C 58 53 4E 41 50  02 00 00 00  0B 01 00 00 00 00 00 00
         {documented}
         00 00  01 00 00 00 73  00 00 00 00  60 00 00 00 00 00 00 00
           04 00  07 00 00 00 68 61 6E 64 6C 65 73  01 00 00 00  08 00 00 00 00 00 00 00
             01 00 00 00 03 00 00 00
           05 02  02 00 00 00 61 74  02 00 00 00  08 00 00 00 00 00 00 00  00 00 80 3F 00 00 C0 7F
           07 01  01 00 00 00 62  01 00 00 00  10 00 00 00 00 00 00 00
             00 00 00 00 00 00 00 00 05 00 00 00 00 00 00 00
         08 00  01 00 00 00 74  01 00 00 00  0A 00 00 00 00 00 00 00  02 00 00 00 C3 A9 00 00 00 00
         01 00  01 00 00 00 6F  02 00 00 00  02 00 00 00 00 00 00 00  01 02
         03 00  01 00 00 00 6E  01 00 00 00  04 00 00 00 00 00 00 00  09 00 00 00
         06 00  01 00 00 00 64  01 00 00 00  08 00 00 00 00 00 00 00  00 00 00 00 00 00 00 C0"
    ));
    expected.extend(StateHasher::new().bytes(&expected).finish().to_le_bytes());
    assert_eq!(written(every_type), expected);
    // The published XXH3-64 of nothing.
    assert_eq!(StateHasher::new().finish(), 0x2D06_8005_38D3_94C2);
}

#[test]
fn what_was_written_is_read() -> Result<(), SnapshotError> {
    let bytes = written(every_type);
    let root = Snapshot::open(&bytes)?.root();
    assert!(root.fields().map(|field| field.name()).eq(["hp", "t", "o", "n", "d"]));
    assert!(root.sections().map(|section| section.name()).eq(["s"]));
    assert!(root.column::<u16, 1>("hp", 2)?.iter().eq([[7], [258]]));
    assert!(root.field("t")?.counting(2)?.texts()?.eq(["é", ""]));
    assert!(root.field("o")?.blobs(2)?.eq([[1, 2]]));
    assert_eq!((root.value::<u32>("n")?, root.value::<f64>("d")?), (9, -2.0));
    let inner = root.section("s")?;
    assert!(inner.handles()?.map(Handle::row).eq([1]));
    assert!(inner.field("b")?.bits(&[0, 7, 1, 1])?.eq([0, 5, 0, 0]));
    Ok(())
}

#[test]
fn columns_of_every_length_survive() {
    for count in 0..400 {
        let records = (0..count).map(|n: u32| [n, !n, n * 7]);
        let bytes = written(|out| out.column("c", records.clone()));
        let column =
            Snapshot::open(&bytes).unwrap().root().column::<u32, 3>("c", count as usize).unwrap();
        assert!(column.iter().eq(records), "{count}");
    }
}

#[test]
fn every_truncation_is_refused_as_one() {
    let bytes = written(every_type);
    for length in 0..bytes.len() {
        let needed = if length < HEADER { HEADER + 8 } else { bytes.len() } as u64;
        let error = Snapshot::open(&bytes[..length]).unwrap_err();
        let SnapshotError::Truncated { found, needed: asked, .. } = error else {
            panic!("{error}")
        };
        assert_eq!((found, asked), (length as u64, needed));
    }
    assert_eq!(Snapshot::open(&[&bytes[..], &[0]].concat()).unwrap_err(), SnapshotError::Damaged);
}

#[test]
fn every_flipped_bit_is_refused() {
    let bytes = written(every_type);
    for (at, bit) in (0..bytes.len() * 8).map(|bit| (bit / 8, bit % 8)) {
        let mut flipped = bytes.clone();
        flipped[at] ^= 1 << bit;
        match (at, Snapshot::open(&flipped).unwrap_err()) {
            (..8, SnapshotError::NotASnapshot)
            | (12..HEADER, SnapshotError::Truncated { .. })
            | (8.., SnapshotError::Damaged) => {}
            other => panic!("{other:?}"),
        }
    }
}

#[test]
fn a_later_version_is_too_new_whatever_it_holds() {
    let version = VERSION + 1;
    let error = Snapshot::open(&sealed(version, b"no entries")).unwrap_err();
    assert!(matches!(error, SnapshotError::TooNew { version: it, .. } if it == version));
    assert_eq!(Snapshot::open(&sealed(0, &[])).unwrap_err(), SnapshotError::Damaged);
}

fn nest(out: &mut Writer<'_>, depth: usize) {
    if depth > 0 {
        out.section("a", |out| nest(out, depth - 1));
    }
}

#[test]
fn sections_lie_at_most_32_deep() {
    let deepest = written(|out| nest(out, 32));
    assert!(Snapshot::open(&deepest).is_ok());
    let deeper = sealed(1, &entry(0, "a", 0, body(&deepest)));
    assert_eq!(malformed_at(Snapshot::open(&deeper)), "/a".repeat(33));
    assert!(std::panic::catch_unwind(|| written(|out| nest(out, 33))).is_err());
}

#[test]
fn a_field_that_is_not_whole_records_is_refused() {
    for (tag, width, payload) in [
        (3, 1, &[0; 5][..]),
        (3, 0, &[]),
        (4, u32::MAX, &[0; 8]),
        (9, 1, &[]),
        (7, 2, &[0; 16]),
        (8, 0, &[]),
        (8, 1, &[2, 0, 0, 0, b'a']),
        (8, 1, &[1, 0, 0, 0, 0xFF]),
    ] {
        let bytes = sealed(1, &entry(0, "s", 0, &entry(tag, "f", width, payload)));
        assert_eq!(malformed_at(Snapshot::open(&bytes)), "/s/f", "{tag} {width} {payload:?}");
    }
    assert_eq!(malformed_at(Snapshot::open(&sealed(1, &entry(0, "s", 0, &[1])))), "/s");
}

#[test]
fn errors_name_their_place() -> Result<(), SnapshotError> {
    let bytes = written(|out| {
        out.section("empty", |_| {});
        out.section("a", |out| {
            out.bits("set", [2]);
            out.section("b", |out| out.column::<u8, 1>("last", []));
        });
    });
    let root = Snapshot::open(&bytes)?.root();
    let (a, b) = (root.section("a")?, root.section("a")?.section("b")?);
    assert_eq!(malformed_at(root.field("a")), "/");
    assert_eq!(malformed_at(root.section("empty")?.handles().map(drop)), "/empty");
    assert_eq!(malformed_at(a.section("set")), "/a");
    assert_eq!(malformed_at(a.field("set")?.bits(&[1]).map(drop)), "/a/set");
    assert_eq!(malformed_at(a.field("set")?.bits(&[]).map(drop)), "/a/set");
    assert_eq!(malformed_at(b.column::<u8, 2>("last", 0)), "/a/b/last");
    assert_eq!(
        b.value::<u8>("last").unwrap_err().to_string(),
        "the snapshot is malformed at `/a/b/last`: it has 0 records, and needs 1"
    );
    assert_eq!(
        b.other_assets("no clip").to_string(),
        "the snapshot was made for other assets: at `/a/b`, no clip"
    );
    Ok(())
}

#[test]
fn any_content_behind_a_valid_checksum_is_read_or_refused() {
    fn read(section: Section<'_>) {
        for field in section.fields() {
            _ = (field.counting(1), field.column::<u16, 1>().map(|column| column.iter().count()));
            _ = (field.texts().map(Iterator::count), field.bits(&[1, 7]).map(Iterator::count));
            _ = (field.blobs(0), field.blobs(2).map(Iterator::count));
        }
        section.sections().for_each(read);
    }
    let bytes = written(every_type);
    let (original, mut opened) = (Snapshot::open(&bytes).unwrap(), 0);
    for mutant in mutants(&bytes) {
        let Ok(snapshot) = Snapshot::open(&mutant) else { continue };
        read(snapshot.root());
        let differs = original.first_difference(&snapshot).is_some();
        assert_eq!(differs, snapshot.first_difference(&original).is_some());
        assert!(differs || snapshot.state_hash() == original.state_hash());
        opened += 1;
    }
    assert!(opened > 100);
}

fn hash(write: impl FnOnce(&mut Writer<'_>)) -> u64 {
    Snapshot::write(&mut Vec::new(), write).state_hash()
}

#[test]
fn the_hash_is_the_documented_one() {
    let mut expected = StateHasher::new();
    expected.integer(1).bytes(b"s").integer(2).bytes(b"hp").integer(2).bytes(&[2, 1]);
    expected.integer(u64::MAX).integer(u64::MAX);
    assert_eq!(hash(|out| out.section("s", |out| out.value("hp", 258_u16))), expected.finish());
}

#[test]
fn the_hash_leaves_out_what_is_unhashed() {
    let with_camera = hash(|out| {
        out.unhashed().value("detail", 3_u8);
        out.unhashed().section("view", |out| out.value("x", 1_u8));
        out.section("s", |out| out.owned().unhashed().texts("t", ["a"]));
    });
    assert_eq!(with_camera, hash(|out| out.section("s", |_| {})));
    assert_ne!(with_camera, hash(|_| {}));
}

#[test]
fn all_nans_are_one_and_the_zeros_are_two() {
    let of = |single: u32, double: u64| {
        hash(|out| {
            out.value("single", f32::from_bits(single));
            out.value("double", f64::from_bits(double));
        })
    };
    assert_eq!(of(0x7FC0_0000, 0x7FF8 << 48), of(0xFF80_0123, u64::MAX));
    assert_ne!(of(0, 0), of(1 << 31, 0));
    assert_ne!(of(0, 0), of(0, 1 << 63));
}

#[test]
fn a_reused_buffer_is_written_opened_and_hashed_without_allocating() {
    let mut bytes = vec![9; 5];
    let frame = || {
        let hash = Snapshot::write(&mut bytes, every_type).state_hash();
        assert_eq!(Snapshot::open(&bytes).unwrap().state_hash(), hash);
    };
    assert_eq!(steady_allocations(1, frame), 0);
}
