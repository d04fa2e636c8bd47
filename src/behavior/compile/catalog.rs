//! The built-in nodes. Each entry has a node's name, children and ports, and makes its op.

use super::lowering::Lowering;
use crate::behavior::NodeKind::{Action, Composite, Condition, Decorator, SubTree};
use crate::behavior::Status::{Failure, Running, Skipped, Success};
use crate::behavior::op::{Number, Op, Pace};
use crate::behavior::{Direction, NodeKind, NodeModel, PortModel, Status};
use crate::blackboard::Type;
use crate::expr::Usage;

const MILLISECOND: f64 = 1e6;
const SECOND: f64 = 1e9;

const LOOP: &[&str] = &["queue:string", "if_empty:status=SUCCESS", "value:any="];
const CHECK: &[&str] = &["value_A:any", "value_B:any", "return_on_mismatch:status=FAILURE"];

const CATALOG: &[Builtin] = &[
    node("Sequence", Composite, &[], |it| Op::Sequence(it.sequence(Success, Pace::Plain))),
    node("Fallback", Composite, &[], |it| Op::Sequence(it.sequence(Failure, Pace::Plain))),
    node("AsyncSequence", Composite, &[], |it| Op::Sequence(it.sequence(Success, Pace::Yielding))),
    node("AsyncFallback", Composite, &[], |it| Op::Sequence(it.sequence(Failure, Pace::Yielding))),
    node("SequenceWithMemory", Composite, &[], |it| {
        Op::Sequence(it.sequence(Success, Pace::Persistent))
    }),
    node("SequenceStar", Composite, &[], |it| {
        let pace = if it.is_version_3() { Pace::Resuming } else { Pace::Persistent };
        Op::Sequence(it.sequence(Success, pace))
    }),
    node("ReactiveSequence", Composite, &[], |_| Op::Reactive { go_on: Success }),
    node("ReactiveFallback", Composite, &[], |_| Op::Reactive { go_on: Failure }),
    node("Parallel", Composite, &["success_count:i64=-1", "failure_count:i64=1"], |it| {
        Op::Parallel {
            successes: it.threshold("success_count"),
            failures: it.threshold("failure_count"),
            recounts: it.is_version_3(),
        }
    }),
    node("ParallelAll", Composite, &["max_failures:i64=1"], |it| Op::ParallelAll {
        failures: it.threshold("max_failures"),
    }),
    node("IfThenElse", Composite, &[], |_| Op::IfThenElse).with_children(2, 3),
    node("WhileDoElse", Composite, &[], |_| Op::WhileDoElse).with_children(2, 3),
    node("TryCatch", Composite, &["catch_on_halt:bool=false"], |it| it.try_catch())
        .with_children(2, usize::MAX),
    switch::<2>("Switch2"),
    switch::<3>("Switch3"),
    switch::<4>("Switch4"),
    switch::<5>("Switch5"),
    switch::<6>("Switch6"),
    node("Inverter", Decorator, &[], |_| map(Failure, Success, Skipped)),
    node("ForceSuccess", Decorator, &[], |_| map(Success, Success, Skipped)),
    node("ForceFailure", Decorator, &[], |_| map(Failure, Failure, Skipped)),
    node("KeepRunningUntilFailure", Decorator, &[], |_| map(Running, Failure, Running)),
    node("Repeat", Decorator, &["num_cycles:i64"], |it| {
        let limit = it.number("num_cycles", Type::I64);
        it.repeat(limit, Success)
    }),
    node("RetryUntilSuccessful", Decorator, &["num_attempts:i64"], |it| {
        let limit = it.number("num_attempts", Type::I64);
        it.repeat(limit, Failure)
    }),
    node("RunOnce", Decorator, &["then_skip:bool=true"], |it| Op::RunOnce {
        then_skip: it.flag("then_skip"),
    }),
    node("Precondition", Decorator, &["if:script", "else:status=FAILURE"], |it| Op::Precondition {
        condition: it.script("if", Usage::Condition),
        otherwise: it.status("else"),
    }),
    node("Timeout", Decorator, &["msec:f64"], |it| Op::Timeout(it.time("msec", MILLISECOND))),
    node("Delay", Decorator, &["delay_msec:f64"], |it| {
        Op::Delay(it.time("delay_msec", MILLISECOND))
    }),
    node("LoopInt", Decorator, LOOP, |it| it.each_item(Type::I64)),
    node("LoopBool", Decorator, LOOP, |it| it.each_item(Type::Bool)),
    node("LoopDouble", Decorator, LOOP, |it| it.each_item(Type::F64)),
    node("LoopString", Decorator, LOOP, |it| it.each_item(Type::Text)),
    node("SkipUnlessUpdated", Decorator, &["entry:variable"], |it| it.updated(Skipped)),
    node("WaitValueUpdate", Decorator, &["entry:variable"], |it| it.updated(Running)),
    node("SubTree", SubTree, &["ID:string", "_autoremap:bool=false"], |it| {
        it.flag("_autoremap");
        it.subtree_ports();
        map(Success, Failure, Skipped)
    }),
    node("AlwaysSuccess", Action, &[], |_| Op::Always(Success)),
    node("AlwaysFailure", Action, &[], |_| Op::Always(Failure)),
    node("Script", Action, &["code:script"], |it| Op::Script(it.script("code", Usage::Effect))),
    node("ScriptCondition", Condition, &["code:script"], |it| {
        Op::Condition(it.script("code", Usage::Condition))
    }),
    node("SetBlackboard", Action, &["value:any", "output_key:variable"], |it| it.set_blackboard()),
    node("UnsetBlackboard", Action, &["key:variable"], |it| it.unset_blackboard()),
    node("Sleep", Action, &["msec:f64"], |it| Op::Wait {
        least: it.time("msec", MILLISECOND),
        most: None,
    }),
    node("WasEntryUpdated", Action, &["entry:variable"], |it| it.updated(Failure)),
    node("BlackboardCheckInt", Decorator, CHECK, |it| it.check()).replaceable(),
    node("BlackboardCheckDouble", Decorator, CHECK, |it| it.check()).replaceable(),
    node("BlackboardCheckString", Decorator, CHECK, |it| it.check()).replaceable(),
    node("BlackboardCheckBool", Decorator, CHECK, |it| it.check()).replaceable(),
    node("RandomSelector", Composite, &[], |it| it.ranked(Failure, "_weight")).replaceable(),
    node("RandomSequence", Composite, &[], |it| it.ranked(Success, "_weight")).replaceable(),
    node("UtilitySelector", Composite, &["reactive:bool=false"], |it| it.ranked(Failure, "_score"))
        .replaceable(),
    node("RoundRobin", Composite, &[], |_| Op::RoundRobin).replaceable(),
    node("Cooldown", Decorator, &["seconds:f64"], |it| Op::Cooldown(it.time("seconds", SECOND)))
        .replaceable(),
    node("Chance", Decorator, &["probability:f64"], |it| {
        Op::Chance(it.number("probability", Type::F64))
    })
    .with_children(0, 1)
    .replaceable(),
    node("RepeatUntilSuccess", Decorator, &[], |it| it.repeat(Number::Constant(-1.0), Failure))
        .replaceable(),
    node("Claim", Decorator, &["limit:i64=1", "per:script=0", "resource:string="], |it| it.claim())
        .replaceable(),
    node("Wait", Action, &["seconds:f64", "max_seconds:f64="], |it| Op::Wait {
        least: it.time("seconds", SECOND),
        most: it.text("max_seconds").map(|_| it.time("max_seconds", SECOND)),
    })
    .replaceable(),
    node("Emit", Action, &["event:string", "value:script="], |it| {
        let event = it.text("event").unwrap_or_default();
        Op::Emit { event: it.bounded("event", event), value: it.optional_script("value") }
    })
    .replaceable(),
    node("Log", Action, &["message:any", "value:script="], |it| Op::Log {
        message: it.operand("message"),
        value: it.optional_script("value"),
    })
    .replaceable(),
];

/// Makes the op of the node that is being lowered, from its attributes.
type Lower = fn(&mut Lowering<'_>) -> Op;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Builtin {
    pub id: &'static str,
    pub kind: NodeKind,
    /// The fewest and the most.
    pub children: (usize, usize),
    /// Each is `name:type`, then `=default` if it has one.
    ports: &'static [&'static str],
    /// Not one of BehaviorTree.CPP 4's, so a node of the host's may take its name.
    pub replaceable: bool,
    pub(super) lower: Lower,
}

const fn node(
    id: &'static str,
    kind: NodeKind,
    ports: &'static [&'static str],
    lower: Lower,
) -> Builtin {
    let children = match kind {
        Decorator => (1, 1),
        Composite => (1, usize::MAX),
        _ => (0, 0),
    };
    Builtin { id, kind, children, ports, replaceable: false, lower }
}

const fn switch<const CASES: usize>(id: &'static str) -> Builtin {
    const PORTS: &[&str] = &[
        "variable:any",
        "case_1:any",
        "case_2:any",
        "case_3:any",
        "case_4:any",
        "case_5:any",
        "case_6:any",
    ];
    node(id, Composite, PORTS.split_at(CASES + 1).0, |it| it.switch(CASES))
        .with_children(CASES + 1, CASES + 1)
}

fn map(success: Status, failure: Status, skipped: Status) -> Op {
    Op::Map { success, failure, skipped }
}

impl Builtin {
    pub const ALL: &[Self] = CATALOG;

    const fn with_children(self, fewest: usize, most: usize) -> Self {
        Self { children: (fewest, most), ..self }
    }

    const fn replaceable(self) -> Self {
        Self { replaceable: true, ..self }
    }

    pub fn find(id: &str) -> Option<&'static Self> {
        Self::ALL.iter().find(|builtin| builtin.id == id)
    }

    /// Each port's name, type and default.
    pub fn ports(
        &self,
    ) -> impl Iterator<Item = (&'static str, &'static str, Option<&'static str>)> + use<> {
        self.ports.iter().map(|port| {
            let (name, rest) = port.split_once(':').unwrap_or((port, ""));
            rest.split_once('=')
                .map_or((name, rest, None), |(ty, default)| (name, ty, Some(default)))
        })
    }

    pub fn model(&self) -> NodeModel {
        let ports = self.ports().map(|(name, ty, default)| {
            let written = name == "output_key" || name == "value" && self.id.starts_with("Loop");
            let port =
                PortModel::new(name, if written { Direction::Output } else { Direction::Input });
            PortModel { ty: ty.to_owned(), default: default.map(str::to_owned), ..port }
        });
        NodeModel { ports: ports.collect(), ..NodeModel::new(self.id, self.kind) }
    }
}
