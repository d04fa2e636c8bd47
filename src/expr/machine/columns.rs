//! Instructions that read and write the blackboard.

use super::arithmetic::combine;
use super::registers::{blend, convert};
use super::{Machine, lanes_that};
use crate::Handle;
use crate::blackboard::{Change, Data, Field, Scope, Slot, Type, Variable, View};
use crate::expr::bytecode::{Binary, Float, Place, Register, Storing, Test};
use crate::expr::{FaultKind, Span};
use crate::math::{Vec2, Vec3};
use crate::rows::Bits;
use crate::simd::{BLOCK, Lanes, masks};

impl Test {
    /// The variables that it reads, in the order of its sides. One may be given twice.
    #[inline(always)]
    pub fn variables(&self) -> [Variable; 2] {
        match *self {
            Self::Below { low: Float::Column(low), high: Float::Column(high), .. } => [low, high],
            Self::Below { low: Float::Column(variable), .. }
            | Self::Below { high: Float::Column(variable), .. }
            | Self::Flag(variable)
            | Self::Within { variable, .. } => [variable; 2],
            Self::Below { .. } => unreachable!("two constants are folded"),
        }
    }
}

/// Narrows the masks of some blocks to the agents for whom a test holds, whether or not its
/// variables are set.
#[inline(always)]
pub(crate) fn run_test<L: Lanes>(
    test: &Test,
    view: &View<'_>,
    first_block: usize,
    agents: &mut [u64],
) {
    macro_rules! narrow {
        ($($column:ident: $ty:ty),+ => $holds:expr) => {{
            $(let $column = view.blocks::<$ty>($column, first_block);)+
            for (block, agents) in agents.iter_mut().enumerate().filter(|(_, agents)| **agents != 0) {
                $(let $column = &$column[block];)+
                *agents &= $holds;
            }
        }};
    }
    match *test {
        Test::Flag(flags) => narrow!(flags: bool => masks::pack(flags)),
        Test::Below { low, high, or_equal } => match (low, high) {
            (Float::Column(low), Float::Column(high)) => {
                narrow!(low: f32, high: f32 => masks::below::<L>(low, high, or_equal))
            }
            (Float::Column(low), Float::Constant(high)) => {
                narrow!(low: f32 => masks::below::<L>(low, high, or_equal))
            }
            (Float::Constant(low), Float::Column(high)) => {
                narrow!(high: f32 => masks::below::<L>(low, high, or_equal))
            }
            _ => unreachable!("two constants are folded"),
        },
        Test::Within { variable: values, low, high, negated } => {
            let flip = if negated { !0 } else { 0 };
            match view.slot(values).ty {
                Type::U8 => {
                    narrow!(values: u8 => within(values, low, high, (u8::MIN, u8::MAX)) ^ flip)
                }
                Type::I32 => {
                    narrow!(values: i32 => within(values, low, high, (i32::MIN, i32::MAX)) ^ flip)
                }
                _ => narrow!(values: i64 => within(values, low, high, (i64::MIN, i64::MAX)) ^ flip),
            }
        }
    }
}

#[inline(always)]
fn within<T: Copy + Ord + Into<i64> + TryFrom<i64>>(
    values: &[T; BLOCK],
    low: i64,
    high: i64,
    (min, max): (T, T),
) -> u64 {
    match (T::try_from(low.max(min.into())), T::try_from(high.min(max.into()))) {
        (Ok(low), Ok(high)) => {
            lanes_that::<BLOCK>(|lane| (low <= values[lane]) & (values[lane] <= high))
        }
        _ => 0,
    }
}

/// The machine's rows of a column.
#[inline(always)]
fn cells<'a, T: Data, const N: usize>(
    view: &'a View<'_>,
    slot: &Slot,
    first_row: usize,
) -> &'a [T; N] {
    &view.block(slot, first_row / BLOCK).as_chunks().0[first_row % BLOCK / N]
}

#[inline(always)]
fn widen<T: Copy, W, const N: usize>(into: &mut [W; N], cells: &[T; N], part: impl Fn(T) -> W) {
    for lane in 0..N {
        into[lane] = part(cells[lane]);
    }
}

impl<const N: usize> Machine<'_, '_, N> {
    /// Where lane 0 is in its block.
    #[inline(always)]
    fn shift(&self) -> usize {
        if N == BLOCK { 0 } else { self.first_row % BLOCK }
    }

    #[inline(always)]
    fn require_value(&mut self, slot: &Slot, span: Span) {
        let unset =
            self.view.unset_among(slot, self.first_row / BLOCK, self.active << self.shift());
        self.fail(unset >> self.shift(), FaultKind::Unset, span);
    }

    #[inline(always)]
    pub(super) fn test<L: Lanes>(&mut self, test: &Test, into: Register, spans: [Span; 2]) {
        let variables = test.variables();
        let leftmost = usize::from(spans[1].start < spans[0].start);
        for side in [leftmost, 1 - leftmost] {
            self.require_value(self.view.slot(variables[side]), spans[side]);
        }
        let mut holds = [self.active << self.shift()];
        run_test::<L>(test, self.view, self.first_row / BLOCK, &mut holds);
        *self.registers.mask(into) = holds[0] >> self.shift();
    }

    #[inline(always)]
    pub(super) fn load(&mut self, variable: Variable, into: Place, span: Span) {
        let slot = self.view.slot(variable);
        self.require_value(slot, span);
        let (view, row, registers) = (&*self.view, self.first_row, &mut self.registers);
        match (slot.scope, slot.ty, into) {
            (Scope::Agent, Type::F32, Place::Real(into)) => {
                widen(registers.real(into), cells::<f32, N>(view, slot, row), f64::from)
            }
            (Scope::Agent, Type::F64, Place::Real(into)) => {
                *registers.real(into) = *cells(view, slot, row)
            }
            (Scope::Agent, Type::U8 | Type::I32 | Type::I64, Place::Integer(into)) => {
                let into = &mut registers.integers[usize::from(into)];
                match slot.ty {
                    Type::U8 => widen(into, cells::<u8, N>(view, slot, row), i64::from),
                    Type::I32 => widen(into, cells::<i32, N>(view, slot, row), i64::from),
                    _ => *into = *cells(view, slot, row),
                }
            }
            (Scope::Agent, Type::Vec2, Place::Vector(into)) => {
                let vectors = cells::<Vec2, N>(view, slot, row);
                for axis in 0..2 {
                    widen(registers.real(into.registers[axis]), vectors, |v| {
                        v.as_array()[axis].into()
                    });
                }
            }
            (Scope::Agent, Type::Vec3, Place::Vector(into)) => {
                let vectors = cells::<Vec3, N>(view, slot, row);
                for axis in 0..3 {
                    widen(registers.real(into.registers[axis]), vectors, |v| {
                        v.as_array()[axis].into()
                    });
                }
            }
            _ => self.load_each(slot, into, span),
        }
    }

    #[inline(always)]
    pub(super) fn load_with(
        &mut self,
        variable: Variable,
        op: Binary,
        constant: f64,
        into: Register,
        span: Span,
    ) {
        let slot = self.view.slot(variable);
        self.require_value(slot, span);
        let floats = cells::<f32, N>(self.view, slot, self.first_row);
        combine(
            op,
            self.registers.real(into),
            |lane, _| floats[lane].into(),
            |_| constant,
            self.active,
        );
    }

    #[inline(never)]
    fn load_each(&mut self, slot: &Slot, into: Place, span: Span) {
        for lane in Bits(self.active) {
            match self.view.value(slot, self.first_row + lane) {
                Ok(value) if slot.scope == Scope::Global => {
                    return self.registers.fill(into, &value);
                }
                Ok(value) => self.registers.set(into, lane, &value),
                Err(refusal) => self.report(1 << lane, refusal.into(), span),
            }
        }
    }

    #[inline(always)]
    pub(super) fn store(&mut self, variable: Variable, from: Place, storing: Storing, span: Span) {
        let slot = self.view.slot(variable);
        if let Place::Integer(from) = from {
            self.require_range(slot.ty, from, span);
        }
        if storing != Storing::Define {
            self.require_value(slot, span);
        }
        match (slot.scope, slot.ty, from) {
            (Scope::Agent, Type::Bool, Place::Bool(from)) => {
                let truths = *self.registers.mask(from);
                self.write(slot, |_, lane| truths >> lane & 1 == 1);
            }
            (Scope::Agent, Type::F32, Place::Real(from)) => {
                self.write(slot, |bank, lane| bank.0[usize::from(from)][lane] as f32)
            }
            (Scope::Agent, Type::F64, Place::Real(from)) => {
                self.write(slot, |bank, lane| bank.0[usize::from(from)][lane])
            }
            (Scope::Agent, Type::U8, Place::Integer(from)) => {
                self.write(slot, |bank, lane| bank.1[usize::from(from)][lane] as u8)
            }
            (Scope::Agent, Type::I32, Place::Integer(from)) => {
                self.write(slot, |bank, lane| bank.1[usize::from(from)][lane] as i32)
            }
            (Scope::Agent, Type::I64, Place::Integer(from)) => {
                self.write(slot, |bank, lane| bank.1[usize::from(from)][lane])
            }
            _ => self.store_each(variable, from, storing, span),
        }
    }

    /// Faults where an integer does not fit a variable of type `ty`. A write that is queued would
    /// otherwise be refused only after the script had gone on.
    #[inline(always)]
    fn require_range(&mut self, ty: Type, register: Register, span: Span) {
        let (low, high) = match ty {
            Type::I8 => (i8::MIN.into(), i8::MAX.into()),
            Type::I16 => (i16::MIN.into(), i16::MAX.into()),
            Type::I32 => (i32::MIN.into(), i32::MAX.into()),
            Type::U8 => (0, u8::MAX.into()),
            Type::U16 => (0, u16::MAX.into()),
            Type::U32 => (0, u32::MAX.into()),
            Type::U64 => (0, i64::MAX),
            _ => return,
        };
        let values = &self.registers.integers[usize::from(register)];
        let outside = lanes_that::<N>(|lane| (values[lane] < low) | (values[lane] > high));
        self.fail(outside, FaultKind::DoesNotFit, span);
    }

    /// Stores in the active rows. `value` gets the real and the integer registers, and a lane.
    #[inline(always)]
    fn write<T: Data + Copy>(
        &mut self,
        slot: &Slot,
        value: impl Fn((&[[f64; N]], &[[i64; N]]), usize) -> T,
    ) {
        let (shift, banks) = (self.shift(), (&*self.registers.reals, &*self.registers.integers));
        let block = self.view.block_mut::<T>(slot, self.first_row / BLOCK, self.active << shift);
        blend::<T, N>(&mut block.as_chunks_mut().0[shift / N], self.active, |lane| {
            value(banks, lane)
        });
    }

    #[inline(never)]
    fn store_each(&mut self, variable: Variable, from: Place, storing: Storing, span: Span) {
        let origin = self.origin_of(span);
        for lane in Bits(self.active) {
            let value = self.registers.get(from, lane);
            let change = match storing {
                Storing::Combine(combine) => Change::Combine(combine, value),
                Storing::Define | Storing::Set => Change::Set(value),
            };
            if let Err(refusal) =
                self.view.change(self.queue, variable, self.first_row + lane, change, origin)
            {
                self.report(1 << lane, refusal.into(), span);
            }
        }
    }

    #[inline(never)]
    pub(super) fn field(&mut self, handles: Register, field: Field, into: Place, span: Span) {
        for lane in Bits(self.active) {
            let other =
                Handle::from_bits(self.registers.integers[usize::from(handles)][lane] as u64);
            let found = self.view.field_of(other, field).ok_or(FaultKind::NotAlive);
            let value = found.and_then(|value| match (value?, into) {
                (value, _) if value.ty() == into.ty() => Ok(value),
                (value, Place::Real(_) | Place::Bool(_)) if value.ty().is_number() => {
                    convert(value, into.ty())
                }
                _ => Err(FaultKind::OtherType),
            });
            match value {
                Ok(value) => self.registers.set(into, lane, &value),
                Err(kind) => self.report(1 << lane, kind, span),
            }
        }
    }

    #[inline(never)]
    pub(super) fn random(&mut self, into: Register) {
        let reals = self.registers.real(into);
        for lane in Bits(self.active) {
            reals[lane] = self.view.random(self.first_row + lane).fraction();
        }
    }
}
