//! Reading the attributes of built-in nodes, for the entries of the [catalog](super::catalog).

use super::literal::{parse_bool, parse_constant, parse_item, parse_status, pointer};
use super::lowering::Lowering;
use crate::StateHasher;
use crate::behavior::Status::{self, Failure, Success};
use crate::behavior::op::{
    Equality, Number, Op, Operand, Pace, Queue, Ranking, ScriptId, Sequence, Time,
};
use crate::blackboard::{Blackboard, Text, Type, Value, Variable};
use crate::expr::Usage;

/// Stands for a script that is missing, in a tree that will therefore never run.
const NO_SCRIPT: ScriptId = ScriptId::MAX;

impl Lowering<'_> {
    pub(super) fn is_version_3(&self) -> bool {
        self.node().marks().is_version_3
    }

    fn equality(&self) -> Equality {
        if self.is_version_3() { Equality::Textual } else { Equality::Loose }
    }

    pub(super) fn repeat(&self, limit: Number, counted: Status) -> Op {
        Op::Repeat { limit, counted, yields: !self.is_version_3() }
    }

    pub(super) fn try_catch(&mut self) -> Op {
        let sequence = Sequence {
            go_on: Success,
            pace: Pace::Plain,
            leading_conditions: 0,
            watches: Vec::new(),
        };
        Op::TryCatch { sequence, on_halt: self.flag("catch_on_halt") }
    }

    pub(super) fn switch(&mut self, cases: usize) -> Op {
        let cases = (1..=cases).map(|case| self.operand(&format!("case_{case}"))).collect();
        Op::Switch { variable: self.operand("variable"), cases, equality: self.equality() }
    }

    pub(super) fn check(&mut self) -> Op {
        Op::Check {
            sides: ["value_A", "value_B"].map(|port| self.operand(port)),
            equality: self.equality(),
            otherwise: self.status("return_on_mismatch"),
        }
    }

    pub(super) fn set_blackboard(&mut self) -> Op {
        self.set_user_type().unwrap_or_else(|| Op::Script(self.assignment().unwrap_or(NO_SCRIPT)))
    }

    pub(super) fn unset_blackboard(&mut self) -> Op {
        let variable = self.key("key").and_then(|name| self.optional_variable(&name));
        self.code.unsettable.extend(variable);
        Op::Unset(variable)
    }

    pub(super) fn script(&mut self, port: &str, usage: Usage) -> ScriptId {
        self.text(port).map_or(NO_SCRIPT, |text| self.expression(port, text, usage))
    }

    pub(super) fn optional_script(&mut self, port: &str) -> Option<ScriptId> {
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

    pub(super) fn flag(&mut self, port: &str) -> bool {
        self.word(port, parse_bool, "true or false").unwrap_or(false)
    }

    pub(super) fn status(&mut self, port: &str) -> Status {
        self.word(port, parse_status, "SUCCESS, FAILURE, RUNNING or SKIPPED").unwrap_or(Failure)
    }

    pub(super) fn time(&mut self, port: &'static str, unit_nanoseconds: f64) -> Time {
        Time { amount: self.number(port, Type::F64), unit_nanoseconds }
    }

    pub(super) fn threshold(&mut self, port: &'static str) -> Number {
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

    pub(super) fn ranked(&mut self, go_on: Status, attribute: &'static str) -> Op {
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

    pub(super) fn each_item(&mut self, item: Type) -> Op {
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

    pub(super) fn updated(&mut self, otherwise: Status) -> Op {
        let variable = self.variable_name("entry").and_then(|name| self.optional_variable(&name));
        self.code.tracked.extend(variable);
        Op::Updated { variable, otherwise }
    }

    pub(super) fn claim(&mut self) -> Op {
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
        let name =
            self.text("resource").map(|name| StateHasher::new().bytes(name.as_bytes()).finish());
        self.code.claims.push((self.site as u32, name));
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

    fn assignment(&mut self) -> Option<ScriptId> {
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
