//! Cases worked out by hand.

use std::f32::consts::PI;

use phalanx::animation::Interpolation::{CubicSpline, Linear, Step};
use phalanx::animation::{BakeOptions, Clip, Track};
use phalanx::math::{Quat, Vec3};

use crate::bake::{along_x, bake, chain, def, pose, weights};
use crate::common::assert_close;

/// The x of a joint that one track moves, at some times.
fn xs<const N: usize>(track: Track, times: [f32; N]) -> [f32; N] {
    let skeleton = chain(1, 0.0);
    let clip = bake(&skeleton, [track]);
    times.map(|time| pose(&skeleton, &clip, time)[0].translation.x)
}

/// Where one track takes the x axis at a time.
fn turned(track: Track, time: f32) -> [f32; 3] {
    let skeleton = chain(1, 0.0);
    (pose(&skeleton, &bake(&skeleton, [track]), time)[0].rotation * Vec3::unit_x()).into()
}

#[test]
fn a_track_holds_its_ends_outside_its_keys() {
    let track = Track::translation(0, &[1.0, 3.0], &along_x([2.0, 6.0]));
    assert_eq!(xs(track, [0.0, 1.0, 1.5, 3.0, 9.0]), [2.0, 2.0, 3.0, 6.0, 6.0]);
}

#[test]
fn nan_and_times_before_a_clip_stand_for_its_start_as_in_a_crowd() {
    let track = Track::translation(0, &[0.0, 0.0, 1.0], &along_x([1.0, 2.0, 3.0]));
    assert_eq!(xs(track, [0.0, -1.0, f32::NAN]), [2.0; 3]);
}

#[test]
fn a_step_changes_exactly_at_its_key() {
    let track = Track::translation(0, &[0.0, 1.0, 2.0], &along_x([1.0, 2.0, 3.0]));
    let times = [0.0, 1_f32.next_down(), 1.0, 2_f32.next_down(), 2.0];
    assert_eq!(xs(track.with_interpolation(Step), times), [1.0, 1.0, 2.0, 2.0, 3.0]);
}

#[test]
fn a_repeated_time_is_a_jump_to_its_last_key() {
    let values = along_x([0.0, 2.0, 99.0, 10.0, 20.0]);
    let track = Track::translation(0, &[0.0, 1.0, 1.0, 1.0, 2.0], &values);
    assert_eq!(xs(track, [0.5, 1.0, 1.5]), [1.0, 10.0, 15.0]);
    for interpolation in [Step, Linear] {
        let track = Track::translation(0, &[1.0, 1.0], &along_x([3.0, 4.0]));
        assert_eq!(xs(track.with_interpolation(interpolation), [0.0, 1.0, 2.0]), [3.0, 4.0, 4.0]);
    }
}

#[test]
fn one_key_holds_for_ever() {
    assert_eq!(xs(Track::translation(0, &[1.0], &along_x([7.0])), [0.0, 5.0]), [7.0; 2]);
    let spline = Track::translation(0, &[1.0], &along_x([1.0, 7.0, 2.0]));
    assert_eq!(xs(spline.with_interpolation(CubicSpline), [0.0, 5.0]), [7.0; 2]);
}

#[test]
fn spline_tangents_are_per_second() {
    // x = t * t
    let track = Track::translation(0, &[0.0, 2.0], &along_x([9.0, 0.0, 0.0, 4.0, 4.0, 9.0]));
    let xs = xs(track.with_interpolation(CubicSpline), [0.3, 1.0, 1.7]);
    assert_close(&xs, &[0.09, 1.0, 2.89], 1e-4);
}

#[test]
fn a_turn_is_even_and_takes_the_shorter_way_whatever_the_keys_lengths() {
    for length in [1.0, -1.0, 1e-10, -1e17] {
        let to = Quat::from_rotation_z(PI * 2.0 / 3.0).to_array().map(|c| c * length).into();
        let track = Track::rotation(0, &[0.0, 4.0], &[Quat::IDENTITY, to]);
        assert_close(&turned(track, 1.0), &[0.75_f32.sqrt(), 0.5, 0.0], 5e-4);
    }
}

#[test]
fn a_zero_key_is_no_rotation() {
    let track =
        Track::rotation(0, &[0.0, 2.0], &[[0.0; 4].into(), Quat::from_rotation_z(PI / 2.0)]);
    assert_close(&turned(track, 1.0), &[0.5_f32.sqrt(), 0.5_f32.sqrt(), 0.0], 5e-4);
}

#[test]
fn a_spline_rotation_through_zero_length_is_small_and_right_elsewhere() {
    let (skeleton, zero, q) = (chain(2, 1.0), Quat::from([0.0; 4]), Quat::from_rotation_z(1.0));
    let options = BakeOptions::default().with_max_bytes(1 << 14);
    // The last has a triple root at time 0, where `f32` has the most times to choose from.
    let steep = Quat::from(q.to_array().map(|c| c * -3.0));
    for (to, tangent) in [(-q, zero), (zero, zero), (-q, steep)] {
        let track = Track::rotation(0, &[-1.0, 1.0], &[zero, q, tangent, tangent, to, zero]);
        let def = def([track.with_interpolation(CubicSpline)]);
        let clip = Clip::bake(&skeleton, &def, &options).unwrap();
        for time in [-0.9, -0.1, 0.1, 0.9] {
            assert!(pose(&skeleton, &clip, time)[0].rotation.dot(q).abs() > 0.999_999, "{time}");
        }
        assert!(pose(&skeleton, &clip, 0.0)[0].is_finite());
    }
}

#[test]
fn a_spline_may_scale_a_joint_to_nothing() {
    let (skeleton, zero) = (chain(2, 1.0), Vec3::zero());
    let track = Track::scale(0, &[0.0, 1.0], &[zero, Vec3::one(), zero, zero, zero, zero]);
    let def = def([track.with_interpolation(CubicSpline)]);
    let clip =
        Clip::bake(&skeleton, &def, &BakeOptions::default().with_max_bytes(1 << 14)).unwrap();
    let scales = [0.5, 0.9, 1.0].map(|time| pose(&skeleton, &clip, time)[0].scale.y);
    assert_close(&scales, &[0.5, 0.028, 0.0], 5e-5);
}

#[test]
fn the_morph_weights_of_neighbouring_joints_are_independent() {
    let skeleton = chain(4, 1.0);
    let tracks = [
        Track::morph_weights(0, &[0.0, 2.0], &[0.0, 0.0, 0.0, 1.0, 2.0, 3.0]),
        Track::morph_weights(1, &[0.0, 1.0], &[4.0, 4.0, 4.0, 5.0, 6.0, 7.0])
            .with_interpolation(Step),
        Track::morph_weights(3, &[0.0], &[8.0, 9.0, 0.25]),
    ];
    let clip = bake(&skeleton, tracks);
    let others = [0.25, 0.25, 0.25, 8.0, 9.0, 0.25];
    assert_eq!(weights(&skeleton, &clip, 0.5), [[0.25, 0.5, 0.75, 4.0, 4.0, 4.0], others].concat());
    assert_eq!(weights(&skeleton, &clip, 1.0), [[0.5, 1.0, 1.5, 5.0, 6.0, 7.0], others].concat());
}

#[test]
fn a_clip_runs_from_zero_or_an_earlier_key_to_its_last_key() {
    let span = |times: &[f32]| {
        let clip = bake(&chain(1, 0.0), [Track::scale(0, times, &vec![Vec3::one(); times.len()])]);
        (clip.start(), clip.end())
    };
    assert_eq!(span(&[1.0, 3.0]), (0.0, 3.0));
    assert_eq!(span(&[-1.0, 3.0]), (-1.0, 3.0));
    assert_eq!(span(&[-3.0, -1.0]), (-3.0, -1.0));
    assert_eq!(span(&[]), (0.0, 0.0));
}

#[test]
fn a_later_track_replaces_an_earlier_one() {
    let skeleton = chain(1, 0.0);
    let track = |time, x| Track::translation(0, &[time], &along_x([x]));
    let clip = bake(&skeleton, [track(5.0, 1.0), track(2.0, 3.0)]);
    assert_eq!((clip.end(), pose(&skeleton, &clip, 0.0)[0].translation.x), (2.0, 3.0));
}

#[test]
fn extreme_values_and_tolerances_give_finite_poses() {
    let skeleton = chain(24, 1e18);
    let tracks = (0..24).flat_map(|joint| {
        let turn = [Quat::IDENTITY, Quat::from_rotation_x(2.0)];
        let scale = [Vec3::new(1e18, 0.0, -1e18), Vec3::new(-1e18, 1e-40, 1e18)];
        [Track::rotation(joint, &[-1e18, 1e18], &turn), Track::scale(joint, &[0.0, 1e-44], &scale)]
    });
    let def = def(tracks);
    for tolerance in [1e-45, 1e-4, f32::MAX] {
        let options = BakeOptions::default().with_position_tolerance(tolerance);
        let clip = Clip::bake(&skeleton, &def, &options.with_basis_tolerance(tolerance)).unwrap();
        for time in [-1e17, 0.0, 5e-45, 1e18] {
            assert!(pose(&skeleton, &clip, time).iter().all(|local| local.is_finite()), "{time}");
        }
    }
}
