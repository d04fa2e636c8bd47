//! A clip as its source describes it, before it is baked.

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
pub(super) enum Property {
    Rotation,
    Translation,
    Scale,
    MorphWeights,
}

/// The keys of one property of one joint. It holds its first and last value outside its keys.
///
/// `joint` is an index of the built [`Skeleton`](super::Skeleton), and `times` are seconds that
/// never decrease. Tracks are linear unless [`Track::with_interpolation`] says otherwise.
#[derive(Clone, Debug)]
pub struct Track {
    pub(super) joint: usize,
    pub(super) property: Property,
    pub(super) interpolation: Interpolation,
    pub(super) times: Vec<f32>,
    pub(super) values: Vec<f32>,
}

impl Track {
    fn new(joint: usize, property: Property, times: &[f32], values: &[f32]) -> Self {
        let interpolation = Interpolation::Linear;
        Self { joint, property, interpolation, times: times.to_vec(), values: values.to_vec() }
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

    /// The same keys, joined in another way.
    pub fn with_interpolation(self, interpolation: Interpolation) -> Self {
        Self { interpolation, ..self }
    }
}

/// Named tracks. [`Clip::bake`](super::Clip::bake) makes them playable.
#[derive(Clone, Debug, Default)]
pub struct ClipDef {
    pub(super) name: String,
    pub(super) tracks: Vec<Track>,
}

impl ClipDef {
    /// A clip that moves nothing.
    pub fn new(name: impl Into<String>) -> Self {
        Self { name: name.into(), tracks: Vec::new() }
    }

    /// Adds a track. It replaces an earlier one for the same joint and property.
    pub fn add_track(&mut self, track: Track) {
        self.tracks.push(track);
    }
}

/// How far a baked clip may stray from its source.
#[derive(Clone, Debug, Default)]
pub struct BakeOptions {}

/// A [`ClipDef`] cannot be baked.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum ClipError {}
