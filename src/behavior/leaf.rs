//! The user's actions and conditions, and what they answer.

use super::Block;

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
}

impl From<bool> for Status {
    #[inline(always)]
    fn from(success: bool) -> Self {
        if success { Self::Success } else { Self::Failure }
    }
}

/// A [`Status`] for each agent of a block. Those of agents outside its mask are ignored.
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct Outcome {
    /// These two share no bit. An agent in neither has failed.
    pub(super) success: u64,
    pub(super) running: u64,
}

impl Outcome {
    /// Every agent succeeds.
    pub const SUCCESS: Self = Self::new(!0, 0);
    /// Every agent fails.
    pub const FAILURE: Self = Self::new(0, 0);
    /// Every agent needs more ticks.
    pub const RUNNING: Self = Self::new(0, !0);

    /// The agents in `success` succeed, the others in `running` need more ticks, and the rest fail.
    #[inline(always)]
    pub const fn new(success: u64, running: u64) -> Self {
        Self { success, running: running & !success }
    }

    /// The agents in `mask` succeed and the rest fail.
    #[inline(always)]
    pub const fn success_if(mask: u64) -> Self {
        Self::new(mask, 0)
    }
}

/// Your actions and conditions: typically one enum, and a `match` in each method.
///
/// `C` is your [`Columns`](super::Columns), cut down to the block, so index 0 is the block's first
/// agent. `X` is whatever all agents may read. Write only the rows of the block's mask, which is
/// never empty. Blocks run on any thread and in any order.
///
/// Mark `tick` `#[inline(always)]` to have it compiled into the tree walk of each back end.
pub trait Leaf<C, X = ()>: Send + Sync {
    /// Runs this node for the agents of the block's mask.
    fn tick(&self, block: Block<'_, X>, columns: &mut C) -> Outcome;

    /// Tells an action that was running for these agents that it has lost its place. It is called
    /// once for each such run, and not for a run that ends by itself.
    #[inline(always)]
    fn halt(&self, block: Block<'_, X>, columns: &mut C) {
        let _ = (block, columns);
    }
}
