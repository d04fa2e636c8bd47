//! Whatever is behind a snapshot's checksum is refused and changes nothing, or can be played.
//!
//! An input is text with one edit of a sound snapshot on each line: a name from [`EDITS`], the
//! number of an entry, that of an element or a record, and a value. So inputs are short, and still
//! reach the checks after the definitions have changed.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use libfuzzer_sys::Corpus;
use phalanx::StateHasher;
use phalanx::world::WorldOptions;

use crate::mutate::{self, pick};
use crate::world::stage::{self, Arena};
use crate::world::{Twins, assert_same_snapshot, saved};

const EDITS: &[&str] = &[
    "set", "set", "set", "add", "copy", "fill", "replace", "drop", "repeat", "swap", "shorten",
    "lengthen", "empty", "borrow", "remove", "double", "type", "byte",
];
const MOST_EDITS: usize = 12;
/// The magic, the version and the length.
const HEADER_BYTES: usize = 20;

/// What is done to a world that has been restored.
const AFTERWARDS: &str = "draw\nray 1 -1 -9 1 0 1 0 0\nstep\nlook 0 1\nresume 1\ndespawn 2
muster 0 2\nschedule 0 1 0\nattach 0 0 0\nhalt 0 0\nhop\ninterpolate 0 1\nsimulate 0\ninterpolate 0 0.5\ndraw";

/// A world that much has happened to, and the entries of its snapshot and of an earlier one.
struct Original {
    world: Arena,
    bytes: Vec<u8>,
    entries: Vec<Entry>,
    /// By path.
    earlier: BTreeMap<u64, Vec<u8>>,
}

static ORIGINAL: LazyLock<Original> = LazyLock::new(|| {
    let mut twins = Twins::new([stage::arena(), stage::arena()], &stage::TREES);
    let (start, end) = include_str!("../seeds/world/battle").split_once("save\n").unwrap();
    let [earlier, bytes] = [start, end].map(|calls| {
        twins.play(calls);
        twins.saved()
    });
    let mut world = stage::arena();
    world.restore(&bytes).unwrap();
    let [entries, earlier] = [&bytes, &earlier].map(|bytes| {
        let mut entries = Vec::new();
        read(&bytes[HEADER_BYTES..bytes.len() - 8], 0, 0, &mut entries);
        entries
    });
    let mut body = Vec::new();
    write(&entries, &mut body);
    assert!(sealed(&bytes, &body) == bytes, "the format has changed");
    let earlier = earlier.into_iter().map(|entry| (entry.path, entry.records)).collect();
    Original { world, bytes, entries, earlier }
});

/// Edits the snapshot, mends its lengths and its checksum, and restores and loads it.
pub fn check(edits: &[u8]) -> Corpus {
    let (mut entries, mut bytes) = (ORIGINAL.entries.clone(), Vec::new());
    for line in String::from_utf8_lossy(edits).lines().take(MOST_EDITS) {
        let mut words = line.split_whitespace();
        let [name, entry, at, value] = [(); 4].map(|()| words.next().unwrap_or_default());
        let [entry, at] = [entry, at].map(|word| word.parse::<usize>().unwrap_or(0));
        let entry = entry % entries.len();
        match name {
            "byte" => {
                bytes.push((at.wrapping_add(entry * 100), value.parse::<u8>().unwrap_or(255)))
            }
            _ => edit(&mut entries, name, entry, at, value),
        }
    }
    let mut body = Vec::new();
    write(&entries, &mut body);
    for (at, byte) in bytes {
        let at = at % body.len().max(1);
        body.get_mut(at).into_iter().for_each(|old| *old = byte);
    }

    let edited = sealed(&ORIGINAL.bytes, &body);
    if edited == ORIGINAL.bytes {
        return Corpus::Keep;
    }
    let mut world = ORIGINAL.world.clone();
    if world.restore(&edited).is_ok() {
        play_on(world, &ORIGINAL.world);
    } else {
        assert_same_snapshot(&saved(&world), &ORIGINAL.bytes);
    }
    // Half of the inputs are loaded after a patch.
    let before = if edits.len().is_multiple_of(2) { &ORIGINAL.world } else { &*PATCHED };
    let mut world = before.clone();
    match world.load(&edited) {
        Ok(_) => play_on(world, before),
        Err(error) => {
            assert!(!error.to_string().is_empty());
            assert_same_snapshot(&saved(&world), &saved(before));
        }
    }
    Corpus::Keep
}

/// The original's kinds have other numbers in it, and other definitions.
static PATCHED: LazyLock<Arena> = LazyLock::new(|| {
    let mut world = Arena::new(WorldOptions::default().with_history(1), ()).unwrap();
    [2, 0, 1].into_iter().for_each(|index| _ = world.add_kind(stage::kind(index)).unwrap());
    world
});

/// `alike` has the same definitions.
fn play_on(world: Arena, alike: &Arena) {
    let mut twin = alike.clone();
    twin.restore(&saved(&world)).expect("what was saved can be restored");
    Twins::new([world, twin], &stage::TREES).play(AFTERWARDS);
}

/// Adds an edit, often near the entry of the one before, or changes the text.
pub fn mutate(data: &mut [u8], size: usize, most: usize, seed: u32) -> usize {
    mutate::with(data, size, most, seed, |edits, random| {
        if random.chance(0.3) {
            return mutate::change_text(edits, random);
        }
        let line = mutate::line(edits, random);
        let old = String::from_utf8_lossy(&edits[line.clone()]);
        let entry = match old.split(' ').nth(1).and_then(|word| word.parse::<u16>().ok()) {
            Some(old) if random.chance(0.4) => {
                (usize::from(old) + random.below(9)).saturating_sub(4)
            }
            _ => random.below(ORIGINAL.entries.len()),
        };
        let (name, at) = (pick(random, EDITS), random.below(100));
        let new = format!("{name} {entry} {at} {}\n", mutate::number(random));
        // Most edits are refused, so they seldom pile up.
        let replaced = if random.chance(0.5) { 0..edits.len() } else { 0..0 };
        edits.splice(replaced, new.into_bytes());
    })
}

/// A section or a field, in a list that is depth first.
#[derive(Clone)]
struct Entry {
    depth: usize,
    /// A hash of the names that lead to it.
    path: u64,
    tag: u8,
    flags: u8,
    name: &'static [u8],
    width: u32,
    /// Empty for a section.
    records: Vec<u8>,
    /// How many times it is written.
    copies: usize,
}

impl Entry {
    const SECTION: u8 = 0;
    const F32: u8 = 5;
    const F64: u8 = 6;

    fn element_bytes(&self) -> usize {
        [1, 1, 2, 4, 8, 4, 8, 8].get(usize::from(self.tag)).copied().unwrap_or(1)
    }

    fn record_bytes(&self) -> usize {
        self.element_bytes() * self.width.max(1) as usize
    }

    fn record_count(&self) -> usize {
        self.records.len() / self.record_bytes()
    }

    /// A number as one of its elements.
    fn element(&self, number: &str) -> Vec<u8> {
        let real = number.parse::<f64>().unwrap_or(0.0);
        let bits = match self.tag {
            Self::F32 => (real as f32).to_bits().into(),
            Self::F64 => real.to_bits(),
            _ => number.parse::<i128>().unwrap_or(real as i128) as u64,
        };
        bits.to_le_bytes()[..self.element_bytes()].to_vec()
    }

    fn edit_records(&mut self, name: &str, at: usize, other: usize) {
        let (size, count) = (self.record_bytes(), self.record_count());
        if count == 0 {
            return self.records.resize(if name == "repeat" { size } else { 0 }, 0);
        }
        let [record, other] = [at, other].map(|at| at % count * size).map(|at| at..at + size);
        match name {
            "drop" => _ = self.records.drain(record),
            "repeat" => self.records.extend_from_within(record),
            _ => record.zip(other).for_each(|(a, b)| self.records.swap(a, b)),
        }
    }
}

fn edit(entries: &mut [Entry], name: &str, index: usize, at: usize, value: &str) {
    let (depth, other) = (entries[index].depth, value.parse::<usize>().unwrap_or(0));
    let after = |depth| (index + 1..entries.len()).find(|&next| entries[next].depth <= depth);
    let subtree = index..after(depth).unwrap_or(entries.len());
    let entry = &mut entries[index];
    match name {
        "drop" | "repeat" | "swap" => entry.edit_records(name, at, other),
        // The same in the fields that follow and have as many records.
        "shorten" | "lengthen" => {
            let (count, name) =
                (entry.record_count(), if name == "shorten" { "drop" } else { "repeat" });
            let following = entries[index..].iter_mut().take_while(|next| next.depth >= depth);
            let alike =
                following.filter(|next| next.tag != Entry::SECTION && next.record_count() == count);
            alike.for_each(|next| next.edit_records(name, at, other));
        }
        "empty" => entries[subtree].iter_mut().for_each(|entry| entry.records.clear()),
        "borrow" => {
            for entry in &mut entries[subtree] {
                entry.records = ORIGINAL.earlier.get(&entry.path).cloned().unwrap_or_default();
            }
        }
        "remove" => entry.copies = 0,
        "double" => entry.copies = 2,
        "type" => (entry.tag, entry.width) = (at as u8 % 10, other as u32 % 64),
        _ => edit_elements(entries, name, index, at, value),
    }
}

fn edit_elements(entries: &mut [Entry], name: &str, index: usize, at: usize, value: &str) {
    let entry = &mut entries[index];
    let (size, new, tag) = (entry.element_bytes(), entry.element(value), entry.tag);
    let count = entry.records.len() / size;
    if count == 0 {
        return;
    }
    let place = |at: usize| at % count * size..(at % count + 1) * size;
    match name {
        "set" => entry.records[place(at)].copy_from_slice(&new),
        "add" => entry.records[place(at)]
            .iter_mut()
            .zip(new)
            .for_each(|(old, new)| *old = old.wrapping_add(new)),
        "copy" => entry.records.copy_within(place(value.parse().unwrap_or(0)), place(at).start),
        "fill" => entry.records.chunks_exact_mut(size).for_each(|old| old.copy_from_slice(&new)),
        // In every field of the type, as a handle needs.
        "replace" => {
            let old = entry.records[place(at)].to_vec();
            let alike = entries.iter_mut().filter(|entry| entry.tag == tag);
            let elements = alike.flat_map(|entry| entry.records.chunks_exact_mut(size));
            elements.filter(|found| **found == old).for_each(|found| found.copy_from_slice(&new));
        }
        _ => {}
    }
}

fn read(mut bytes: &[u8], depth: usize, around: u64, entries: &mut Vec<Entry>) {
    let word = |bytes: &[u8]| u32::from_le_bytes(*bytes.first_chunk().unwrap());
    while let [tag, flags, rest @ ..] = bytes {
        let (name, rest) = rest[4..].split_at(word(rest) as usize);
        let (width, (payload, rest)) = (word(rest), rest[12..].split_at(word(&rest[4..]) as usize));
        let records = if *tag == Entry::SECTION { Vec::new() } else { payload.to_vec() };
        let path = StateHasher::new().integer(around).bytes(name).finish();
        entries.push(Entry {
            depth,
            path,
            tag: *tag,
            flags: *flags,
            name: name.to_vec().leak(),
            width,
            records,
            copies: 1,
        });
        if *tag == Entry::SECTION {
            read(payload, depth + 1, path, entries);
        }
        bytes = rest;
    }
}

fn write(mut entries: &[Entry], bytes: &mut Vec<u8>) {
    while let [entry, rest @ ..] = entries {
        let inner = rest.iter().take_while(|inner| inner.depth > entry.depth).count();
        for _ in 0..entry.copies {
            bytes.extend_from_slice(&[entry.tag, entry.flags]);
            bytes.extend_from_slice(&(entry.name.len() as u32).to_le_bytes());
            bytes.extend_from_slice(entry.name);
            bytes.extend_from_slice(&entry.width.to_le_bytes());
            bytes.extend_from_slice(&[0; 8]);
            let start = bytes.len();
            bytes.extend_from_slice(&entry.records);
            write(&rest[..inner], bytes);
            let length = (bytes.len() - start) as u64;
            bytes[start - 8..start].copy_from_slice(&length.to_le_bytes());
        }
        entries = &rest[inner..];
    }
}

/// A body between the magic and the version of a sound snapshot, and a true checksum.
fn sealed(sound: &[u8], body: &[u8]) -> Vec<u8> {
    let length = (HEADER_BYTES + body.len() + 8) as u64;
    let mut bytes = [&sound[..HEADER_BYTES - 8], &length.to_le_bytes(), body].concat();
    bytes.extend(StateHasher::new().bytes(&bytes).finish().to_le_bytes());
    bytes
}
