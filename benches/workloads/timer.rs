//! Timers with random delays: in one batch, and in the steady state of a game.

use phalanx::math::Random;
use phalanx::timer::{TimerHandle, Wheel};

/// The longest delay: a minute of milliseconds.
const HORIZON: usize = 60_000;
const TICKS_PER_FRAME: u64 = 16;

#[derive(Clone, Copy, Debug)]
pub enum Case {
    /// Schedule every timer, cancel a third, and fire the rest.
    Lifetime,
    /// Give every timer a new delay.
    Reschedule,
    /// Fire every repeating timer once, frame by frame.
    Repeat,
    /// Schedule delays of up to 2^40 ticks, and fire them in one jump.
    Jump,
}

pub struct Timers {
    case: Case,
    wheel: Wheel<u32>,
    handles: Vec<TimerHandle>,
    random: Random,
}

impl Timers {
    /// Timers that have been through the case once, so that their memory is in use.
    pub fn new(case: Case, count: usize) -> Self {
        let (mut wheel, mut random) = (Wheel::with_capacity(count), Random::new(1));
        let start = |id| match case {
            Case::Lifetime | Case::Jump => TimerHandle::NONE,
            Case::Reschedule | Case::Repeat => {
                wheel.schedule_repeating(delay(&mut random, HORIZON), HORIZON as u64, id)
            }
        };
        let handles = (0..count as u32).map(start).collect();
        let mut timers = Self { case, wheel, handles, random };
        timers.run();
        timers
    }

    /// The measured work. It checks that each timer was dealt with once.
    pub fn run(&mut self) {
        let count = self.handles.len();
        let done = match self.case {
            Case::Lifetime => {
                self.schedule(HORIZON);
                let thirds = self.handles.iter().step_by(3);
                thirds.filter_map(|&handle| self.wheel.cancel(handle)).count() + self.frames()
            }
            Case::Reschedule => {
                let moved =
                    |handle| self.wheel.reschedule(handle, delay(&mut self.random, HORIZON));
                self.handles.iter().copied().map(moved).map(usize::from).sum()
            }
            Case::Repeat => self.frames(),
            Case::Jump => {
                self.schedule(1 << 40);
                self.advance(1 << 40)
            }
        };
        assert_eq!(done, count);
    }

    fn schedule(&mut self, horizon: usize) {
        for (handle, id) in self.handles.iter_mut().zip(0..) {
            *handle = self.wheel.schedule(delay(&mut self.random, horizon), id);
        }
    }

    fn frames(&mut self) -> usize {
        (0..HORIZON as u64 / TICKS_PER_FRAME).map(|_| self.advance(TICKS_PER_FRAME)).sum()
    }

    /// Returns how many timers fired.
    fn advance(&mut self, ticks: u64) -> usize {
        let mut count = 0;
        self.wheel.advance(ticks, |_, fired| {
            std::hint::black_box(fired.payload);
            count += 1;
        });
        count
    }
}

fn delay(random: &mut Random, horizon: usize) -> u64 {
    1 + random.below(horizon) as u64
}
