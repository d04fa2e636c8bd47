//! What the nodes remember for each agent, in built-in types so that it can be saved.

use std::time::Duration;

use crate::behavior::{Block, Output, Ports};

/// The revision that a node left a layer or a chain with. While it lasts, what plays there is the
/// node's own.
#[derive(Clone, Copy, Debug)]
pub(super) struct Claim(Output<i32>);

impl Claim {
    pub fn new(ports: &mut Ports<'_, '_>) -> Self {
        Self(ports.state(-1))
    }

    #[inline(always)]
    pub fn take<X>(&self, block: &mut Block<'_, X>, agent: usize, revision: u16) {
        block.set(&self.0, agent, revision.into());
    }

    #[inline(always)]
    pub fn take_each<X>(&self, block: &mut Block<'_, X>, mut revision: impl FnMut(usize) -> u16) {
        block.set_each(&self.0, |agent| revision(agent).into());
    }

    #[inline(always)]
    pub fn holds<X>(&self, block: &Block<'_, X>, agent: usize, revision: u16) -> bool {
        block.get(&self.0, agent) == i32::from(revision)
    }
}

/// A moment on an agent's clock, in nanoseconds.
#[derive(Clone, Copy, Debug)]
pub(super) struct Visit(Output<i64>);

impl Visit {
    pub fn new(ports: &mut Ports<'_, '_>) -> Self {
        Self(ports.state(i64::MIN))
    }

    #[inline(always)]
    pub fn note<X>(&self, block: &mut Block<'_, X>, agent: usize) {
        block.set(&self.0, agent, nanoseconds(block.clock(agent).unwrap_or_default()));
    }

    /// Whether it was noted in this thought of the agent's, or in the one before.
    #[inline(always)]
    pub fn is_recent<X>(&self, block: &Block<'_, X>, agent: usize) -> bool {
        let before = block.clock(agent).unwrap_or_default().saturating_sub(block.dt(agent));
        block.get(&self.0, agent) >= nanoseconds(before)
    }
}

#[inline(always)]
fn nanoseconds(time: Duration) -> i64 {
    time.as_nanos().try_into().unwrap_or(i64::MAX)
}
