//! Finding where two snapshots part.

use std::collections::BTreeMap;
use std::fmt;

use super::element::describe;
use super::{Field, HANDLES, Section, Snapshot, flag, tag};
use crate::Handle;

/// Where two snapshots differ.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Difference {
    /// Whose field it is, if anyone's: a character, or in a scene a node.
    pub handle: Option<Handle>,
    /// The path of sections, and the field.
    pub field: String,
    /// What each snapshot has there, in words.
    pub values: [String; 2],
}

impl fmt::Display for Difference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { handle, field, values: [first, second] } = self;
        let owner = handle.map_or(String::new(), |handle| format!(" of {handle:?}"));
        write!(f, "`{field}`{owner} is {first} in the first and {second} in the second")
    }
}

impl Snapshot<'_> {
    /// The first thing that differs, of those that [`Snapshot::state_hash`] covers.
    ///
    /// Sections count in the order that they were written. Among all that lies within the first that
    /// has handles and differs, it is the lowest row's first field, or else one that is nobody's.
    pub fn first_difference(&self, other: &Snapshot<'_>) -> Option<Difference> {
        compare_sections([self.root(), other.root()], "", None)
    }
}

/// The `handles` that both snapshots have, up to the first that differs.
type Owners<'a> = Option<&'a [Handle]>;

fn compare_sections(pair: [Section<'_>; 2], path: &str, owners: Owners<'_>) -> Option<Difference> {
    let lists = pair.map(|section| section.handles().ok().map(Vec::from_iter));
    let mut found = Vec::new();
    let owners = match &lists {
        [Some(first), Some(second)] => {
            let shared = first.iter().zip(second).take_while(|(a, b)| a == b).count();
            let next = [first, second].map(|list| list.get(shared).copied());
            if let Some(handle) = next.into_iter().flatten().min() {
                let values = next.map(|own| if own == Some(handle) { "there" } else { "missing" });
                let (field, values) = (format!("{path}/{HANDLES}"), values.map(str::to_owned));
                found.push(Difference { handle: Some(handle), field, values });
            }
            Some(&first[..shared])
        }
        _ => owners,
    };

    for (name, entries) in paired(pair) {
        let field = format!("{path}/{name}");
        found.extend(match entries.map(|entry| entry.map(|entry| (entry, entry.as_section()))) {
            [Some((_, Some(a))), Some((_, Some(b)))] => compare_sections([a, b], &field, owners),
            [Some(_), Some(_)] if name == HANDLES => None,
            [Some((a, _)), Some((b, _))] => compare_fields([a, b], field, owners),
            _ => {
                let values = entries.map(|entry| entry.map_or("missing", |_| "there").to_owned());
                Some(Difference { handle: None, field, values })
            }
        });
        if owners.is_none() && !found.is_empty() {
            break;
        }
    }
    found.into_iter().min_by_key(|difference| difference.handle.map_or(usize::MAX, Handle::row))
}

/// The hashed entries of both by name: the first's in its order, then those that it lacks.
fn paired<'a>(pair: [Section<'a>; 2]) -> Vec<(&'a str, [Option<Field<'a>>; 2])> {
    let (mut entries, mut indices) = (Vec::new(), BTreeMap::new());
    for (side, section) in pair.into_iter().enumerate() {
        for entry in section.entries().filter(|entry| entry.flags & flag::UNHASHED == 0) {
            let index =
                *indices.entry((entry.name, entry.tag == tag::SECTION)).or_insert_with(|| {
                    entries.push((entry.name, [None; 2]));
                    entries.len() - 1
                });
            entries[index].1[side] = Some(entry);
        }
    }
    entries
}

fn compare_fields(pair: [Field<'_>; 2], field: String, owners: Owners<'_>) -> Option<Difference> {
    let [a, b] = pair;
    if (a.tag, a.width) != (b.tag, b.width) {
        let values = pair.map(|field| format!("{} of type {}", field.width, field.tag));
        return Some(Difference { handle: None, field, values });
    }
    if a.payload == b.payload {
        return None;
    }
    let records = pair.map(|field| match field.record_bytes() {
        Some(bytes) => field.payload.chunks_exact(bytes).collect::<Vec<_>>(),
        None => field.each_text().map(str::as_bytes).collect(),
    });
    let at = |index: usize| records.each_ref().map(|records| records.get(index).copied());
    let indices = 0..records[0].len().max(records[1].len());
    if a.tag == tag::BITS {
        let word =
            |bytes: Option<&[u8]>| bytes.and_then(|mut bytes| super::field::take(&mut bytes));
        let words = |index| at(index).map(|bytes| word(bytes).unwrap_or(0u64));
        let (index, [a, b]) =
            indices.map(|index| (index, words(index))).find(|(_, [a, b])| a != b)?;
        let bit = (a ^ b).trailing_zeros() as usize;
        let handle = owners.into_iter().flatten().find(|owner| owner.row() == index * 64 + bit);
        let values = [a, b].map(|word| (word >> bit & 1 == 1).to_string());
        return Some(Difference { handle: handle.copied(), field, values });
    }
    let index = indices.into_iter().find(|&index| at(index)[0] != at(index)[1])?;
    let owned = owners.filter(|_| a.flags & flag::OWNED != 0);
    let values = at(index).map(|record| match record {
        Some(text) if a.tag == tag::TEXTS => format!("{:?}", String::from_utf8_lossy(text)),
        Some(elements) => format!("[{}]", describe(a.tag, elements)),
        None => "missing".to_owned(),
    });
    Some(Difference { handle: owned.and_then(|owners| owners.get(index).copied()), field, values })
}
