//! What became of a saved game.

use std::fmt;

use crate::Handle;
use crate::snapshot::Adjustment;

/// What [`World::load`](crate::world::World::load) dropped, restarted or converted. It prints as a line
/// for each.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct LoadReport {
    pub(super) adjustments: Vec<Adjustment>,
    /// For each saved number, the one that its kind has now.
    numbers: Vec<Option<u8>>,
}

impl LoadReport {
    pub(super) fn new(adjustments: Vec<Adjustment>, numbers: Vec<Option<u8>>) -> Self {
        Self { adjustments, numbers }
    }

    /// By kind, in the order of the save. There are none if all fitted.
    pub fn adjustments(&self) -> &[Adjustment] {
        &self.adjustments
    }

    /// The handle that a saved character has now, or [`Handle::NONE`] if its kind is gone.
    ///
    /// It differs only where the kinds are in another order. The world has changed those in variables of
    /// the type `handle`, and in claims, timers' owners, attachments and riders. Pass your own through this.
    pub fn handle(&self, saved: Handle) -> Handle {
        let number = self.number(saved.family());
        number
            .filter(|_| saved != Handle::NONE)
            .map_or(Handle::NONE, |number| saved.in_family(number))
    }

    pub(super) fn number(&self, saved: u8) -> Option<u8> {
        self.numbers.get(usize::from(saved)).copied().flatten()
    }

    pub(super) fn has_new_handles(&self) -> bool {
        let is_gone = |it: &Adjustment| it.what == "kind";
        self.adjustments.iter().any(is_gone)
            || self
                .numbers
                .iter()
                .enumerate()
                .any(|(was, is)| is.is_some_and(|is| usize::from(is) != was))
    }
}

impl fmt::Display for LoadReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.adjustments.iter().try_for_each(|adjustment| writeln!(f, "{adjustment}"))
    }
}
