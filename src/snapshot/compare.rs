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

impl Difference {
    /// Its path is added on the way out, so that none is made for what does not differ.
    fn new(handle: Option<Handle>, values: [String; 2]) -> Self {
        Self { handle, field: String::new(), values }
    }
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
    /// Entries are matched by name, so their order alone, which the hash does cover, is no difference.
    pub fn first_difference(&self, other: &Snapshot<'_>) -> Option<Difference> {
        compare_sections([self.root(), other.root()], None)
    }
}

/// The `handles` that both snapshots have, up to the first that differs.
type Owners<'a> = Option<&'a [Handle]>;

/// The path in what it returns starts from these sections.
fn compare_sections(pair: [Section<'_>; 2], owners: Owners<'_>) -> Option<Difference> {
    let lists = pair.map(hashed_handles);
    let (owners, mut first, has_handles) = match &lists {
        [Some(a), Some(b)] => {
            let shared = a.iter().zip(b).take_while(|(a, b)| a == b).count();
            let difference = compare_handles([a, b].map(|list| list.get(shared).copied()));
            (Some(&a[..shared]), difference.map(|difference| (HANDLES, difference)), true)
        }
        _ => (owners, None, false),
    };

    let row = |difference: &Difference| difference.handle.map_or(u64::MAX, |own| own.row() as u64);
    for (name, entries) in paired(pair) {
        let found = match entries.map(|entry| entry.map(|entry| (entry, entry.as_section()))) {
            [Some((_, Some(a))), Some((_, Some(b)))] => compare_sections([a, b], owners),
            [Some(_), Some(_)] if name == HANDLES && has_handles => None,
            [Some((a, _)), Some((b, _))] => compare_fields([a, b], owners),
            _ => Some(Difference::new(None, entries.map(|entry| presence(entry.is_some())))),
        };
        let Some(found) = found else { continue };
        if first.as_ref().is_none_or(|(_, first)| row(&found) < row(first)) {
            first = Some((name, found));
        }
        if owners.is_none() {
            break;
        }
    }
    first.map(|(name, first)| Difference { field: format!("/{name}{}", first.field), ..first })
}

fn hashed_handles(section: Section<'_>) -> Option<Vec<Handle>> {
    let field = section.find_field(HANDLES).filter(|field| field.flags & flag::UNHASHED == 0)?;
    Some(field.as_column()?.iter().map(|[bits]| Handle::from_bits(bits)).collect())
}

/// Takes what each list has where the two part.
fn compare_handles(next: [Option<Handle>; 2]) -> Option<Difference> {
    let lowest = next.into_iter().flatten().min()?;
    Some(Difference::new(Some(lowest), next.map(|own| presence(own == Some(lowest)))))
}

fn presence(is_there: bool) -> String {
    if is_there { "there" } else { "missing" }.to_owned()
}

/// The hashed entries of both by name: the first's in its order, then those that it lacks. Entries
/// that share a name are paired in turn.
fn paired<'a>(pair: [Section<'a>; 2]) -> Vec<(&'a str, [Option<Field<'a>>; 2])> {
    let (mut entries, mut indices) = (Vec::new(), BTreeMap::new());
    for (side, section) in pair.into_iter().enumerate() {
        let mut turns = BTreeMap::new();
        for entry in section.entries().filter(|entry| entry.flags & flag::UNHASHED == 0) {
            let key = (entry.name, entry.tag == tag::SECTION);
            let turn = *turns.entry(key).and_modify(|turn| *turn += 1).or_insert(0_usize);
            let index = *indices.entry((key, turn)).or_insert_with(|| {
                entries.push((entry.name, [None; 2]));
                entries.len() - 1
            });
            entries[index].1[side] = Some(entry);
        }
    }
    entries
}

fn compare_fields(pair: [Field<'_>; 2], owners: Owners<'_>) -> Option<Difference> {
    let [a, b] = pair;
    if (a.tag, a.width) != (b.tag, b.width) {
        let values = pair.map(|field| format!("{} of type {}", field.width, field.tag));
        return Some(Difference::new(None, values));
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
        return Some(Difference::new(handle.copied(), values));
    }
    let index = indices.into_iter().find(|&index| at(index)[0] != at(index)[1])?;
    let owned = owners.filter(|_| a.flags & flag::OWNED != 0);
    let values = at(index).map(|record| match record {
        Some(text) if a.tag == tag::TEXTS => format!("{:?}", String::from_utf8_lossy(text)),
        Some(elements) => format!("[{}]", describe(a.tag, elements)),
        None => "missing".to_owned(),
    });
    Some(Difference::new(owned.and_then(|owners| owners.get(index).copied()), values))
}
