//! A crowd as the columns of a tree.

use crate::LengthError;
use crate::animation::Characters;
use crate::behavior::Columns;

impl Columns for Characters<'_> {
    #[inline(always)]
    fn take_rows(&mut self, rows: usize) -> Result<Self, LengthError> {
        self.split_off_front(rows)
    }
}
