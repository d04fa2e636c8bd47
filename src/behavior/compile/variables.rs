//! Binding ports and scripts to the blackboard's variables.

use std::cell::Cell;

use super::literal::{self, guess_type, parse_constant, pointer};
use super::lowering::{Lowering, Pass};
use crate::behavior::op::{Number, Operand, ScriptId};
use crate::behavior::tree::FirstValue;
use crate::behavior::{Diagnostic, Direction, Severity, VariableDef};
use crate::blackboard::{
    Blackboard, BlackboardError, Text, Type, Value, Variable, VariableOptions,
};
use crate::expr::syntax::Script;
use crate::expr::{Constants, Names, Program, Usage};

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
    Constant(Value),
    Nothing,
}

/// Adds the declared variables that a blackboard lacks, and returns the first values of all.
pub(super) fn declare(
    declared: &[VariableDef],
    board: &mut Blackboard,
    constants: &Constants,
    diagnostics: &mut Vec<Diagnostic>,
) -> Vec<FirstValue> {
    let mut add = |VariableDef { name, ty, scope, default, .. }: &VariableDef| {
        let parse = |text: &String| {
            parse_constant(text, *ty, constants)
                .ok_or_else(|| format!("`{text}` is no {ty}, as the default of `{name}` must be"))
        };
        let value = default.as_ref().map(parse).transpose()?;
        let variable = match board
            .lookup(name)
            .map(|variable| (variable, board.ty(variable), board.scope(variable)))
        {
            Some((variable, found, of)) if (found, of) == (*ty, *scope) => variable,
            Some((_, found, of)) => {
                return Err(format!(
                    "`{name}` is already a variable of type {found} and scope {of:?}"
                ));
            }
            None => {
                let options = VariableOptions::default().with_scope(*scope);
                let options = if value.is_none() { options.unset() } else { options };
                board
                    .add_dynamic(name, *ty, value.as_ref(), options)
                    .map_err(|error| error.to_string())?
            }
        };
        Ok(value.map(|value| FirstValue { variable, value, node: None }))
    };
    let report = |def| {
        add(def).unwrap_or_else(|cause| {
            diagnostics.push(Diagnostic::new(Severity::Error, def.location.as_ref(), cause));
            None
        })
    };
    declared.iter().filter_map(report).collect()
}

impl Lowering<'_> {
    fn resolve(&self, name: &str) -> String {
        self.expansion.resolve(self.expansion.sites[self.site].scope, name)
    }

    /// Declares, unset, the variables whose types the first pass has found.
    pub(super) fn declare_inferred(&mut self) {
        let Pass::Survey(inference) = std::mem::replace(&mut self.pass, Pass::Link) else { return };
        self.site = 0;
        for inferred in inference.solve() {
            if let Some(ty) = inferred.ty.filter(|ty| !matches!(ty, Type::Other(_)))
                && self.board.lookup(&inferred.name).is_none()
                && let Err(error) = self.board.add_dynamic(
                    &inferred.name,
                    ty,
                    None,
                    VariableOptions::default().unset(),
                )
            {
                return self.error(error);
            }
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
        if let Some(name) = pointer(text, port) {
            return self.optional_variable(name).map_or(Operand::Missing, Operand::Variable);
        }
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
        match pointer(text, port) {
            Some(name) => self.script_with(port, "value", usage, &[("value", name)], None),
            None => self.script_with(port, text, usage, &[], None),
        }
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
        let (expansion, board, unknown) = (self.expansion, &*self.board, Cell::new(None));
        let scope = expansion.sites[self.site].scope;
        let resolve = |name: &str| {
            let name =
                aliases.iter().find(|(alias, _)| *alias == name).map_or(name, |(_, name)| name);
            let resolved = expansion.resolve(scope, name);
            unknown.set(board.lookup(&resolved).is_none().then(|| name.to_owned()));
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
        match (Program::link(&script, names, usage), unknown.take()) {
            (Ok(program), _) => {
                self.code.registers = self.code.registers.max(program.registers);
                self.code.scripts.push((program, self.site as u32));
            }
            (Err(error), Some(name)) => {
                self.unknown_variable(port, &name, aliases.is_empty().then_some(&error))
            }
            (Err(error), None) if aliases.is_empty() => {
                self.error(format_args!("in `{port}`, {error}"))
            }
            (Err(error), None) => self.error(format_args!("in `{port}`: {}", error.message())),
        }
        id
    }

    /// Gives a subtree's literal ports their variables and first values.
    pub(super) fn literal_ports(&mut self) {
        let expansion = self.expansion;
        let Some(scope) = expansion.sites[self.site].inner_scope else { return };
        for (port, text) in &expansion.scopes[scope].literals {
            let guess = self.constants.get(text.trim()).map_or(guess_type(text), Value::ty);
            let Some(variable) = self.typed_board_variable(
                &expansion.resolve(scope, port),
                guess,
                guess == Type::Text,
            ) else {
                continue;
            };
            let ty = self.board.ty(variable);
            match parse_constant(text, ty, self.constants) {
                Some(value) => self.code.defaults.push(FirstValue {
                    variable,
                    value,
                    node: Some(self.site as u32),
                }),
                None => {
                    self.error(format_args!("port `{port}` is used as {ty}, which `{text}` is not"))
                }
            }
        }
    }

    pub(in crate::behavior) fn port(&mut self, request: PortRequest<'_>) -> Bound {
        let PortRequest { name: port, ty, direction, required, add } = request;
        let text = self.node().attribute(port).filter(|text| {
            !text.trim().is_empty() || ty == Type::Text && direction == Direction::Input
        });
        let name = match text.map(|text| (text, pointer(text, port))) {
            Some((_, Some(name))) => name,
            Some((text, None)) if direction == Direction::Output => text.trim(),
            Some((text, None)) => {
                let constant = parse_constant(text, ty, self.constants);
                if constant.is_none() {
                    self.error(format_args!(
                        "port `{port}` takes {ty} or a {{variable}}, which `{text}` is not"
                    ));
                }
                return constant.map_or(Bound::Nothing, Bound::Constant);
            }
            None => port,
        };
        let (resolved, named) =
            (self.resolve(name), text.is_some() || direction == Direction::Output);
        if named
            && matches!(ty, Type::Other(_))
            && self.board.lookup(&resolved).is_none()
            && let Err(error) = add(self.board, &resolved)
        {
            self.error(error);
        }
        let found = if named {
            self.typed_board_variable(&resolved, ty, false)
        } else {
            self.board.lookup(&resolved)
        };
        match found.map(|variable| (variable, self.board.ty(variable))) {
            Some((variable, found)) if found == ty || found.is_number() && ty.is_number() => {
                return Bound::Variable(variable, found);
            }
            Some((_, found)) if named || required => self.error(format_args!(
                "port `{port}` is of type {ty}, but `{name}` is of type {found}"
            )),
            None if required => self.missing(port),
            _ => {}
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
