//! A weight that moves evenly to a target.

use super::blend::unit_weight;
use super::playback::fade_time;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Ramp {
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
}
