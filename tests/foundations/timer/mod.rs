//! The timing wheel and its clock.

mod clock;
mod known;
mod random;
