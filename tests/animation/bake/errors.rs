//! Bad definitions are refused with the clip, the place and the cause.

use phalanx::animation::Interpolation::CubicSpline;
use phalanx::animation::{BakeOptions, Clip, ClipError, Track};
use phalanx::math::Quat;

use crate::bake::{along_x, chain, def};

/// The error for a track that follows a good one.
fn refusal(track: Track, options: &BakeOptions) -> ClipError {
    let good = Track::translation(0, &[0.0, 1.0], &along_x([0.0, 1.0]));
    Clip::bake(&chain(3, 1.0), &def([good, track]), options).unwrap_err()
}

fn message(track: Track) -> String {
    refusal(track, &BakeOptions::default()).to_string()
}

#[test]
fn an_unknown_joint_is_refused() {
    let message = message(Track::scale(3, &[], &[]));
    assert_eq!(message, "clip `wave`: track 1 moves joint 3, but there are only 3 joints");
}

#[test]
fn a_wrong_number_of_values_is_refused() {
    let spline = Track::rotation(2, &[0.0], &[Quat::IDENTITY]).with_interpolation(CubicSpline);
    for (track, found, needed) in [
        (Track::translation(2, &[0.0, 1.0], &along_x([0.0])), 3, 6),
        (Track::morph_weights(2, &[0.0], &[0.0; 4]), 4, 3),
        (spline, 4, 12),
    ] {
        let cause = format!("has {found} floats, but its keys need {needed}");
        assert_eq!(message(track), format!("clip `wave`: track 1 (joint 2 `j2`) {cause}"));
    }
}

#[test]
fn bad_times_are_refused() {
    let place = "clip `wave`: key 1 of track 1 (joint 2 `j2`)";
    let message = |time| message(Track::scale(2, &[0.0, time], &along_x([1.0; 2])));
    assert_eq!(message(-0.5), format!("{place} is earlier than the key before it"));
    for time in [f32::NAN, f32::INFINITY, f32::NEG_INFINITY, 1e19] {
        assert_eq!(message(time), format!("{place} has a time that is NaN or beyond 1e18 in size"));
    }
}

#[test]
fn bad_values_are_refused() {
    let expected = "clip `wave`: key 1 of track 1 (joint 2 `j2`) has a value that is NaN or \
                    beyond 1e18 in size, or a tangent that leads to one";
    for value in [f32::NAN, f32::INFINITY, -1e19] {
        assert_eq!(message(Track::scale(2, &[0.0, 1.0], &along_x([1.0, value]))), expected);
    }
    let overshoot = Track::scale(2, &[0.0, 1e10], &along_x([0.0, 1.0, 0.0, 1e10, 1.0, 0.0]));
    assert_eq!(message(overshoot.with_interpolation(CubicSpline)), expected);
}

#[test]
fn bad_tolerances_are_refused() {
    for value in [0.0, -1.0, f32::NAN, f32::INFINITY] {
        for (what, options) in [
            ("position", BakeOptions::default().with_position_tolerance(value)),
            ("basis", BakeOptions::default().with_basis_tolerance(value)),
            ("morph", BakeOptions::default().with_morph_tolerance(value)),
        ] {
            let cause = format!("the {what} tolerance is {value}, but must be finite and above 0");
            let error = refusal(Track::scale(2, &[], &[]), &options);
            assert_eq!(error.to_string(), format!("clip `wave`: {cause}"));
        }
    }
}

#[test]
fn joints_and_morph_weights_count_towards_one_size_limit() {
    // Each track has two keys of 20 bytes.
    let track = Track::morph_weights(0, &[0.0, 1.0], &[0.0, 0.0, 0.0, 1.0, 1.0, 1.0]);
    let error = refusal(track, &BakeOptions::default().with_max_bytes(79));
    let expected = "clip `wave` needs more than 79 bytes; raise its tolerances or the limit";
    assert_eq!(error.to_string(), expected);
}
