//! A root transform in each lane.

use super::{Floats, Vectors, Width};
use crate::math::formula::{Matrix, translate, turn_in_place};

/// Where the character of each lane stands.
#[derive(Clone, Copy)]
pub struct Roots<W>(pub(crate) Matrix<W>);

impl<W: Width> Roots<W> {
    /// Their X axes, which point to a character's left.
    #[inline(always)]
    pub fn left(&self) -> Vectors<W> {
        self.column(0)
    }

    /// Their Y axes.
    #[inline(always)]
    pub fn up(&self) -> Vectors<W> {
        self.column(1)
    }

    /// Their Z axes, along which a character faces.
    #[inline(always)]
    pub fn ahead(&self) -> Vectors<W> {
        self.column(2)
    }

    /// Their positions.
    #[inline(always)]
    pub fn position(&self) -> Vectors<W> {
        self.column(3)
    }

    /// Puts them somewhere else.
    #[inline(always)]
    pub fn set_position(&mut self, Vectors { x, y, z }: Vectors<W>) {
        (self.0[0][3], self.0[1][3], self.0[2][3]) = (x.0, y.0, z.0);
    }

    /// Moves them along their own axes.
    #[inline(always)]
    pub fn translate(&mut self, Vectors { x, y, z }: Vectors<W>) {
        translate(&mut self.0, [x.0, y.0, z.0]);
    }

    /// Turns them about their own Y axes, from Z towards X. It can be done for hours without changing
    /// their scale.
    #[inline(always)]
    pub fn turn(&mut self, radians: Floats<W>) {
        turn_in_place(&mut self.0, radians.0);
    }

    #[inline(always)]
    fn column(&self, column: usize) -> Vectors<W> {
        Vectors::from_array([self.0[0][column], self.0[1][column], self.0[2][column]])
    }
}

impl<W: Width> std::fmt::Debug for Roots<W> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_list().entries((0..4).map(|column| self.column(column))).finish()
    }
}
