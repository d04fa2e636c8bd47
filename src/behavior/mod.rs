//! Behaviour trees, ticked 64 agents at a time.
//!
//! Describe trees with [`Node`] or load them from files, name your own nodes in a [`Registry`],
//! compile a [`Tree`] against a blackboard, and tick a population of [`Agents`] through it.
//!
#![doc = include_str!("../../docs/behavior-trees.md")]

pub(crate) mod describe;

mod agents;
pub(crate) mod alignment;
mod block;
mod columns;
mod compile;
mod event;
mod expression;
mod group;
mod in_lanes;
mod layout;
mod op;
mod outcome;
mod ports;
mod registry;
mod tree;
mod user;
mod walk;

pub use agents::{Agents, AgentsError, Phase, Reset, Who};
pub(crate) use agents::{Claims, LooseEnds, SavedAgents, Surroundings};
pub use block::{BLOCK, Block};
pub use columns::Columns;
pub use describe::{
    Abort, Diagnostic, Direction, Location, MAX_DEPTH, MAX_NODES, Node, NodeKind, NodeModel,
    NodeRef, PortModel, Severity, TreeError, TreeSet, VariableDef,
};
pub(crate) use event::Deed;
pub use event::{Contact, ContactPhase, Effect, Event, EventKind, ScriptFault, Signal};
pub use expression::{Expression, Values};
pub use in_lanes::LaneWork;
pub use outcome::{Outcome, Status};
pub use ports::{Input, Output, Ports};
pub use registry::Registry;
pub use tree::{NodeId, NodeInfo, Tree};
pub use user::{Branch, Either, Hook, UserNode};
#[cfg(feature = "inspector")]
pub(crate) use {
    agents::Breakpoint,
    compile::{Review, parse_bool, parse_item, pointer},
};
