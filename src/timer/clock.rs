//! From frame times to ticks.

use std::time::Duration;

/// Turns uneven frame times into whole ticks, and carries the rest over to the next frame.
///
/// It counts in exact fractions, so the ticks so far depend only on the time so far, even at a
/// rate such as 60 a second whose tick is no whole number of nanoseconds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TickClock {
    /// The rate is this many ticks in `span` nanoseconds.
    ticks: u32,
    span: u128,
    /// How far the next tick has come, out of `span`.
    carried: u128,
}

/// A clock was asked for no ticks, or for ticks in no time.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("a clock cannot tick {ticks} times in {span:?}: both must be more than zero")]
#[non_exhaustive]
pub struct RateError {
    /// The ticks that were asked for.
    pub ticks: u32,
    /// The time that they were to take.
    pub span: Duration,
}

impl TickClock {
    /// A clock that ticks `ticks` times in every `span`.
    ///
    /// # Errors
    /// Either is zero.
    pub fn new(ticks: u32, span: Duration) -> Result<Self, RateError> {
        if ticks == 0 || span.is_zero() {
            return Err(RateError { ticks, span });
        }
        Ok(Self { ticks, span: span.as_nanos(), carried: 0 })
    }

    /// A clock that ticks `ticks` times a second.
    ///
    /// # Errors
    /// `ticks` is zero.
    pub fn per_second(ticks: u32) -> Result<Self, RateError> {
        Self::new(ticks, Duration::from_secs(1))
    }

    /// Adds a frame's time, and returns how many ticks that completes, at most `u64::MAX`.
    pub fn advance(&mut self, elapsed: Duration) -> u64 {
        let total = self.carried + self.scale(elapsed);
        self.carried = total % self.span;
        u64::try_from(total / self.span).unwrap_or(u64::MAX)
    }

    /// How far the next tick has come, from 0 to below 1, for drawing between two ticks.
    pub fn fraction(&self) -> f32 {
        ((self.carried as f64 / self.span as f64) as f32).min(1.0_f32.next_down())
    }

    /// The fewest ticks that last at least `duration`: the delay to give a timer.
    pub fn ticks_in(&self, duration: Duration) -> u64 {
        u64::try_from(self.scale(duration).div_ceil(self.span)).unwrap_or(u64::MAX)
    }

    /// How long `ticks` last, rounded down to a nanosecond: the time that remains to a timer.
    pub fn duration_of(&self, ticks: u64) -> Duration {
        const NANOS_PER_SECOND: u128 = 1_000_000_000;
        let nanos = u128::from(ticks).saturating_mul(self.span) / u128::from(self.ticks);
        u64::try_from(nanos / NANOS_PER_SECOND).map_or(Duration::MAX, |seconds| {
            Duration::new(seconds, (nanos % NANOS_PER_SECOND) as u32)
        })
    }

    /// A time in units of which a tick has `span`. It is below 2^126.
    fn scale(&self, duration: Duration) -> u128 {
        duration.as_nanos() * u128::from(self.ticks)
    }
}
