//! `EXT_meshopt_compression`, and `KHR_meshopt_compression` with its newer vertex codec.

use meshoptimizer_rs::codec::{self, Mode};
use meshoptimizer_rs::{Limits, Workspace};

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

impl<'a> Stream<'a> {
    /// `length` is that of the view that it must fill.
    pub fn new(packed: &'a Compressed, bytes: &'a [u8], length: usize) -> Result<Self, LoadError> {
        let (count, stride) = (packed.count.0, packed.byte_stride.0);
        let fault = |cause: &str| {
            let mode = quoted(&packed.mode);
            let what = format!("{count} meshopt elements of {stride} bytes in mode {mode}");
            Err(LoadError::malformed(format!("{what} {cause}")))
        };
        // Each mode's densest coding: 2 bits for 256 bytes, a byte a triangle, a byte an index.
        let (mode, least_bytes) = match (packed.mode.as_str(), stride) {
            ("ATTRIBUTES", 4..=256) if stride % 4 == 0 => (Mode::Attributes, length / 1024),
            ("TRIANGLES", 2 | 4) if count % 3 == 0 => (Mode::Triangles, count / 3),
            ("INDICES", 2 | 4) => (Mode::Indices, count),
            _ => return fault("are not allowed"),
        };
        if count.checked_mul(stride) != Some(length) {
            return fault(&format!("do not make the view's {length} bytes"));
        }
        if bytes.len() < least_bytes {
            return fault(&format!("cannot be in {} bytes", bytes.len()));
        }
        Ok(Self { bytes, mode, filter: packed.filter.as_deref().unwrap_or("NONE"), count, stride })
    }

    pub fn decode(&self, budget: &Budget) -> Result<Vec<u8>, LoadError> {
        let Self { bytes, mode, filter, count, stride } = *self;
        budget.spend::<u8>(count * stride)?;
        // The budget is the limit.
        let work = &mut Workspace::new(Limits { max_bytes: usize::MAX, max_work: u64::MAX });
        let decoded = match mode {
            Mode::Attributes => codec::decode_vertex_buffer(count, stride, bytes, work),
            Mode::Triangles => codec::decode_index_buffer(count, stride, bytes, work),
            Mode::Indices => codec::decode_index_sequence(count, stride, bytes, work),
        };
        let mut decoded = decoded.map_err(damaged)?;
        let unfilter = match (filter, stride) {
            _ if mode != Mode::Attributes => return Ok(decoded),
            ("NONE", _) => return Ok(decoded),
            ("OCTAHEDRAL", 4 | 8) => codec::decode_filter_oct,
            ("QUATERNION", 8) => codec::decode_filter_quat,
            ("EXPONENTIAL", _) => codec::decode_filter_exp,
            ("COLOR", 4 | 8) => codec::decode_filter_color,
            _ => {
                let cause = format!("no meshopt filter {} takes {stride} bytes", quoted(filter));
                return Err(LoadError::malformed(cause));
            }
        };
        unfilter(&mut decoded, count, stride, work).map_err(damaged)?;
        Ok(decoded)
    }
}

fn damaged(error: meshoptimizer_rs::Error) -> LoadError {
    LoadError::malformed(format!("its meshopt data is damaged ({error})"))
}
