//! Refuses definitions and options that cannot be baked.

use crate::animation::assets::clip_def::Property;
use crate::animation::assets::skeleton::MAX_VALUE;
use crate::animation::assets::{BakeOptions, ClipDef, ClipError, Interpolation, Skeleton, Track};

pub(super) fn check(
    skeleton: &Skeleton,
    def: &ClipDef,
    options: &BakeOptions,
) -> Result<(), ClipError> {
    let tolerances = [
        ("position", options.position_tolerance),
        ("basis", options.basis_tolerance),
        ("morph", Some(options.morph_tolerance)),
    ];
    for (what, value) in tolerances {
        if let Some(value) = value.filter(|&value| !(value.is_finite() && value > 0.0)) {
            return Err(ClipError::BadTolerance { clip: def.name.clone(), what, value });
        }
    }
    (0..def.tracks.len()).try_for_each(|track| check_track(skeleton, def, track))
}

/// Floats in one value of a track.
pub(super) fn width(skeleton: &Skeleton, track: &Track) -> usize {
    match track.property {
        Property::Rotation => 4,
        Property::Translation | Property::Scale => 3,
        Property::MorphWeights if track.target.is_some() => 1,
        Property::MorphWeights => skeleton.morph_range(track.joint).len(),
    }
}

fn check_track(skeleton: &Skeleton, def: &ClipDef, track: usize) -> Result<(), ClipError> {
    let source = &def.tracks[track];
    let Track { joint, ref times, ref values, .. } = *source;
    let (clip, count) = (|| def.name.clone(), skeleton.joint_count());
    if joint >= count {
        return Err(ClipError::UnknownJoint { clip: clip(), track, joint, count });
    }
    let name = || skeleton.names()[joint].clone();

    let cubic = source.interpolation == Interpolation::CubicSpline;
    let width = width(skeleton, source);
    let per_key = if cubic { 3 * width } else { width };
    let (needed, found) = (times.len().saturating_mul(per_key), values.len());
    if needed != found {
        let (clip, name) = (clip(), name());
        return Err(ClipError::ValueCount { clip, track, joint, name, needed, found });
    }
    if let Some(key) = times.iter().position(|&time| !in_range(time)) {
        return Err(ClipError::BadTime { clip: clip(), track, joint, name: name(), key });
    }
    if let Some(key) = (1..times.len()).find(|&key| times[key] < times[key - 1]) {
        return Err(ClipError::TimeDecreases { clip: clip(), track, joint, name: name(), key });
    }
    let bad_float = values.iter().position(|&value| !in_range(value)).map(|at| at / per_key);
    let overshoot = || (0..times.len()).find(|&key| cubic && overshoots(source, width, key));
    match bad_float.or_else(overshoot) {
        Some(key) => Err(ClipError::BadValue { clip: clip(), track, joint, name: name(), key }),
        None => Ok(()),
    }
}

fn in_range(value: f32) -> bool {
    value.abs() <= MAX_VALUE
}

/// Whether a Bézier control point next to a spline's key is out of range. The spline stays
/// within the hull of those points.
fn overshoots(track: &Track, width: usize, key: usize) -> bool {
    let times = &track.times;
    let neighbours = [(0, key.saturating_sub(1)), (2, (key + 1).min(times.len() - 1))];
    let float = |part: usize, lane: usize| track.values[(3 * key + part) * width + lane];
    neighbours.into_iter().any(|(tangent, neighbour)| {
        let third = (times[neighbour] - times[key]) / 3.0;
        (0..width).any(|lane| !in_range(float(1, lane) + float(tangent, lane) * third))
    })
}
