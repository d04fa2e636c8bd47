//! Columns of any types, which threads can share out by rows without allocating.

use std::any::{Any, TypeId};
use std::marker::PhantomData;
use std::ops::Range;
use std::ptr::NonNull;

/// Rows in a block: the bits of a mask.
pub(crate) const BLOCK: usize = 64;

/// Its size is a multiple of 64, so a vector of blocks is one run of `T` with no gaps.
#[derive(Clone)]
#[repr(C, align(64))]
struct Block<T>([T; BLOCK]);

#[derive(Clone)]
struct Typed<T> {
    blocks: Vec<Block<T>>,
    default: T,
}

/// What is done to a column without knowing its type, none of it in a hot loop.
trait Storage: Any + Send + Sync {
    fn resize(&mut self, blocks: usize);
    /// # Safety
    /// `start` is this storage's, and the caller has exclusive access to `row`.
    unsafe fn reset(&self, start: NonNull<()>, row: usize);
    fn reset_all(&mut self);
    fn heap_bytes(&self) -> usize;
    fn start(&mut self) -> NonNull<()>;
    fn boxed_clone(&self) -> Box<dyn Storage>;
    /// `source` has the same type.
    fn copy_from(&mut self, source: &dyn Storage);
}

impl<T: Clone + Send + Sync + 'static> Storage for Typed<T> {
    fn resize(&mut self, blocks: usize) {
        crate::heap::make_room(&mut self.blocks, blocks);
        self.blocks.resize_with(blocks, || Block(std::array::from_fn(|_| self.default.clone())));
    }

    unsafe fn reset(&self, start: NonNull<()>, row: usize) {
        // SAFETY: the blocks are one run of `T`, and the caller vouches for the row.
        unsafe { *start.cast::<T>().add(row).as_mut() = self.default.clone() }
    }

    fn reset_all(&mut self) {
        self.blocks.iter_mut().for_each(|block| block.0.fill(self.default.clone()));
    }

    fn heap_bytes(&self) -> usize {
        size_of::<Self>() + crate::heap::flat(&self.blocks)
    }

    fn start(&mut self) -> NonNull<()> {
        NonNull::new(self.blocks.as_mut_ptr()).expect("a vector is never null").cast()
    }

    fn boxed_clone(&self) -> Box<dyn Storage> {
        Box::new(self.clone())
    }

    fn copy_from(&mut self, source: &dyn Storage) {
        let source: &Self = (source as &dyn Any).downcast_ref().expect("it has the same type");
        self.blocks.clone_from(&source.blocks);
    }
}

struct Column {
    storage: Box<dyn Storage>,
    /// The storage's first block. It is taken anew after every change through `storage`.
    start: NonNull<()>,
    type_id: TypeId,
}

// SAFETY: `start` points into `storage`, which is `Send` and `Sync`, and is written through only
// by a `Stripe`, which borrows the table mutably and shares its rows with no other.
unsafe impl Send for Column {}
// SAFETY: as above.
unsafe impl Sync for Column {}

impl Column {
    fn new(mut storage: Box<dyn Storage>, type_id: TypeId) -> Self {
        Self { start: storage.start(), storage, type_id }
    }

    fn change(&mut self, change: impl FnOnce(&mut dyn Storage)) {
        /// A user's `Clone` may panic after the blocks have moved.
        struct Restart<'a>(&'a mut Column);
        impl Drop for Restart<'_> {
            fn drop(&mut self) {
                self.0.start = self.0.storage.start();
            }
        }
        change(&mut *Restart(self).0.storage);
    }

    /// Where some blocks are. They must be among the table's.
    #[inline(always)]
    fn blocks<T: 'static>(&self, blocks: Range<usize>) -> NonNull<[[T; BLOCK]]> {
        assert!(self.type_id == TypeId::of::<T>(), "the key is of another blackboard");
        // SAFETY: the storage is `Block<T>`s, laid out as `[T; BLOCK]`s, and has all of `blocks`.
        let first = unsafe { self.start.cast::<[T; BLOCK]>().add(blocks.start) };
        NonNull::slice_from_raw_parts(first, blocks.len())
    }
}

impl Clone for Column {
    fn clone(&self) -> Self {
        Self::new(self.storage.boxed_clone(), self.type_id)
    }
}

/// Columns of whole, aligned blocks, all equally long. Asking for a column by another type than
/// its own, or for a row that is not there, panics.
#[derive(Clone, Default)]
pub(crate) struct Table {
    columns: Vec<Column>,
    blocks: usize,
}

impl Table {
    /// Adds a column whose every row is `default`, and returns its index.
    pub fn add<T: Clone + Send + Sync + 'static>(&mut self, default: T) -> usize {
        let mut storage = Typed { blocks: Vec::new(), default };
        storage.resize(self.blocks);
        self.columns.push(Column::new(Box::new(storage), TypeId::of::<T>()));
        self.columns.len() - 1
    }

    pub fn column_count(&self) -> usize {
        self.columns.len()
    }

    pub fn holds<T: 'static>(&self, column: usize) -> bool {
        self.columns[column].type_id == TypeId::of::<T>()
    }

    /// Drops the columns from `count` on.
    pub fn truncate(&mut self, count: usize) {
        self.columns.truncate(count);
    }

    /// Becomes a copy of some columns of another table, in the memory that it has.
    pub fn copy_from(&mut self, source: &Self, columns: &[usize]) {
        // If a clone panics, no block is lent out.
        self.blocks = 0;
        self.columns.truncate(columns.len());
        for (at, source) in columns.iter().map(|&column| &source.columns[column]).enumerate() {
            match self.columns.get_mut(at) {
                Some(own) if own.type_id == source.type_id => {
                    own.change(|cells| cells.copy_from(&*source.storage));
                }
                Some(own) => *own = source.clone(),
                None => self.columns.push(source.clone()),
            }
        }
        self.blocks = source.blocks;
    }

    /// Makes room for at least this many rows.
    pub fn grow(&mut self, rows: usize) {
        let blocks = rows.div_ceil(BLOCK);
        if blocks > self.blocks {
            self.columns.iter_mut().for_each(|column| column.change(|cells| cells.resize(blocks)));
            self.blocks = blocks;
        }
    }

    /// Gives every cell of a column its default.
    pub fn reset_column(&mut self, column: usize) {
        self.columns[column].change(|cells| cells.reset_all());
    }

    /// Without what its cells own.
    pub fn heap_bytes(&self) -> usize {
        let cells = self.columns.iter().map(|column| column.storage.heap_bytes());
        crate::heap::flat(&self.columns) + cells.sum::<usize>()
    }

    /// What new and reset cells get.
    pub fn default_of<T: 'static>(&self, column: usize) -> &T {
        let cells: &dyn Any = &*self.columns[column].storage;
        &cells.downcast_ref::<Typed<T>>().expect("it is the column's type").default
    }

    /// Changes what new and reset cells get.
    pub fn set_default<T: 'static>(&mut self, column: usize, default: T) {
        self.columns[column].change(|cells| {
            (cells as &mut dyn Any)
                .downcast_mut::<Typed<T>>()
                .expect("it is the column's type")
                .default = default;
        });
    }

    #[inline(always)]
    pub fn reader(&self) -> Reader<'_> {
        Reader { columns: &self.columns, first: 0, count: self.blocks }
    }

    #[inline(always)]
    pub fn stripe(&mut self) -> Stripe<'_> {
        Stripe { rows: self.reader(), exclusive: PhantomData }
    }

    pub fn column<T: 'static>(&self, column: usize) -> &[T] {
        // SAFETY: the blocks are the table's, and no `Stripe` lives while it is borrowed.
        unsafe { self.columns[column].blocks(0..self.blocks).as_ref() }.as_flattened()
    }

    pub fn column_mut<T: 'static>(&mut self, column: usize) -> &mut [T] {
        // SAFETY: the blocks are the table's, which is borrowed mutably.
        unsafe { self.columns[column].blocks(0..self.blocks).as_mut() }.as_flattened_mut()
    }

    pub fn lender(&mut self) -> Lender<'_> {
        Lender { table: self, lent: [0; Lender::MOST], count: 0 }
    }
}

/// Lends out several whole columns at once.
pub(crate) struct Lender<'a> {
    /// Borrowed mutably for `'a`.
    table: &'a Table,
    lent: [usize; Lender::MOST],
    count: usize,
}

impl<'a> Lender<'a> {
    const MOST: usize = 6;

    pub fn lend<T: 'static>(&mut self, column: usize) -> &'a mut [T] {
        assert!(!self.lent[..self.count].contains(&column), "one column cannot be borrowed twice");
        self.lent[self.count] = column;
        self.count += 1;
        let mut blocks = self.table.columns[column].blocks(0..self.table.blocks);
        // SAFETY: the table is borrowed mutably, columns share no memory, and this one is lent once.
        unsafe { blocks.as_mut() }.as_flattened_mut()
    }
}

/// Shared access to some blocks of every column. Blocks and rows count from the table's start.
#[derive(Clone, Copy)]
pub(crate) struct Reader<'a> {
    columns: &'a [Column],
    first: usize,
    count: usize,
}

impl<'a> Reader<'a> {
    #[inline(always)]
    fn assert_has(self, block: usize) {
        assert!(block.wrapping_sub(self.first) < self.count, "the row is not among these");
    }

    #[inline(always)]
    fn locate<T: 'static>(self, column: usize, block: usize) -> NonNull<[T; BLOCK]> {
        self.assert_has(block);
        self.columns[column].blocks::<T>(block..block + 1).cast()
    }

    #[inline(always)]
    pub fn block<T: 'static>(self, column: usize, block: usize) -> &'a [T; BLOCK] {
        // SAFETY: a reader borrows a table, or a stripe that has this block, for `'a`.
        unsafe { self.locate(column, block).as_ref() }
    }

    /// The blocks from `first` to the reader's last.
    #[inline(always)]
    pub fn blocks<T: 'static>(self, column: usize, first: usize) -> &'a [[T; BLOCK]] {
        self.assert_has(first);
        // SAFETY: a reader borrows a table, or a stripe that has these blocks, for `'a`.
        unsafe { self.columns[column].blocks(first..self.first + self.count).as_ref() }
    }

    #[inline(always)]
    pub fn cell<T: 'static>(self, column: usize, row: usize) -> &'a T {
        &self.block(column, row / BLOCK)[row % BLOCK]
    }
}

/// Exclusive access to some blocks of every column.
pub(crate) struct Stripe<'a> {
    /// Never handed out for longer than the stripe is borrowed.
    rows: Reader<'a>,
    exclusive: PhantomData<&'a mut Table>,
}

impl Stripe<'_> {
    /// Cuts off the first `blocks` blocks, or all that are left.
    #[inline]
    pub fn take(&mut self, blocks: usize) -> Self {
        let front = Reader { count: blocks.min(self.rows.count), ..self.rows };
        self.rows.first += front.count;
        self.rows.count -= front.count;
        Self { rows: front, exclusive: PhantomData }
    }

    pub fn column_count(&self) -> usize {
        self.rows.columns.len()
    }

    /// Gives one cell its column's default.
    pub fn reset(&mut self, column: usize, row: usize) {
        self.rows.assert_has(row / BLOCK);
        let column = &self.rows.columns[column];
        // SAFETY: no other stripe has this row, and this one is borrowed mutably.
        unsafe { column.storage.reset(column.start, row) }
    }

    #[inline(always)]
    pub fn reborrow(&mut self) -> Stripe<'_> {
        Stripe { rows: self.rows, exclusive: PhantomData }
    }

    #[inline(always)]
    pub fn reader(&self) -> Reader<'_> {
        self.rows
    }

    #[inline(always)]
    pub fn block_mut<T: 'static>(&mut self, column: usize, block: usize) -> &mut [T; BLOCK] {
        // SAFETY: no other stripe has this block, and this one is borrowed mutably.
        unsafe { self.rows.locate(column, block).as_mut() }
    }

    #[inline(always)]
    pub fn cell_mut<T: 'static>(&mut self, column: usize, row: usize) -> &mut T {
        &mut self.block_mut(column, row / BLOCK)[row % BLOCK]
    }
}

#[cfg(test)]
mod tests {
    use std::panic::{AssertUnwindSafe, catch_unwind};

    use super::Table;

    struct Brittle(bool);

    impl Clone for Brittle {
        fn clone(&self) -> Self {
            assert!(!self.0, "it broke");
            Self(false)
        }
    }

    #[test]
    fn a_column_follows_its_blocks_when_a_clone_panics() {
        let mut table = Table::default();
        let column = table.add(Brittle(false));
        table.grow(1);
        table.set_default(column, Brittle(true));
        assert!(catch_unwind(AssertUnwindSafe(|| table.grow(1 << 20))).is_err());
        let column = &mut table.columns[column];
        assert_eq!(column.start, column.storage.start());
    }
}
