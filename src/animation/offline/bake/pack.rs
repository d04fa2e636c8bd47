//! Lays quantised keys out as [`Packed`] describes.

use super::draft::{Column, Draft};
use super::quantize::Grid;
use crate::animation::assets::track_group::{Packed, PackedChannels};

/// Some of a draft's columns, in the given order.
pub(super) fn pack(draft: &Draft<'_>, columns: &[(&Column<'_>, [Grid; 4])]) -> Packed {
    let fields: Vec<_> = columns.iter().map(|(_, grids)| Field::all(grids)).collect();
    let (windows, stride) = lay_out(&fields);
    let mut bytes = vec![0; draft.times.len() * stride + Packed::WINDOW];
    for (((column, _), fields), window) in columns.iter().zip(&fields).zip(&windows) {
        for key in 0..draft.times.len() {
            let value = draft.value(key, column);
            let [x, y, z, w] = std::array::from_fn(|lane| fields[lane].word(value.0[lane]));
            let bits = u64::from(x | z) | u64::from(y | w) << u32::BITS;
            let bytes = &mut bytes[key * stride + window..];
            bytes.iter_mut().zip(bits.to_le_bytes()).for_each(|(byte, bits)| *byte |= bits);
        }
    }
    let block = |first: usize| {
        let members = std::array::from_fn(|at| (first + at).min(columns.len() - 1));
        PackedChannels {
            masks: members.map(|member| fields[member].map(|field| field.mask)),
            scales: members.map(|member| fields[member].map(|field| field.scale())),
            bases: members.map(|member| fields[member].map(|field| field.grid.base)),
            windows: members.map(|member| windows[member] as u32),
            channels: members.map(|member| columns[member].0.moving.channel),
        }
    };
    let blocks = (0..columns.len()).step_by(PackedChannels::CHANNELS).map(block).collect();
    Packed { bytes: bytes.into(), stride, blocks }
}

/// Where each channel's window starts, and the bytes of a key.
///
/// A window's middle is between two bytes. So the next channel is always one whose fields before
/// the middle come closest to filling up a byte.
fn lay_out(fields: &[[Field; 4]]) -> (Vec<usize>, usize) {
    let bits = |channel: usize, word: usize| {
        (fields[channel][word].grid.bits + fields[channel][word + 2].grid.bits) as usize
    };
    let mut by_odd_bits: [Vec<usize>; 8] = Default::default();
    (0..fields.len()).for_each(|channel| by_odd_bits[bits(channel, 0) % 8].push(channel));
    let (mut windows, mut end) = (vec![0; fields.len()], 0);
    while let Some(next) = (0..8).find_map(|gap| by_odd_bits[(16 - end % 8 - gap) % 8].pop()) {
        windows[next] = (end + bits(next, 0)).div_ceil(8);
        end = windows[next] * 8 + bits(next, 1);
    }
    (windows, end.div_ceil(8))
}

/// A grid's place in its word.
#[derive(Clone, Copy)]
struct Field {
    grid: Grid,
    shift: u32,
    mask: u32,
}

impl Field {
    fn all(grids: &[Grid; 4]) -> [Self; 4] {
        let [x, y, z, _] = grids.map(|grid| grid.bits);
        let shifts = [u32::BITS - x, 0, u32::BITS - x - z, y];
        std::array::from_fn(|lane| {
            let (grid, shift) = (grids[lane], shifts[lane] % u32::BITS);
            Self { grid, shift, mask: ((1 << grid.bits) - 1) << shift }
        })
    }

    fn word(&self, value: f64) -> u32 {
        (self.grid.code(value).cast_unsigned() << self.shift) & self.mask
    }

    fn scale(&self) -> f32 {
        self.grid.step / (1_u32 << self.shift) as f32
    }
}
