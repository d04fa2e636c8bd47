//! One lane trait, its back ends, and the choice among them at run time.
//!
//! A kernel is written once, generic over [`Lanes`], and entered once per batch through
//! [`Simd::run`]. Everything that it calls must be `#[inline(always)]`: a function that is left
//! out of line is compiled for the baseline CPU, which is right but slow.

#![allow(unsafe_code)]

mod aligned;
mod backend;
#[cfg(emulate_avx512)]
mod emulated;
mod float_mode;
mod lanes;
pub(crate) mod masks;
mod portable;
mod prefetch;
mod scatter;
mod stream;
mod table;
#[cfg(test)]
mod tests;
#[cfg(target_arch = "x86_64")]
mod x86;

pub(crate) use aligned::{AlignedVec, LINE_BYTES};
pub(crate) use backend::Simd;
pub use backend::{Backend, BackendError};
pub(crate) use float_mode::StandardFloats;
pub(crate) use lanes::{Kernel, Lanes, MAX_WIDTH, Quad, Real, lerp};
pub(crate) use portable::Portable;
pub(crate) use prefetch::{prefetch, prefetch_ahead};
pub(crate) use scatter::{LINE_QUADS, Scatter, quads_to_boundary};
pub(crate) use stream::{Streamer, streaming};
pub(crate) use table::{BLOCK, Reader, Stripe, Table};
