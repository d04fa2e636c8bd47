//! Opening a snapshot, and finding its sections and fields.

use std::fmt::Display;

use xxhash_rust::xxh3::xxh3_64;

use super::field::take;
use super::{
    CHECKSUM_BYTES, Column, Element, Field, HANDLES, HEADER_BYTES, MAGIC, MAX_DEPTH, SnapshotError,
    VERSION, Writer, flag, tag,
};
use crate::{Handle, StateHasher};

/// The bytes of a snapshot whose checksum and structure hold. Reading it copies nothing.
#[derive(Clone, Copy, Debug)]
pub struct Snapshot<'a> {
    /// All but the checksum.
    body: &'a [u8],
}

impl<'a> Snapshot<'a> {
    /// Replaces what a buffer holds with a snapshot, whose outermost section `write` fills.
    pub fn write(bytes: &'a mut Vec<u8>, write: impl FnOnce(&mut Writer<'_>)) -> Self {
        bytes.clear();
        bytes.extend_from_slice(&MAGIC);
        bytes.extend_from_slice(&VERSION.to_le_bytes());
        bytes.resize(HEADER_BYTES, 0);
        write(&mut Writer { bytes, depth: 0, flags: 0, only_hashed: false });
        let end = bytes.len();
        let length = (end + CHECKSUM_BYTES) as u64;
        bytes[HEADER_BYTES - 8..HEADER_BYTES].copy_from_slice(&length.to_le_bytes());
        bytes.extend_from_slice(&xxh3_64(bytes).to_le_bytes());
        Self { body: &bytes[..end] }
    }

    /// The [state hash](Snapshot::state_hash) of what `write` would make. `scratch` is overwritten.
    pub(crate) fn hash_of(scratch: &mut Vec<u8>, write: impl FnOnce(&mut Writer<'_>)) -> u64 {
        scratch.clear();
        scratch.resize(HEADER_BYTES, 0);
        write(&mut Writer { bytes: scratch, depth: 0, flags: 0, only_hashed: true });
        Snapshot { body: scratch }.state_hash()
    }

    /// Checks the header, the checksum and the structure, in time proportional to the bytes.
    ///
    /// # Errors
    /// It is no snapshot, or is cut short, damaged, malformed or too new.
    pub fn open(bytes: &'a [u8]) -> Result<Self, SnapshotError> {
        if !bytes.iter().zip(&MAGIC).all(|(found, wanted)| found == wanted) {
            return Err(SnapshotError::NotASnapshot);
        }
        let (found, least) = (bytes.len() as u64, (HEADER_BYTES + CHECKSUM_BYTES) as u64);
        let mut header = bytes.get(MAGIC.len()..).unwrap_or_default();
        let (Some(version), Some(length)) = (take::<u32>(&mut header), take::<u64>(&mut header))
        else {
            return Err(SnapshotError::Truncated { found, needed: least });
        };
        if found < length.max(least) {
            return Err(SnapshotError::Truncated { found, needed: length.max(least) });
        }
        let (summed, checksum) = bytes.split_at(bytes.len() - CHECKSUM_BYTES);
        if found != length || xxh3_64(summed).to_le_bytes() != checksum || version == 0 {
            return Err(SnapshotError::Damaged);
        }
        if version > VERSION {
            return Err(SnapshotError::TooNew { version });
        }
        let snapshot = Self { body: summed };
        snapshot.root().check_structure(0)?;
        Ok(snapshot)
    }

    /// The outermost section.
    pub fn root(&self) -> Section<'a> {
        Section { body: self.body, name: "", payload: &self.body[HEADER_BYTES..] }
    }

    /// A hash of all that is not [unhashed](Writer::unhashed). It is the same on every machine.
    pub fn state_hash(&self) -> u64 {
        let mut hasher = StateHasher::new();
        self.root().hash(&mut hasher);
        hasher.finish()
    }
}

/// Named fields and further sections.
#[derive(Clone, Copy)]
pub struct Section<'a> {
    /// The whole snapshot's, in which an error finds its place.
    pub(super) body: &'a [u8],
    pub(super) name: &'a str,
    pub(super) payload: &'a [u8],
}

impl<'a> Section<'a> {
    /// The format of its snapshot.
    pub(crate) fn version(&self) -> u32 {
        take(&mut &self.body[MAGIC.len()..]).unwrap_or(VERSION)
    }

    /// Its name.
    pub fn name(&self) -> &'a str {
        self.name
    }

    /// The sections within it, in the order that they were written.
    pub fn sections(&self) -> impl Iterator<Item = Self> + Clone + use<'a> {
        self.entries().filter_map(|entry| entry.as_section())
    }

    /// Its fields, in the order that they were written.
    pub fn fields(&self) -> impl Iterator<Item = Field<'a>> + Clone + use<'a> {
        self.entries().filter(|entry| entry.tag != tag::SECTION)
    }

    /// The section with this name, if there is one. It searches from the start.
    pub fn find_section(&self, name: &str) -> Option<Self> {
        self.sections().find(|section| section.name == name)
    }

    /// The field with this name, if there is one. It searches from the start.
    pub fn find_field(&self, name: &str) -> Option<Field<'a>> {
        self.fields().find(|field| field.name == name)
    }

    /// The section with this name.
    ///
    /// # Errors
    /// There is none.
    pub fn section(&self, name: &str) -> Result<Self, SnapshotError> {
        self.find_section(name).ok_or_else(|| self.malformed(format!("it has no section `{name}`")))
    }

    /// The field with this name.
    ///
    /// # Errors
    /// There is none.
    pub fn field(&self, name: &str) -> Result<Field<'a>, SnapshotError> {
        self.find_field(name).ok_or_else(|| self.malformed(format!("it has no field `{name}`")))
    }

    /// The number that [`Writer::value`] wrote.
    ///
    /// # Errors
    /// The field is missing, or has another type or size.
    pub fn value<T: Element>(&self, name: &str) -> Result<T, SnapshotError> {
        Ok(self.column::<T, 1>(name, 1)?.get(0)[0])
    }

    /// The records of a field, of which there must be `count`.
    ///
    /// # Errors
    /// The field is missing, or has another type or size.
    pub fn column<T: Element, const N: usize>(
        &self,
        name: &str,
        count: usize,
    ) -> Result<Column<'a, T, N>, SnapshotError> {
        self.field(name)?.counting(count)?.column()
    }

    /// What [`Writer::handles`] wrote.
    ///
    /// # Errors
    /// The field is missing, or has another type or size.
    pub fn handles(
        &self,
    ) -> Result<impl ExactSizeIterator<Item = Handle> + Clone + use<'a>, SnapshotError> {
        Ok(self.field(HANDLES)?.column()?.iter().map(|[bits]| Handle::from_bits(bits)))
    }

    /// An error for content that no release writes.
    pub fn malformed(&self, cause: impl Display) -> SnapshotError {
        SnapshotError::Malformed { place: self.place(), cause: cause.to_string() }
    }

    /// An error for content that belongs with other definitions.
    pub fn other_assets(&self, cause: impl Display) -> SnapshotError {
        SnapshotError::OtherAssets { place: self.place(), cause: cause.to_string() }
    }

    /// Sections and fields alike, up to the first that is not whole.
    pub(super) fn entries(&self) -> impl Iterator<Item = Field<'a>> + Clone + use<'a> {
        let (body, mut rest) = (self.body, self.payload);
        std::iter::from_fn(move || Field::take(body, &mut rest))
    }

    /// The names of the entries that lead here.
    fn place(&self) -> String {
        let (mut names, end) = (Vec::new(), self.payload.as_ptr_range().end);
        let mut around = Section { payload: &self.body[HEADER_BYTES..], ..*self };
        while !std::ptr::eq(around.payload, self.payload)
            && let Some(entry) = around.entries().find(|e| e.payload.as_ptr_range().end >= end)
        {
            names.push(entry.name);
            around.payload = entry.payload;
        }
        format!("/{}", names.join("/"))
    }

    fn check_structure(&self, depth: usize) -> Result<(), SnapshotError> {
        if depth > MAX_DEPTH {
            return Err(self.malformed(format!("it lies more than {MAX_DEPTH} deep")));
        }
        let mut rest = self.payload;
        while !rest.is_empty() {
            let entry = Field::take(self.body, &mut rest);
            let entry = entry.ok_or_else(|| self.malformed("an entry is not whole"))?;
            match entry.as_section() {
                Some(section) => section.check_structure(depth + 1)?,
                None => entry.check_structure()?,
            }
        }
        Ok(())
    }

    fn hash(&self, hasher: &mut StateHasher) {
        for entry in self.entries().filter(|entry| entry.flags & flag::UNHASHED == 0) {
            hasher.integer(entry.name.len() as u64).bytes(entry.name.as_bytes());
            match entry.as_section() {
                Some(section) => section.hash(hasher),
                None => _ = hasher.integer(entry.payload.len() as u64).bytes(entry.payload),
            }
        }
        hasher.integer(u64::MAX);
    }
}

impl std::fmt::Debug for Section<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Section({})", self.place())
    }
}
