//! Writes to shared variables, which wait for the end of a tick.

use std::ops::Range;

use super::{Refusal, Slot, Value, Variable};
use crate::heap::flat;
use crate::simd::Stripe;

/// How `+=` and its kin join the stored value and the new one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Combine {
    Add,
    Subtract,
    Multiply,
    Divide,
}

impl Combine {
    fn reals(self, a: f64, b: f64) -> f64 {
        match self {
            Self::Add => a + b,
            Self::Subtract => a - b,
            Self::Multiply => a * b,
            Self::Divide => a / b,
        }
    }

    fn values(self, stored: &Value, new: &Value) -> Result<Value, Refusal> {
        if let (Value::Text(stored), Value::Text(new)) = (stored, new) {
            return stored.join(new).map(Value::Text).map_err(|_| Refusal::TextTooLong);
        }
        let operand = |index| new.as_real().or(new.components().get(index).copied().map(f64::from));
        let join =
            |stored, index| Ok(self.reals(stored, operand(index).ok_or(Refusal::DoesNotFit)?));
        if let Some(stored) = stored.as_real() {
            return join(stored, 0).map(Value::Real);
        }
        let mut components = [0.0; 4];
        for (index, &component) in stored.components().iter().enumerate() {
            components[index] = join(f64::from(component), index)? as f32;
        }
        Ok(Value::from_components(stored.ty(), components))
    }
}

#[derive(Clone, Debug)]
pub(crate) enum Change {
    Set(Value),
    Combine(Combine, Value),
    /// A range of [`Queue::bytes`].
    SetBytes(Range<usize>),
    Unset,
}

#[derive(Clone, Debug)]
pub(super) struct Write {
    pub row: usize,
    /// Keeps one agent's writes in order through an unstable sort, which does not allocate.
    pub sequence: usize,
    pub variable: Variable,
    pub change: Change,
    /// What the writer wants to be told if the write fails.
    pub origin: u64,
}

/// The writes of one run of rows.
#[derive(Clone, Debug, Default)]
pub(crate) struct Queue {
    pub(super) writes: Vec<Write>,
    pub(super) bytes: Vec<u8>,
}

impl Queue {
    pub fn is_empty(&self) -> bool {
        self.writes.is_empty()
    }

    pub fn clear(&mut self) {
        self.writes.clear();
        self.bytes.clear();
    }

    pub fn heap_bytes(&self) -> usize {
        flat(&self.writes) + flat(&self.bytes)
    }
}

impl Change {
    pub(super) fn apply(
        &self,
        bytes: &[u8],
        slot: &Slot,
        table: &mut Stripe<'_>,
        row: usize,
    ) -> Result<(), Refusal> {
        match self {
            Self::Set(value) => return slot.write_value(table, row, value),
            Self::Combine(combine, value) => {
                let value = combine.values(&slot.read_value(table.reader(), row)?, value)?;
                return slot.write_value(table, row, &value);
            }
            Self::SetBytes(range) => (slot.write_bytes)(slot, table, row, &bytes[range.clone()]),
            Self::Unset => slot.unset(table, row),
        }
        Ok(())
    }
}
