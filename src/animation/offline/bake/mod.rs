//! Turns a [`ClipDef`] into keys that only need a straight line between them.
//!
//! 1. [`check`] refuses bad input, and each track becomes a [`Curve`] in `f64`.
//! 2. [`sensitivity`] works out how much of the tolerance an error in each curve uses up. Summed
//!    from a root to a leaf, that bounds the error in model space without posing the skeleton.
//! 3. [`constants`] spends a small part of the tolerance on curves that hardly move.
//! 4. [`groups`] groups the other curves, and [`timeline`] finds key times that follow them.
//! 5. [`thin`] drops the keys of that [`draft`] which its lines can do without.
//! 6. For packed keys, [`quantize`] spends what is left on fewer bits, and [`pack`] lays them out.
//! 7. If asked, [`measure`] poses the clip and its source to see how far apart they really are.

mod check;
mod constants;
mod curve;
mod draft;
mod measure;
mod pack;
mod proportions;
mod quantize;
mod sensitivity;
mod thin;
mod timeline;
mod track_groups;
mod value;

use self::curve::Curve;
use self::sensitivity::Levered;
pub(crate) use self::sensitivity::basis_tolerance;
use crate::animation::assets::clip::Channels;
use crate::animation::assets::clip_def::Property;
use crate::animation::assets::{BakeOptions, Clip, ClipDef, ClipError, Skeleton, Track};
use crate::simd::StandardFloats;

/// The part of the tolerance that baking may use. The remainder is for the player's rounding.
const USABLE: f64 = 0.95;

impl Clip {
    /// Resamples a definition so that straight lines between keys stay within a tolerance of it.
    ///
    /// Tracks that hardly move become constants, and cost nothing to play if they are at rest.
    /// The others share the union of their key times, with more keys where a turn is fast or a
    /// spline bends. If that would multiply the clip's size, they are grouped on several
    /// timelines instead. Keys that the tolerance does not need are dropped, and the others may be
    /// [packed](BakeOptions::with_packed_keys). The result is the same on every platform.
    ///
    /// ```
    /// use phalanx::animation::{BakeOptions, Clip, ClipDef, JointDef, Skeleton, SkeletonDef, Track};
    /// use phalanx::math::{Quat, Transform};
    ///
    /// let mut joints = SkeletonDef::new();
    /// let hinge = joints.add_joint(JointDef::new("hinge", None, Transform::IDENTITY));
    /// let door = Skeleton::new(joints)?;
    ///
    /// let mut open = ClipDef::new("open");
    /// let turn = [Quat::IDENTITY, Quat::from_rotation_y(1.5)];
    /// open.add_track(Track::rotation(hinge, &[0.0, 2.0], &turn));
    /// let open = Clip::bake(&door, &open, &BakeOptions::default())?;
    /// assert_eq!(open.duration(), 2.0);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    /// A track names no joint, or has the wrong number of values, or keys that are out of order or not finite; a
    /// tolerance is not valid; or the clip is past its limit of size.
    pub fn bake(
        skeleton: &Skeleton,
        def: &ClipDef,
        options: &BakeOptions,
    ) -> Result<Self, ClipError> {
        let _floats = StandardFloats::enter();
        check::check(skeleton, def, options)?;
        let tracks = tracks_in_force(def);
        let (morphs, joints): (Vec<_>, Vec<_>) = (tracks.iter())
            .flat_map(|track| Curve::all_of(skeleton, track))
            .partition(|curve| curve.property == Property::MorphWeights);

        let packs = options.packs.unwrap_or_else(|| sensitivity::is_loose(skeleton, options));
        let mut room = options.max_bytes;
        let too_large = || ClipError::TooLarge { clip: def.name.clone(), limit: options.max_bytes };
        let joints = sensitivity::of_joints(skeleton, joints, options);
        let joints = bake_channels(joints, packs, &mut room).ok_or_else(too_large)?;
        let morphs = sensitivity::of_morphs(morphs, options);
        let morphs = bake_channels(morphs, packs, &mut room).ok_or_else(too_large)?;
        let span = time_span(&tracks, &def.covered);
        let mut clip = Self::new(skeleton, def.name.clone(), span, joints, morphs);
        clip.fingerprint = crate::animation::assets::fingerprint::of_clip(skeleton, &tracks);
        if options.measures_error {
            clip.worst_error = measure::worst_error(skeleton, &tracks, &clip);
        }
        Ok(clip)
    }
}

/// The last track of each joint and property, in their order, unless it has no keys.
fn tracks_in_force(def: &ClipDef) -> Vec<&Track> {
    let mut tracks: Vec<_> = def.tracks.iter().rev().collect();
    tracks.sort_by_key(|track| (track.joint, track.property, track.target));
    tracks.dedup_by_key(|track| (track.joint, track.property, track.target));
    tracks.retain(|track| !track.times.is_empty());
    tracks
}

fn time_span(tracks: &[&Track], covered: &[f32]) -> (f32, f32) {
    let ends = tracks.iter().flat_map(|track| [track.times[0], track.times[track.times.len() - 1]]);
    let times = ends.chain(covered.iter().copied());
    let start = times.clone().fold(0.0, f32::min);
    let end = times.fold(start, f32::max);
    // Adding zero turns -0 into 0.
    (start + 0.0, end + 0.0)
}

/// Takes the bytes of the keys from `room`, and gives `None` if there are too few.
fn bake_channels(curves: Vec<Levered<'_>>, packs: bool, room: &mut usize) -> Option<Channels> {
    let sorted = constants::sort_out(&curves);
    let groups = track_groups::bake(&sorted.moving, USABLE - sorted.spent, packs, room)?;
    Some(Channels { constants: sorted.constants, groups })
}
