//! The way that a player takes through its clip in one step.

use crate::animation::assets::extent::Extent;
use crate::animation::assets::motion::RootPath;
use crate::animation::assets::{EventId, Motion, Wrap};

/// From one time to another, by way of the clip's ends.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Sweep {
    extent: Extent,
    wrap: Wrap,
    from: f32,
    pub to: f32,
    /// The direction in which it sets out.
    forward: bool,
    /// Whether `from` itself counts as crossed. `to` always does.
    fresh: bool,
    /// How often it reaches an end and goes on.
    pub ends: u64,
}

impl Sweep {
    /// The most times that one step crosses a whole clip with its events. It bounds their number.
    pub const MAX_LAPS: u64 = 256;

    /// `from` is within the extent. A step that leads to no time goes to the start, and crosses
    /// nothing.
    #[inline(always)]
    pub fn new(extent: Extent, wrap: Wrap, from: f32, step: f32, fresh: bool) -> Self {
        let sweep =
            Self { extent, wrap, from, to: from + step, forward: step > 0.0, fresh, ends: 0 };
        let inside = |time: f32| extent.start < time && time < extent.end;
        if inside(from) && inside(sweep.to) { sweep } else { sweep.wrapped(step) }
    }

    /// One that meets no end, of a player that has moved before.
    pub fn straight(extent: Extent, from: f32, to: f32) -> Self {
        Self { extent, wrap: Wrap::Clamp, from, to, forward: to > from, fresh: false, ends: 0 }
    }

    fn wrapped(mut self, step: f32) -> Self {
        let Self { extent: extent @ Extent { start, end }, wrap, forward, .. } = self;
        if step.is_nan() || step.is_infinite() && wrap != Wrap::Clamp {
            return Self { from: start, to: start, fresh: false, ..self };
        }
        if wrap == Wrap::Clamp || start == end {
            return Self { to: self.to.clamp(start, end), ..self };
        }
        let (ahead, behind) = (extent.ahead(forward), extent.ahead(!forward));
        // A loop's ends are one place, and both were crossed on arriving there.
        if wrap == Wrap::Loop && !self.fresh && self.from == ahead {
            (self.from, self.to) = (behind, behind + step);
        }
        if if forward { self.to < end } else { self.to > start } {
            return self;
        }
        let duration = f64::from(end) - f64::from(start);
        let left = (f64::from(ahead) - f64::from(self.from)).abs();
        let beyond = (f64::from(step).abs() - left).max(0.0);
        let rest = if beyond < duration { beyond } else { beyond % duration };
        self.ends = (((beyond - rest) / duration + 0.5) as u64).saturating_add(1);
        // Rounding must not reach the next end, which would then not be counted.
        self.to = if self.leg_is_forward(self.ends) {
            ((f64::from(start) + rest) as f32).min(end.next_down())
        } else {
            ((f64::from(end) - rest) as f32).max(start.next_up())
        };
        self
    }

    #[inline(always)]
    fn leg_is_forward(&self, leg: u64) -> bool {
        self.forward != (self.wrap == Wrap::PingPong && leg % 2 == 1)
    }

    /// The same way through a clip of a blend space, if this one is through its phase.
    #[inline(always)]
    pub fn within(&self, extent: Extent) -> Self {
        Self { extent, from: extent.at_phase(self.from), to: extent.at_phase(self.to), ..*self }
    }

    /// Calls `cross` with each of `marks` whenever it is crossed, in that order. Their times ascend.
    pub fn cross(&self, marks: &[(f32, EventId)], mut cross: impl FnMut(f32, EventId)) {
        let mut cross = |&(time, event): &(f32, EventId)| cross(time, event);
        let last = self.ends.min(Self::MAX_LAPS + 1);
        for leg in 0..=last {
            let forward = self.leg_is_forward(if leg == last { self.ends } else { leg });
            let from = if leg == 0 { self.from } else { self.extent.ahead(!forward) };
            let to = if leg == last { self.to } else { self.extent.ahead(forward) };
            let with_from = if leg == 0 { self.fresh } else { self.wrap == Wrap::Loop };
            let left = |mark: &&(f32, EventId)| with_from || mark.0 != from;
            let (low, high) = if forward { (from, to) } else { (to, from) };
            let later = &marks[marks.partition_point(|mark| mark.0 < low)..];
            let crossed = &later[..later.iter().take_while(|mark| mark.0 <= high).count()];
            if forward {
                crossed.iter().filter(left).for_each(&mut cross);
            } else {
                crossed.iter().rev().filter(left).for_each(&mut cross);
            }
        }
    }

    /// How a path moves a character along this way.
    #[inline(always)]
    pub fn motion(&self, path: &RootPath) -> Motion {
        let (from, to) = (path.at(self.from), path.at(self.to));
        // A ping-pong retraces its steps.
        if self.ends == 0 || self.wrap != Wrap::Loop {
            return from.until(to);
        }
        let [exit, entry] =
            [self.forward, !self.forward].map(|way| path.at(self.extent.ahead(way)));
        from.until(exit).then(entry.until(exit).repeated(self.ends - 1)).then(entry.until(to))
    }
}
