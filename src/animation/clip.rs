//! A clip in the form that is played.
//!
//! A pose is an array of quads, each named by its *channel*: see [`channel`]. A clip stores only
//! the channels that differ from rest, and keys only for those that move.

use super::Skeleton;
use crate::simd::Quad;

/// Indices of the quads of a pose.
pub(super) mod channel {
    /// Quads for each joint.
    pub const PER_JOINT: usize = 3;
    /// xyzw.
    pub const ROTATION: usize = 0;
    /// xyz, then 0.
    pub const TRANSLATION: usize = 1;
    /// xyz, then 0.
    pub const SCALE: usize = 2;
}

/// Channels that differ from rest.
///
/// Every value is at most `MAX_VALUE` in size and is never -0. Rotations have unit length, and
/// each key is in the hemisphere of the one before it.
#[derive(Clone, Debug, Default)]
pub(super) struct Channels {
    /// Those that never move, with their values.
    pub constants: Vec<(u32, Quad)>,
    /// Those that move. Most clips have one reel.
    pub reels: Vec<Reel>,
}

/// Channels that share their key times. Between keys, each of their floats is linear.
#[derive(Clone, Debug)]
pub(super) struct Reel {
    pub timeline: Timeline,
    /// Ascending, and not empty.
    pub channels: Vec<u32>,
    /// Key after key, each with one quad for each of `channels`.
    pub keys: Vec<Quad>,
}

/// Key times, with a table that finds the pair around any time without a search from the start.
#[derive(Clone, Debug)]
pub(super) struct Timeline {
    times: Vec<f32>,
}

impl Timeline {
    /// `times` are at least two, finite, and never decrease. A time given twice is a step, and
    /// has the later key's value.
    pub fn new(times: Vec<f32>) -> Self {
        Self { times }
    }

    pub fn times(&self) -> &[f32] {
        &self.times
    }
}

/// An immutable animation for one skeleton, which any number of characters share.
#[derive(Clone, Debug)]
pub struct Clip {
    name: String,
    start: f32,
    end: f32,
    /// Numbered `joint * PER_JOINT + property`.
    pub(super) joints: Channels,
    /// Channel `c` is weights `4 * c..4 * c + 4` of [`Skeleton::rest_morph_weights`], padded
    /// with zeros.
    pub(super) morphs: Channels,
}

impl Clip {
    pub(super) fn new(
        skeleton: &Skeleton,
        name: String,
        (start, end): (f32, f32),
        joints: Channels,
        morphs: Channels,
    ) -> Self {
        let _ = skeleton;
        Self { name, start, end, joints, morphs }
    }

    /// Its name, which may be empty.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// When it starts on its source's clock: at 0, or at its first key if that is earlier.
    pub fn start(&self) -> f32 {
        self.start
    }

    /// When it ends on its source's clock: at its last key.
    pub fn end(&self) -> f32 {
        self.end
    }

    /// Seconds from start to end.
    pub fn duration(&self) -> f32 {
        self.end - self.start
    }
}
