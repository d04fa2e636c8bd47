//! What trees tell the host, and what the host tells agents.

use super::NodeId;
use crate::Handle;
use crate::blackboard::{Text, Value};
use crate::expr::{FaultKind, Span};

/// Something that happened to an agent at a node.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Event {
    /// The agent.
    pub agent: Handle,
    /// The node.
    pub node: NodeId,
    /// What happened.
    pub kind: EventKind,
}

/// The kinds of [`Event`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the fields are named after the nodes' ports")]
pub enum EventKind {
    /// From an `Emit` node, or from [`Block::emit`](super::Block::emit).
    #[non_exhaustive]
    Emit { event: Text, value: Option<Value> },
    /// From a `Log` node.
    #[non_exhaustive]
    Log { message: Value, value: Option<Value> },
    /// A script or a port met an error. [`Tree::explain`](super::Tree::explain) puts it in words.
    Fault(ScriptFault),
    /// From a node that acts on others, such as `AddTo`. A world carries it out, and does not list it.
    Effect(Effect),
}

/// What an [`EventKind::Effect`] asks for.
#[derive(Clone, Debug, PartialEq)]
pub struct Effect(pub(crate) Deed);

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Deed {
    Add {
        to: Handle,
        variable: Text,
        amount: f64,
    },
    Set {
        on: Handle,
        variable: Text,
        value: Value,
    },
    Despawn(Handle),
    /// Half the size of a box on the agent's root, or zero for none.
    Obstruct(crate::math::Vec3),
}

/// The cause and place of an [`EventKind::Fault`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ScriptFault {
    pub(super) kind: FaultKind,
    pub(super) place: Option<(u32, Span)>,
}

impl ScriptFault {
    /// The cause.
    pub fn kind(&self) -> FaultKind {
        self.kind
    }
}

/// What an agent touched.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Contact {
    /// A volume that it can pass through.
    Trigger,
    /// A body.
    Collision,
}

/// A moment of a contact.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ContactPhase {
    /// It began. This reaches the nodes that ran in the agent's latest tick.
    Enter,
    /// It goes on. This reaches running nodes.
    Stay,
    /// It ended. This reaches the nodes that ran in the agent's latest tick.
    Exit,
}

/// What the host posts to an agent, for its nodes' [`Hook::Signal`](super::Hook::Signal).
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant says what its fields are")]
pub enum Signal {
    /// A contact with `other`, which is any number of the host's, such as a handle's bits.
    Contact { contact: Contact, phase: ContactPhase, other: u64 },
    /// An event of the host's own, with any meaning. It reaches running nodes, and those that ran
    /// in the agent's latest tick.
    Custom { id: u32, data: u64 },
}
