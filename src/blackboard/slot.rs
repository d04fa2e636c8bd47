//! Where a variable's columns are, and reading and writing one row of them.

use super::stored::Codec;
use super::{Builtin, Data, Scope, Stamp, Type, Value, with_builtin};
use crate::rows::Bits;
use crate::simd::{Reader, Stripe, Table, masks};

/// A value could not be read or stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Refusal {
    Unset,
    DoesNotFit,
    TextTooLong,
}

/// A variable's columns, in the table of its scope.
#[derive(Clone, Copy)]
pub(crate) struct Slot {
    pub ty: Type,
    pub scope: Scope,
    pub values: usize,
    /// A `bool` for each row that has a value, if any can lack one.
    pub(super) present: Option<usize>,
    /// A [`Stamp`] for each row, which counts its writes.
    pub(super) stamps: Option<usize>,
    pub(super) starts_unset: bool,
    /// A tree added it, and not the host.
    pub(super) of_tree: bool,
    /// Whether its values are those that a world's kinds [share](super::shared). A new one's are not.
    pub(super) is_linked: bool,
    pub(super) name_hash: u32,
    /// A value as bytes, for code that cannot name a type of the user's.
    pub(super) bytes: for<'a> fn(&Self, Reader<'a>, usize) -> &'a [u8],
    pub(super) write_bytes: fn(&Self, &mut Stripe<'_>, usize, &[u8]),
    pub(super) set_default_bytes: fn(&Self, &mut Table, &[u8]),
    pub(super) default_bytes: for<'a> fn(&Self, &'a Table) -> &'a [u8],
    pub(super) codec: &'static Codec,
}

impl Slot {
    pub(super) fn new<T: Data>(name: &str, scope: Scope, values: usize) -> Self {
        Self {
            ty: Type::of::<T>(),
            scope,
            values,
            present: None,
            stamps: None,
            starts_unset: false,
            of_tree: false,
            is_linked: false,
            name_hash: crate::hash::name_hash(name, 0),
            default_bytes: |slot, table| table.default_of::<T>(slot.values).to_bytes(),
            codec: Codec::of::<T>(),
            set_default_bytes: |slot, table, bytes| {
                table.set_default(
                    slot.values,
                    T::from_bytes(bytes).expect("they were a `T`'s bytes"),
                );
            },
            bytes: |slot, table, row| table.cell::<T>(slot.values, row).to_bytes(),
            write_bytes: |slot, table, row, bytes| {
                slot.write(table, row, T::from_bytes(bytes).expect("they were a `T`'s bytes"));
            },
        }
    }

    #[inline(always)]
    pub fn can_be_unset(&self) -> bool {
        self.present.is_some()
    }

    #[inline(always)]
    pub(super) fn is_set(&self, table: Reader<'_>, row: usize) -> bool {
        self.present.is_none_or(|present| *table.cell(present, row))
    }

    /// The rows of a block that have a value.
    #[inline(always)]
    pub(super) fn set_mask(&self, table: Reader<'_>, block: usize) -> u64 {
        match self.present {
            Some(present) => masks::pack(table.block(present, block)),
            None => !0,
        }
    }

    #[inline(always)]
    pub(super) fn stamp(&self, table: Reader<'_>, row: usize) -> Option<Stamp> {
        Some(*table.cell(self.stamps?, row))
    }

    #[inline(always)]
    pub(super) fn read<'a, T: Data>(&self, table: Reader<'a>, row: usize) -> Option<&'a T> {
        self.is_set(table, row).then(|| table.cell(self.values, row))
    }

    #[inline(always)]
    pub(super) fn write<T: Data>(&self, table: &mut Stripe<'_>, row: usize, value: T) {
        *table.cell_mut(self.values, row) = value;
        self.mark_written(table, row / 64, 1 << (row % 64));
    }

    #[inline(always)]
    pub(super) fn mark_written(&self, table: &mut Stripe<'_>, block: usize, rows: u64) {
        if let Some(present) = self.present {
            let present = table.block_mut(present, block);
            Bits(rows).for_each(|row| present[row] = true);
        }
        if let Some(stamps) = self.stamps {
            let stamps = table.block_mut::<Stamp>(stamps, block);
            // Zero stays for "never written".
            Bits(rows).for_each(|row| stamps[row].0 = stamps[row].0.checked_add(1).unwrap_or(1));
        }
    }

    /// Returns a row to its default, which may be to be unset.
    pub(super) fn reset(&self, table: &mut Stripe<'_>, row: usize) {
        [self.values].into_iter().chain(self.present).for_each(|column| table.reset(column, row));
    }

    /// Does nothing unless the variable can be unset.
    pub(super) fn unset(&self, table: &mut Stripe<'_>, row: usize) {
        let Some(present) = self.present else { return };
        *table.cell_mut(present, row) = false;
        // A whole column shows what lies under it, which must be the same after a restore.
        table.reset(self.values, row);
    }

    pub(super) fn read_value(&self, table: Reader<'_>, row: usize) -> Result<Value, Refusal> {
        let value = with_builtin!(
            self.ty, T => self.read::<T>(table, row).ok_or(Refusal::Unset)?.to_value(), _ => None
        );
        value.ok_or(Refusal::DoesNotFit)
    }

    pub(super) fn write_value(
        &self,
        table: &mut Stripe<'_>,
        row: usize,
        value: &Value,
    ) -> Result<(), Refusal> {
        let written = with_builtin!(
            self.ty, T => T::from_value(value).map(|value| self.write(table, row, value)), _ => None
        );
        written.ok_or(Refusal::DoesNotFit)
    }
}
