//! Operations on registers.

use std::cmp::Ordering;

use super::lanes_that;
use super::registers::{Registers, pair};
use crate::expr::bytecode::{Binary, Bitwise, Comparison, Real, Register, Unary};
use crate::rows::Bits;

/// How far apart two reals may be and still be equal: 2^-23.
pub(crate) const TOLERANCE: f64 = f32::EPSILON as f64;

#[inline(always)]
fn map<const N: usize>(target: &mut [f64; N], op: impl Fn(usize, f64) -> f64) {
    for lane in 0..N {
        target[lane] = op(lane, target[lane]);
    }
}

/// `target = left op right`, where `left` is also given what the lane held.
#[inline(always)]
pub(super) fn combine<const N: usize>(
    op: Binary,
    target: &mut [f64; N],
    left: impl Fn(usize, f64) -> f64,
    right: impl Fn(usize) -> f64,
    active: u64,
) {
    let pick = |lane, x, later_wins: fn(f64, f64) -> bool| {
        if later_wins(right(lane), left(lane, x)) { right(lane) } else { left(lane, x) }
    };
    match op {
        Binary::Add => map(target, |lane, x| left(lane, x) + right(lane)),
        Binary::Subtract => map(target, |lane, x| left(lane, x) - right(lane)),
        Binary::SubtractFrom => map(target, |lane, x| right(lane) - left(lane, x)),
        Binary::Multiply => map(target, |lane, x| left(lane, x) * right(lane)),
        Binary::Divide => map(target, |lane, x| left(lane, x) / right(lane)),
        // Not `f64::min`, which may give either zero.
        Binary::Min => map(target, |lane, x| pick(lane, x, |later, first| later < first)),
        Binary::Max => map(target, |lane, x| pick(lane, x, |later, first| later > first)),
        Binary::Pow | Binary::Atan2 => {
            let function = if op == Binary::Pow { libm::pow } else { libm::atan2 };
            Bits(active)
                .for_each(|lane| target[lane] = function(left(lane, target[lane]), right(lane)));
        }
    }
}

#[inline(always)]
fn compare<const N: usize>(
    comparison: Comparison,
    left: &[f64; N],
    right: impl Fn(usize) -> f64,
) -> u64 {
    match comparison {
        Comparison::Less => lanes_that::<N>(|lane| left[lane] < right(lane)),
        Comparison::LessEqual => lanes_that::<N>(|lane| left[lane] <= right(lane)),
        Comparison::Greater => lanes_that::<N>(|lane| left[lane] > right(lane)),
        Comparison::GreaterEqual => lanes_that::<N>(|lane| left[lane] >= right(lane)),
        Comparison::Equal | Comparison::NotEqual => {
            // The difference of two equal infinities is NaN.
            let equal = lanes_that::<N>(|lane| {
                (left[lane] == right(lane)) | ((left[lane] - right(lane)).abs() <= TOLERANCE)
            });
            if comparison == Comparison::Equal { equal } else { !equal }
        }
    }
}

/// The lanes in which a comparison of a total order holds.
#[inline(always)]
fn from_order(comparison: Comparison, less: u64, greater: u64) -> u64 {
    match comparison {
        Comparison::Equal => !(less | greater),
        Comparison::NotEqual => less | greater,
        Comparison::Less => less,
        Comparison::LessEqual => !greater,
        Comparison::Greater => greater,
        Comparison::GreaterEqual => !less,
    }
}

impl<const N: usize> Registers<'_, N> {
    #[inline(always)]
    pub fn unary(&mut self, op: Unary, target: Register) {
        let target = self.real(target);
        match op {
            Unary::Negate => map(target, |_, x| -x),
            Unary::Abs => map(target, |_, x| x.abs()),
            Unary::Square => map(target, |_, x| x * x),
            Unary::Sqrt => map(target, |_, x| x.sqrt()),
            Unary::Floor => map(target, |_, x| x.floor()),
            Unary::Ceil => map(target, |_, x| x.ceil()),
            Unary::Round => map(target, |_, x| x.round()),
            Unary::Sin => map(target, |_, x| libm::sin(x)),
            Unary::Cos => map(target, |_, x| libm::cos(x)),
        }
    }

    #[inline(always)]
    pub fn binary(&mut self, op: Binary, target: Register, other: Real, active: u64) {
        match other {
            Real::Constant(other) => combine(op, self.real(target), |_, x| x, |_| other, active),
            Real::Register(other) => {
                let (target, other) = pair(self.reals, target, other);
                combine(op, target, |_, x| x, |lane| other[lane], active);
            }
        }
    }

    #[inline(always)]
    pub fn zeros(&self, real: Real) -> u64 {
        match real {
            Real::Constant(real) => {
                if real == 0.0 {
                    !0
                } else {
                    0
                }
            }
            Real::Register(register) => {
                let reals = &self.reals[usize::from(register)];
                // There is seldom one, and asking whether there is costs less than finding it.
                let any = reals.iter().fold(false, |any, &real| any | (real == 0.0));
                if any { lanes_that::<N>(|lane| reals[lane] == 0.0) } else { 0 }
            }
        }
    }

    #[inline(always)]
    pub fn bitwise(&mut self, op: Bitwise, target: Register, other: Register) {
        let (target, other) = pair(self.integers, target, other);
        for (target, other) in target.iter_mut().zip(other) {
            match op {
                Bitwise::And => *target &= other,
                Bitwise::Or => *target |= other,
                Bitwise::Xor => *target ^= other,
            }
        }
    }

    /// Returns the lanes whose result would be too long.
    pub fn join(&mut self, target: Register, other: Register, active: u64) -> u64 {
        let (target, other) = pair(self.texts, target, other);
        Bits(active).fold(0, |too_long, lane| {
            let joined = target[lane].join(&other[lane]).map(|text| target[lane] = text);
            too_long | u64::from(joined.is_err()) << lane
        })
    }

    #[inline(always)]
    pub fn compare_reals(&self, comparison: Comparison, left: Register, right: Real) -> u64 {
        let left = &self.reals[usize::from(left)];
        match right {
            Real::Constant(right) => compare(comparison, left, |_| right),
            Real::Register(right) => {
                let right = &self.reals[usize::from(right)];
                compare(comparison, left, |lane| right[lane])
            }
        }
    }

    #[inline(always)]
    pub fn compare_integers(&self, comparison: Comparison, left: Register, right: Register) -> u64 {
        let (left, right) = (&self.integers[usize::from(left)], &self.integers[usize::from(right)]);
        let less = lanes_that::<N>(|lane| left[lane] < right[lane]);
        from_order(comparison, less, lanes_that::<N>(|lane| left[lane] > right[lane]))
    }

    pub fn compare_texts(
        &self,
        comparison: Comparison,
        left: Register,
        right: Register,
        active: u64,
    ) -> u64 {
        let (left, right) = (&self.texts[usize::from(left)], &self.texts[usize::from(right)]);
        let (mut less, mut greater) = (0, 0);
        for lane in Bits(active) {
            let order = left[lane].as_str().cmp(&right[lane]);
            less |= u64::from(order == Ordering::Less) << lane;
            greater |= u64::from(order == Ordering::Greater) << lane;
        }
        from_order(comparison, less, greater)
    }
}
