//! A clip as its source describes it, before it is baked.

use super::skeleton::MAX_VALUE;
use crate::math::{Quat, Vec3};

/// How a track moves between two keys, as in glTF.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Interpolation {
    /// Holds each key until the next.
    Step,
    /// A straight line; for rotations, an even turn along the shorter way.
    Linear,
    /// A Hermite spline. Each key has three values: its in-tangent, itself and its out-tangent,
    /// with tangents per second.
    CubicSpline,
}

/// What a track moves.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Property {
    Rotation,
    Translation,
    Scale,
    MorphWeights,
}

/// The keys of one property of one joint. It holds its first and last value outside its keys.
///
/// `joint` is an index of the built [`Skeleton`](crate::animation::Skeleton), and `times` are seconds that
/// never decrease. A time given twice is a jump, and has the later key's value. A track without
/// keys moves nothing. Tracks are linear unless [`Track::with_interpolation`] says otherwise.
#[derive(Clone, Debug)]
pub struct Track {
    pub(crate) joint: usize,
    pub(crate) property: Property,
    /// The one morph weight of its joint that it moves, if it does not move them all.
    pub(crate) target: Option<usize>,
    pub(crate) interpolation: Interpolation,
    pub(crate) times: Vec<f32>,
    pub(crate) values: Vec<f32>,
}

impl Track {
    fn new(joint: usize, property: Property, times: &[f32], values: &[f32]) -> Self {
        let interpolation = Interpolation::Linear;
        let (times, values) = (times.to_vec(), values.to_vec());
        Self { joint, property, target: None, interpolation, times, values }
    }

    /// Moves a joint relative to its parent.
    pub fn translation(joint: usize, times: &[f32], values: &[Vec3]) -> Self {
        Self::new(joint, Property::Translation, times, bytemuck::cast_slice(values))
    }

    /// Turns a joint relative to its parent. The keys need not have unit length.
    pub fn rotation(joint: usize, times: &[f32], values: &[Quat]) -> Self {
        Self::new(joint, Property::Rotation, times, bytemuck::cast_slice(values))
    }

    /// Scales a joint.
    pub fn scale(joint: usize, times: &[f32], values: &[Vec3]) -> Self {
        Self::new(joint, Property::Scale, times, bytemuck::cast_slice(values))
    }

    /// Sets all of a joint's morph weights: `values` has them for one key after another.
    pub fn morph_weights(joint: usize, times: &[f32], values: &[f32]) -> Self {
        Self::new(joint, Property::MorphWeights, times, values)
    }

    /// Sets one of a joint's morph weights. The joint has that weight, and the clip has no track for
    /// all of them.
    #[cfg(any(feature = "gltf", feature = "fbx"))]
    pub(crate) fn morph_weight(joint: usize, target: usize, times: &[f32], values: &[f32]) -> Self {
        Self { target: Some(target), ..Self::morph_weights(joint, times, values) }
    }

    /// The same keys, joined in another way.
    #[must_use]
    pub fn with_interpolation(self, interpolation: Interpolation) -> Self {
        Self { interpolation, ..self }
    }
}

/// Named tracks. [`Clip::bake`](crate::animation::Clip::bake) makes them playable.
#[derive(Clone, Debug, Default)]
pub struct ClipDef {
    pub(crate) name: String,
    pub(crate) tracks: Vec<Track>,
    /// Times that are part of the clip, whatever keys its tracks have.
    pub(crate) covered: Vec<f32>,
}

impl ClipDef {
    /// A clip that moves nothing.
    pub fn new(name: impl Into<String>) -> Self {
        Self { name: name.into(), tracks: Vec::new(), covered: Vec::new() }
    }

    /// Adds a track. It replaces an earlier one for the same joint and property.
    pub fn add_track(&mut self, track: Track) {
        self.tracks.push(track);
    }

    /// Makes it last until this time at least. A time that no key could have is ignored.
    pub fn cover(&mut self, time: f32) {
        self.covered.extend(Some(time).filter(|time| time.abs() <= MAX_VALUE));
    }
}

/// How far a baked clip may stray from its source, and how large it may grow.
///
/// Tolerances hold in model space, for every joint at every time. Looser ones give smaller clips.
/// No tolerance buys more than the precision of `f32`.
///
/// ```
/// use phalanx::animation::BakeOptions;
///
/// let distant = BakeOptions::default().with_position_tolerance(1e-3).with_basis_tolerance(2e-3);
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct BakeOptions {
    pub(crate) position_tolerance: Option<f32>,
    /// `None` follows the position tolerance and the model's size.
    pub(crate) basis_tolerance: Option<f32>,
    pub(crate) morph_tolerance: f32,
    pub(crate) max_bytes: usize,
    pub(crate) packs: Option<bool>,
    pub(crate) measures_error: bool,
}

impl Default for BakeOptions {
    fn default() -> Self {
        Self {
            position_tolerance: None,
            basis_tolerance: Some(Self::BASIS_TOLERANCE),
            morph_tolerance: 5e-4,
            max_bytes: 1 << 30,
            packs: None,
            measures_error: false,
        }
    }
}

impl BakeOptions {
    pub(crate) const BASIS_TOLERANCE: f32 = 5e-4;

    /// Sets the position tolerance, in the model's units, and a basis tolerance to suit it: what
    /// moves a point by that distance from a quarter of the model's size away.
    #[must_use]
    pub fn with_tolerance(self, distance: f32) -> Self {
        Self { basis_tolerance: None, ..self.with_position_tolerance(distance) }
    }

    /// How far a joint may be from its place, in the model's units.
    ///
    /// The default is 0.1 mm for every 2 m of the model's size: the longest side of the box around
    /// its skinned joints at rest, or around all joints if that box is a point. If all joints
    /// coincide, the size is how far the clip moves them, up to 2 m.
    #[must_use]
    pub fn with_position_tolerance(self, distance: f32) -> Self {
        Self { position_tolerance: Some(distance), ..self }
    }

    /// How far a joint's basis vector may be off, as a part of its length. The default is 5e-4.
    ///
    /// Where scale shrinks a vector below a hundredth of its greatest length in the clip, or of
    /// the joint's longest vector, that hundredth counts as its length.
    #[must_use]
    pub fn with_basis_tolerance(self, part: f32) -> Self {
        Self { basis_tolerance: Some(part), ..self }
    }

    /// How far a morph weight may be off. The default is 5e-4.
    #[must_use]
    pub fn with_morph_tolerance(self, weight: f32) -> Self {
        Self { morph_tolerance: weight, ..self }
    }

    /// The most bytes that the keys of one clip may take while it is baked, before any is dropped
    /// or packed. The default is 1 GiB, which is over two hours of 60 joints at 120 keys a
    /// second.
    #[must_use]
    pub fn with_max_bytes(self, max_bytes: usize) -> Self {
        Self { max_bytes, ..self }
    }

    /// Whether each float of a key gets only the bits that the tolerances need. Such keys take a
    /// quarter to a half of the memory, and a crowd that plays them is about a tenth slower.
    ///
    /// By default keys are packed if any tolerance is looser than its own default.
    #[must_use]
    pub fn with_packed_keys(self, packs: bool) -> Self {
        Self { packs: Some(packs), ..self }
    }

    /// Whether to pose the baked clip beside its source, for
    /// [`Clip::worst_error`](crate::animation::Clip::worst_error). That takes several times as long as
    /// baking, and is off by default. The tolerances hold either way.
    #[must_use]
    pub fn with_measured_error(self, measures_error: bool) -> Self {
        Self { measures_error, ..self }
    }
}

/// The greatest differences that were seen between a baked clip and its source, in model space.
///
/// Each is in the terms of its tolerance in [`BakeOptions`].
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Deviation {
    /// Of a joint's place, in the model's units.
    pub position: f32,
    /// Of a joint's basis vector, as a part of its length.
    pub basis: f32,
    /// Of a morph weight.
    pub morph_weight: f32,
}

/// A [`ClipDef`] cannot be baked.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages say what each field is")]
pub enum ClipError {
    /// Tracks are counted from 0, in the order in which they were added.
    #[error("clip `{clip}`: track {track} moves joint {joint}, but there are only {count} joints")]
    #[non_exhaustive]
    UnknownJoint { clip: String, track: usize, joint: usize, count: usize },
    #[error(
        "clip `{clip}`: track {track} (joint {joint} `{name}`) has {found} floats, but its keys \
         need {needed}"
    )]
    #[non_exhaustive]
    ValueCount {
        clip: String,
        track: usize,
        joint: usize,
        name: String,
        needed: usize,
        found: usize,
    },
    #[error(
        "clip `{clip}`: key {key} of track {track} (joint {joint} `{name}`) has a time that is \
         NaN or beyond 1e18 in size"
    )]
    #[non_exhaustive]
    BadTime { clip: String, track: usize, joint: usize, name: String, key: usize },
    #[error(
        "clip `{clip}`: key {key} of track {track} (joint {joint} `{name}`) is earlier than the \
         key before it"
    )]
    #[non_exhaustive]
    TimeDecreases { clip: String, track: usize, joint: usize, name: String, key: usize },
    #[error(
        "clip `{clip}`: key {key} of track {track} (joint {joint} `{name}`) has a value that is \
         NaN or beyond 1e18 in size, or a tangent that leads to one"
    )]
    #[non_exhaustive]
    BadValue { clip: String, track: usize, joint: usize, name: String, key: usize },
    #[error("clip `{clip}`: the {what} tolerance is {value}, but must be finite and above 0")]
    #[non_exhaustive]
    BadTolerance { clip: String, what: &'static str, value: f32 },
    #[error("clip `{clip}` needs more than {limit} bytes; raise its tolerances or the limit")]
    #[non_exhaustive]
    TooLarge { clip: String, limit: usize },
}
