//! The host's per-agent data, and how it is cut into blocks.

use crate::LengthError;

/// Slices with one element for each row, which a tick cuts into blocks and hands to threads.
///
/// `&[T]`, `&mut [T]`, `()` and tuples of up to eight `Columns` have it. A struct of them needs
/// one line for each field:
///
/// ```
/// use phalanx::{LengthError, behavior::Columns};
///
/// struct Guards<'a> {
///     hp: &'a [f32],
///     ammo: &'a mut [u8],
/// }
///
/// impl Columns for Guards<'_> {
///     fn take_rows(&mut self, rows: usize) -> Result<Self, LengthError> {
///         Ok(Self { hp: self.hp.take_rows(rows)?, ammo: self.ammo.take_rows(rows)? })
///     }
/// }
/// ```
pub trait Columns: Send + Sized {
    /// Cuts off the first `rows` rows of every column and returns them.
    ///
    /// # Errors
    /// A column has fewer.
    fn take_rows(&mut self, rows: usize) -> Result<Self, LengthError>;
}

impl<T: Sync> Columns for &[T] {
    #[inline(always)]
    fn take_rows(&mut self, rows: usize) -> Result<Self, LengthError> {
        LengthError::at_least("columns", rows, self.len())?;
        let (front, rest) = self.split_at(rows);
        *self = rest;
        Ok(front)
    }
}

impl<T: Send> Columns for &mut [T] {
    #[inline(always)]
    fn take_rows(&mut self, rows: usize) -> Result<Self, LengthError> {
        LengthError::at_least("columns", rows, self.len())?;
        let (front, rest) = std::mem::take(self).split_at_mut(rows);
        *self = rest;
        Ok(front)
    }
}

impl Columns for () {
    #[inline(always)]
    fn take_rows(&mut self, _: usize) -> Result<Self, LengthError> {
        Ok(())
    }
}

macro_rules! tuple {
    ($($column:ident $index:tt),+) => {
        impl<$($column: Columns),+> Columns for ($($column,)+) {
            #[inline(always)]
            fn take_rows(&mut self, rows: usize) -> Result<Self, LengthError> {
                Ok(($(self.$index.take_rows(rows)?,)+))
            }
        }
    };
}

tuple!(A 0);
tuple!(A 0, B 1);
tuple!(A 0, B 1, C 2);
tuple!(A 0, B 1, C 2, D 3);
tuple!(A 0, B 1, C 2, D 3, E 4);
tuple!(A 0, B 1, C 2, D 3, E 4, F 5);
tuple!(A 0, B 1, C 2, D 3, E 4, F 5, G 6);
tuple!(A 0, B 1, C 2, D 3, E 4, F 5, G 6, H 7);

/// Columns that are known to have enough rows, and which rows of the population those are.
pub(super) struct Remaining<C> {
    columns: C,
    rows: std::ops::Range<usize>,
}

impl<C: Columns> Remaining<C> {
    pub fn new(mut columns: C, rows: usize) -> Result<Self, LengthError> {
        Ok(Self { columns: columns.take_rows(rows)?, rows: 0..rows })
    }

    /// Cuts off `rows` rows, or all that are left.
    #[inline(always)]
    pub fn take(&mut self, rows: usize) -> Self {
        let (first, rows) = (self.rows.start, rows.min(self.rows.len()));
        self.rows.start += rows;
        let columns = self.columns.take_rows(rows).expect("`take_rows` gave too few rows before");
        Self { columns, rows: first..first + rows }
    }

    #[inline(always)]
    pub fn first_row(&self) -> usize {
        self.rows.start
    }

    #[inline(always)]
    pub fn into_columns(self) -> C {
        self.columns
    }
}
