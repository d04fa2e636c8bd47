//! A place in a clip that moves with time.

use super::FINE_STEP;
use super::players::Phase;
use super::sweep::Sweep;
use crate::animation::assets::extent::Extent;
use crate::animation::assets::set::Assets;
use crate::animation::assets::{ClipId, Wrap};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Progress {
    /// It has not moved since its time was set, so the events at that very time are still to come.
    Fresh,
    Moving,
    /// On the way back of a ping-pong.
    Returning,
    Finished,
}

/// A clip or a blend space, and a place in it that moves with time.
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(C)]
pub struct Player {
    pub(crate) time: f32,
    /// What rounding has kept from `time` so far, late in a long clip.
    pub(crate) remainder: f32,
    pub(crate) speed: f32,
    pub(crate) wrap: Wrap,
    pub(crate) progress: Progress,
    pub(crate) clip: ClipId,
}

impl Player {
    /// Plays a clip from time 0.
    pub const fn new(clip: ClipId, wrap: Wrap) -> Self {
        Self { clip, time: 0.0, remainder: 0.0, speed: 1.0, wrap, progress: Progress::Fresh }
    }

    /// Plays a clip over and over.
    pub const fn looping(clip: ClipId) -> Self {
        Self::new(clip, Wrap::Loop)
    }

    /// Plays a clip once, and holds its end.
    pub const fn clamped(clip: ClipId) -> Self {
        Self::new(clip, Wrap::Clamp)
    }

    /// Plays a clip to and fro.
    pub const fn ping_pong(clip: ClipId) -> Self {
        Self::new(clip, Wrap::PingPong)
    }

    /// The same at another time, to which it jumps with no events and no root motion. Any value
    /// may be given; NaN stands for the start. A ping-pong goes on as if on its way out.
    #[must_use]
    pub const fn at(self, time: f32) -> Self {
        Self { time, remainder: 0.0, progress: Progress::Fresh, ..self }
    }

    /// The same at another speed. A negative one plays backwards. A player that has finished and
    /// is turned round is finished no longer.
    #[must_use]
    pub const fn with_speed(self, speed: f32) -> Self {
        let turns_round = speed != 0.0 && (speed < 0.0) != (self.speed < 0.0);
        match self.progress {
            Progress::Finished if turns_round => Self { speed, progress: Progress::Moving, ..self },
            _ => Self { speed, ..self },
        }
    }

    /// What it plays.
    pub const fn clip(&self) -> ClipId {
        self.clip
    }

    /// Seconds on the clip's own clock; in a blend space, the phase from 0 to 1.
    pub const fn time(&self) -> f32 {
        self.time
    }

    /// Clip seconds per second.
    pub const fn speed(&self) -> f32 {
        self.speed
    }

    /// What happens at the ends.
    pub const fn wrap(&self) -> Wrap {
        self.wrap
    }

    /// Whether it is clamped, and has come to the end that it was moving towards.
    pub fn is_finished(&self) -> bool {
        self.progress == Progress::Finished
    }

    /// The time, brought within the clip.
    #[inline(always)]
    pub(crate) fn time_in(&self, extent: Extent) -> f32 {
        if extent.start <= self.time && self.time <= extent.end {
            return self.time;
        }
        wrapped(self.time, self.wrap, extent)
    }

    pub(crate) fn phase(&self, assets: &Assets) -> Phase {
        let extent = assets.extent(self.clip);
        Phase::of(extent.phase_of(self.time_in(extent)))
    }

    /// Moves on by `dt` times its speed, and says which way it went, unless it stood still.
    pub(crate) fn advance(&mut self, dt: f32, extent: Extent) -> Option<Sweep> {
        let (from, step) = (self.time_in(extent), dt * self.speed);
        if step == 0.0 {
            self.time = from;
            return None;
        }
        let returning = self.progress == Progress::Returning;
        let step = if returning { -step } else { step };
        let (is_fine, kept) =
            (step.abs() < from.abs() * FINE_STEP, std::mem::take(&mut self.remainder));
        // A step that the remainder would cancel or turn round waits for the next.
        let (whole, waits) = (step + kept, (step + kept) * step <= 0.0);
        if is_fine && waits {
            (self.time, self.remainder) = (from, whole);
            return None;
        }
        let step = if is_fine { whole } else { step };
        let sweep = Sweep::new(extent, self.wrap, from, step, self.progress == Progress::Fresh);
        if is_fine && sweep.to == from + step && extent.start < sweep.to && sweep.to < extent.end {
            self.remainder = step - (sweep.to - from);
        }
        self.time = sweep.to;
        self.progress = match self.wrap {
            Wrap::Clamp if sweep.to == extent.ahead(step > 0.0) => Progress::Finished,
            Wrap::PingPong if returning != (sweep.ends % 2 == 1) => Progress::Returning,
            _ => Progress::Moving,
        };
        Some(sweep)
    }
}

/// Wraps a time that the host has set outside the clip.
#[cold]
fn wrapped(time: f32, wrap: Wrap, extent: Extent) -> f32 {
    Sweep::new(extent, wrap, extent.start, time - extent.start, true).to
}
