//! What each node's planes and cells mean, under the names that snapshots give them.

use super::Status;
use super::group::{CELL_PLANES, STATUS_PLANES};
use super::op::sequence_planes::{ACTED, MARKS, STOPPED};
use super::op::{COUNT_BITS, Number, Op, Pace, RAN, WAITING, claim_state};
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
    /// Whether it is what the node's parent keeps about it.
    pub is_parents: bool,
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
                is_parents: false,
            });
            SavedNode { label: format!("{} {}", step.index, info.kind), items: items.collect() }
        };
        let nodes = code.steps.iter().zip(&code.info).map(node).collect();
        let mut layout = Self { nodes, locals: Locals::default() };
        for step in &code.steps {
            let state = NodeState::of(&step.op, step.children.len(), step.planes.start as usize);
            layout.nodes[step.index as usize].items.extend(state.items);
            for (position, item) in state.of_children {
                let child = code.child(step, position).expect("it is one of them").index;
                layout.nodes[child as usize].items.push(Item { is_parents: true, ..item });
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

/// All that an op keeps for each agent, besides its status. The code that ticks it says what that means.
#[derive(Default)]
pub(super) struct NodeState {
    /// The first of its status planes, among a group's.
    first: usize,
    /// Of one bit for each agent.
    pub planes: usize,
    /// Of 64 bits.
    pub cells: usize,
    pub survives_halt: bool,
    /// Whether its first cell is a deadline, in simulated nanoseconds.
    pub is_timed: bool,
    /// What is saved. What a node reads again on every tick, such as its thresholds, is not.
    items: Vec<Item>,
    /// What is saved with a child, by its position.
    of_children: Vec<(usize, Item)>,
}

impl NodeState {
    /// There is no arm for "all others", so an op that is not described does not compile.
    pub fn of(op: &Op, children: usize, first: usize) -> Self {
        let room = |planes, cells| Self { first, planes, cells, ..Self::default() };
        let varies = |number: &Number| usize::from(matches!(number, Number::Script(_)));
        let count = |it: &Self, name, shift| {
            it.while_running(it.cell(name, 0, Form::Whole { shift, most: children as u64 }))
        };
        let finished = |it: &Self, at| vec![it.while_running(it.flag("finished", at))];
        match op {
            Op::Sequence(sequence) => Self {
                survives_halt: sequence.pace == Pace::Persistent,
                ..room(MARKS + children, 0)
            }
            .saving(|it| {
                vec![it.while_running(it.flag("acted", ACTED)), it.flag("stopped", STOPPED)]
            })
            .of_each(0..children, |it, at| vec![it.flag(CURRENT, MARKS + at)]),
            Op::TryCatch { .. } => room(MARKS + children, 0)
                .saving(|it| {
                    vec![it.while_running(it.flag("acted", ACTED)), it.flag("catching", STOPPED)]
                })
                .of_each(0..children.saturating_sub(1), |it, at| {
                    vec![it.flag(CURRENT, MARKS + at)]
                }),
            Op::Parallel { successes, failures, .. } => {
                room(children, 1 + 2 * varies(successes).max(varies(failures)))
                    .saving(|it| vec![count(it, "successes", 0), count(it, "failures", COUNT_BITS)])
                    .of_each(0..children, finished)
            }
            Op::ParallelAll { failures } => room(children, 1 + varies(failures))
                .saving(|it| vec![count(it, "failures", 0)])
                .of_each(0..children, finished),
            Op::IfThenElse => {
                room(2, 0).of_each(1..children, |it, at| vec![it.flag(CURRENT, at - 1)])
            }
            Op::Switch { .. } => room(children, 0),
            Op::RoundRobin => room(children, 0)
                .lasting()
                .of_each(0..children, |it, at| vec![it.flag(CURRENT, at)]),
            Op::Ranked(ranking) if ranking.reactive => room(children + 1, children),
            Op::Ranked(_) => room(children + 1, children)
                .saving(|it| vec![it.while_running(it.flag("acted", children))])
                .of_each(0..children, |it, at| {
                    let items = [it.flag(CURRENT, at), it.cell("rank", at, Form::Real)];
                    items.map(|item| it.while_running(item)).into()
                }),
            Op::RunOnce { .. } => room(2, 0)
                .lasting()
                .saving(|it| vec![it.flag("has succeeded", 0), it.flag("has failed", 1)]),
            Op::Repeat { limit: Number::Constant(-1.0), .. } => room(0, 0),
            Op::Repeat { limit, .. } => {
                room(0, 1 + varies(limit)).saving(|it| vec![it.whole("count", 0, i64::MAX as u64)])
            }
            Op::User { .. } => room(1, 0).lasting().saving(|it| vec![it.flag("ticked", RAN)]),
            Op::Updated { .. } => {
                room(0, 1).lasting().saving(|it| vec![it.whole("seen", 0, u32::MAX.into())])
            }
            Op::Wait { .. } | Op::Timeout(_) => Self { is_timed: true, ..room(0, 1) }
                .saving(|it| vec![it.while_running(it.whole("deadline", 0, u64::MAX))]),
            Op::Delay(_) | Op::Cooldown(_) => {
                Self { is_timed: true, survives_halt: matches!(op, Op::Cooldown(_)), ..room(1, 1) }
                    .saving(|it| {
                        let waiting = it.flag("waiting", WAITING);
                        let live = vec![waiting.plane];
                        vec![waiting, Item { live, ..it.whole("deadline", 0, u64::MAX) }]
                    })
            }
            Op::Loop { queue, .. } => room(0, 1).saving(|it| {
                let copy = queue.copy.map(|copy| it.cell("queue", 0, Form::Text(copy)));
                [it.whole("offset", 0, Text::MAX_BYTES as u64 + 1)]
                    .into_iter()
                    .chain(copy)
                    .collect()
            }),
            Op::Claim { .. } => room(4, 5).saving(Self::claim_items),
            Op::Always(_)
            | Op::Script(_)
            | Op::Condition(_)
            | Op::Unset(_)
            | Op::Copy { .. }
            | Op::Store { .. }
            | Op::Emit { .. }
            | Op::Log { .. }
            | Op::Reactive { .. }
            | Op::WhileDoElse
            | Op::Map { .. }
            | Op::Precondition { .. }
            | Op::Check { .. }
            | Op::Chance(_) => room(0, 0),
        }
    }

    /// Nobody is asking between ticks.
    fn claim_items(&self) -> Vec<Item> {
        use claim_state::*;
        let (refused, queued) = (self.flag("refused", REFUSED), self.flag("queued", QUEUED));
        // One that has missed its refusal is still running, and asks again with what it read.
        let (known, in_line) = ([self.first, refused.plane, queued.plane], [queued.plane]);
        let cell = |name, cell, live: &[usize]| Item {
            live: live.into(),
            ..self.whole(name, cell, u64::MAX)
        };
        vec![
            self.while_running(self.flag("holding", HOLDING)),
            refused,
            queued,
            cell("key", KEY_CELL, &known),
            cell("limit", LIMIT_CELL, &known),
            cell("since", SINCE_CELL, &in_line),
            cell("last", LAST_CELL, &in_line),
            cell("until", UNTIL_CELL, &in_line),
        ]
    }

    fn lasting(self) -> Self {
        Self { survives_halt: true, ..self }
    }

    fn saving(self, items: impl FnOnce(&Self) -> Vec<Item>) -> Self {
        Self { items: items(&self), ..self }
    }

    fn of_each(
        self,
        children: std::ops::Range<usize>,
        items: impl Fn(&Self, usize) -> Vec<Item>,
    ) -> Self {
        let each = children.flat_map(|at| items(&self, at).into_iter().map(move |item| (at, item)));
        Self { of_children: each.collect(), ..self }
    }

    fn flag(&self, name: &'static str, plane: usize) -> Item {
        let plane = self.first + STATUS_PLANES + plane;
        Item { name, plane, form: Form::Flag, live: ALWAYS, is_parents: false }
    }

    fn cell(&self, name: &'static str, cell: usize, form: Form) -> Item {
        Item { form, ..self.flag(name, self.planes + cell * CELL_PLANES) }
    }

    fn whole(&self, name: &'static str, cell: usize, most: u64) -> Item {
        self.cell(name, cell, Form::Whole { shift: 0, most })
    }

    fn while_running(&self, item: Item) -> Item {
        Item { live: vec![self.first], ..item }
    }
}
