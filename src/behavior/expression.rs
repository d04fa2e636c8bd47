//! Ports of the user's nodes that take expressions.

use super::compile::Formula;
use super::op::ScriptId;
use super::ports::from_value;
use super::{Block, Direction, Ports};
use crate::blackboard::{Data, Type};
use crate::expr::FaultKind;
use crate::rows::Bits;
use crate::simd::{BLOCK, Kernel, Lanes};

/// A number or a vector that a node [evaluates](Block::evaluate) for a whole block at once.
#[derive(Clone, Copy, Debug)]
pub struct Expression<T> {
    script: Option<ScriptId>,
    /// The value, if there is no script.
    constant: T,
}

/// What an [`Expression`] gave for the agents of a block.
#[derive(Clone, Debug)]
pub struct Values<T> {
    pub(super) values: [T; BLOCK],
    pub(super) mask: u64,
}

impl<T: Copy> Values<T> {
    /// The agents that have a value: those of the block that met no fault.
    #[inline(always)]
    pub fn mask(&self) -> u64 {
        self.mask
    }

    #[inline(always)]
    pub(crate) fn all(&self) -> &[T] {
        &self.values
    }

    /// It means nothing for an agent that has none.
    #[inline(always)]
    pub(crate) fn at(&self, agent: usize) -> T {
        self.values[agent % BLOCK]
    }

    /// An agent's value, if it has one.
    #[inline(always)]
    pub fn get(&self, agent: usize) -> Option<T> {
        self.values.get(agent).copied().filter(|_| self.mask >> agent & 1 == 1)
    }
}

/// The attribute of these ports is a constant, a `{variable}` or an expression. `T` is a type of
/// number or of vector.
impl Ports<'_, '_> {
    /// An expression that must have an attribute.
    pub fn expression<T: Data + Copy + Default>(&mut self, name: &str) -> Expression<T> {
        self.formula(name, true, T::default())
    }

    /// An expression that is `default` with no attribute, even if a variable has its name.
    pub fn expression_or<T: Data + Copy>(&mut self, name: &str, default: T) -> Expression<T> {
        self.formula(name, false, default)
    }

    fn formula<T: Data + Copy>(&mut self, name: &str, required: bool, default: T) -> Expression<T> {
        self.note(name, Direction::Input, (!required).then_some(&default));
        let ty = Type::of::<T>();
        let (script, constant) = match self.lowering.formula(name, ty, required) {
            Some(Formula::Script(script)) => (Some(script), None),
            Some(Formula::Constant(value)) => (None, from_value(ty, &value)),
            None => (None, None),
        };
        Expression { script, constant: constant.unwrap_or(default) }
    }
}

impl<X> Block<'_, X> {
    /// Runs an expression of this node for the block's agents. Faults are reported as a script's are.
    #[inline(always)]
    pub fn evaluate<T: Data + Copy>(&mut self, port: &Expression<T>) -> Values<T> {
        let mut values = Values { values: [port.constant; BLOCK], mask: self.mask };
        if let (Some(script), 1..) = (port.script, self.mask) {
            self.run_script(script, &mut values);
        }
        values
    }

    #[inline(never)]
    fn run_script<T: Data + Copy>(&mut self, script: ScriptId, values: &mut Values<T>) {
        let (frame, mut misfits) = (self.frame, 0);
        let done = frame.executor.run_nested(RunBlock {
            block: self,
            script,
            values,
            misfits: &mut misfits,
        });
        values.mask = done & !misfits;
        self.worker.report_faults(frame, script);
        Bits(misfits).for_each(|agent| self.fault(agent, FaultKind::DoesNotFit));
    }
}

struct RunBlock<'r, 'a, X, T> {
    block: &'r mut Block<'a, X>,
    script: ScriptId,
    values: &'r mut Values<T>,
    /// Those whose value is too large for a `T`.
    misfits: &'r mut u64,
}

impl<X, T: Data + Copy> Kernel for RunBlock<'_, '_, X, T> {
    /// Those for whom the script ran to its end.
    type Output = u64;

    #[inline(always)]
    fn run<L: Lanes>(self) -> u64 {
        let Self { block, script, values, misfits } = self;
        let (program, _) = &block.frame.code.scripts[script as usize];
        let mut machine =
            block.worker.workspace.machine::<BLOCK>(program.registers, &mut block.view);
        machine.origin = script;
        let (done, ty) =
            (machine.run::<L>(program, block.index * BLOCK, block.mask), Type::of::<T>());
        for agent in Bits(done) {
            match from_value(ty, &machine.value(program, agent)) {
                Some(value) => values.values[agent] = value,
                None => *misfits |= 1 << agent,
            }
        }
        done
    }
}
