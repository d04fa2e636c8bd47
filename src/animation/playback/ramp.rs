//! A weight that moves evenly to a target.

use super::owners::{Owners, is_duration, is_weight};
use super::players::fade_time;
use crate::animation::assets::blend::unit_weight;
use crate::simd::lerp;
use crate::snapshot::{Column, Section, SnapshotError, Writer};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Ramp {
    pub value: f32,
    pub target: f32,
    /// Seconds; 0 once it is there.
    pub left: f32,
}

impl Ramp {
    pub const fn at(value: f32) -> Self {
        Self { value, target: value, left: 0.0 }
    }

    /// Asking again for the same target does not put off its arrival.
    #[inline]
    pub fn aim(&mut self, target: f32, seconds: f32) {
        let target = unit_weight(target);
        match fade_time(seconds) {
            None => *self = Self::at(target),
            Some(seconds) if target == self.target => self.left = self.left.min(seconds),
            Some(seconds) => (self.target, self.left) = (target, seconds),
        }
    }

    #[inline(always)]
    pub fn advance(&mut self, seconds: f32) {
        if seconds < self.left {
            self.value += (self.target - self.value) * (seconds / self.left);
            self.left -= seconds;
        } else if self.left != 0.0 {
            *self = Self::at(self.target);
        }
    }

    /// Takes its value a part `back` of the way to a past one's.
    #[inline]
    pub fn interpolate(&mut self, past: &Self, back: f32) {
        self.value = unit_weight(lerp(self.value, past.value, back));
    }

    pub fn to_floats(self) -> [f32; 3] {
        [self.value, self.target, self.left]
    }

    pub fn from_floats([value, target, left]: [f32; 3]) -> Self {
        Self { value, target, left }
    }

    pub fn save<'a, I: Iterator<Item = &'a Self>>(out: &mut Writer<'_>, ramps: impl Fn() -> I) {
        let mut out = out.owned();
        out.column("weight", ramps().map(|ramp| [ramp.value]));
        out.column("weight_target", ramps().map(|ramp| [ramp.target]));
        out.column("weight_time_left", ramps().map(|ramp| [ramp.left]));
    }
}

/// The values, targets and seconds left.
pub(crate) struct SavedRamps<'a>([Column<'a, f32>; 3]);

impl<'a> SavedRamps<'a> {
    pub fn read(from: Section<'a>, owners: Owners<'a>) -> Result<Self, SnapshotError> {
        Ok(Self([
            owners.column(from, "weight", is_weight)?,
            owners.column(from, "weight_target", is_weight)?,
            owners.column(from, "weight_time_left", is_duration)?,
        ]))
    }

    pub fn get(&self, record: usize) -> Ramp {
        Ramp::from_floats(self.0.map(|column| column.get(record)[0]))
    }
}
