//! A player as a clock that never wraps. Everything else is a function of its reading.

use phalanx::animation::{Clip, Player, Wrap};

use super::math::*;

#[derive(Clone, Copy)]
pub struct Clock {
    pub player: Player,
    /// In lengths of the clip.
    laps: f64,
    /// The sign of the latest step; 0 before the first.
    heading: f64,
}

/// A place and a turn about Y.
pub type Travel = [f64; 4];

impl Clock {
    pub fn new(player: Player, length: f64) -> Self {
        Self { player, laps: f64::from(player.time()) / length, heading: 0.0 }
    }

    pub fn after(self, laps: f64) -> Self {
        let (least, most) = if self.is(Wrap::Clamp) { (0.0, 1.0) } else { (f64::MIN, f64::MAX) };
        let moved = (self.laps + laps).clamp(least, most);
        if laps == 0.0 { self } else { Self { laps: moved, heading: laps.signum(), ..self } }
    }

    fn is(&self, wrap: Wrap) -> bool {
        self.player.wrap() == wrap
    }

    pub fn is_at_its_end(&self) -> bool {
        self.is(Wrap::Clamp) && self.heading == self.laps * 2.0 - 1.0 && self.heading != 0.0
    }

    /// From 0 to 1.
    pub fn phase(&self) -> f64 {
        match self.player.wrap() {
            Wrap::Loop if self.heading > 0.0 => self.laps.rem_euclid(1.0),
            Wrap::Loop if self.heading < 0.0 => 1.0 - (-self.laps).rem_euclid(1.0),
            Wrap::PingPong => 1.0 - (self.laps.rem_euclid(2.0) - 1.0).abs(),
            _ => self.laps,
        }
    }

    /// The indices of the marks, which are ascending phases, that lie on the way to `next`.
    pub fn crossed(&self, next: &Self, marks: &[f64]) -> Vec<usize> {
        let (from, to, way) = (self.laps, next.laps, next.heading);
        let laps = from.min(to).floor() as i64 - 1..=from.max(to).floor() as i64;
        let mut crossed = Vec::new();
        for lap in laps.filter(|&lap| lap == 0 || !self.is(Wrap::Clamp)) {
            let mut readings: Vec<_> = marks.iter().copied().enumerate().collect();
            if self.is(Wrap::PingPong) && lap % 2 != 0 {
                let within = readings.into_iter().rev().filter(|(_, mark)| mark % 1.0 != 0.0);
                readings = within.map(|(index, mark)| (index, 1.0 - mark)).collect();
            }
            for (index, mark) in readings {
                let reading = lap as f64 + mark;
                let sets_out_here =
                    self.heading == 0.0 && reading == from && lap as f64 * way >= 0.0;
                if sets_out_here || (reading - from) * way > 0.0 && (to - reading) * way >= 0.0 {
                    crossed.push(index);
                }
            }
        }
        if way < 0.0 {
            crossed.reverse();
        }
        crossed
    }

    /// Where a clip has taken its character since the clock read 0.
    pub fn travel(&self, clip: &Clip) -> Travel {
        let until_phase = |phase: f64| {
            let motion = clip.root_motion(0.0, phase as f32 * clip.duration());
            let [x, y, z] = wide(motion.translation);
            [x, y, z, motion.turn.into()]
        };
        if !self.is(Wrap::Loop) {
            return until_phase(self.phase());
        }
        let (whole, lap) = (self.laps.floor(), until_phase(1.0));
        let lap = if whole < 0.0 { between(lap, [0.0; 4]) } else { lap };
        let start = (0..whole.abs() as usize).fold([0.0; 4], |at, _| then(at, lap));
        then(start, until_phase(self.laps - whole))
    }
}

fn then([place @ .., turn]: Travel, [step @ .., more]: Travel) -> Travel {
    let [x, y, z] = add(place, rotate(about(IDENTITY[1], turn), step), 1.0);
    [x, y, z, turn + more]
}

pub fn between(from: Travel, to: Travel) -> Travel {
    let [x, y, z, _] = minus(to, from);
    then([0.0, 0.0, 0.0, -from[3]], [x, y, z, to[3]])
}
