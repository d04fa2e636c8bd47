//! Moving values into, out of and between registers.

use std::fmt::Write;

use super::lanes_that;
use crate::Handle;
use crate::blackboard::{Text, Type, Value};
use crate::expr::FaultKind;
use crate::expr::bytecode::{Place, Register};
use crate::expr::syntax::{Number, parse_number};
use crate::rows::Bits;

/// Lanes that are not active hold any values.
pub(super) struct Registers<'a, const N: usize> {
    pub masks: &'a mut [u64],
    pub integers: &'a mut [[i64; N]],
    pub reals: &'a mut [[f64; N]],
    pub texts: &'a mut [[Text; N]],
}

/// A register to change, and another to read.
#[inline(always)]
pub(super) fn pair<T>(bank: &mut [T], target: Register, other: Register) -> (&mut T, &T) {
    let [target, other] =
        bank.get_disjoint_mut([target.into(), usize::from(other)]).expect("they differ");
    (target, other)
}

impl<const N: usize> Registers<'_, N> {
    #[inline(always)]
    pub fn mask(&mut self, register: Register) -> &mut u64 {
        &mut self.masks[usize::from(register)]
    }

    #[inline(always)]
    pub fn real(&mut self, register: Register) -> &mut [f64; N] {
        &mut self.reals[usize::from(register)]
    }

    #[inline(always)]
    pub fn lanes_where(&self, condition: Register, when: bool) -> u64 {
        self.masks[usize::from(condition)] ^ if when { 0 } else { !0 }
    }

    pub fn get(&self, place: Place, lane: usize) -> Value {
        let integer = |register: Register| self.integers[usize::from(register)][lane];
        let real = |register: Register| self.reals[usize::from(register)][lane];
        match place {
            Place::Bool(register) => {
                Value::Bool(self.masks[usize::from(register)] >> lane & 1 == 1)
            }
            Place::Integer(register) => Value::Integer(integer(register)),
            Place::Handle(register) => Value::Handle(Handle::from_bits(integer(register) as u64)),
            Place::Real(register) => Value::Real(real(register)),
            Place::Text(register) => Value::Text(self.texts[usize::from(register)][lane].clone()),
            Place::Vector(vector) => {
                Value::from_components(vector.ty, vector.registers.map(|r| real(r) as f32))
            }
        }
    }

    /// `value` is of the place's type.
    pub fn set(&mut self, place: Place, lane: usize, value: &Value) {
        self.fill_lanes(place, lane..lane + 1, value);
    }

    #[inline(always)]
    pub fn fill(&mut self, place: Place, value: &Value) {
        self.fill_lanes(place, 0..N, value);
    }

    #[inline(always)]
    fn fill_lanes(&mut self, place: Place, lanes: std::ops::Range<usize>, value: &Value) {
        match (place, value) {
            (Place::Bool(register), &Value::Bool(flag)) => {
                let lanes = !0 >> (64 - lanes.len()) << lanes.start;
                *self.mask(register) = *self.mask(register) & !lanes | if flag { lanes } else { 0 };
            }
            (Place::Integer(register), &Value::Integer(integer)) => {
                self.integers[usize::from(register)][lanes].fill(integer)
            }
            (Place::Handle(register), Value::Handle(handle)) => {
                self.integers[usize::from(register)][lanes].fill(handle.to_bits() as i64);
            }
            (Place::Real(register), &Value::Real(real)) => self.real(register)[lanes].fill(real),
            (Place::Text(register), Value::Text(text)) => {
                self.texts[usize::from(register)][lanes].fill(text.clone())
            }
            (Place::Vector(vector), _) => {
                for (&register, &component) in vector.components().iter().zip(value.components()) {
                    self.real(register)[lanes.clone()].fill(component.into());
                }
            }
            _ => unreachable!("the compiler matches places with types"),
        }
    }

    /// The lanes in which a number or a handle is true.
    #[inline(always)]
    pub fn truths(&self, place: Place) -> u64 {
        match place {
            Place::Bool(register) => self.masks[usize::from(register)],
            Place::Integer(register) | Place::Handle(register) => {
                let integers = &self.integers[usize::from(register)];
                lanes_that::<N>(|lane| integers[lane] != 0)
            }
            Place::Real(register) => {
                let reals = &self.reals[usize::from(register)];
                lanes_that::<N>(|lane| reals[lane] != 0.0)
            }
            _ => unreachable!("it is no condition"),
        }
    }

    /// A number as reals.
    #[inline(always)]
    pub fn reals(&self, place: Place) -> [f64; N] {
        let mut reals = [0.0; N];
        match place {
            Place::Real(register) => return self.reals[usize::from(register)],
            Place::Bool(register) => {
                let mask = self.masks[usize::from(register)];
                (0..N).for_each(|lane| reals[lane] = if mask >> lane & 1 == 1 { 1.0 } else { 0.0 });
            }
            Place::Integer(register) => {
                let integers = &self.integers[usize::from(register)];
                (0..N).for_each(|lane| reals[lane] = integers[lane] as f64);
            }
            _ => unreachable!("it is no number"),
        }
        reals
    }

    /// Copies or converts all lanes, if that is one of the ways that cannot fault.
    #[inline(always)]
    pub fn copy_exactly(&mut self, from: Place, into: Place) -> bool {
        match (from, into) {
            (Place::Text(_), _) => return false,
            (_, Place::Bool(into)) => *self.mask(into) = self.truths(from),
            (_, Place::Real(into)) => *self.real(into) = self.reals(from),
            (Place::Integer(_), Place::Integer(_)) | (Place::Vector(_), _) => {
                self.merge(from, into, !0)
            }
            _ => return false,
        }
        true
    }

    /// Copies some lanes between two places of one type.
    #[inline(always)]
    pub fn merge(&mut self, from: Place, into: Place, lanes: u64) {
        match (from, into) {
            (Place::Bool(from), Place::Bool(into)) => {
                *self.mask(into) = *self.mask(into) & !lanes | *self.mask(from) & lanes;
            }
            (Place::Integer(from), Place::Integer(into))
            | (Place::Handle(from), Place::Handle(into)) => {
                let (into, from) = pair(self.integers, into, from);
                blend(into, lanes, |lane| from[lane]);
            }
            (Place::Real(from), Place::Real(into)) => {
                let (into, from) = pair(self.reals, into, from);
                blend(into, lanes, |lane| from[lane]);
            }
            (Place::Vector(from), Place::Vector(into)) => {
                for (&from, &into) in from.components().iter().zip(into.components()) {
                    let (into, from) = pair(self.reals, into, from);
                    blend(into, lanes, |lane| from[lane]);
                }
            }
            (Place::Text(from), Place::Text(into)) => {
                let (into, from) = pair(self.texts, into, from);
                Bits(lanes).for_each(|lane| into[lane] = from[lane].clone());
            }
            _ => unreachable!("the compiler gives both one type"),
        }
    }
}

/// Stores `value(lane)` in those of `into` whose bit is set.
#[inline(always)]
pub(super) fn blend<T: Copy, const N: usize>(
    into: &mut [T; N],
    lanes: u64,
    value: impl Fn(usize) -> T,
) {
    for lane in 0..N {
        let new = value(lane);
        into[lane] = if lanes >> lane & 1 == 1 { new } else { into[lane] };
    }
}

/// One value as `bool`, `i64`, `f64` or a string, or as its own type.
pub(crate) fn convert(value: Value, ty: Type) -> Result<Value, FaultKind> {
    let number = match &value {
        _ if value.ty() == ty => return Ok(value),
        Value::Text(text) => match parse_number(text).ok_or(FaultKind::NotANumber)? {
            Number::Integer(integer) => Value::Integer(integer),
            Number::Real(real) => Value::Real(real),
        },
        _ => value,
    };
    let real = number.as_real().ok_or(FaultKind::NotANumber)?;
    match ty {
        Type::Bool => Ok(Value::Bool(real != 0.0)),
        Type::I64 => number.as_integer().map(Value::Integer).ok_or(FaultKind::DoesNotFit),
        Type::Text => {
            let mut text = String::new();
            let _ = match number {
                Value::Integer(integer) => write!(text, "{integer}"),
                _ => write!(text, "{real:.6}"),
            };
            Text::new(&text).map(Value::Text).map_err(|_| FaultKind::TextTooLong)
        }
        _ => Ok(Value::Real(real)),
    }
}
