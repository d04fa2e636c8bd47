//! Adding a tree's variables to the blackboard: the declared ones, and those whose type is inferred.

use std::collections::BTreeMap;

use super::literal::parse_constant;
use super::lowering::{Lowering, Pass};
use crate::behavior::describe::Diagnostics;
use crate::behavior::tree::{FirstValue, Literal, Sense};
use crate::behavior::{Diagnostic, Registry, Severity, VariableDef};
use crate::blackboard::{Blackboard, Field, Type, Variable, VariableOptions};
use crate::expr::{Constants, Inference, Inferred};

/// Adds the declared variables that a blackboard lacks, and returns the first values of all.
pub(super) fn declare(
    declared: &[VariableDef],
    board: &mut Blackboard,
    constants: &Constants,
    diagnostics: &mut Diagnostics,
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
        Ok(value.map(|value| FirstValue { variable, value: Literal::Value(value), node: None }))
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
    /// Goes over the nodes to learn the types of undeclared variables, and adds those, unset.
    pub(super) fn declare_inferred<N>(&mut self, registry: &Registry<N>) {
        let mut inferred = self.survey(registry);
        if self.declare_sensed(&inferred) {
            inferred = self.survey(registry);
        }
        self.site = 0;
        for (name, ty) in inferred.into_iter().filter_map(|it| Some((it.name, it.ty?))) {
            if self.board.lookup(&name).is_none()
                && let Err(error) = self.board.add_unset(&name, ty)
            {
                return self.error(error);
            }
        }
    }

    /// Adds `position`, `facing` and `self` where they are only read, and says whether there are any.
    fn declare_sensed(&mut self, inferred: &[Inferred]) -> bool {
        for Inferred { name, .. } in inferred.iter().filter(|it| it.ty.is_none() && !it.defined) {
            let (sense, ty) = match name.rsplit('/').next() {
                Some("position") => (Sense::Root(Field::Position), Type::Vec3),
                Some("facing") => (Sense::Root(Field::Facing), Type::Vec3),
                Some("self") => (Sense::Handle, Type::Handle),
                _ => continue,
            };
            match self.board.add_unset(name, ty) {
                Ok(variable) => self.sensed.push((variable, sense)),
                Err(error) => self.error(error),
            }
        }
        !self.sensed.is_empty()
    }

    fn survey<N>(&mut self, registry: &Registry<N>) -> Vec<Inferred> {
        self.pass = Pass::Survey(Inference::default());
        self.lower_all(registry);
        let Pass::Survey(inference) = std::mem::replace(&mut self.pass, Pass::Link) else {
            unreachable!("a pass does not change its kind")
        };
        let variables: Vec<_> = inference.solve().collect();
        let guessed = variables.iter().filter(|variable| variable.guessed);
        self.guessed = guessed.map(|variable| variable.name.clone()).collect();
        variables
    }

    /// See [`Code::locals`](crate::behavior::tree::Code::locals).
    pub(super) fn locals(&self) -> BTreeMap<(u32, String), Variable> {
        let Self { expansion, board, code, .. } = self;
        let subtrees: BTreeMap<_, _> = (expansion.sites.iter().zip(0..))
            .filter_map(|(site, node)| Some((&*expansion.scopes[site.inner_scope?].prefix, node)))
            .collect();
        let split = |variable| {
            let name = board.name(variable);
            name.split_at(name.rfind('/').map_or(0, |slash| slash + 1))
        };
        let of_subtrees = board.variables().filter_map(|variable| {
            let node = *subtrees.get(split(variable).0)?;
            (board.lookup(board.name(variable)) == Some(variable)).then_some((variable, node))
        });
        (of_subtrees.chain(code.state_variables.iter().copied()))
            .map(|(variable, node)| ((node, split(variable).1.to_owned()), variable))
            .collect()
    }
}
