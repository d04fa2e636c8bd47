//! The instructions so far, and the registers that are in use.

use std::collections::BTreeSet;

use crate::blackboard::{Blackboard, Type, Value, Variable};
use crate::expr::Span;
use crate::expr::bytecode::{
    Bank, Binary, Op, Place, Real, Register, RegisterCounts, Unary, Vector,
};
use crate::expr::machine::Workspace;

/// A value being compiled. A place's registers belong to whoever holds it, who may overwrite them
/// and must pass them on or [`Emitter::release`] them.
#[derive(Clone, Debug)]
pub(super) enum Operand {
    Constant(Value),
    Place(Place),
}

impl From<Place> for Operand {
    fn from(place: Place) -> Self {
        Self::Place(place)
    }
}

impl Operand {
    pub fn ty(&self) -> Type {
        match self {
            Self::Constant(value) => value.ty(),
            Self::Place(place) => place.ty(),
        }
    }

    pub fn constant(&self) -> Option<&Value> {
        if let Self::Constant(value) = self { Some(value) } else { None }
    }

    /// A real, as the second operand of an instruction.
    pub fn as_real(&self) -> Real {
        match *self {
            Self::Constant(Value::Real(real)) => Real::Constant(real),
            Self::Place(Place::Real(register)) => Real::Register(register),
            _ => unreachable!("it has been converted to a real"),
        }
    }
}

#[derive(Default)]
pub(super) struct Emitter {
    pub ops: Vec<Op>,
    pub counts: RegisterCounts,
    /// The variables loaded so far that are `f32`s of the agent's own.
    pub own_floats: BTreeSet<Variable>,
    free: [Vec<Register>; 4],
    /// No instruction from here on touches the blackboard, or is known to fault.
    pure_from: usize,
    /// Where constants are folded, by running them.
    sandbox: Option<Box<(Blackboard, Workspace)>>,
}

impl Emitter {
    pub fn push(&mut self, op: Op) {
        let pure = !matches!(
            op,
            Op::Load { .. }
                | Op::Store { .. }
                | Op::Test { .. }
                | Op::Field { .. }
                | Op::Random { .. }
        );
        self.ops.push(op);
        if !pure {
            self.pure_from = self.ops.len();
        }
    }

    /// Takes back the instructions from `start` on, to be replaced by one that is not pure.
    pub fn rewind(&mut self, start: usize) {
        self.ops.truncate(start);
    }

    /// Replaces the instructions from `start` on, which compute `value`, with what they give, if
    /// that is the same for every agent. One that faults is kept, since it may never be reached.
    pub fn fold(&mut self, start: usize, value: Operand) -> Operand {
        // A constant vector would be rounded to `f32`.
        let Operand::Place(place) = value else { return value };
        if start < self.pure_from || matches!(place, Place::Vector(_)) {
            return value;
        }
        let (board, workspace) = &mut **self.sandbox.get_or_insert_default();
        let Some(constant) = workspace.run_pure(&self.ops[start..], self.counts, place, board)
        else {
            self.pure_from = self.ops.len();
            return value;
        };
        self.ops.truncate(start);
        self.release(&value);
        Operand::Constant(constant)
    }

    pub fn register(&mut self, bank: Bank) -> Register {
        self.free[bank as usize].pop().unwrap_or_else(|| {
            let count = &mut self.counts.0[bank as usize];
            *count += 1;
            Register::try_from(*count - 1).expect("the parser's depth limit bounds the registers")
        })
    }

    /// Registers for a value of a built-in type.
    pub fn allocate(&mut self, ty: Type) -> Place {
        match ty {
            Type::Bool => Place::Bool(self.register(Bank::Masks)),
            Type::Handle => Place::Handle(self.register(Bank::Integers)),
            Type::Text => Place::Text(self.register(Bank::Texts)),
            Type::F32 | Type::F64 => Place::Real(self.register(Bank::Reals)),
            _ if ty.is_integer() => Place::Integer(self.register(Bank::Integers)),
            _ => {
                let count = ty.components().expect("the other built-in types are vectors");
                let components: Vec<_> = (0..count).map(|_| self.register(Bank::Reals)).collect();
                vector(ty, &components)
            }
        }
    }

    pub fn release(&mut self, value: &Operand) {
        let Operand::Place(place) = value else { return };
        let (bank, registers) = match place {
            Place::Bool(register) => (Bank::Masks, std::slice::from_ref(register)),
            Place::Integer(register) | Place::Handle(register) => {
                (Bank::Integers, std::slice::from_ref(register))
            }
            Place::Real(register) => (Bank::Reals, std::slice::from_ref(register)),
            Place::Text(register) => (Bank::Texts, std::slice::from_ref(register)),
            Place::Vector(vector) => (Bank::Reals, vector.components()),
        };
        self.free[bank as usize].extend(registers);
    }

    pub fn all_released(&self) -> bool {
        self.free.each_ref().map(Vec::len) == self.counts.0
    }

    /// Puts a value in registers, if it is not in any.
    pub fn place(&mut self, value: Operand) -> Place {
        match value {
            Operand::Place(place) => place,
            Operand::Constant(value) => {
                let into = self.allocate(value.ty());
                self.push(Op::Constant { value, into });
                into
            }
        }
    }

    /// The register of a value that is no vector.
    pub fn scalar(&mut self, value: Operand) -> Register {
        match self.place(value) {
            Place::Bool(register) | Place::Integer(register) | Place::Handle(register) => register,
            Place::Real(register) | Place::Text(register) => register,
            Place::Vector(_) => unreachable!("its type has been checked"),
        }
    }

    /// The registers of a vector, or the one of a real.
    pub fn components(&mut self, value: Operand) -> Vec<Register> {
        match self.place(value) {
            Place::Vector(vector) => vector.components().to_vec(),
            real => vec![self.scalar(real.into())],
        }
    }

    /// A value as another type, or the same, leaving the original to its holder.
    pub fn copy(&mut self, value: &Operand, ty: Type, span: Span) -> Operand {
        debug_assert!(Op::can_convert(value.ty(), ty));
        match value {
            Operand::Constant(constant) if constant.ty() == ty => value.clone(),
            Operand::Constant(_) => {
                let start = self.ops.len();
                let placed = self.place(value.clone()).into();
                let converted = self.convert(placed, ty, span);
                self.fold(start, converted)
            }
            &Operand::Place(from) => {
                let into = self.allocate(ty);
                self.push(Op::Copy { from, into, span });
                into.into()
            }
        }
    }

    pub fn convert(&mut self, value: Operand, ty: Type, span: Span) -> Operand {
        if value.ty() == ty {
            return value;
        }
        let converted = self.copy(&value, ty, span);
        self.release(&value);
        converted
    }

    /// Of a real, or of each component of a vector.
    pub fn unary(&mut self, op: Unary, value: Operand) -> Operand {
        let place = self.place(value);
        for target in self.components(place.into()) {
            self.push(Op::Unary { op, target });
        }
        place.into()
    }

    /// Of two reals, of two vectors of one type, or of each component of `left` and a real.
    pub fn binary(&mut self, op: Binary, left: Operand, right: Operand) -> Operand {
        // Working in the register of `right` saves filling one with a constant.
        let (op, left, right) = match (op, &left, &right) {
            (
                Binary::Add | Binary::Multiply,
                Operand::Constant(Value::Real(_)),
                Operand::Place(_),
            ) => (op, right, left),
            (Binary::Subtract, Operand::Constant(Value::Real(_)), Operand::Place(_)) => {
                (Binary::SubtractFrom, right, left)
            }
            _ => (op, left, right),
        };
        if let (&Operand::Place(Place::Real(target)), &Operand::Constant(Value::Real(constant))) =
            (&left, &right)
            && let Some(last @ &mut Op::Load { variable, into, span }) = self.ops.last_mut()
            && into == Place::Real(target)
            && self.own_floats.contains(&variable)
        {
            *last = Op::LoadWith { variable, op, constant, into: target, span };
            return left;
        }
        let left = self.place(left);
        let right = if right.ty() == Type::F64 { right } else { self.place(right).into() };
        for (index, target) in self.components(left.into()).into_iter().enumerate() {
            let other = match &right {
                Operand::Place(Place::Vector(vector)) => Real::Register(vector.registers[index]),
                real => real.as_real(),
            };
            self.push(Op::Binary { op, target, other });
        }
        self.release(&right);
        left.into()
    }

    /// Starts code that counts only where `condition` is `when`. [`Emitter::widen`] ends it.
    pub fn narrow(&mut self, condition: Register, when: bool) -> usize {
        let saved = self.register(Bank::Masks);
        self.push(Op::Narrow { condition, when, saved, length: 0 });
        self.ops.len() - 1
    }

    pub fn widen(&mut self, narrow: usize) {
        let end = self.ops.len();
        let Op::Narrow { saved, ref mut length, .. } = self.ops[narrow] else {
            unreachable!("folding takes back only whole expressions")
        };
        *length = end - narrow;
        self.push(Op::Widen { saved });
        self.release(&Place::Bool(saved).into());
    }

    /// Copies `from` into a place of its type, where `condition` is `when`.
    pub fn merge(&mut self, from: Operand, into: Place, condition: Register, when: bool) {
        let from = self.place(from);
        self.push(Op::Merge { from, into, condition, when });
        self.release(&from.into());
    }
}

pub(super) fn vector(ty: Type, components: &[Register]) -> Place {
    let mut registers = [0; 4];
    registers[..components.len()].copy_from_slice(components);
    Place::Vector(Vector { ty, registers })
}
