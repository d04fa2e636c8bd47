//! Chooses how many bits each float of a group gets.

use std::array::from_fn;

use super::curve::MIN_LENGTH;
use super::draft::{Column, Draft};
use super::sensitivity::Cost;
use super::value::Value;

/// A field with more bits would not convert to `f32` exactly.
const MAX_BITS: u32 = 24;
/// At any tolerance, no rotation is off by more radians, so that it stays near unit length.
const MAX_TURN_ERROR: f64 = 6e-3;
/// All four floats of a key are seldom at their worst at once, so the search starts here.
const LIKELY_PART: f64 = 0.7;

/// Evenly spaced values for one float of a channel: `base + code * step`.
#[derive(Clone, Copy)]
pub(super) struct Grid {
    pub bits: u32,
    pub base: f32,
    pub step: f32,
    lowest_code: i32,
    codes_per_unit: f64,
}

impl Grid {
    /// For the floats of a channel. A field that has its word's top bit is signed.
    fn all(low: Value, high: Value, bits: [u32; 4]) -> [Self; 4] {
        let signed = [true, false, bits[0] == 0, bits[1] + bits[3] == u32::BITS];
        from_fn(|lane| Self::new(low.0[lane], high.0[lane], bits[lane], signed[lane]))
    }

    /// From `low` to `high`, or with no bits the one value between them.
    fn new(low: f64, high: f64, bits: u32, signed: bool) -> Self {
        // The step stays a normal number when it is divided for its field's place in a word.
        let step = (Self::spacing(high - low, bits) as f32).max(f32::MIN_POSITIVE * 4e9);
        let lowest_code = if signed { -((1 << bits) / 2) } else { 0 };
        let low = if bits == 0 { low.midpoint(high) } else { low };
        let base = (low - f64::from(lowest_code) * f64::from(step)) as f32 + 0.0;
        Self { bits, base, step, lowest_code, codes_per_unit: 1.0 / f64::from(step) }
    }

    fn spacing(range: f64, bits: u32) -> f64 {
        range / f64::from((1 << bits) - 1).max(1.0)
    }

    /// The code of the nearest value.
    pub fn code(&self, value: f64) -> i32 {
        let code = (value - f64::from(self.base)) * self.codes_per_unit;
        let steps = (code - f64::from(self.lowest_code) + 0.5) as i32;
        steps.clamp(0, (1 << self.bits) - 1) + self.lowest_code
    }

    /// How far from `value` a player gets.
    fn miss(&self, value: f64) -> f64 {
        (f64::from(self.base + self.code(value) as f32 * self.step) - value).abs()
    }
}

/// For each column, grids that keep every chain within `budget`, a part of the tolerance. `None`
/// for a channel that needs more bits than a window has.
///
/// Halving an error costs the same bits in any channel. The total is then least if each channel
/// takes an equal share, with all those below it, of what its ancestors have left.
pub(super) fn grids(draft: &Draft<'_>, budget: f64) -> Vec<Option<[Grid; 4]>> {
    let mut sharers = vec![1.0; draft.columns.len()];
    for (index, column) in draft.columns.iter().enumerate().rev() {
        if let Some(above) = column.ancestor {
            sharers[above] += sharers[index];
        }
    }
    let mut chains: Vec<Cost> = Vec::with_capacity(draft.columns.len());
    let choose = |(column, sharers): (&Column<'_>, f64)| {
        let above = column.ancestor.map_or(Cost::default(), |above| chains[above]);
        let lever = column.moving.lever();
        let left = lever.affordable(above, budget);
        let mut shares = std::iter::successors(Some(sharers), |&n| (n >= 4.0).then_some(n / 2.0));
        // A channel whose share is too small for a window takes more, up to half of what is left.
        let fitted = shares.find_map(|sharers| fit(draft, column, left / sharers));
        chains.push(above + lever.cost(fitted.map_or(0.0, |(_, error)| error)));
        fitted.map(|(grids, _)| grids)
    };
    draft.columns.iter().zip(sharers).map(choose).collect()
}

/// Adds bits to a column's coarsest float until its error is `allowed`, and gives that error.
fn fit(draft: &Draft<'_>, column: &Column<'_>, allowed: f64) -> Option<([Grid; 4], f64)> {
    let values: Vec<_> = (0..draft.times.len()).map(|key| draft.value(key, column)).collect();
    let (low, high) = Value::bounds(&values);
    let (curve, turns) = (&column.moving.lever().curve, column.moving.turns());
    let allowed = if turns { allowed.min(MAX_TURN_ERROR) } else { allowed };
    // Between two keys, a value is off by no more than at the worse of them.
    let error_of = |off: Value| match turns {
        true => 2.0 * off.length() / MIN_LENGTH,
        false => curve.error_of(off, &[low, high]),
    };
    let weights: [f64; 4] =
        from_fn(|lane| error_of(Value(from_fn(|other| f64::from(other == lane)))));
    let mut bits = [0; 4];
    loop {
        let worst = Value(from_fn(|i| Grid::spacing(high.0[i] - low.0[i], bits[i]) / 2.0));
        if error_of(worst) * LIKELY_PART <= allowed {
            let grids = Grid::all(low, high, bits);
            let error_at = |value: &Value| error_of(Value(from_fn(|i| grids[i].miss(value.0[i]))));
            let mut errors = values.iter().map(error_at);
            let within = |worst: f64, error: f64| (error <= allowed).then_some(worst.max(error));
            if let Some(error) = errors.try_fold(0.0, within) {
                return Some((grids, error));
            }
        }
        let has_room = |&i: &usize| bits[i] < MAX_BITS && bits[i] + bits[i ^ 2] < u32::BITS;
        let coarseness = |&i: &usize| worst.0[i] * weights[i];
        let open = (0..4).filter(has_room).filter(|i| coarseness(i) > 0.0);
        bits[open.max_by(|a, b| coarseness(a).total_cmp(&coarseness(b)))?] += 1;
    }
}
