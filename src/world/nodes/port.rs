//! Ports that take an expression, and cost no more than a plain one where they have none.

use crate::behavior::{Block, Expression, Input, Ports, Values};
use crate::blackboard::Data;

#[derive(Clone, Copy, Debug)]
pub(super) enum Port<T> {
    /// A variable, or the default.
    Plain(Input<T>),
    Formula(Expression<T>),
}

/// A port's values for a block, where they lie.
pub(super) struct View<'a, T> {
    /// One for all, or one for each.
    values: &'a [T],
    /// The agents that have one.
    pub mask: u64,
}

impl<T: Copy> View<'_, T> {
    #[inline(always)]
    pub fn at(&self, agent: usize) -> T {
        self.values[agent & (self.values.len() - 1)]
    }
}

impl<T: Data + Copy + Default> Port<T> {
    /// With no `default` it is required. With no attribute, it is bound to the variable of its own name.
    pub fn new(ports: &mut Ports<'_, '_>, name: &str, default: Option<T>) -> Self {
        let is_plain = ports.node().attribute(name).map(str::trim).is_none_or(|text| {
            let inner = text.strip_prefix('{').and_then(|rest| rest.strip_suffix('}'));
            text.is_empty()
                || text.parse::<f32>().is_ok()
                || inner.is_some_and(|it| !it.contains(['{', '}']))
        });
        match (is_plain, default) {
            (true, Some(default)) => Self::Plain(ports.input(name, default)),
            (true, None) => Self::Plain(ports.required(name)),
            (false, _) => Self::Formula(ports.expression(name)),
        }
    }

    /// Works out the values that are neither one constant nor a whole column. [`Port::view`] follows.
    #[inline(always)]
    pub fn compute<X>(&self, block: &mut Block<'_, X>, computed: &mut Option<Values<T>>) {
        if !matches!(self, Self::Plain(input) if block.in_place(input).is_some()) {
            *computed = Some(self.values(block));
        }
    }

    #[inline(always)]
    pub fn view<'a, X>(
        &'a self,
        block: &'a Block<'_, X>,
        computed: &'a Option<Values<T>>,
    ) -> View<'a, T> {
        match (computed, self) {
            (Some(values), _) => View { values: values.all(), mask: values.mask() },
            (None, Self::Plain(input)) => {
                View { values: block.in_place(input).unwrap_or_default(), mask: block.mask() }
            }
            (None, Self::Formula(_)) => View { values: &[], mask: 0 },
        }
    }

    /// Those whose variable is unset, or whose expression faults, have no value.
    #[inline(always)]
    pub fn values<X>(&self, block: &mut Block<'_, X>) -> Values<T> {
        match self {
            Self::Plain(input) => block.values(input),
            Self::Formula(expression) => block.evaluate(expression),
        }
    }
}
