//! The times of a clip, and what happens at their ends.

use crate::simd::Real;

/// What happens at either end of a clip.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Wrap {
    /// Goes on from the other end.
    #[default]
    Loop,
    /// Stays there.
    Clamp,
    /// Turns round.
    PingPong,
}

/// When a clip starts and ends, in seconds. For a blend space it is 0 to 1.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Extent {
    pub start: f32,
    pub end: f32,
}

impl Extent {
    #[inline(always)]
    pub fn duration(self) -> f32 {
        self.end - self.start
    }

    /// The end that lies ahead.
    #[inline(always)]
    pub fn ahead(self, forward: bool) -> f32 {
        if forward { self.end } else { self.start }
    }

    /// The time at a phase in 0..=1. It never decreases as that grows, and is exact at both ends.
    #[inline(always)]
    pub fn at_phase(self, phase: f32) -> f32 {
        let time = self.start + (self.end - self.start) * phase;
        if phase < 1.0 && time < self.end { time } else { self.end }
    }

    /// The same for a phase below 1 in each lane.
    #[inline(always)]
    pub fn at_phases<R: Real>(self, phase: R) -> R {
        let (time, end) =
            (R::splat(self.start) + R::splat(self.duration()) * phase, R::splat(self.end));
        time.select_less(end, time, end)
    }

    /// The phase of a time within it. A clip with no duration is at phase 0.
    #[inline(always)]
    pub fn phase_of(self, time: f32) -> f32 {
        super::blend::unit_weight((time - self.start) / self.duration())
    }
}
