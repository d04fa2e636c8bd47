//! What a leaf sees of the agents that reach it.

use std::time::Duration;

use bytemuck::Pod;

use super::{BLOCK, Outcome, Status};
use crate::Executor;
use crate::rows::Bits;
use crate::simd::masks::{self, Compare};

/// What is the same for every block of a tick.
pub(super) struct Frame<'a, X> {
    pub context: &'a X,
    pub executor: &'a Executor,
    pub dt: Duration,
    /// Simulated nanoseconds, this tick's included.
    pub now: u64,
}

/// The agents, among 64 neighbouring rows, that a [`Leaf`](super::Leaf) is called for.
///
/// An agent is named by its index in the block's columns, which is also its bit in a mask. The
/// masks that these methods return hold only agents of [`Block::mask`].
///
/// # Panics
/// A method that takes a column wants one of the block's, and panics on more than 64 rows.
pub struct Block<'a, X = ()> {
    pub(super) frame: &'a Frame<'a, X>,
    pub(super) first_row: usize,
    pub(super) mask: u64,
}

impl<X> Clone for Block<'_, X> {
    #[inline(always)]
    fn clone(&self) -> Self {
        *self
    }
}

impl<X> Copy for Block<'_, X> {}

impl<'a, X> Block<'a, X> {
    /// Bit `i` is set if the call is for agent `i`.
    #[inline(always)]
    pub fn mask(self) -> u64 {
        self.mask
    }

    /// The same block, with only those of its agents that are in `mask`.
    #[inline(always)]
    #[must_use]
    pub fn only(self, mask: u64) -> Self {
        Self { mask: self.mask & mask, ..self }
    }

    /// The agents of the mask, lowest first.
    #[inline(always)]
    pub fn agents(self) -> impl Iterator<Item = usize> + use<X> {
        Bits(self.mask)
    }

    /// An agent's row in the whole population.
    #[inline(always)]
    pub fn row(self, agent: usize) -> usize {
        self.first_row + agent
    }

    /// What the host passed for all agents to read.
    #[inline(always)]
    pub fn context(self) -> &'a X {
        self.frame.context
    }

    /// The simulated time of this tick. It is zero in the halt of a despawn.
    #[inline(always)]
    pub fn dt(self) -> Duration {
        self.frame.dt
    }

    /// Asks `tick` about each agent in turn. It answers with a [`Status`] or a `bool`.
    #[inline(always)]
    pub fn each<S: Into<Status>>(self, mut tick: impl FnMut(usize) -> S) -> Outcome {
        let mut outcome = Outcome::FAILURE;
        for agent in self.agents() {
            let status = tick(agent).into();
            outcome.success |= u64::from(status == Status::Success) << agent;
            outcome.running |= u64::from(status == Status::Running) << agent;
        }
        outcome
    }

    /// The agents whose flag is set.
    #[inline(always)]
    pub fn is_true(self, column: &[bool]) -> u64 {
        self.mask_of(column, masks::pack)
    }

    /// The agents whose value is `< limit`. As with the operators, no comparison holds for NaN.
    #[inline(always)]
    pub fn less(self, column: &[f32], limit: f32) -> u64 {
        self.compare::<false, false>(column, limit)
    }

    /// The agents whose value is `<= limit`.
    #[inline(always)]
    pub fn less_equal(self, column: &[f32], limit: f32) -> u64 {
        self.compare::<true, false>(column, limit)
    }

    /// The agents whose value is `> limit`.
    #[inline(always)]
    pub fn greater(self, column: &[f32], limit: f32) -> u64 {
        self.compare::<false, true>(column, limit)
    }

    /// The agents whose value is `>= limit`.
    #[inline(always)]
    pub fn greater_equal(self, column: &[f32], limit: f32) -> u64 {
        self.compare::<true, true>(column, limit)
    }

    /// Stores `value` for each agent. A column of bytes takes a few instructions for all of them.
    #[inline(always)]
    pub fn fill<T: Pod>(self, column: &mut [T], value: T) {
        if let &[byte] = bytemuck::bytes_of(&value)
            && let Ok(bytes) = bytemuck::cast_slice_mut::<T, u8>(column).try_into()
        {
            return masks::fill(bytes, self.mask, byte);
        }
        assert_one_block(column.len());
        self.agents().for_each(|agent| column[agent] = value);
    }

    /// Dispatches by itself, so that it is as fast in a leaf that was not inlined into the walk.
    #[inline(always)]
    fn compare<const OR_EQUAL: bool, const FLIPPED: bool>(self, column: &[f32], limit: f32) -> u64 {
        let executor = self.frame.executor;
        self.mask_of(column, |values| executor.run(Compare::<OR_EQUAL, FLIPPED> { values, limit }))
    }

    #[inline(always)]
    fn mask_of<T: Copy + Default>(self, column: &[T], bits: impl Fn(&[T; BLOCK]) -> u64) -> u64 {
        let short;
        let whole = match column.try_into() {
            Ok(whole) => whole,
            Err(_) => {
                short = padded(column);
                &short
            }
        };
        self.mask & bits(whole)
    }
}

/// The last block of a population may be short.
#[cold]
fn padded<T: Copy + Default>(column: &[T]) -> [T; BLOCK] {
    assert_one_block(column.len());
    let mut whole = [T::default(); BLOCK];
    whole[..column.len()].copy_from_slice(column);
    whole
}

#[inline(always)]
fn assert_one_block(rows: usize) {
    assert!(rows <= BLOCK, "a column of {rows} rows is not one of the block's");
}
