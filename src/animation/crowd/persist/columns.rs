//! Reading fields that have a record for each of some characters.

use super::definitions::Matched;
use crate::snapshot::{Column, Element, Section, SnapshotError};
use crate::{Handle, Rows};

/// The `handles` of a section.
#[derive(Clone, Copy)]
pub(super) struct Owners<'a>(Column<'a, u64>);

impl<'a> Owners<'a> {
    /// The caller has checked them.
    pub fn of(from: Section<'a>) -> Result<Self, SnapshotError> {
        Ok(Self(from.field("handles")?.column()?))
    }

    /// Each must be alive in `rows`.
    pub fn among(from: Section<'a>, rows: &Rows) -> Result<Self, SnapshotError> {
        match from.handles()?.find(|&handle| !rows.contains(handle)) {
            Some(handle) => Err(from.malformed(format!("handle {handle:?} is not alive"))),
            None => Self::of(from),
        }
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    #[inline(always)]
    pub fn rows(&self) -> impl Iterator<Item = usize> + use<'a> {
        self.0.iter().map(|[bits]| Handle::from_bits(bits).row())
    }

    /// A field with a record for each, whose every element is `valid`.
    #[inline]
    pub fn column<T: Element, const N: usize>(
        &self,
        from: Section<'a>,
        name: &str,
        valid: impl Fn(T) -> bool,
    ) -> Result<Column<'a, T, N>, SnapshotError> {
        let column = from.column::<T, N>(name, self.len())?;
        // With no early way out, the compiler checks many at once.
        let is_valid = |record: [T; N]| record.into_iter().fold(true, |all, one| all & valid(one));
        if column.iter().fold(true, |all, record| all & is_valid(record)) {
            return Ok(column);
        }
        let record = column.iter().take_while(|&record| is_valid(record)).count();
        let handle = Handle::from_bits(self.0.get(record)[0]);
        Err(from.field(name)?.malformed(format!("the value of {handle:?} is out of range")))
    }
}

/// Reads the section of each of the saved definitions of one kind, and gives its index in this crowd.
pub(super) fn each_section<'a, T>(
    from: Section<'a>,
    definitions: &Matched<'_>,
    read: impl Fn(usize, Section<'a>) -> Result<T, SnapshotError>,
) -> Result<Vec<(usize, T)>, SnapshotError> {
    if !from.sections().map(|section| section.name()).eq(definitions.iter().map(|one| one.0)) {
        return Err(from.malformed("its sections are not those of the definitions"));
    }
    let pairs = from.sections().zip(definitions);
    pairs.map(|(section, &(_, index))| Ok((index, read(index, section)?))).collect()
}

/// A number as a name, without allocating.
pub(super) fn decimal(mut number: usize, buffer: &mut [u8; 20]) -> &str {
    let digits = &mut buffer[..=number.checked_ilog10().unwrap_or(0) as usize];
    for digit in digits.iter_mut().rev() {
        (*digit, number) = (b'0' + (number % 10) as u8, number / 10);
    }
    str::from_utf8(digits).expect("digits are text")
}

pub(super) fn any<T>(_: T) -> bool {
    true
}

pub(super) fn is_flag(value: u8) -> bool {
    value <= 1
}

pub(super) fn is_weight(value: f32) -> bool {
    (0.0..=1.0).contains(&value)
}

pub(super) fn is_duration(value: f32) -> bool {
    (0.0..=f32::MAX).contains(&value)
}
