//! A group with every key that baking may need, before any is dropped or packed.

use super::constants::Moving;
use super::sensitivity::enclosing;
use super::value::Value;
use crate::simd::Quad;

pub(super) struct Draft<'a> {
    /// In depth-first order.
    pub columns: Vec<Column<'a>>,
    pub times: Vec<f32>,
    /// Key after key, each with a quad for each column, by ascending channel.
    pub keys: Vec<Quad>,
}

/// One channel of a draft.
pub(super) struct Column<'a> {
    pub moving: &'a Moving<'a>,
    /// Its position in a key.
    pub place: usize,
    /// The nearest earlier column that moves all the joints that this one does.
    pub ancestor: Option<usize>,
}

impl<'a> Draft<'a> {
    /// `channels` are in depth-first order.
    pub fn sample(channels: &[&'a Moving<'a>], times: Vec<f32>) -> Self {
        let mut ascending = channels.to_vec();
        ascending.sort_by_key(|moving| moving.channel);
        let mut keys: Vec<Quad> = Vec::with_capacity(times.len() * channels.len());
        for (key, &time) in times.iter().enumerate() {
            let before_jump = times.get(key + 1) == Some(&time);
            for moving in &ascending {
                let curves = moving.curves.iter().map(|levered| &levered.curve);
                let mut value = curves.fold(moving.base, |sum, curve| {
                    sum + if before_jump { curve.before(time) } else { curve.at(time) }
                });
                if key > 0 && moving.turns() {
                    value = value.facing(keys[keys.len() - channels.len()].into());
                }
                keys.push(value.to_quad());
            }
        }
        let ancestors = enclosing(channels.iter().map(|moving| &moving.lever().subtree));
        let columns = channels.iter().zip(ancestors).map(|(&moving, ancestor)| {
            let place = ascending.partition_point(|other| other.channel < moving.channel);
            Column { moving, place, ancestor }
        });
        Self { columns: columns.collect(), times, keys }
    }

    pub fn value(&self, key: usize, column: &Column<'_>) -> Value {
        self.keys[key * self.columns.len() + column.place].into()
    }

    /// Drops all but some keys, which ascend.
    pub fn keep(&mut self, kept: &[usize]) {
        let width = self.columns.len();
        for (to, &from) in kept.iter().enumerate() {
            self.times[to] = self.times[from];
            self.keys.copy_within(from * width..(from + 1) * width, to * width);
        }
        self.times.truncate(kept.len());
        self.keys.truncate(kept.len() * width);
    }
}
