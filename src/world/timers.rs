//! Timers that count steps, and may belong to a character.

use std::sync::Arc;

use super::lists::Lists;
use super::{World, WorldError};
use crate::Handle;
use crate::behavior::Signal;
use crate::timer::{MAX_TIMERS, TimerHandle, Wheel};

/// A timer for [`World::schedule`]. Its `id` and `data` mean whatever the game likes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TimerDef {
    delay: u64,
    period: Option<u64>,
    owner: Handle,
    id: u32,
    data: u64,
}

impl TimerDef {
    /// Fires once, at the start of the `steps`th step from now. 0 counts as 1.
    pub const fn after(steps: u64, id: u32) -> Self {
        Self { delay: steps, period: None, owner: Handle::NONE, id, data: 0 }
    }

    /// The same, and then again every `steps`.
    #[must_use]
    pub const fn repeating(self, steps: u64) -> Self {
        Self { period: Some(steps), ..self }
    }

    /// The same for a character. It is cancelled when that is despawned, and each firing also
    /// reaches the character's nodes in the same step, as a [`Signal::Custom`].
    #[must_use]
    pub const fn with_owner(self, owner: Handle) -> Self {
        Self { owner, ..self }
    }

    /// The same with some data.
    #[must_use]
    pub const fn with_data(self, data: u64) -> Self {
        Self { data, ..self }
    }
}

/// A [`TimerDef`] has fired.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct TimerEvent {
    /// What scheduling it gave.
    pub timer: TimerHandle,
    /// Its character, or [`Handle::NONE`].
    pub owner: Handle,
    /// Its id.
    pub id: u32,
    /// Its data.
    pub data: u64,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Timers {
    /// Each payload is an owner's bits, an id and its data.
    pub wheel: Wheel<[u64; 3]>,
    pub owned: Lists<TimerHandle>,
}

impl Timers {
    pub fn cancel_all_of(&mut self, owner: Handle) {
        while let Some(timer) = self.owned.pop(owner) {
            self.wheel.cancel(timer);
        }
    }

    /// Gives each timer's owner its new handle, and cancels the timers of those who get none.
    pub fn map_owners(&mut self, map: impl Fn(Handle) -> Handle) {
        let owned = self.wheel.iter().filter(|(_, payload)| payload[0] != 0);
        for (timer, owner) in
            Vec::from_iter(owned.map(|(timer, it)| (timer, map(Handle::from_bits(it[0])))))
        {
            match self.wheel.get_mut(timer) {
                Some(payload) if owner != Handle::NONE => payload[0] = owner.to_bits(),
                _ => _ = self.wheel.cancel(timer),
            }
        }
    }

    /// Finds out anew who owns which, after the wheel has been restored.
    pub fn find_owners(&mut self, is_alive: impl Fn(Handle) -> bool) {
        self.owned.clear();
        for (timer, &[owner, ..]) in self.wheel.iter() {
            if is_alive(Handle::from_bits(owner)) {
                self.owned.insert(Handle::from_bits(owner), timer.index(), timer);
            }
        }
    }
}

/// Timers. Those that are due together fire in the order in which they were last set.
impl<N, X> World<N, X> {
    /// Starts a timer.
    ///
    /// # Errors
    /// Its owner is not alive, or there are too many.
    pub fn schedule(&mut self, timer: TimerDef) -> Result<TimerHandle, WorldError> {
        let TimerDef { delay, period, owner, id, data } = timer;
        if owner != Handle::NONE {
            self.check_alive(owner)?;
        }
        if self.timer_count() == MAX_TIMERS {
            return Err(WorldError::TooManyTimers { limit: MAX_TIMERS });
        }
        let (wheel, payload) = (&mut self.timers.wheel, [owner.to_bits(), id.into(), data]);
        let handle = match period {
            Some(period) => wheel.schedule_repeating(delay, period, payload),
            None => wheel.schedule(delay, payload),
        };
        if owner != Handle::NONE {
            self.timers.owned.insert(owner, handle.index(), handle);
        }
        Ok(handle)
    }

    /// Stops a timer, and says whether it was still running.
    pub fn cancel(&mut self, timer: TimerHandle) -> bool {
        let cancelled = self.timers.wheel.cancel(timer).is_some();
        if cancelled {
            self.timers.owned.remove(timer.index());
        }
        cancelled
    }

    /// The steps until a timer next fires, if it is still running.
    pub fn remaining(&self, timer: TimerHandle) -> Option<u64> {
        self.timers.wheel.remaining(timer)
    }

    /// How many timers are running.
    pub fn timer_count(&self) -> usize {
        self.timers.wheel.len()
    }

    pub(super) fn fire_timers(&mut self) {
        let Self { timers: Timers { wheel, owned }, kinds, events, .. } = self;
        let (kinds, events) = (&mut kinds.settled_mut().all, Arc::make_mut(events));
        wheel.advance(1, |wheel, fired| {
            let (timer, [owner, id, data]) = (fired.handle, fired.payload);
            let (owner, id) = (Handle::from_bits(owner), id as u32);
            if wheel.get(timer).is_none() {
                owned.remove(timer.index());
            }
            if let Some(kind) = kinds.get_mut(usize::from(owner.family())) {
                // It is refused only for a timer that has no owner.
                let _ = kind.agents.post(owner, Signal::Custom { id, data });
            }
            events.timers.push(TimerEvent { timer, owner, id, data });
        });
    }
}
