//! Binding ports and scripts to the blackboard's variables.

use std::cell::OnceCell;
use std::fmt::Display;

use super::literal::{self, guess_type, parse_constant, pointer};
use super::lowering::{Lowering, Pass};
use crate::behavior::Direction;
use crate::behavior::op::{Number, Operand, ScriptId};
use crate::behavior::tree::{FirstValue, Literal};
use crate::blackboard::{Blackboard, BlackboardError, Text, Type, Value, Variable};
use crate::expr::syntax::Script;
use crate::expr::{Constants, Inference, Names, Program, Usage, excerpt};

/// Adds a variable of a type that only the caller can name.
type Add<'a> = &'a dyn Fn(&mut Blackboard, &str) -> Result<Variable, BlackboardError>;

/// A port of a user's node.
pub(in crate::behavior) struct PortRequest<'a> {
    pub name: &'a str,
    pub ty: Type,
    pub direction: Direction,
    pub required: bool,
    pub add: Add<'a>,
}

pub(in crate::behavior) enum Bound {
    /// With its type, which is the port's or another type of number.
    Variable(Variable, Type),
    Constant(Literal),
    Nothing,
}

pub(in crate::behavior) enum Formula {
    Constant(Value),
    Script(ScriptId),
}

impl Lowering<'_> {
    pub(super) fn resolve(&self, name: &str) -> String {
        self.expansion.resolve(self.expansion.sites[self.site].scope, name)
    }

    /// An attribute's text as a value of any type. If it is none, that is reported.
    pub(super) fn literal(&mut self, port: &str, text: &str, ty: Type) -> Option<Literal> {
        let (literal, advice) = match (ty, self.parsers.get(ty.name())) {
            (Type::Other(_), Some(parse)) => (parse(text).map(Literal::Bytes), ""),
            (Type::Other(_), None) => (None, "; `Registry::parser` says how to read one"),
            _ => (parse_constant(text, ty, self.constants).map(Literal::Value), ""),
        };
        if literal.is_none() {
            let (port, shown) = (excerpt(port), excerpt(text));
            self.wrong_constant(
                text,
                format_args!(
                    "port `{port}` takes {ty} or a {{variable}}, which `{shown}` is not{advice}"
                ),
            );
        }
        literal
    }

    /// Reports text that is no value of the type wanted. A name may be a constant of the host's.
    pub(super) fn wrong_constant(&mut self, text: &str, cause: impl Display) {
        let name = text.trim();
        let is_name = name.starts_with(char::is_alphabetic)
            && name.chars().all(|c| c.is_alphanumeric() || c == '_');
        if is_name { self.incomplete(cause) } else { self.error(cause) }
    }

    /// The variable that an input names in braces. As in scripts, a constant wins over one.
    fn input_pointer<'t>(&self, text: &'t str, port: &'t str) -> Result<&'t str, &'t str> {
        match pointer(text, port) {
            Some(name) if self.constants.get(name).is_none() => Ok(name),
            constant => Err(constant.unwrap_or(text)),
        }
    }

    /// A variable that the node stores a `ty` in, or reads as one. A `weak` type gives way to others.
    pub(super) fn typed_variable(&mut self, name: &str, ty: Type, weak: bool) -> Option<Variable> {
        let name = self.resolve(name);
        self.typed_board_variable(&name, ty, weak)
    }

    fn typed_board_variable(&mut self, name: &str, ty: Type, weak: bool) -> Option<Variable> {
        let found = self.board.lookup(name);
        if let (None, Pass::Survey(inference)) = (found, &mut self.pass) {
            inference.add_type(name, ty, weak);
        }
        found
    }

    /// A variable that the node can do without.
    pub(super) fn optional_variable(&mut self, name: &str) -> Option<Variable> {
        let found = self.board.lookup(&self.resolve(name));
        if found.is_none() {
            self.warn(format_args!("nothing declares or writes `{name}`"));
        }
        found
    }

    /// The name in a port that takes a variable, with or without braces.
    pub(super) fn variable_name(&mut self, port: &'static str) -> Option<String> {
        let text = self.text(port)?;
        Some(pointer(text, port).unwrap_or(text.trim()).to_owned())
    }

    /// A port that takes any text, or a variable.
    pub(super) fn operand(&mut self, port: &str) -> Operand {
        let Some(text) = self.node().attribute(port) else {
            self.missing(port);
            return Operand::Missing;
        };
        let text = match self.input_pointer(text, port) {
            Ok(name) => {
                return self.optional_variable(name).map_or(Operand::Missing, Operand::Variable);
            }
            Err(text) => text,
        };
        match self.constants.get(text.trim()) {
            Some(constant) => Operand::Constant(constant.clone()),
            None => Operand::Constant(Value::Text(self.bounded(port, text))),
        }
    }

    pub(super) fn bounded(&mut self, port: &str, text: &str) -> Text {
        Text::new(text).unwrap_or_else(|error| {
            self.error(format_args!("in `{port}`: {error}"));
            Text::default()
        })
    }

    /// A port that takes a number, a `{variable}` or an expression.
    pub(super) fn number(&mut self, port: &'static str, ty: Type) -> Number {
        self.text(port).map_or(Number::Constant(1.0), |text| self.number_from(port, text, ty))
    }

    pub(super) fn number_from(&mut self, port: &str, text: &str, ty: Type) -> Number {
        let constant = literal::number(text).filter(|value| literal::fits(value, ty));
        if let Some(constant) = constant.and_then(|value| value.as_real()) {
            return Number::Constant(constant);
        }
        Number::Script(self.expression(port, text, Usage::As(ty)))
    }

    /// An attribute that is a `{variable}` or a script.
    pub(super) fn expression(&mut self, port: &str, text: &str, usage: Usage) -> ScriptId {
        match self.input_pointer(text, port) {
            Ok(name) => self.script_with(port, "value", usage, &[("value", name)], None),
            Err(text) => self.script_with(port, text, usage, &[], None),
        }
    }

    /// A port of a user's node that takes a constant, a `{variable}` or an expression.
    pub(in crate::behavior) fn formula(
        &mut self,
        port: &str,
        ty: Type,
        required: bool,
    ) -> Option<Formula> {
        if !ty.is_number() && ty.components().is_none() {
            self.error(format_args!("port `{port}` is of type {ty}, not a number or a vector"));
            return None;
        }
        let Some(text) = self.node().attribute(port).filter(|text| !text.trim().is_empty()) else {
            if required {
                self.missing(port);
            }
            return None;
        };
        self.scripted.insert(port.to_owned());
        Some(match parse_constant(text, ty, self.constants) {
            Some(value) => Formula::Constant(value),
            None => Formula::Script(self.expression(port, text, Usage::As(ty))),
        })
    }

    /// Compiles a script. `aliases` give variables whose names no script could spell, and
    /// `constant` is named `constant`.
    pub(super) fn script_with(
        &mut self,
        port: &str,
        source: &str,
        usage: Usage,
        aliases: &[(&str, &str)],
        constant: Option<Value>,
    ) -> ScriptId {
        let id = self.code.scripts.len() as ScriptId;
        let script = match Script::parse(source) {
            Ok(script) => script,
            Err(error) => {
                self.error(format_args!("in `{port}`, {error}"));
                return id;
            }
        };
        let own =
            constant.into_iter().fold(Constants::new(), |own, value| own.with("constant", value));
        let (expansion, board) = (self.expansion, &*self.board);
        let scope = expansion.sites[self.site].scope;
        let (guessed, first_guessed) = (&self.guessed, OnceCell::new());
        let resolve = |name: &str| {
            let name =
                aliases.iter().find(|(alias, _)| *alias == name).map_or(name, |(_, name)| name);
            let resolved = expansion.resolve(scope, name);
            if guessed.contains(&resolved) {
                first_guessed.get_or_init(|| excerpt(name));
            }
            resolved
        };
        let names = Names {
            board,
            constants: if aliases.is_empty() { self.constants } else { &own },
            resolve: &resolve,
        };
        if let Pass::Survey(inference) = &mut self.pass {
            inference.add_script(&script, names);
            return id;
        }
        let unknown = match Inference::of_script(&script, names) {
            Ok(unknown) => unknown,
            Err(error) => {
                self.error(format_args!("in `{port}`, {error}"));
                return id;
            }
        };
        if !unknown.is_empty() {
            // What it stores in has no type only because what it reads has none.
            let reads_one = unknown.iter().any(|variable| !variable.defined);
            for variable in unknown.iter().filter(|variable| !(reads_one && variable.defined)) {
                self.unknown_variable(port, &variable.name);
            }
            return id;
        }
        match Program::link(&script, names, usage) {
            Ok(program) => {
                self.code.registers = self.code.registers.max(program.registers);
                self.code.scripts.push((program, self.site as u32));
            }
            Err(error) => {
                let cause = match aliases {
                    [] => format!("in `{port}`, {error}"),
                    _ => format!("in `{port}`: {}", error.message()),
                };
                match first_guessed.into_inner() {
                    // The host's blackboard, or a port of one of its nodes, may give another type.
                    Some(name) => self.incomplete(format_args!(
                        "`{name}` is taken as a string, since nothing gives it a type; {cause}"
                    )),
                    None => self.error(cause),
                }
            }
        }
        id
    }

    /// Gives a subtree's ports their types, and the literal ones their first values.
    pub(super) fn subtree_ports(&mut self) {
        let expansion = self.expansion;
        let Some(inner) = expansion.sites[self.site].inner_scope else { return };
        let scope = &expansion.scopes[inner];
        for (port, ty) in scope.declared.iter().filter_map(|it| Some((it.0, it.1.builtin_type()?)))
        {
            let name = expansion.resolve(inner, port);
            // BehaviorTree.CPP converts a string for whoever reads it, so that gives way.
            if ty == Type::Text || !scope.literals.contains_key(port) {
                self.typed_board_variable(&name, ty, true);
                continue;
            }
            match self.board.lookup(&name).map_or_else(|| self.board.add_unset(&name, ty), Ok) {
                Ok(variable) => self.code.typed_ports.push(variable),
                Err(error) => self.error(error),
            }
        }
        for (port, text) in &scope.literals {
            let declared = scope.declared.get(port).and_then(|port| port.builtin_type());
            let guess = || self.constants.get(text.trim()).map_or(guess_type(text), Value::ty);
            let (name, ty) = (expansion.resolve(inner, port), declared.unwrap_or_else(guess));
            let Some(variable) = self.typed_board_variable(&name, ty, ty == Type::Text) else {
                continue;
            };
            if let Some(value) = self.literal(port, text, self.board.ty(variable)) {
                let node = Some(self.site as u32);
                self.code.defaults.push(FirstValue { variable, value, node });
            }
        }
    }

    pub(in crate::behavior) fn port(&mut self, request: PortRequest<'_>) -> Bound {
        let PortRequest { name: port, ty, direction, required, add } = request;
        let text = self.node().attribute(port).filter(|text| {
            !text.trim().is_empty() || ty == Type::Text && direction == Direction::Input
        });
        let name = match text {
            None => port,
            Some(text) if direction == Direction::Output => {
                pointer(text, port).unwrap_or(text.trim())
            }
            Some(text) => match self.input_pointer(text, port) {
                Ok(name) => name,
                Err(text) => {
                    return self.literal(port, text, ty).map_or(Bound::Nothing, Bound::Constant);
                }
            },
        };
        let (resolved, named) =
            (self.resolve(name), text.is_some() || direction == Direction::Output);
        if named && matches!(ty, Type::Other(_)) && self.board.lookup(&resolved).is_none() {
            // Its type is noted too, for the variables that earlier nodes copy it to.
            self.typed_board_variable(&resolved, ty, false);
            if let Err(error) = add(self.board, &resolved) {
                self.error(error);
            }
        }
        if named && text.is_none() {
            self.unwired_output(port);
        }
        let found = match named {
            true => self.typed_board_variable(&resolved, ty, false),
            false => self.unwired_input(port),
        };
        match found.map(|variable| (variable, self.board.ty(variable))) {
            Some((variable, found)) if found == ty || found.is_number() && ty.is_number() => {
                if text.is_none() {
                    self.note_binding(port);
                }
                return Bound::Variable(variable, found);
            }
            Some((_, found)) if named || required => self.error(format_args!(
                "port `{port}` is of type {ty}, but `{name}` is of type {found}"
            )),
            Some((_, found)) => self.warn(format_args!(
                "port `{port}` is of type {ty}, so it is not bound to the {found} of that name"
            )),
            None if required => self.missing(port),
            None => {}
        }
        Bound::Nothing
    }

    /// A variable that belongs to the node alone.
    pub(in crate::behavior) fn state(&mut self, ty: Type, add: Add<'_>) -> Option<Variable> {
        let Pass::Link = self.pass else { return None };
        let site = self.site as u32;
        let earlier =
            self.code.state_variables.iter().rev().take_while(|(_, owner)| *owner == site).count();
        let name = format!("{}/#{earlier}:{ty}", self.expansion.path(self.site));
        let found = self.board.lookup(&name).map_or_else(|| add(self.board, &name), Ok);
        let variable = found.map_err(|error| self.error(error)).ok()?;
        self.code.state_variables.push((variable, site));
        Some(variable)
    }
}
