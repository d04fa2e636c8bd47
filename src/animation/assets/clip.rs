//! A clip in the form that is played.
//!
//! A pose is an array of quads, each named by its *channel*: see [`channel`]. A clip stores only
//! the channels that differ from rest, and keys only for those that move.

use std::sync::Arc;

use super::motion::RootPath;
pub(crate) use super::track_group::TrackGroup;
use super::{Deviation, Skeleton};
use crate::LengthError;
use crate::math::{Quat, Transform, Vec3};
use crate::simd::StandardFloats;
use crate::simd::{Portable, Quad};

/// Indices of the quads of a pose.
pub(crate) mod channel {
    /// Quads for each joint.
    pub const PER_JOINT: usize = 3;
    /// xyzw.
    pub const ROTATION: usize = 0;
    /// xyz, then 0.
    pub const TRANSLATION: usize = 1;
    /// xyz, then 0.
    pub const SCALE: usize = 2;
}

/// Writes one channel of a pose.
#[inline]
pub(crate) fn set_channel(pose: &mut [Transform], index: usize, quad @ [x, y, z, _]: Quad) {
    let joint = &mut pose[index / channel::PER_JOINT];
    match index % channel::PER_JOINT {
        channel::ROTATION => joint.rotation = Quat::from(quad).normalized(),
        channel::TRANSLATION => joint.translation = Vec3::new(x, y, z),
        _ => joint.scale = Vec3::new(x, y, z),
    }
}

/// Channels that differ from rest.
///
/// Every value is at most about `MAX_VALUE` in size and is never -0. Rotations are within 2% of
/// unit length, and each key is in the hemisphere of the one before it.
#[derive(Clone, Debug, Default)]
pub(crate) struct Channels {
    /// Those that never move, with their values.
    pub constants: Vec<(u32, Quad)>,
    /// Those that move. Most clips have one group.
    pub groups: Vec<TrackGroup>,
}

impl Channels {
    /// Calls `put` with each channel and its value at `time`.
    pub fn sample(&self, time: f32, mut put: impl FnMut(usize, Quad)) {
        for &(channel, value) in &self.constants {
            put(channel as usize, value);
        }
        for group in &self.groups {
            group.span(time).sample::<Portable>(&mut put);
        }
    }

    fn heap_bytes(&self) -> usize {
        self.constants.capacity() * size_of::<(u32, Quad)>()
            + self.groups.capacity() * size_of::<TrackGroup>()
            + self.groups.iter().map(TrackGroup::heap_bytes).sum::<usize>()
    }
}

impl TrackGroup {
    /// Calls `visit` with every key of the channels of one property: the channel's place among
    /// those, its number, and the value.
    pub fn each_key_of(&self, property: usize, mut visit: impl FnMut(usize, usize, Quad)) {
        let is_wanted =
            |&at: &u32| self.channels[at as usize] as usize % channel::PER_JOINT == property;
        let picks = Vec::from_iter((0..self.channels.len() as u32).filter(is_wanted));
        let times = if picks.is_empty() { &[] } else { self.timeline.times() };
        // Just before a step, a channel has the earlier of its two values.
        let steps = times.windows(2).filter(|pair| pair[0] == pair[1]).map(|it| it[0].next_down());
        for time in times.iter().copied().chain(steps) {
            let mut place = 0;
            self.span(time).sample_picks(&picks, &mut |channel, value| {
                visit(place, channel, value);
                place += 1;
            });
        }
    }
}

/// An immutable animation for one skeleton, which any number of characters share.
///
/// ```
/// use phalanx::animation::{BakeOptions, Clip, ClipDef, JointDef, Skeleton, SkeletonDef, Track};
/// use phalanx::math::{Transform, Vec3};
///
/// let mut def = SkeletonDef::new();
/// let door = def.add_joint(JointDef::new("door", None, Transform::IDENTITY));
/// let skeleton = Skeleton::new(def)?;
///
/// let mut def = ClipDef::new("slide");
/// def.add_track(Track::translation(door, &[0.0, 2.0], &[Vec3::zero(), Vec3::unit_x()]));
/// let slide = Clip::bake(&skeleton, &def, &BakeOptions::default())?;
///
/// let mut pose = [Transform::IDENTITY];
/// slide.sample(1.0, &mut pose)?;
/// assert!((pose[door].translation.x - 0.5).abs() < 1e-3);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct Clip {
    name: String,
    start: f32,
    end: f32,
    /// The one that it was baked for.
    pub(crate) skeleton: Arc<Skeleton>,
    /// Whether it stands for its difference from rest.
    pub(crate) additive: bool,
    /// Numbered `joint * PER_JOINT + property`.
    pub(crate) joints: Channels,
    /// Channel `c` is weights `4 * c..4 * c + 4` of [`Skeleton::rest_morph_weights`], padded
    /// with zeros.
    pub(crate) morphs: Channels,
    /// The movement that was taken out of `joints`, if any.
    pub(crate) root_path: Option<RootPath>,
    /// Of its source, however that was baked.
    pub(crate) fingerprint: u64,
    /// Whether a model file went into it.
    pub(crate) from_file: bool,
    pub(crate) worst_error: Option<Deviation>,
}

impl Clip {
    pub(crate) fn new(
        skeleton: &Skeleton,
        name: String,
        (start, end): (f32, f32),
        joints: Channels,
        morphs: Channels,
    ) -> Self {
        Self {
            name,
            start,
            end,
            skeleton: skeleton.bare(),
            additive: false,
            joints,
            morphs,
            root_path: None,
            fingerprint: 0,
            from_file: skeleton.from_file,
            worst_error: None,
        }
    }

    /// The same, marked as made from another clip.
    pub(crate) fn derived(self, from: &Self, fingerprint: u64) -> Self {
        Self { fingerprint, from_file: self.from_file || from.from_file, ..self }
    }

    /// Its name, which may be empty.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The same under another name.
    #[must_use]
    pub fn with_name(self, name: impl Into<String>) -> Self {
        Self { name: name.into(), ..self }
    }

    /// When it starts on its source's clock: at 0, or at its first key if that is earlier.
    pub fn start(&self) -> f32 {
        self.start
    }

    /// When it ends on its source's clock: at its last key, or the last time that it
    /// [covers](crate::animation::ClipDef::cover).
    pub fn end(&self) -> f32 {
        self.end
    }

    /// Seconds from start to end.
    pub fn duration(&self) -> f32 {
        self.end - self.start
    }

    /// The memory that it takes: itself and all that it owns, but not the joints' names and rest
    /// pose, which all clips of a skeleton share.
    pub fn bytes(&self) -> usize {
        let channels = self.joints.heap_bytes() + self.morphs.heap_bytes();
        let root_path = self.root_path.as_ref().map_or(0, RootPath::heap_bytes);
        size_of::<Self>() + self.name.capacity() + channels + root_path
    }

    /// How far from its source it was found to be, if it was baked
    /// [`with_measured_error`](crate::animation::BakeOptions::with_measured_error).
    pub fn worst_error(&self) -> Option<Deviation> {
        self.worst_error
    }

    /// The nearest time within the clip; NaN stands for the start.
    #[inline(always)]
    pub(crate) fn clamp(&self, time: f32) -> f32 {
        if time > self.start { time.min(self.end) } else { self.start }
    }

    /// Writes each joint's local transform at `time`, clamped to the clip. NaN stands for the
    /// start. Does not allocate.
    ///
    /// # Errors
    /// `pose` does not have one element for each joint.
    pub fn sample(&self, time: f32, pose: &mut [Transform]) -> Result<(), LengthError> {
        let _floats = StandardFloats::enter();
        LengthError::exactly("pose", self.skeleton.joint_count(), pose.len())?;
        pose.copy_from_slice(self.skeleton.rest_pose());
        self.joints.sample(self.clamp(time), |index, quad| set_channel(pose, index, quad));
        Ok(())
    }

    /// Writes all morph weights at `time`, laid out as [`Skeleton::rest_morph_weights`].
    ///
    /// # Errors
    /// `weights` has the wrong length.
    pub fn sample_morph_weights(&self, time: f32, weights: &mut [f32]) -> Result<(), LengthError> {
        let _floats = StandardFloats::enter();
        LengthError::exactly("weights", self.skeleton.rest_morph_weights().len(), weights.len())?;
        weights.copy_from_slice(self.skeleton.rest_morph_weights());
        self.morphs.sample(self.clamp(time), |channel, quad| {
            for (weight, value) in weights[channel * 4..].iter_mut().zip(quad) {
                *weight = value;
            }
        });
        Ok(())
    }

    /// Whether it was baked for this skeleton, or for one with the same rest pose.
    pub fn fits(&self, skeleton: &Skeleton) -> bool {
        *self.skeleton.rest_pose() == *skeleton.rest_pose()
            && *self.skeleton.rest_morph_weights() == *skeleton.rest_morph_weights()
    }
}
