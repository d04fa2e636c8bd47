//! Giving characters orders.

use super::{Character, Characters};
use crate::math::{Affine, Vec3};
use crate::navigation::{Body, Mover, NavError, Order, Tie};
use crate::simd::StandardFloats;

/// Moving by orders, in a [world](crate::world).
impl Character<'_> {
    /// Its body, status and velocity.
    ///
    /// # Errors
    /// The crowd has no [movement](crate::animation::Crowd::set_movement).
    #[inline]
    pub fn mover(&self) -> Result<&Mover, NavError> {
        self.states.movers.cells.get(self.row).ok_or(NavError::NoMovement)
    }

    /// Replaces its order.
    ///
    /// # Errors
    /// The crowd has no movement, or one of the order's numbers is not finite or is out of range.
    #[inline]
    pub fn order(&mut self, order: Order) -> Result<(), NavError> {
        let (_floats, states, row) = (StandardFloats::enter(), &mut self.states, self.row);
        let mover = states.movers.cells.get_mut(row).ok_or(NavError::NoMovement)?;
        mover.obey(&mut states.ties.cells[row], (&order, 0), || {
            states.roots.cells[row].translation()
        })
    }

    /// Has it face a place wherever it goes, or with `None` its way again.
    ///
    /// # Errors
    /// The crowd has no movement, or the place is not finite.
    #[inline]
    pub fn face(&mut self, place: Option<Vec3>) -> Result<(), NavError> {
        self.states.movers.cells.get_mut(self.row).ok_or(NavError::NoMovement)?.face(place)
    }

    /// Gives it another body.
    ///
    /// # Errors
    /// The crowd has no movement, or the body is not valid.
    pub fn set_body(&mut self, body: Body) -> Result<(), NavError> {
        self.states.movers.cells.get_mut(self.row).ok_or(NavError::NoMovement)?.set_body(body)
    }
}

impl Characters<'_> {
    /// The first two are empty without movement.
    #[inline(always)]
    pub(crate) fn movers(&mut self) -> (&mut [Mover], &mut [Tie], &[Affine]) {
        (self.states.movers.cells, self.states.ties.cells, self.states.roots.cells)
    }
}
