//! The user's own nodes.

use super::{Block, Outcome, Signal, Status};

/// Your nodes: typically one enum, and a `match` in each method. A
/// [`Registry`](super::Registry) makes them from their names in a tree.
///
/// `C` is your [`Columns`](super::Columns), cut down to the block, so index 0 is the block's first
/// agent. `X` is whatever all agents may read. Write only the rows of the block's mask, which is
/// never empty. Blocks run on any thread and in any order.
///
/// Calls are static. Mark `tick` and `on` `#[inline(always)]` to have them compiled for each back
/// end, and so that the hooks you do not handle cost nothing.
pub trait UserNode<C = (), X = ()>: Send + Sync {
    /// Runs an action or a condition for the agents of the block's mask.
    fn tick(&self, block: &mut Block<'_, X>, columns: &mut C) -> Outcome;

    /// Runs a decorator or a composite. For an agent that it ends, any child that is still running
    /// is halted. By default it answers as its first child does.
    fn steer(&self, branch: &mut impl Branch<C, X>) -> Outcome {
        branch.tick(0, branch.mask())
    }

    /// Tells a node of a moment in the life of the block's agents.
    #[inline(always)]
    fn on(&self, hook: Hook, block: &mut Block<'_, X>, columns: &mut C) {
        let _ = (hook, block, columns);
    }
}

/// What [`UserNode::on`] is told.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Hook {
    /// To every node, before anything else is done for a new agent.
    Spawn,
    /// Before the first tick of a run.
    Start,
    /// A running node has lost its place. [`Hook::End`] follows.
    Halt,
    /// A run is over: with this status, or with none if it was halted.
    End(Option<Status>),
    /// To running nodes.
    Pause,
    /// To running nodes.
    Resume,
    /// To every node that has been returned to its first state.
    Reset,
    /// To every node, after the running ones have been halted.
    Despawn,
    /// To running nodes, in [`Phase::FixedUpdate`](super::Phase::FixedUpdate).
    FixedUpdate,
    /// To running nodes, in [`Phase::LateUpdate`](super::Phase::LateUpdate).
    LateUpdate,
    /// The host has posted something.
    Signal(Signal),
    /// A branch around a node that is not running has been halted. Only to those that ask with
    /// [`Ports::hear_abandon`](super::Ports::hear_abandon), to undo what outlasts their runs.
    Abandon,
}

/// The children of a decorator or composite, for one block of agents. Children count from 0; one
/// that does not exist fails, and never runs. Agents outside the block's mask are ignored.
pub trait Branch<C, X>: sealed::Sealed {
    /// The agents that the node is ticked for.
    fn mask(&self) -> u64;

    /// How many children it has.
    fn child_count(&self) -> usize;

    /// The agents for which a child is running.
    fn running(&self, child: usize) -> u64;

    /// Ticks a child, and returns its answers for `agents`.
    fn tick(&mut self, child: usize, agents: u64) -> Outcome;

    /// Halts a child for those of `agents` that it is running for.
    fn halt(&mut self, child: usize, agents: u64);

    /// The agents' variables and columns.
    fn data(&mut self) -> (Block<'_, X>, &mut C);
}

pub(super) mod sealed {
    pub trait Sealed {}
}

/// For trees of built-in nodes alone.
impl<C, X> UserNode<C, X> for () {
    fn tick(&self, _: &mut Block<'_, X>, _: &mut C) -> Outcome {
        Outcome::FAILURE
    }
}

/// A node of one of two sets, which [`Registry::join`](super::Registry::join) makes into one.
#[derive(Clone, Debug)]
pub enum Either<A, B> {
    /// Of the first.
    First(A),
    /// Of the second.
    Second(B),
}

impl<A: UserNode<C, X>, B: UserNode<C, X>, C, X> UserNode<C, X> for Either<A, B> {
    #[inline(always)]
    fn tick(&self, block: &mut Block<'_, X>, columns: &mut C) -> Outcome {
        match self {
            Self::First(node) => node.tick(block, columns),
            Self::Second(node) => node.tick(block, columns),
        }
    }

    fn steer(&self, branch: &mut impl Branch<C, X>) -> Outcome {
        match self {
            Self::First(node) => node.steer(branch),
            Self::Second(node) => node.steer(branch),
        }
    }

    #[inline(always)]
    fn on(&self, hook: Hook, block: &mut Block<'_, X>, columns: &mut C) {
        match self {
            Self::First(node) => node.on(hook, block, columns),
            Self::Second(node) => node.on(hook, block, columns),
        }
    }
}

/// The type of the nodes of several sets, in the order in which their registries are
/// [joined](super::Registry::join).
///
/// ```
/// use phalanx::behavior::Registry;
/// use phalanx::joined;
///
/// struct Combat;
/// struct Movement;
/// struct Speech;
///
/// let (combat, movement) = (Registry::<Combat>::new(), Registry::<Movement>::new());
/// let all: Registry<joined![Combat, Movement, Speech]> = combat.join(movement).join(Registry::new());
/// ```
#[macro_export]
macro_rules! joined {
    ($only:ty $(,)?) => { $only };
    ($first:ty, $second:ty $(, $others:ty)* $(,)?) => {
        $crate::joined![$crate::behavior::Either<$first, $second> $(, $others)*]
    };
}
