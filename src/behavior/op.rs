//! What each node of a compiled tree does, and the state that it keeps.

use super::{NodeKind, Status};
use crate::blackboard::{Text, Type, Value, Variable};

/// An index into [`Code::scripts`](super::tree::Code).
pub(super) type ScriptId = u32;

#[derive(Clone, Copy, Debug)]
pub(super) enum Number {
    Constant(f64),
    Script(ScriptId),
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Time {
    pub amount: Number,
    pub unit_nanoseconds: f64,
}

#[derive(Clone, Debug)]
pub(super) enum Operand {
    Constant(Value),
    Variable(Variable),
    /// A variable that nothing declares or writes.
    Missing,
}

/// Where a sequence or selector goes on, and when.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Pace {
    /// From its running child, as far as it gets.
    Plain,
    /// The same, but it waits for the next tick after a child that began and passed in this one.
    Yielding,
    /// As `Yielding`, and it also keeps its place through a failure or a halt.
    Persistent,
    /// As `Plain`, but it keeps its place through a failure: `SequenceStar` of version 3.
    Resuming,
}

impl Pace {
    #[inline]
    pub fn yields(self) -> bool {
        matches!(self, Self::Yielding | Self::Persistent)
    }

    /// Whether the next run starts at the child that stopped this one.
    #[inline]
    pub fn keeps_place(self) -> bool {
        matches!(self, Self::Persistent | Self::Resuming)
    }
}

/// When two values count as equal.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Equality {
    /// As they are, or as numbers, or by the constants that they spell.
    Loose,
    /// As in version 3, where `1` is not `1.0`.
    Textual,
}

#[derive(Clone, Debug)]
pub(super) struct Sequence {
    /// The status that sends it on to the next child: success, or failure for a selector.
    pub go_on: Status,
    pub pace: Pace,
    /// For a `lower` abort, how many conditions its children start with; else 0.
    pub leading_conditions: usize,
    /// What it checks again while a later child runs, by the position of the child.
    pub watches: Vec<(usize, Watch)>,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Watch {
    /// The child, which is a condition.
    Condition,
    /// The `lower` aborts in the child.
    Lower,
}

/// How a node that ranks its children scores them.
#[derive(Clone, Debug)]
pub(super) struct Ranking {
    pub go_on: Status,
    /// One for each child.
    pub scores: Vec<Number>,
    /// The scores are weights for a random order.
    pub random: bool,
    /// It ranks again on every tick.
    pub reactive: bool,
}

/// Where a loop's items come from.
#[derive(Clone, Debug)]
pub(super) struct Queue {
    pub source: Operand,
    /// Holds a variable's text for the length of a run, which a write to it must not disturb.
    pub copy: Option<Variable>,
}

#[derive(Clone, Debug)]
pub(super) enum Op {
    Always(Status),
    Script(ScriptId),
    Condition(ScriptId),
    Unset(Option<Variable>),
    /// Between variables of one type of the user's.
    Copy {
        source: Variable,
        target: Variable,
    },
    /// A constant of a type of the user's.
    Store {
        bytes: Box<[u8]>,
        target: Variable,
    },
    Wait {
        least: Time,
        most: Option<Time>,
    },
    Emit {
        event: Text,
        value: Option<ScriptId>,
    },
    Log {
        message: Operand,
        value: Option<ScriptId>,
    },
    /// `index` is among the tree's user nodes.
    User {
        index: u32,
        kind: NodeKind,
    },
    Sequence(Sequence),
    Reactive {
        go_on: Status,
    },
    TryCatch {
        sequence: Sequence,
        on_halt: bool,
    },
    Parallel {
        successes: Number,
        failures: Number,
        /// As in version 3, a child that has finished counts only once its turn in a tick has come.
        recounts: bool,
    },
    ParallelAll {
        failures: Number,
    },
    IfThenElse,
    WhileDoElse,
    Switch {
        variable: Operand,
        cases: Vec<Operand>,
        equality: Equality,
    },
    Ranked(Ranking),
    RoundRobin,
    /// What it answers when its child succeeds, fails or is skipped.
    Map {
        success: Status,
        failure: Status,
        skipped: Status,
    },
    /// Counts the child's `counted` answers, and gives that answer at the limit.
    Repeat {
        limit: Number,
        counted: Status,
        /// Whether it waits for the next tick after a child that began and ended in this one.
        yields: bool,
    },
    RunOnce {
        then_skip: bool,
    },
    Precondition {
        condition: ScriptId,
        otherwise: Status,
    },
    Check {
        sides: [Operand; 2],
        equality: Equality,
        otherwise: Status,
    },
    Timeout(Time),
    Delay(Time),
    Cooldown(Time),
    Loop {
        item: Type,
        queue: Queue,
        value: Option<Variable>,
        if_empty: Status,
    },
    Updated {
        variable: Option<Variable>,
        otherwise: Status,
    },
    Chance(Number),
    Claim {
        limit: Number,
        per: ScriptId,
    },
}

/// The scripts of a node's pre- and post-conditions.
#[derive(Clone, Debug, Default)]
pub(super) struct Guards {
    /// Each answers in the node's place when it is true: `_failureIf`, `_successIf`, `_skipIf`.
    pub answers: Vec<(ScriptId, Status)>,
    pub only_while: Option<ScriptId>,
    pub on_success: Option<ScriptId>,
    pub on_failure: Option<ScriptId>,
    pub post: Option<ScriptId>,
    pub on_halted: Option<ScriptId>,
    /// Only in the copy of the code that a probed tick walks.
    pub probed: bool,
}

/// The planes that a sequence has before one for each child, which marks whose place that is.
pub(super) mod sequence_planes {
    /// Some child is marked.
    pub const PLACED: usize = 0;
    /// Some child of this run was not skipped.
    pub const ACTED: usize = 1;
    /// A leading condition ended its latest run; or, for a `TryCatch`, it is catching.
    pub const STOPPED: usize = 2;
    pub const MARKS: usize = 3;
}

pub(super) mod claim_state {
    pub const ASKING: usize = 0;
    pub const HOLDING: usize = 1;
    pub const REFUSED: usize = 2;
    /// It has asked and not had its turn, and has a place in the line.
    pub const QUEUED: usize = 3;
    pub const KEY_CELL: usize = 0;
    pub const LIMIT_CELL: usize = 1;
    /// In simulated nanoseconds: when it first asked, when it last came, and until when its turn waits.
    pub const SINCE_CELL: usize = 2;
    pub const LAST_CELL: usize = 3;
    pub const UNTIL_CELL: usize = 4;
    /// One that stays away for longer loses its place in the line.
    pub const LONGEST_ABSENCE: u64 = 5_000_000_000;
}

/// A `Parallel`'s cell 0 holds three counts, each this wide: of successes, of failures, and of
/// this tick's skips.
pub(super) const COUNT_BITS: usize = 21;

/// The plane of a `Delay` or `Cooldown` whose deadline is still ahead.
pub(super) const WAITING: usize = 0;

/// A user node's plane of the agents that it was ticked for in their latest tick.
pub(super) const RAN: usize = 0;
