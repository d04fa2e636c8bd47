//! Writing sections and fields.

use super::{Element, HANDLES, MAX_DEPTH, flag, tag};
use crate::Handle;

/// Adds entries to one section of a snapshot. Their names should differ.
///
/// A field is a list of records, each of the same number of elements. It allocates only when its
/// buffer has to grow.
#[derive(Debug)]
pub struct Writer<'a> {
    pub(super) bytes: &'a mut Vec<u8>,
    pub(super) depth: usize,
    pub(super) flags: u8,
    /// Whether what is unhashed is left out.
    pub(super) only_hashed: bool,
}

impl Writer<'_> {
    /// The same writer, for what hashes and comparisons leave out: whatever a camera decides, and
    /// the fingerprints of definitions.
    pub fn unhashed(&mut self) -> Writer<'_> {
        Writer { bytes: self.bytes, flags: self.flags | flag::UNHASHED, ..*self }
    }

    /// The same writer, for fields with a record for each of the [`Writer::handles`] of this section
    /// or else of the nearest around it. A comparison can then say whose record differs.
    pub fn owned(&mut self) -> Writer<'_> {
        Writer { bytes: self.bytes, flags: self.flags | flag::OWNED, ..*self }
    }

    /// Adds a section, and lets `write` fill it.
    ///
    /// # Panics
    /// If it would lie more than 32 deep.
    pub fn section(&mut self, name: &str, write: impl FnOnce(&mut Writer<'_>)) {
        let (depth, only_hashed) = (self.depth + 1, self.only_hashed);
        assert!(depth <= MAX_DEPTH, "sections lie more than {MAX_DEPTH} deep");
        self.entry(tag::SECTION, name, 0, |bytes| {
            write(&mut Writer { bytes, depth, flags: 0, only_hashed })
        });
    }

    /// Says whose the records of [owned](Writer::owned) fields are. It comes before those.
    pub fn handles(&mut self, handles: impl IntoIterator<Item = Handle>) {
        self.column(HANDLES, handles.into_iter().map(|handle| [handle.to_bits()]));
    }

    /// Adds a field of one number.
    pub fn value<T: Element>(&mut self, name: &str, value: T) {
        self.column(name, [[value]]);
    }

    /// Adds a field of records.
    #[inline]
    pub fn column<T: Element, const N: usize>(
        &mut self,
        name: &str,
        records: impl IntoIterator<Item = [T; N]>,
    ) {
        const BATCH_BYTES: usize = 1024;
        const { assert!(N > 0 && N * T::SIZE <= BATCH_BYTES) };
        self.entry(T::TAG, name, N, |bytes| {
            // By way of the stack, so that the vector's length is not updated for each element.
            let (mut batch, mut used) = ([0; BATCH_BYTES], 0);
            records.into_iter().for_each(|record| {
                if used + N * T::SIZE > BATCH_BYTES {
                    bytes.extend_from_slice(&batch[..std::mem::take(&mut used)]);
                }
                let slots = batch[used..][..N * T::SIZE].chunks_exact_mut(T::SIZE);
                record.into_iter().zip(slots).for_each(|(element, slot)| element.write(slot));
                used += N * T::SIZE;
            });
            bytes.extend_from_slice(&batch[..used]);
        });
    }

    /// Adds a field of records that are each `width` bytes, which is not 0.
    ///
    /// # Panics
    /// If a record has another length.
    pub fn blobs<'b>(
        &mut self,
        name: &str,
        width: usize,
        records: impl IntoIterator<Item = &'b [u8]>,
    ) {
        assert!(width > 0, "a record has no bytes");
        self.entry(<u8 as super::element::sealed::Bytes>::TAG, name, width, |bytes| {
            for record in records {
                assert_eq!(record.len(), width, "a record of `{name}` has another length");
                bytes.extend_from_slice(record);
            }
        });
    }

    /// Adds a set of rows: bit `row % 64` of word `row / 64`. Zero words at the end are left out.
    pub fn bits(&mut self, name: &str, words: impl IntoIterator<Item = u64>) {
        self.entry(tag::BITS, name, 1, |bytes| {
            let mut end = bytes.len();
            for word in words {
                bytes.extend_from_slice(&word.to_le_bytes());
                end = if word == 0 { end } else { bytes.len() };
            }
            bytes.truncate(end);
        });
    }

    /// Adds a field of strings.
    pub fn texts<'t>(&mut self, name: &str, texts: impl IntoIterator<Item = &'t str>) {
        self.entry(tag::TEXTS, name, 1, |bytes| {
            texts.into_iter().for_each(|text| put_text(bytes, text))
        });
    }

    #[inline]
    fn entry(&mut self, tag: u8, name: &str, width: usize, payload: impl FnOnce(&mut Vec<u8>)) {
        if self.only_hashed && self.flags & flag::UNHASHED != 0 {
            return;
        }
        self.bytes.extend_from_slice(&[tag, self.flags]);
        put_text(self.bytes, name);
        self.bytes.extend_from_slice(&length(width));
        self.bytes.extend_from_slice(&[0; 8]);
        let start = self.bytes.len();
        payload(self.bytes);
        let payload_bytes = (self.bytes.len() - start) as u64;
        self.bytes[start - 8..start].copy_from_slice(&payload_bytes.to_le_bytes());
    }
}

fn put_text(bytes: &mut Vec<u8>, text: &str) {
    bytes.extend_from_slice(&length(text.len()));
    bytes.extend_from_slice(text.as_bytes());
}

fn length(length: usize) -> [u8; 4] {
    u32::try_from(length).expect("a string or a record is under 4 GiB").to_le_bytes()
}
