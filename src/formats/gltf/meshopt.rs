//! `EXT_meshopt_compression`.
//!
//! `meshopt-rs` asserts on strides and counts, so they are checked before it sees them.

use bytemuck::cast_slice_mut;
use meshopt_rs::index::{buffer::decode_index_buffer, sequence::decode_index_sequence};
use meshopt_rs::vertex::{buffer::decode_vertex_buffer, filter};

use super::document::Compressed;
use crate::formats::LoadError;
use crate::formats::budget::Budget;
use crate::formats::error::quoted;

/// The compressed bytes of a view, with a description that the decoder accepts.
pub(super) struct Stream<'a> {
    bytes: &'a [u8],
    mode: Mode,
    filter: &'a str,
    count: usize,
    stride: usize,
}

#[derive(Clone, Copy)]
enum Mode {
    Attributes,
    Triangles,
    Indices,
}

impl<'a> Stream<'a> {
    /// `length` is that of the view that it must fill.
    pub fn new(packed: &'a Compressed, bytes: &'a [u8], length: usize) -> Result<Self, LoadError> {
        let (count, stride) = (packed.count.0, packed.byte_stride.0);
        let fault = |cause: &str| {
            let mode = quoted(&packed.mode);
            let what = format!("{count} meshopt elements of {stride} bytes in mode {mode}");
            Err(LoadError::malformed(format!("{what} {cause}")))
        };
        // Each mode's densest coding: 2 bits for 16 bytes, a byte a triangle, a byte an index.
        let (mode, least_bytes) = match (packed.mode.as_str(), stride) {
            ("ATTRIBUTES", 4..=256) if stride % 4 == 0 => (Mode::Attributes, length / 64),
            ("TRIANGLES", 2 | 4) if count % 3 == 0 => (Mode::Triangles, count / 3),
            ("INDICES", 2 | 4) => (Mode::Indices, count),
            _ => return fault("are not allowed"),
        };
        if count.checked_mul(stride) != Some(length) {
            return fault(&format!("do not make the view's {length} bytes"));
        }
        if let (Mode::Attributes, [0xA1, ..]) = (mode, bytes) {
            return Err(LoadError::unsupported(
                "version 1 of meshopt's vertex codec is not read; use EXT_meshopt_compression",
            ));
        }
        if bytes.len() < least_bytes {
            return fault(&format!("cannot be in {} bytes", bytes.len()));
        }
        Ok(Self { bytes, mode, filter: packed.filter.as_deref().unwrap_or("NONE"), count, stride })
    }

    pub fn decode(&self, budget: &Budget) -> Result<Vec<u8>, LoadError> {
        budget.spend::<u8>(self.count * self.stride)?;
        let decode_indices = match self.mode {
            Mode::Attributes => return self.decode_attributes(),
            Mode::Triangles => decode_index_buffer::<u32>,
            Mode::Indices => decode_index_sequence::<u32>,
        };
        let mut indices = vec![0; self.count];
        decode_indices(&mut indices, self.bytes).map_err(damaged)?;
        let narrowed = |index: &u32| index.to_le_bytes().into_iter().take(self.stride);
        Ok(indices.iter().flat_map(narrowed).collect())
    }

    fn decode_attributes(&self) -> Result<Vec<u8>, LoadError> {
        let mut words = vec![0_u32; self.count * self.stride / 4];
        // The decoder takes the stride as a type.
        macro_rules! decode_by_width {
            ($($width:literal)*) => {
                match self.stride / 4 {
                    $($width => decode_vertex_buffer(words.as_chunks_mut::<$width>().0, self.bytes),)*
                    _ => decode_vertex_buffer(words.as_chunks_mut::<64>().0, self.bytes),
                }
            };
        }
        decode_by_width!(
            1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24 25 26 27 28 29 30 31 32
            33 34 35 36 37 38 39 40 41 42 43 44 45 46 47 48 49 50 51 52 53 54 55 56 57 58 59 60 61
            62 63
        )
        .map_err(damaged)?;
        match (self.filter, self.stride) {
            ("NONE", _) => {}
            ("OCTAHEDRAL", 4) => filter::decode_filter_oct_8(cast_slice_mut(&mut words)),
            ("OCTAHEDRAL", 8) => filter::decode_filter_oct_16(cast_slice_mut(&mut words)),
            ("QUATERNION", 8) => cast_slice_mut(&mut words).iter_mut().for_each(unpack_quaternion),
            ("EXPONENTIAL", _) => filter::decode_filter_exp(&mut words),
            (filter, stride) => {
                let cause = format!("no meshopt filter {} takes {stride} bytes", quoted(filter));
                return Err(LoadError::malformed(cause));
            }
        }
        Ok(bytemuck::cast_slice(&words).to_vec())
    }
}

fn damaged(error: impl std::fmt::Debug) -> LoadError {
    LoadError::malformed(format!("its meshopt data is damaged ({error:?})"))
}

/// Three components times the square root of 2, then their scale with the place of the fourth in
/// its low bits. `meshopt-rs` 0.1 takes them as unsigned, which spoils every negative one.
fn unpack_quaternion(packed: &mut [i16; 4]) {
    let [a, b, c, last] = *packed;
    let unit = std::f32::consts::FRAC_1_SQRT_2 / f32::from(last | 3);
    let [a, b, c] = [a, b, c].map(|component| f32::from(component) * unit);
    let largest = (1.0 - a * a - b * b - c * c).max(0.0).sqrt();
    *packed = [largest, a, b, c].map(|component| (component * 32767.0).round() as i16);
    packed.rotate_right(last as usize & 3);
}
