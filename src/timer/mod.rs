//! Timers by the million: a hierarchical timing [`Wheel`], and a [`TickClock`] to drive it.
#![doc = ""]
#![doc = include_str!("../../docs/timers.md")]

mod clock;
mod persist;
mod queues;
mod slab;
mod vacancies;
mod wheel;

pub use clock::{RateError, TickClock};
pub use slab::TimerHandle;
pub use wheel::{Fired, Wheel};

/// The most timers that one [`Wheel`] holds at a time.
pub const MAX_TIMERS: usize = (1 << 27) - 1;
