//! What nodes answer.

use std::ops::BitOr;

/// How a node's tick ended for one agent.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Status {
    /// It is done.
    Success,
    /// It cannot be done.
    Failure,
    /// It needs more ticks.
    Running,
    /// It did not run, and its parent should go on as if it were not there.
    Skipped,
}

impl From<bool> for Status {
    #[inline(always)]
    fn from(success: bool) -> Self {
        if success { Self::Success } else { Self::Failure }
    }
}

/// A [`Status`] for each agent of a block, as a mask for each status. `|` joins the answers for
/// different agents. An agent that a node gives no answer for has failed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[must_use]
pub struct Outcome([u64; 4]);

impl Outcome {
    /// Every agent succeeds.
    pub const SUCCESS: Self = Self::new(Status::Success, !0);
    /// Every agent fails.
    pub const FAILURE: Self = Self::new(Status::Failure, !0);
    /// Every agent needs more ticks.
    pub const RUNNING: Self = Self::new(Status::Running, !0);

    /// One status for the agents of `mask`, and no answer for the others.
    #[inline(always)]
    pub const fn new(status: Status, mask: u64) -> Self {
        let mut masks = [0; 4];
        masks[status as usize] = mask;
        Self(masks)
    }

    /// The agents of `mask` succeed and the rest fail.
    #[inline(always)]
    pub const fn success_if(mask: u64) -> Self {
        Self([mask, !mask, 0, 0])
    }

    /// The answers for the agents of `mask`, and none for the others.
    #[inline(always)]
    pub const fn only(self, mask: u64) -> Self {
        let [a, b, c, d] = self.0;
        Self([a & mask, b & mask, c & mask, d & mask])
    }

    /// The agents that have a status.
    #[inline(always)]
    pub const fn mask(self, status: Status) -> u64 {
        self.0[status as usize]
    }
}

impl From<Status> for Outcome {
    #[inline(always)]
    fn from(status: Status) -> Self {
        Self::new(status, !0)
    }
}

impl BitOr for Outcome {
    type Output = Self;

    #[inline(always)]
    fn bitor(self, other: Self) -> Self {
        let (a, b) = (self.0, other.0);
        Self([a[0] | b[0], a[1] | b[1], a[2] | b[2], a[3] | b[3]])
    }
}
