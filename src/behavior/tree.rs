//! A compiled tree: flat, immutable and shared by all of its agents.

use std::collections::BTreeMap;
use std::ops::Range;

use super::alignment::Sketch;
use super::layout::Layout;
use super::op::{Guards, Op};
use super::{Diagnostic, Event, EventKind, Location};
use crate::blackboard::{Field, Schema, Value, Variable};
use crate::expr::{CompileError, Constants, Program, RegisterCounts};

/// Names a node of a compiled tree, on every machine and from one version of the tree to the next.
///
/// It depends only on the subtree that the node is in, its type, its `name`, and how many nodes of
/// that subtree before it have the same two.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct NodeId(pub(super) u64);

impl NodeId {
    /// The id as one number.
    pub fn to_bits(self) -> u64 {
        self.0
    }

    /// The inverse of [`NodeId::to_bits`].
    pub fn from_bits(bits: u64) -> Self {
        Self(bits)
    }
}

/// A node of a compiled tree.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct NodeInfo {
    /// Its id.
    pub id: NodeId,
    /// Its parent's, unless it is the root.
    pub parent: Option<NodeId>,
    /// The name of its type, such as `Sequence`.
    pub kind: String,
    /// Its `name` attribute, or else a subtree's `ID`, or else nothing.
    pub name: String,
    /// Where it is in its file.
    pub location: Option<Location>,
}

/// A behaviour tree, compiled against a blackboard. [`Agents`](super::Agents) hold its state.
#[derive(Clone, Debug)]
pub struct Tree<N> {
    pub(super) code: Code,
    pub(super) user_nodes: Vec<N>,
}

/// All of a tree that does not depend on the type of the user's nodes.
#[derive(Clone, Debug, Default)]
pub(super) struct Code {
    /// Depth first, from the root.
    pub steps: Vec<Step>,
    /// Each node's children, as a run of indices.
    pub children: Vec<u32>,
    pub info: Vec<NodeInfo>,
    /// The id of the main tree, and then of the one that each `SubTree` calls.
    pub tree_ids: Vec<String>,
    pub by_id: BTreeMap<NodeId, usize>,
    /// Each with the node that it belongs to.
    pub scripts: Vec<(Program, u32)>,
    pub registers: RegisterCounts,
    /// The node of each of the user's.
    pub user_steps: Vec<u32>,
    /// Those of them that hear [`Hook::Abandon`](super::Hook::Abandon).
    pub lingering: Vec<u32>,
    pub constants: Constants,
    /// The `Claim` nodes, each with the hash of its resource's name if it has one.
    pub claims: Vec<(u32, Option<u64>)>,
    /// The variables that are written before each tick.
    pub sensed: Vec<(Variable, Sense)>,
    /// What scripts read of other agents.
    pub fields: Vec<Field>,
    /// Whether any node asks who is near.
    pub wants_index: bool,
    /// Whether any asks for sockets or casts rays.
    pub wants_poses: bool,
    /// The variables that are nodes' own state, each with its node.
    pub state_variables: Vec<(Variable, u32)>,
    /// Those, and the variables of subtrees, by their node and the last part of their name. The
    /// rest of the name changes when a like node is put before that one.
    pub locals: BTreeMap<(u32, String), Variable>,
    /// What the blackboard must be set up with.
    pub defaults: Vec<FirstValue>,
    /// The variables of subtrees' literal ports that have a declared type.
    pub typed_ports: Vec<Variable>,
    pub tracked: Vec<Variable>,
    pub unsettable: Vec<Variable>,
    pub schema: Schema,
    /// Where the planes start that say which user nodes have a bit in their `RAN` plane.
    pub ran_index: usize,
    /// The planes of a group.
    pub planes: usize,
    /// For each node, a hash of what its description means.
    pub fingerprints: Vec<u64>,
    /// The same without the number of its children.
    pub meanings: Vec<u64>,
    pub sketch: Vec<Sketch>,
    pub layout: Layout,
    pub warnings: Vec<Diagnostic>,
}

/// What an agent knows of itself.
#[derive(Clone, Copy, Debug)]
pub(super) enum Sense {
    Handle,
    Root(Field),
}

/// What an attribute's text stands for.
#[derive(Clone, Debug)]
pub(super) enum Literal {
    Value(Value),
    /// Of a type of the user's.
    Bytes(Box<[u8]>),
}

#[derive(Clone, Debug)]
pub(super) struct FirstValue {
    pub variable: Variable,
    pub value: Literal,
    /// The `SubTree` whose port it is, if it is one.
    pub node: Option<u32>,
}

#[derive(Clone, Debug)]
pub(super) struct Step {
    pub op: Op,
    pub guards: Option<Box<Guards>>,
    pub index: u32,
    /// One past the last node of its subtree.
    pub end: u32,
    /// A range of [`Code::children`].
    pub children: Range<u32>,
    /// Its planes among a group's: three of its status, then its op's.
    pub planes: Range<u32>,
    /// How many cells follow those.
    pub cells: u32,
    /// Whether those outlast a halt.
    pub survives_halt: bool,
    /// Whether its first cell is a deadline.
    pub is_timed: bool,
    /// Whether a `lower` abort is at or below it, that reaches the nodes above.
    pub aborts_lower: bool,
    /// A hash of what the node itself means.
    pub signature: u64,
}

impl Code {
    #[inline]
    pub fn children(&self, step: &Step) -> impl ExactSizeIterator<Item = &Step> + Clone + use<'_> {
        let children = &self.children[step.children.start as usize..step.children.end as usize];
        children.iter().map(|&child| &self.steps[child as usize])
    }

    #[inline]
    pub fn child(&self, step: &Step, position: usize) -> Option<&Step> {
        let children = &self.children[step.children.start as usize..step.children.end as usize];
        children.get(position).map(|&child| &self.steps[child as usize])
    }

    /// A node and all that are below it.
    pub fn subtree(&self, step: &Step) -> &[Step] {
        &self.steps[step.index as usize..step.end as usize]
    }
}

impl<N> Tree<N> {
    /// Its nodes, depth first from the root, with subtrees in place.
    pub fn nodes(&self) -> &[NodeInfo] {
        &self.code.info
    }

    /// The id of its main tree, and then of the one that each of its `SubTree` nodes calls.
    pub fn tree_ids(&self) -> &[String] {
        &self.code.tree_ids
    }

    /// The node with this id.
    pub fn node(&self, id: NodeId) -> Option<&NodeInfo> {
        self.code.by_id.get(&id).map(|&index| &self.code.info[index])
    }

    /// A node's place among [`Tree::nodes`].
    pub fn index_of(&self, id: NodeId) -> Option<usize> {
        self.code.by_id.get(&id).copied()
    }

    /// The first node with this name, or else the first of this type.
    pub fn find(&self, name: &str) -> Option<NodeId> {
        let named = self.nodes().iter().find(|node| node.name == name);
        named.or_else(|| self.nodes().iter().find(|node| node.kind == name)).map(|node| node.id)
    }

    /// Its nodes, as they are compared with those of another tree.
    #[cfg(feature = "inspector")]
    pub(crate) fn sketch(&self) -> &[Sketch] {
        &self.code.sketch
    }

    /// What its scripts read of other agents.
    pub(crate) fn fields(&self) -> &[Field] {
        &self.code.fields
    }

    /// Whether any of its nodes asks who is near.
    pub(crate) fn wants_index(&self) -> bool {
        self.code.wants_index
    }

    /// Whether any of its nodes asks for sockets or casts rays.
    pub(crate) fn wants_poses(&self) -> bool {
        self.code.wants_poses
    }

    /// What its compilation warned of.
    pub fn warnings(&self) -> &[Diagnostic] {
        &self.code.warnings
    }

    /// The state that it keeps for each agent outside the blackboard, rounded up.
    pub fn bytes_per_agent(&self) -> usize {
        self.code.planes.div_ceil(8)
    }

    /// One of its events in words, with the node's file and line, and a fault's place in its script.
    pub fn explain(&self, event: &Event) -> String {
        let node = self.node(event.node);
        let place = node
            .and_then(|node| node.location.as_ref())
            .map_or(String::new(), |at| format!("{at}: "));
        let with = |value: &Option<Value>| {
            value.as_ref().map_or(String::new(), |value| format!(" {value}"))
        };
        let what = match &event.kind {
            EventKind::Emit { event, value } => format!("{event}{}", with(value)),
            EventKind::Log { message, value } => format!("{message}{}", with(value)),
            EventKind::Effect(effect) => format!("{:?}", effect.0),
            EventKind::Fault(fault) => {
                let script = fault.place.and_then(|(script, span)| {
                    Some((self.code.scripts.get(script as usize)?, span))
                });
                match script
                    .filter(|((_, owner), _)| self.code.info[*owner as usize].id == event.node)
                {
                    Some(((program, _), span)) => {
                        CompileError::new(program.source(), span, fault.kind).to_string()
                    }
                    None => fault.kind.to_string(),
                }
            }
        };
        format!(
            "{place}{}, agent {:?}: {what}",
            node.map_or("a removed node", |node| &node.kind),
            event.agent
        )
    }
}
