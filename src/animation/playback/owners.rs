//! Reading fields that have a record for each of some characters.

use crate::Handle;
use crate::animation::assets::persist::Matched;
use crate::snapshot::{Column, Element, Section, SnapshotError};

/// The `handles` of a section.
#[derive(Clone, Copy)]
pub(crate) struct Owners<'a>(Column<'a, u64>);

impl<'a> Owners<'a> {
    /// The caller has checked them.
    pub fn of(from: Section<'a>) -> Result<Self, SnapshotError> {
        Ok(Self(from.field("handles")?.column()?))
    }

    /// Each must be one of `all`, in the same order. With `repeats`, one may come several times.
    pub fn among(from: Section<'a>, all: Self, repeats: bool) -> Result<Self, SnapshotError> {
        let (own, mut all, mut last) = (Self::of(from)?, all.handles(), None);
        for handle in own.handles() {
            if !(repeats && last == Some(handle) || all.any(|other| other == handle)) {
                return Err(from.malformed(format!("{handle:?} is not alive, or is out of order")));
            }
            last = Some(handle);
        }
        Ok(own)
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    #[inline(always)]
    pub fn handles(&self) -> impl Iterator<Item = Handle> + use<'a> {
        self.0.iter().map(|[bits]| Handle::from_bits(bits))
    }

    #[inline(always)]
    pub fn rows(&self) -> impl Iterator<Item = usize> + use<'a> {
        self.handles().map(Handle::row)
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

    /// The same for a field that is left out while all have their default.
    pub fn optional<T: Element, const N: usize>(
        &self,
        from: Section<'a>,
        name: &str,
        valid: impl Fn(T) -> bool,
    ) -> Result<Option<Column<'a, T, N>>, SnapshotError> {
        from.find_field(name).map(|_| self.column(from, name, valid)).transpose()
    }
}

/// Reads a section for each saved definition that this crowd has, and gives its index here.
pub(super) fn each_section<'a, T>(
    sections: impl Iterator<Item = Section<'a>> + Clone,
    (list, definitions): (Section<'a>, &[(&str, Option<usize>)]),
    read: impl Fn(Section<'a>) -> Result<T, SnapshotError>,
) -> Result<Vec<(usize, T)>, SnapshotError> {
    if !sections.clone().map(|section| section.name()).eq(definitions.iter().map(|one| one.0)) {
        return Err(list.malformed("its sections are not those of the definitions"));
    }
    let kept = sections.zip(definitions).filter_map(|(section, one)| Some((one.1?, section)));
    kept.map(|(index, section)| Ok((index, read(section)?))).collect()
}

/// The same for all the sections of the list with this name.
pub(super) fn each_of<'a, T>(
    from: Section<'a>,
    (name, definitions): (&str, &Matched<'_>),
    read: impl Fn(Section<'a>) -> Result<T, SnapshotError>,
) -> Result<Vec<(usize, T)>, SnapshotError> {
    let list = from.section(name)?;
    each_section(list.sections(), (list, definitions), read)
}

pub(crate) fn any<T>(_: T) -> bool {
    true
}

pub(crate) fn is_flag(value: u8) -> bool {
    value <= 1
}

pub(super) fn is_weight(value: f32) -> bool {
    (0.0..=1.0).contains(&value)
}

pub(super) fn is_duration(value: f32) -> bool {
    (0.0..=f32::MAX).contains(&value)
}
