//! Ports that have no attribute, and the variables that they may be bound to by name.

use super::lowering::{Lowering, Pass};
use crate::behavior::describe::Binding;
use crate::behavior::{Direction, PortModel};
use crate::blackboard::Variable;

impl Lowering<'_> {
    /// The variable of an input that has no attribute. One that a script or a wired port happens to
    /// have made is none, or it would take over every port of its name.
    pub(super) fn unwired_input(&mut self, port: &str) -> Option<Variable> {
        let name = self.resolve(port);
        let variable = self.board.lookup(&name)?;
        let scope = &self.expansion.scopes[self.expansion.sites[self.site].scope];
        let is_meant = variable.index() < self.earlier_variables && self.board.is_hosts(variable)
            || self.calls.variables.contains(&*name)
            || scope.declared.contains_key(port)
            || self.unwired_outputs.contains(&name);
        if !is_meant {
            self.warn(format_args!(
                "port `{port}` is not bound to the variable of that name, which nothing declares; \
                 to bind it, write {port}=\"{{{port}}}\""
            ));
        }
        is_meant.then_some(variable)
    }

    pub(super) fn unwired_output(&mut self, port: &str) {
        self.unwired_outputs.insert(self.resolve(port));
    }

    /// Tells an editor that a port of the node is bound by name.
    pub(super) fn note_binding(&mut self, port: &str) {
        if let (Pass::Link, Some(location), Some(bindings)) =
            (&self.pass, self.node().location(), &mut self.diagnostics.bindings)
        {
            bindings.insert(Binding { location: location.clone(), port: port.to_owned() });
        }
    }

    /// Notes how a port would be bound, for a node that is declared and not registered.
    pub(super) fn declared_port(&mut self, port: &PortModel) {
        let name = &*port.name;
        let is_wired = self.node().attribute(name).is_some_and(|text| !text.trim().is_empty());
        if is_wired || self.diagnostics.bindings.is_none() {
            return;
        }
        if port.direction != Direction::Input {
            self.unwired_output(name);
        }
        let variable = self.resolve(name);
        if self.calls.variables.contains(&*variable) || self.unwired_outputs.contains(&variable) {
            self.note_binding(name);
        }
    }
}
