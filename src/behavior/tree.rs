//! A compiled tree: flat, immutable and shared by all of its agents.

use std::time::Duration;

use super::Node;
use super::node::{Composite, Kind};
use super::state::{Counters, Layout, Timers};

/// The most nodes on a path from a tree's root to a leaf.
pub const MAX_DEPTH: usize = 128;

/// The most nodes in a tree.
pub const MAX_NODES: usize = 65_536;

/// A description cannot be compiled.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum TreeError {
    /// It is deeper than [`MAX_DEPTH`].
    #[error("the tree is more than {MAX_DEPTH} nodes deep")]
    TooDeep,
    /// It is larger than [`MAX_NODES`].
    #[error("the tree has more than {MAX_NODES} nodes")]
    TooLarge,
    /// A sequence or selector is empty.
    #[error("the {kind} at node {node}, counting depth first from 0, has no children")]
    #[non_exhaustive]
    NoChildren {
        /// Its position in depth-first order. The root is 0.
        node: usize,
        /// What it is, in words.
        kind: &'static str,
    },
}

/// A behaviour tree, compiled to flat arrays. [`Agents`](super::Agents) hold its changing state.
#[derive(Clone, Debug)]
pub struct Tree<L> {
    /// Depth first: a node's first child follows it, and its next sibling is at its `end`.
    pub(super) steps: Vec<Step>,
    pub(super) leaves: Vec<L>,
    pub(super) layout: Layout,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Step {
    pub op: Op,
    /// One past the last node of the subtree.
    pub end: u32,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Op {
    Leaf { leaf: u32, may_run: bool },
    Branch(BranchOp),
}

#[derive(Clone, Copy, Debug)]
pub(super) enum BranchOp {
    Composite(Composite),
    Inverter,
    /// How many times, and where those are counted; or without end.
    Repeat(Option<(u32, Counters)>),
    Cooldown {
        timers: Timers,
        nanoseconds: u64,
    },
}

impl<L> Tree<L> {
    /// Compiles a description.
    pub fn new(root: Node<L>) -> Result<Self, TreeError> {
        let entries = root.entries?;
        let mut layout = Layout::new(entries.len());
        let mut steps = Vec::with_capacity(entries.len());
        let mut leaves = Vec::new();
        let mut keep = |leaf| {
            leaves.push(leaf);
            leaves.len() as u32 - 1
        };
        for (node, entry) in entries.into_iter().enumerate() {
            let op = match entry.kind {
                Kind::Action(leaf) => Op::Leaf { leaf: keep(leaf), may_run: true },
                Kind::Condition(leaf) => Op::Leaf { leaf: keep(leaf), may_run: false },
                Kind::Composite(composite) if entry.size == 1 => {
                    return Err(TreeError::NoChildren { node, kind: composite.name() });
                }
                Kind::Composite(composite) => Op::Branch(BranchOp::Composite(composite)),
                Kind::Inverter => Op::Branch(BranchOp::Inverter),
                Kind::Repeat(times) => {
                    Op::Branch(BranchOp::Repeat(Some((times, layout.add_counters()))))
                }
                Kind::RepeatForever => Op::Branch(BranchOp::Repeat(None)),
                Kind::Cooldown(duration) => Op::Branch(BranchOp::Cooldown {
                    timers: layout.add_timers(),
                    nanoseconds: nanoseconds(duration),
                }),
            };
            steps.push(Step { op, end: (node + entry.size) as u32 });
        }
        Ok(Self { steps, leaves, layout })
    }

    /// How many nodes it has.
    pub fn node_count(&self) -> usize {
        self.steps.len()
    }

    /// The state that it needs for each agent, rounded up.
    pub fn bytes_per_agent(&self) -> usize {
        self.layout.block_words().div_ceil(8)
    }
}

/// Simulated time is whole nanoseconds, and stops after 584 years.
pub(super) fn nanoseconds(duration: Duration) -> u64 {
    duration.as_nanos().try_into().unwrap_or(u64::MAX)
}
