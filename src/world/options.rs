//! What is fixed when a world is made.

use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use super::Stage;

/// The default is 60 steps a second, with no history and no timings.
#[derive(Clone)]
pub struct WorldOptions {
    pub(super) steps_per_second: u32,
    pub(super) max_steps_per_frame: u32,
    pub(super) history: usize,
    pub(super) clock: Option<Arc<dyn Fn() -> Duration + Send + Sync>>,
    zones: Option<Arc<dyn Fn(Stage, bool) + Send + Sync>>,
}

impl Default for WorldOptions {
    fn default() -> Self {
        Self { steps_per_second: 60, max_steps_per_frame: 8, history: 0, clock: None, zones: None }
    }
}

impl WorldOptions {
    /// The fixed rate of the simulation.
    #[must_use]
    pub fn with_steps_per_second(self, steps_per_second: u32) -> Self {
        Self { steps_per_second, ..self }
    }

    /// The most that [`World::steps_due`](super::World::steps_due) gives. After a longer frame the
    /// game slows down, and does not fall further behind by trying to catch up. The default is 8.
    #[must_use]
    pub fn with_max_steps_per_frame(self, max_steps_per_frame: u32) -> Self {
        Self { max_steps_per_frame, ..self }
    }

    /// How many steps back [`World::cast_ray`](super::World::cast_ray) can look.
    #[must_use]
    pub fn with_history(self, steps: usize) -> Self {
        Self { history: steps, ..self }
    }

    /// Tells a profiler of each stage, on the calling thread: with `true` as it begins, and `false` as it ends.
    #[must_use]
    pub fn with_zones(self, zones: impl Fn(Stage, bool) + Send + Sync + 'static) -> Self {
        Self { zones: Some(Arc::new(zones)), ..self }
    }

    pub(super) fn mark(&self, stage: Stage, begins: bool) {
        self.zones.iter().for_each(|zones| zones(stage, begins));
    }

    /// A clock for [`World::stage_time`](super::World::stage_time), such as
    /// `move || start.elapsed()`. It never changes the simulation.
    #[must_use]
    pub fn with_clock(self, clock: impl Fn() -> Duration + Send + Sync + 'static) -> Self {
        Self { clock: Some(Arc::new(clock)), ..self }
    }
}

impl fmt::Debug for WorldOptions {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (f.debug_struct("WorldOptions"))
            .field("steps_per_second", &self.steps_per_second)
            .field("max_steps_per_frame", &self.max_steps_per_frame)
            .field("history", &self.history)
            .finish_non_exhaustive()
    }
}
