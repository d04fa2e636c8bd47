//! What each node's planes and cells mean, under the names that snapshots give them.

use super::Status;
use super::group::{CELL_PLANES, STATUS_PLANES};
use super::op::sequence_planes::{ACTED, MARKS, STOPPED};
use super::op::{COUNT_BITS, Op, RAN, WAITING, claim_state};
use super::tree::{Code, Step};
use crate::blackboard::{Locals, Text, Variable};

pub(super) const RUNNING: &str = "running";
/// A child's flag for the agents whose place in its parent it is.
pub(super) const CURRENT: &str = "current";

/// Of each of these lists, an agent has at most one flag at a node.
pub(super) const ALTERNATIVES: [&[&str]; 3] = [
    &[RUNNING, "succeeded", "failed", "skipped"],
    &["has succeeded", "has failed"],
    &["holding", "refused"],
];

#[derive(Clone, Debug, Default)]
pub(super) struct Layout {
    /// Depth first.
    pub nodes: Vec<SavedNode>,
    pub locals: Locals,
}

#[derive(Clone, Debug)]
pub(super) struct SavedNode {
    /// Its position and its type.
    pub label: String,
    /// Each comes after the flags that it is `live` with.
    pub items: Vec<Item>,
}

/// One field of a node's section.
#[derive(Clone, Debug)]
pub(super) struct Item {
    pub name: &'static str,
    /// Its first among a group's planes.
    pub plane: usize,
    pub form: Form,
    /// It means something only for the agents in one of these planes; with none, for all.
    pub live: Vec<usize>,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Form {
    Status(Status),
    Flag,
    /// The bits of a cell from `shift` on, as many as `most` has.
    Whole {
        shift: usize,
        most: u64,
    },
    Real,
    /// A variable's text, which means something while the cell is not 0.
    Text(Variable),
}

const ALWAYS: Vec<usize> = Vec::new();

impl Layout {
    pub fn new(code: &Code) -> Self {
        let node = |(step, info): (&Step, &super::NodeInfo)| {
            let statuses = [Status::Running, Status::Success, Status::Failure, Status::Skipped];
            let items = ALTERNATIVES[0].iter().zip(statuses).map(|(&name, status)| Item {
                name,
                plane: step.planes.start as usize,
                form: Form::Status(status),
                live: ALWAYS,
            });
            SavedNode { label: format!("{} {}", step.index, info.kind), items: items.collect() }
        };
        let nodes = code.steps.iter().zip(&code.info).map(node).collect();
        let mut layout = Self { nodes, locals: Locals::default() };
        for step in &code.steps {
            layout.nodes[step.index as usize].items.extend(own_items(step));
            for (position, child) in code.children(step).enumerate() {
                layout.nodes[child.index as usize].items.extend(child_items(step, position));
            }
        }
        layout.locals.converted.extend(&code.typed_ports);
        for ((node, name), &variable) in &code.locals {
            layout.locals.all.insert(variable);
            let name = match code.steps[*node as usize].op {
                // It is the item `queue`.
                Op::Loop { .. } => continue,
                // The rest is the name of a Rust type.
                Op::User { .. } => name.split(':').next().unwrap_or(name),
                _ => name,
            };
            let label = &layout.nodes[*node as usize].label;
            layout.locals.named.insert(format!("{label}/{name}"), variable);
        }
        layout
    }
}

impl Step {
    fn flag(&self, name: &'static str, plane: usize) -> Item {
        let plane = self.planes.start as usize + STATUS_PLANES + plane;
        Item { name, plane, form: Form::Flag, live: ALWAYS }
    }

    fn cell(&self, name: &'static str, cell: usize, form: Form) -> Item {
        Item { name, plane: self.planes.end as usize + cell * CELL_PLANES, form, live: ALWAYS }
    }

    fn whole(&self, name: &'static str, cell: usize, most: u64) -> Item {
        self.cell(name, cell, Form::Whole { shift: 0, most })
    }

    fn while_running(&self, item: Item) -> Item {
        Item { live: vec![self.planes.start as usize], ..item }
    }
}

/// What a node reads again on every tick, such as its thresholds or a switch's choice, is no state.
fn own_items(step: &Step) -> Vec<Item> {
    let (children, deadline) = (step.children.len(), step.whole("deadline", 0, u64::MAX));
    let acted = |plane| step.while_running(step.flag("acted", plane));
    let count = |name, shift| {
        step.while_running(step.cell(name, 0, Form::Whole { shift, most: children as u64 }))
    };
    match &step.op {
        Op::Sequence(_) => vec![acted(ACTED), step.flag("stopped", STOPPED)],
        Op::TryCatch { .. } => vec![acted(ACTED), step.flag("catching", STOPPED)],
        Op::Ranked(ranking) if !ranking.reactive => vec![acted(children)],
        Op::Parallel { .. } => vec![count("successes", 0), count("failures", COUNT_BITS)],
        Op::ParallelAll { .. } => vec![count("failures", 0)],
        Op::RunOnce { .. } => vec![step.flag("has succeeded", 0), step.flag("has failed", 1)],
        Op::Repeat { .. } if step.cells > 0 => vec![step.whole("count", 0, i64::MAX as u64)],
        Op::User { .. } => vec![step.flag("ticked", RAN)],
        Op::Updated { .. } => vec![step.whole("seen", 0, u32::MAX.into())],
        Op::Wait { .. } | Op::Timeout(_) => vec![step.while_running(deadline)],
        Op::Delay(_) | Op::Cooldown(_) => {
            let waiting = step.flag("waiting", WAITING);
            let live = vec![waiting.plane];
            vec![waiting, Item { live, ..deadline }]
        }
        Op::Loop { queue, .. } => {
            let copy = queue.copy.map(|copy| step.cell("queue", 0, Form::Text(copy)));
            [step.whole("offset", 0, Text::MAX_BYTES as u64 + 1)].into_iter().chain(copy).collect()
        }
        Op::Claim { .. } => {
            // Nobody is asking between ticks.
            use claim_state::{HOLDING, KEY_CELL, LIMIT_CELL, REFUSED};
            let refused = step.flag("refused", REFUSED);
            // One that has missed its refusal is still running, and asks again with what it read.
            let live = vec![step.planes.start as usize, refused.plane];
            vec![
                step.while_running(step.flag("holding", HOLDING)),
                refused,
                Item { live: live.clone(), ..step.whole("key", KEY_CELL, u64::MAX) },
                Item { live, ..step.whole("limit", LIMIT_CELL, u64::MAX) },
            ]
        }
        _ => Vec::new(),
    }
}

/// What a node keeps about one of its children.
fn child_items(step: &Step, position: usize) -> Vec<Item> {
    let current = |plane| step.flag(CURRENT, plane);
    match &step.op {
        Op::Sequence(_) => vec![current(MARKS + position)],
        Op::TryCatch { .. } if position + 1 < step.children.len() => {
            vec![current(MARKS + position)]
        }
        Op::IfThenElse if position > 0 => vec![current(position - 1)],
        Op::RoundRobin => vec![current(position)],
        Op::Parallel { .. } | Op::ParallelAll { .. } => {
            vec![step.while_running(step.flag("finished", position))]
        }
        Op::Ranked(ranking) if !ranking.reactive => {
            let items = [current(position), step.cell("rank", position, Form::Real)];
            items.map(|item| step.while_running(item)).into()
        }
        _ => Vec::new(),
    }
}
