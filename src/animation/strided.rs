//! Columns whose width a crowd's definitions decide.

/// The same number of cells for each row. With none, it costs nothing.
#[derive(Debug)]
pub(super) struct Strided<T> {
    width: usize,
    cells: Vec<T>,
}

impl<T> Default for Strided<T> {
    fn default() -> Self {
        Self { width: 0, cells: Vec::new() }
    }
}

impl<T: Clone> Clone for Strided<T> {
    fn clone(&self) -> Self {
        Self { width: self.width, cells: self.cells.clone() }
    }

    fn clone_from(&mut self, source: &Self) {
        self.width = source.width;
        self.cells.clone_from(&source.cells);
    }
}

impl<T: Clone + Default> Strided<T> {
    #[inline(always)]
    pub fn width(&self) -> usize {
        self.width
    }

    /// 0 while it has no width.
    pub fn row_count(&self) -> usize {
        self.cells.len().checked_div(self.width).unwrap_or(0)
    }

    pub fn cells(&self) -> &Vec<T> {
        &self.cells
    }

    pub fn cells_mut(&mut self) -> &mut [T] {
        &mut self.cells
    }

    /// Gives each of `rows` rows at least `width` cells.
    pub fn widen(&mut self, width: usize, rows: usize) {
        if width > self.width {
            let mut cells = vec![T::default(); width * rows];
            for (row, wide) in cells.chunks_exact_mut(width).enumerate() {
                wide[..self.width].clone_from_slice(self.row(row));
            }
            *self = Self { width, cells };
        }
    }

    /// Gives a row its defaults, and adds it and the rows before it if they are missing.
    pub fn reset(&mut self, row: usize) {
        self.cells.resize(self.cells.len().max((row + 1) * self.width), T::default());
        self.row_mut(row).fill(T::default());
    }

    /// Leaves exactly `rows` rows, all with their defaults. Cells keep the memory that they own.
    pub fn blank(&mut self, rows: usize) {
        let blank = T::default();
        self.cells.truncate(rows * self.width);
        self.cells.iter_mut().for_each(|cell| cell.clone_from(&blank));
        self.cells.resize(rows * self.width, blank);
    }

    /// Gives one cell of any row, or `blank` if it is not yet so wide.
    #[inline(always)]
    pub fn column<'a>(&'a self, cell: usize, blank: &'a T) -> impl Fn(usize) -> &'a T {
        let (cells, width) = match self.cells.get(cell..).filter(|_| cell < self.width) {
            Some(cells) => (cells, self.width),
            None => (std::slice::from_ref(blank), 0),
        };
        move |row| &cells[row * width]
    }

    #[inline(always)]
    pub fn row(&self, row: usize) -> &[T] {
        &self.cells[row * self.width..][..self.width]
    }

    #[inline(always)]
    pub fn row_mut(&mut self, row: usize) -> &mut [T] {
        &mut self.cells[row * self.width..][..self.width]
    }

    pub fn view(&mut self) -> StridedMut<'_, T> {
        StridedMut { width: self.width, cells: &mut self.cells }
    }
}

/// Some neighbouring rows of a [`Strided`].
#[derive(Debug)]
pub(super) struct StridedMut<'a, T> {
    width: usize,
    cells: &'a mut [T],
}

impl<T> StridedMut<'_, T> {
    #[inline(always)]
    pub fn row(&mut self, row: usize) -> &mut [T] {
        &mut self.cells[row * self.width..][..self.width]
    }

    /// Cuts off the first rows.
    #[inline(always)]
    pub fn take(&mut self, rows: usize) -> Self {
        let cells;
        (cells, self.cells) = std::mem::take(&mut self.cells).split_at_mut(rows * self.width);
        Self { width: self.width, cells }
    }
}
