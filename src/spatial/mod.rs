//! Neighbors among moving points, and rays and overlaps among boxes.
//!
#![doc = include_str!("../../docs/spatial.md")]

mod around;
mod bvh;
mod curve;
pub(crate) mod grid;
mod grid_sight;
mod nearest;
mod neighbors;
mod node;
mod points;
mod ray;
mod shadow;
mod shapes;
mod sight;
mod tree;
mod walk;
mod within;

pub(crate) use around::distance_squared;
pub use bvh::Bvh;
pub(crate) use grid_sight::{GridSight, Sighted};
pub use neighbors::{Neighbors, Search};
pub use points::{PointIndex, Points};
pub use ray::{Hit, Ray};
pub use sight::{Sight, Sightings};

use crate::LengthError;
use crate::math::Vec3;

/// The most points or boxes in one index.
pub const MAX_ITEMS: usize = 1 << 30;

/// A spatial call was refused.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum SpatialError {
    /// A slice has the wrong length.
    #[error(transparent)]
    Length(#[from] LengthError),
    /// There are more than [`MAX_ITEMS`] points or boxes.
    #[error("an index holds at most {MAX_ITEMS} items, but {count} were given")]
    #[non_exhaustive]
    TooManyItems {
        /// How many there are.
        count: usize,
    },
    /// A search found more neighbours in all than its limit.
    #[error(
        "the search finds more than {limit} neighbours; ask for the nearest few, or \
         raise `with_limit`"
    )]
    #[non_exhaustive]
    TooManyNeighbors {
        /// The most that the search allows.
        limit: usize,
    },
    /// A distance or an angle is negative or NaN.
    #[error("`{what}` is {value}, but must be zero or more")]
    #[non_exhaustive]
    BadSize {
        /// The argument's name.
        what: &'static str,
        /// What it was.
        value: f32,
    },
}

impl SpatialError {
    fn check_size(what: &'static str, value: f32) -> Result<f32, Self> {
        if value >= 0.0 { Ok(value) } else { Err(Self::BadSize { what, value }) }
    }

    fn check_count(count: usize) -> Result<(), Self> {
        if count <= MAX_ITEMS { Ok(()) } else { Err(Self::TooManyItems { count }) }
    }
}

/// The square of a radius. It is finite, so that a distance that overflows is out of reach.
fn reach(name: &'static str, radius: f32) -> Result<f32, SpatialError> {
    SpatialError::check_size(name, radius).map(|radius| (radius * radius).min(f32::MAX))
}

/// Some of the rows, a bit for each, or else all of them.
#[derive(Clone, Copy, Debug, Default)]
struct Mask<'a>(Option<&'a [u64]>);

impl Mask<'_> {
    fn check(self, name: &'static str, rows: usize) -> Result<(), LengthError> {
        self.0.map_or(Ok(()), |words| LengthError::at_least(name, rows.div_ceil(64), words.len()))
    }

    #[inline(always)]
    fn word(self, index: usize) -> u64 {
        self.0.map_or(!0, |words| words[index])
    }

    #[inline(always)]
    fn has(self, row: usize) -> bool {
        self.word(row / 64) >> (row % 64) & 1 == 1
    }
}

/// Indexing a `Vec3` is a call that cannot be inlined.
#[inline(always)]
fn axes(vector: Vec3) -> [f32; 3] {
    [vector.x, vector.y, vector.z]
}

#[inline(always)]
fn is_finite(point: Vec3) -> bool {
    point.x.is_finite() & point.y.is_finite() & point.z.is_finite()
}

/// A vector's direction and length, however long or short it is. Zero gives zero for both.
#[inline(always)]
fn direction_and_length(vector: Vec3) -> (Vec3, f32) {
    let (x, y, z) = (f64::from(vector.x), f64::from(vector.y), f64::from(vector.z));
    let length = (x * x + y * y + z * z).sqrt();
    let scale = if length == 0.0 { 0.0 } else { 1.0 / length };
    (Vec3::new((x * scale) as f32, (y * scale) as f32, (z * scale) as f32), length as f32)
}
