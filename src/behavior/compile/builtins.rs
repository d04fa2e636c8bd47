//! The op of each built-in node, from its attributes.

use super::literal::{parse_bool, parse_constant, parse_item, parse_status, pointer};
use super::lowering::Lowering;
use crate::behavior::Status::{self, Failure, Running, Skipped, Success};
use crate::behavior::op::{
    Equality, Number, Op, Operand, Pace, Queue, Ranking, ScriptId, Sequence, Time,
};
use crate::blackboard::{Blackboard, Text, Type, Value, Variable};
use crate::expr::Usage;

const MILLISECOND: f64 = 1e6;
const SECOND: f64 = 1e9;

/// Stands for a script that is missing, in a tree that will therefore never run.
const NO_SCRIPT: ScriptId = ScriptId::MAX;

impl Lowering<'_> {
    pub(super) fn builtin_op(&mut self, id: &str) -> Op {
        let map = |success, failure, skipped| Op::Map { success, failure, skipped };
        let is_version_3 = self.node().marks().is_version_3;
        let equality = if is_version_3 { Equality::Textual } else { Equality::Loose };
        let repeat = |limit, counted| Op::Repeat { limit, counted, yields: !is_version_3 };
        match id {
            "SequenceStar" if is_version_3 => Op::Sequence(self.sequence(Success, Pace::Resuming)),
            "Sequence" => Op::Sequence(self.sequence(Success, Pace::Plain)),
            "Fallback" => Op::Sequence(self.sequence(Failure, Pace::Plain)),
            "AsyncSequence" => Op::Sequence(self.sequence(Success, Pace::Yielding)),
            "AsyncFallback" => Op::Sequence(self.sequence(Failure, Pace::Yielding)),
            "SequenceWithMemory" | "SequenceStar" => {
                Op::Sequence(self.sequence(Success, Pace::Persistent))
            }
            "ReactiveSequence" => Op::Reactive { go_on: Success },
            "ReactiveFallback" => Op::Reactive { go_on: Failure },
            "Parallel" => Op::Parallel {
                successes: self.threshold("success_count"),
                failures: self.threshold("failure_count"),
                recounts: is_version_3,
            },
            "ParallelAll" => Op::ParallelAll { failures: self.threshold("max_failures") },
            "IfThenElse" => Op::IfThenElse,
            "WhileDoElse" => Op::WhileDoElse,
            "TryCatch" => {
                let sequence = Sequence {
                    go_on: Success,
                    pace: Pace::Plain,
                    leading_conditions: 0,
                    watches: Vec::new(),
                };
                Op::TryCatch { sequence, on_halt: self.flag("catch_on_halt") }
            }
            "Switch2" | "Switch3" | "Switch4" | "Switch5" | "Switch6" => {
                let cases = ('1'..=id.chars().last().unwrap_or('1'))
                    .map(|case| self.operand(&format!("case_{case}")))
                    .collect();
                Op::Switch { variable: self.operand("variable"), cases, equality }
            }
            "RandomSelector" => self.ranked(Failure, "_weight"),
            "RandomSequence" => self.ranked(Success, "_weight"),
            "UtilitySelector" => self.ranked(Failure, "_score"),
            "RoundRobin" => Op::RoundRobin,
            "Inverter" => map(Failure, Success, Skipped),
            "ForceSuccess" => map(Success, Success, Skipped),
            "ForceFailure" => map(Failure, Failure, Skipped),
            "KeepRunningUntilFailure" => map(Running, Failure, Running),
            "SubTree" => {
                self.flag("_autoremap");
                self.subtree_ports();
                map(Success, Failure, Skipped)
            }
            "Repeat" => repeat(self.number("num_cycles", Type::I64), Success),
            "RetryUntilSuccessful" => repeat(self.number("num_attempts", Type::I64), Failure),
            "RepeatUntilSuccess" => repeat(Number::Constant(-1.0), Failure),
            "RunOnce" => Op::RunOnce { then_skip: self.flag("then_skip") },
            "Precondition" => Op::Precondition {
                condition: self.script("if", Usage::Condition),
                otherwise: self.status("else"),
            },
            "BlackboardCheckInt"
            | "BlackboardCheckDouble"
            | "BlackboardCheckString"
            | "BlackboardCheckBool" => Op::Check {
                sides: ["value_A", "value_B"].map(|port| self.operand(port)),
                equality,
                otherwise: self.status("return_on_mismatch"),
            },
            "Timeout" => Op::Timeout(self.time("msec", MILLISECOND)),
            "Delay" => Op::Delay(self.time("delay_msec", MILLISECOND)),
            "Cooldown" => Op::Cooldown(self.time("seconds", SECOND)),
            "Sleep" => Op::Wait { least: self.time("msec", MILLISECOND), most: None },
            "Wait" => Op::Wait {
                least: self.time("seconds", SECOND),
                most: self.text("max_seconds").map(|_| self.time("max_seconds", SECOND)),
            },
            "LoopInt" => self.each_item(Type::I64),
            "LoopBool" => self.each_item(Type::Bool),
            "LoopDouble" => self.each_item(Type::F64),
            "LoopString" => self.each_item(Type::Text),
            "WasEntryUpdated" => self.updated(Failure),
            "SkipUnlessUpdated" => self.updated(Skipped),
            "WaitValueUpdate" => self.updated(Running),
            "Chance" => Op::Chance(self.number("probability", Type::F64)),
            "Claim" => self.claim(),
            "AlwaysSuccess" => Op::Always(Success),
            "AlwaysFailure" => Op::Always(Failure),
            "Script" => Op::Script(self.script("code", Usage::Effect)),
            "ScriptCondition" => Op::Condition(self.script("code", Usage::Condition)),
            "SetBlackboard" => self
                .set_user_type()
                .unwrap_or_else(|| Op::Script(self.set_blackboard().unwrap_or(NO_SCRIPT))),
            "UnsetBlackboard" => {
                let variable = self.key("key").and_then(|name| self.optional_variable(&name));
                self.code.unsettable.extend(variable);
                Op::Unset(variable)
            }
            "Emit" => {
                let event = self.text("event").unwrap_or_default();
                Op::Emit {
                    event: self.bounded("event", event),
                    value: self.optional_script("value"),
                }
            }
            "Log" => {
                Op::Log { message: self.operand("message"), value: self.optional_script("value") }
            }
            _ => unreachable!("`{id}` is in the catalog, but has no op"),
        }
    }

    fn script(&mut self, port: &str, usage: Usage) -> ScriptId {
        self.text(port).map_or(NO_SCRIPT, |text| self.expression(port, text, usage))
    }

    fn optional_script(&mut self, port: &str) -> Option<ScriptId> {
        self.text(port).map(|text| self.expression(port, text, Usage::Value))
    }

    /// A port that takes one of a few words.
    fn word<T>(&mut self, port: &str, parse: fn(&str) -> Option<T>, words: &str) -> Option<T> {
        let text = self.text(port)?;
        parse(text).or_else(|| {
            self.error(format_args!("`{port}` takes {words}, not `{text}`"));
            None
        })
    }

    fn flag(&mut self, port: &str) -> bool {
        self.word(port, parse_bool, "true or false").unwrap_or(false)
    }

    fn status(&mut self, port: &str) -> Status {
        self.word(port, parse_status, "SUCCESS, FAILURE, RUNNING or SKIPPED").unwrap_or(Failure)
    }

    fn time(&mut self, port: &'static str, unit_nanoseconds: f64) -> Time {
        Time { amount: self.number(port, Type::F64), unit_nanoseconds }
    }

    fn threshold(&mut self, port: &'static str) -> Number {
        let (number, children) = (self.number(port, Type::I64), self.children().len());
        if let Number::Constant(count) = number
            && count > children.max(1) as f64
        {
            self.error(format_args!("`{port}` is {count}, but it has only {children} children"));
        }
        number
    }

    pub(super) fn children(&self) -> &[u32] {
        &self.expansion.sites[self.site].children
    }

    fn ranked(&mut self, go_on: Status, attribute: &'static str) -> Op {
        let (expansion, random) = (self.expansion, attribute == "_weight");
        let mut scores = Vec::new();
        for &child in &expansion.sites[self.site].children {
            let text = expansion.sites[child as usize]
                .node
                .attribute(attribute)
                .filter(|text| !text.trim().is_empty());
            if text.is_none() && !random {
                self.warn(format_args!(
                    "child {} has no `_score`, so it scores 0",
                    scores.len() + 1
                ));
            }
            scores.push(text.map_or(Number::Constant(f64::from(random)), |text| {
                self.number_from(attribute, text, Type::F64)
            }));
        }
        Op::Ranked(Ranking { go_on, scores, random, reactive: !random && self.flag("reactive") })
    }

    fn each_item(&mut self, item: Type) -> Op {
        let queue = match self.node().attribute("queue").and_then(|text| pointer(text, "queue")) {
            Some(name) => self
                .typed_variable(name, Type::Text, true)
                .map_or(Operand::Missing, Operand::Variable),
            None => self.operand("queue"),
        };
        match &queue {
            Operand::Constant(Value::Text(items)) => {
                if let Some(bad) =
                    items.split_terminator(';').find(|text| parse_item(text, item).is_none())
                {
                    self.error(format_args!("`{bad}` in `queue` is no {item}"));
                }
            }
            Operand::Variable(variable) if self.board.ty(*variable) == Type::Text => {}
            Operand::Missing => {}
            _ => self.error("`queue` takes a string, with `;` between its items"),
        }
        let value =
            self.variable_name("value").and_then(|name| self.typed_variable(&name, item, false));
        if let Some(ty) = value
            .map(|value| self.board.ty(value))
            .filter(|&ty| ty != item && !(ty.is_number() && item.is_number()))
        {
            self.error(format_args!("its items are of type {item}, but `value` is of type {ty}"));
        }
        let add = |board: &mut Blackboard, name: &str| {
            board.add(name, Text::default()).map(Variable::from)
        };
        let copy = matches!(queue, Operand::Variable(_)).then(|| self.state(Type::Text, &add));
        let queue = Queue { source: queue, copy: copy.flatten() };
        Op::Loop { item, queue, value, if_empty: self.status("if_empty") }
    }

    fn updated(&mut self, otherwise: Status) -> Op {
        let variable = self.variable_name("entry").and_then(|name| self.optional_variable(&name));
        self.code.tracked.extend(variable);
        Op::Updated { variable, otherwise }
    }

    fn claim(&mut self) -> Op {
        let per = self.script("per", Usage::Value);
        if let Some(ty) = self
            .code
            .scripts
            .get(per as usize)
            .map(|(program, _)| program.ty())
            .filter(|&ty| !ty.is_number() && ty != Type::Handle)
        {
            self.error(format_args!("`per` takes a handle or a number, not a {ty}"));
        }
        let claims = self.code.claims.len();
        let resource = self
            .text("resource")
            .map_or(claims, |name| *self.resources.entry(name.to_owned()).or_insert(claims));
        self.code.claims.resize_with(claims.max(resource + 1), Vec::new);
        self.code.claims[resource].push(self.site as u32);
        Op::Claim { limit: self.number("limit", Type::I64), per }
    }

    /// A variable's bare name. In braces, BehaviorTree.CPP 4 would look the name up as it runs.
    fn key(&mut self, port: &'static str) -> Option<String> {
        let text = self.text(port)?;
        let Some(name) = pointer(text, port).map(crate::expr::excerpt) else {
            return Some(text.trim().to_owned());
        };
        self.error(format_args!(
            "`{port}` cannot take the name of its variable from `{name}`; \
             to act on `{name}` itself, write {port}=\"{name}\""
        ));
        None
    }

    fn set_blackboard(&mut self) -> Option<ScriptId> {
        let (target, text) = (self.key("output_key"), self.node().attribute("value"));
        if text.is_none() {
            self.missing("value");
        }
        let (target, text) = (target?, text?);
        if let Some(source) = pointer(text, "value") {
            return Some(self.script_with(
                "value",
                "target := source",
                Usage::Effect,
                &[("target", &target), ("source", source)],
                None,
            ));
        }
        let variable = self.typed_variable(&target, Type::Text, true)?;
        let ty = self.board.ty(variable);
        let constant = parse_constant(text, ty, self.constants);
        if constant.is_none() {
            self.wrong_constant(
                text,
                format_args!(
                    "`{target}` is of type {ty}, which `{}` is not",
                    crate::expr::excerpt(text)
                ),
            );
        }
        Some(self.script_with(
            "value",
            "target := constant",
            Usage::Effect,
            &[("target", &target)],
            Some(constant?),
        ))
    }
}
