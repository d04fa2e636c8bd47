//! Reading the records of a field.

use std::fmt::{self, Display};
use std::marker::PhantomData;

use super::element::size_of_tag;
use super::{Element, Section, SnapshotError, tag};

/// Named records.
#[derive(Clone, Copy)]
pub struct Field<'a> {
    body: &'a [u8],
    pub(super) tag: u8,
    pub(super) flags: u8,
    pub(super) name: &'a str,
    /// Elements in a record.
    pub(super) width: usize,
    pub(super) payload: &'a [u8],
}

impl<'a> Field<'a> {
    /// Cuts the first entry off some bytes of `body`. It may be a section.
    pub(super) fn take(body: &'a [u8], rest: &mut &'a [u8]) -> Option<Self> {
        let (tag, flags, name) = (take(rest)?, take(rest)?, take_text(rest)?);
        let width = take::<u32>(rest)?.try_into().ok()?;
        let length = take::<u64>(rest)?.try_into().ok()?;
        Some(Self { body, tag, flags, name, width, payload: rest.split_off(..length)? })
    }

    pub(super) fn as_section(&self) -> Option<Section<'a>> {
        (self.tag == tag::SECTION).then(|| self.as_place())
    }

    fn as_place(&self) -> Section<'a> {
        Section { body: self.body, name: self.name, payload: self.payload }
    }

    /// The bytes of a record, unless they vary.
    pub(super) fn record_bytes(&self) -> Option<usize> {
        let size = if self.tag == tag::BITS { 8 } else { size_of_tag(self.tag)? };
        size.checked_mul(self.width).filter(|&bytes| bytes > 0)
    }

    pub(super) fn check_structure(&self) -> Result<(), SnapshotError> {
        let whole = if matches!(self.tag, tag::BITS | tag::TEXTS) && self.width != 1 {
            false
        } else if self.tag == tag::TEXTS {
            self.each_text().map(|text| 4 + text.len()).sum::<usize>() == self.payload.len()
        } else {
            self.record_bytes().is_some_and(|bytes| self.payload.len().is_multiple_of(bytes))
        };
        if whole { Ok(()) } else { Err(self.malformed("it is not whole records of a known type")) }
    }

    /// Its name.
    pub fn name(&self) -> &'a str {
        self.name
    }

    /// The same field, if it has `count` records.
    ///
    /// # Errors
    /// It has another number.
    pub fn counting(self, count: usize) -> Result<Self, SnapshotError> {
        let found = match self.record_bytes() {
            Some(bytes) => self.payload.len() / bytes,
            None => self.each_text().count(),
        };
        if found != count {
            return Err(self.malformed(format!("it has {found} records, and needs {count}")));
        }
        Ok(self)
    }

    /// What [`Writer::column`](super::Writer::column) wrote.
    ///
    /// # Errors
    /// It has another type or shape.
    pub fn column<T: Element, const N: usize>(&self) -> Result<Column<'a, T, N>, SnapshotError> {
        self.as_column().ok_or_else(|| self.other_type(T::TAG, N))
    }

    /// Makes no error, whose place takes a search to find.
    pub(super) fn as_column<T: Element, const N: usize>(&self) -> Option<Column<'a, T, N>> {
        let column = Column { bytes: self.payload, element: PhantomData };
        ((self.tag, self.width) == (T::TAG, N)).then_some(column)
    }

    /// What [`Writer::blobs`](super::Writer::blobs) wrote.
    ///
    /// # Errors
    /// It has another type or shape.
    pub fn blobs(&self, width: usize) -> Result<std::slice::ChunksExact<'a, u8>, SnapshotError> {
        self.expect(<u8 as super::element::sealed::Bytes>::TAG, width)?;
        Ok(self.payload.chunks_exact(width))
    }

    /// What [`Writer::bits`](super::Writer::bits) wrote, which must hold only rows of `within`. It
    /// has as many words as that.
    ///
    /// # Errors
    /// It has another type, or holds other rows.
    pub fn bits(
        &self,
        within: &[u64],
    ) -> Result<impl Iterator<Item = u64> + Clone + use<'a>, SnapshotError> {
        self.expect(tag::BITS, 1)?;
        let (count, mut within) = (within.len(), within.iter().copied());
        let words = self.payload.as_chunks().0.iter().map(|&word| u64::from_le_bytes(word));
        if words.clone().any(|word| word & !within.next().unwrap_or(0) != 0) {
            return Err(self.malformed("it names a row that is not in use"));
        }
        Ok(words.chain(std::iter::repeat(0)).take(count))
    }

    /// What [`Writer::texts`](super::Writer::texts) wrote.
    ///
    /// # Errors
    /// It has another type or shape.
    pub fn texts(&self) -> Result<impl Iterator<Item = &'a str> + Clone + use<'a>, SnapshotError> {
        self.expect(tag::TEXTS, 1)?;
        Ok(self.each_text())
    }

    /// An error for content that no release writes.
    pub fn malformed(&self, cause: impl Display) -> SnapshotError {
        self.as_place().malformed(cause)
    }

    pub(super) fn each_text(&self) -> impl Iterator<Item = &'a str> + Clone + use<'a> {
        let mut rest = self.payload;
        std::iter::from_fn(move || take_text(&mut rest))
    }

    fn expect(&self, tag: u8, width: usize) -> Result<(), SnapshotError> {
        if (self.tag, self.width) == (tag, width) {
            Ok(())
        } else {
            Err(self.other_type(tag, width))
        }
    }

    fn other_type(&self, tag: u8, width: usize) -> SnapshotError {
        let found = format!("its records are {} of type {}", self.width, self.tag);
        self.malformed(format!("{found}, and need to be {width} of type {tag}"))
    }
}

impl fmt::Debug for Field<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Field({}, {} bytes)", self.name, self.payload.len())
    }
}

/// The records of a field, each `N` numbers.
#[derive(Clone, Copy, Debug)]
pub struct Column<'a, T, const N: usize = 1> {
    bytes: &'a [u8],
    element: PhantomData<T>,
}

impl<'a, T: Element, const N: usize> Column<'a, T, N> {
    /// How many there are.
    pub fn len(&self) -> usize {
        self.bytes.len() / (N * T::SIZE)
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.bytes.is_empty()
    }

    /// One record.
    ///
    /// # Panics
    /// If there is no such record.
    #[inline(always)]
    pub fn get(&self, index: usize) -> [T; N] {
        Self::record(&self.bytes[index * N * T::SIZE..][..N * T::SIZE])
    }

    /// All of them, in order.
    #[inline(always)]
    pub fn iter(&self) -> impl ExactSizeIterator<Item = [T; N]> + Clone + use<'a, T, N> {
        self.bytes.chunks_exact(N * T::SIZE).map(Self::record)
    }

    #[inline(always)]
    fn record(bytes: &[u8]) -> [T; N] {
        std::array::from_fn(|element| T::read(&bytes[element * T::SIZE..][..T::SIZE]))
    }
}

/// Cuts a number off the front of some bytes.
pub(super) fn take<T: Element>(bytes: &mut &[u8]) -> Option<T> {
    bytes.split_off(..T::SIZE).map(T::read)
}

fn take_text<'a>(bytes: &mut &'a [u8]) -> Option<&'a str> {
    let length = take::<u32>(bytes)?.try_into().ok()?;
    std::str::from_utf8(bytes.split_off(..length)?).ok()
}
