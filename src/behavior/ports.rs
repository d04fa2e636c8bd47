//! The typed ports and state of the user's nodes.

use std::fmt::Display;
use std::ops::Deref;

use super::compile::{Bound, Lowering, PortRequest};
use super::tree::Literal;
use super::{Direction, NodeRef, PortModel};
use crate::blackboard::{
    Blackboard, Builtin, Data, Key, Text, Type, Value, Variable, VariableOptions, from_bytes,
    with_builtin,
};

/// A value that a node reads through its [`Block`](super::Block): a variable's, or a constant.
#[derive(Clone, Copy, Debug)]
pub struct Input<T> {
    pub(super) source: Source,
    /// The constant, or what stands in while the variable is unset.
    pub(super) fallback: T,
}

impl<T> Input<T> {
    pub(crate) fn constant(value: T) -> Self {
        Self { source: Source::Constant, fallback: value }
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Source {
    Constant,
    Variable(Variable),
    /// A variable of another type of number than the port's, which is given.
    Converted(Variable, Type),
}

/// A variable that a node writes through its [`Block`](super::Block), and can read as an [`Input`].
#[derive(Clone, Copy, Debug)]
pub struct Output<T>(pub(super) Input<T>);

impl<T> Deref for Output<T> {
    type Target = Input<T>;

    #[inline(always)]
    fn deref(&self) -> &Input<T> {
        &self.0
    }
}

impl<T: Default> From<Key<T>> for Output<T> {
    fn from(key: Key<T>) -> Self {
        Self(Input { source: Source::Variable(key.into()), fallback: T::default() })
    }
}

/// A value as a `T`, whose type is `ty`.
pub(super) fn from_value<T: Data>(ty: Type, value: &Value) -> Option<T> {
    with_builtin!(ty, B => crate::blackboard::same_type::<B, T>(&B::from_value(value)?), _ => None)
}

pub(super) fn to_value<T: Data>(ty: Type, value: &T) -> Option<Value> {
    with_builtin!(ty, B => crate::blackboard::same_type::<T, B>(value)?.to_value(), _ => None)
}

/// One place of a node in a tree, while it is being built.
///
/// A port is bound to the variable that its attribute names in braces, holds the constant that the
/// attribute gives, or, with no attribute, is bound to the variable of its own name, if the host or
/// the file declares that or an output with no attribute has made it. Numbers
/// convert between types. Whatever is wrong becomes an error of the tree's compilation.
pub struct Ports<'a, 'b> {
    pub(super) lowering: &'a mut Lowering<'b>,
    /// The attributes that have been asked for.
    pub(super) used: Vec<PortModel>,
}

impl std::fmt::Debug for Ports<'_, '_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Ports").field("node", &self.node().id()).finish_non_exhaustive()
    }
}

impl<'b> Ports<'_, 'b> {
    /// An input that is `default` when it has no attribute and no variable, or that is unset.
    pub fn input<T: Data>(&mut self, name: &str, default: T) -> Input<T> {
        self.bind(name, Direction::Input, false, default)
    }

    /// An input that must have an attribute or a variable.
    pub fn required<T: Data + Default>(&mut self, name: &str) -> Input<T> {
        self.bind(name, Direction::Input, true, T::default())
    }

    /// An output. Its variable is created, unset, if there is none.
    pub fn output<T: Data + Default>(&mut self, name: &str) -> Output<T> {
        Output(self.bind(name, Direction::Output, true, T::default()))
    }

    /// A value of each agent's that belongs to this node alone. It is `initial` after a spawn or a
    /// reset, and otherwise lasts from run to run.
    pub fn state<T: Data>(&mut self, initial: T) -> Output<T> {
        let add = |board: &mut Blackboard, name: &str| {
            board.add(name, initial.clone()).map(Variable::from)
        };
        let source =
            self.lowering.state(Type::of::<T>(), &add).map_or(Source::Constant, Source::Variable);
        Output(Input { source, fallback: initial })
    }

    /// Asks for [`Hook::Abandon`](super::Hook::Abandon).
    pub fn hear_abandon(&mut self) {
        self.lowering.linger();
    }

    pub(crate) fn want_index(&mut self) {
        self.lowering.want_index();
    }

    pub(crate) fn want_poses(&mut self) {
        self.lowering.want_poses();
    }

    /// An attribute's text, for a setting that is no value of a variable.
    pub fn text(&mut self, name: &str) -> Option<&'b str> {
        self.note(name, Direction::Input, Some(&Text::default()));
        self.node().attribute(name)
    }

    /// The node as it is described.
    pub fn node(&self) -> NodeRef<'b> {
        self.lowering.node()
    }

    /// Makes the tree's compilation fail, with this cause at this node.
    pub fn refuse(&mut self, cause: impl Display) {
        self.lowering.error(cause);
    }

    /// A port with no `default` is required.
    pub(super) fn note<T: Data>(&mut self, name: &str, direction: Direction, default: Option<&T>) {
        let ty = Type::of::<T>();
        let as_attribute = |value: Value| match (&value, value.components()) {
            (Value::Real(real), _) if ty == Type::F32 => (*real as f32).to_string(),
            (Value::Handle(_), _) => "none".to_owned(),
            (_, []) => value.to_string(),
            (_, parts) => Vec::from_iter(parts.iter().map(f32::to_string)).join(";"),
        };
        let default =
            default.map(|value| to_value(ty, value).map(as_attribute).unwrap_or_default());
        self.used.push(PortModel { name: name.to_owned(), direction, ty: ty.to_string(), default });
    }

    fn bind<T: Data>(
        &mut self,
        name: &str,
        direction: Direction,
        required: bool,
        default: T,
    ) -> Input<T> {
        self.note(name, direction, (!required).then_some(&default));
        let (ty, unset) = (Type::of::<T>(), VariableOptions::default().unset());
        let add = |board: &mut Blackboard, name: &str| {
            board.add_with(name, default.clone(), unset).map(Variable::from)
        };
        let (source, constant) =
            match self.lowering.port(PortRequest { name, ty, direction, required, add: &add }) {
                Bound::Variable(variable, found) if found == ty => {
                    (Source::Variable(variable), None)
                }
                Bound::Variable(variable, _) => (Source::Converted(variable, ty), None),
                Bound::Constant(Literal::Value(value)) => {
                    (Source::Constant, from_value(ty, &value))
                }
                Bound::Constant(Literal::Bytes(bytes)) => (Source::Constant, from_bytes(&bytes)),
                Bound::Nothing => (Source::Constant, None),
            };
        Input { source, fallback: constant.unwrap_or(default) }
    }
}
