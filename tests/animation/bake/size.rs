//! Clips stay small. The size limit is the measure of a draft: a clip bakes only if its keys fit
//! before any is dropped or packed.

use phalanx::animation::Interpolation::Step;
use phalanx::animation::{BakeOptions, Clip, ClipDef, Skeleton, Track};
use phalanx::math::{Quat, Vec3};

use crate::bake::{along_x, bake, chain, def, pose, weights};

/// A key has a time, and 16 bytes for each channel.
fn bytes(keys: usize, channels: usize) -> usize {
    keys * (4 + 16 * channels)
}

fn fits(skeleton: &Skeleton, def: &ClipDef, bytes: usize) -> bool {
    Clip::bake(skeleton, def, &BakeOptions::default().with_max_bytes(bytes)).is_ok()
}

#[track_caller]
fn assert_takes(skeleton: &Skeleton, def: &ClipDef, bytes: usize) {
    assert!(fits(skeleton, def, bytes) && !fits(skeleton, def, bytes - 1));
}

#[test]
fn exporters_noise_takes_no_keys_and_gives_the_rest_pose() {
    let skeleton = chain(12, 0.15);
    let (times, noise) = ([0.0, 1.0, 2.0], [1e-7, -2e-6, 1e-6]);
    let tracks = (0..12).flat_map(|joint| {
        [
            Track::translation(joint, &times, &noise.map(|n| Vec3::new(n / 4.0, 0.15, 0.0))),
            Track::rotation(joint, &times, &noise.map(|n| -Quat::from_rotation_x(n / 2.0))),
            Track::scale(joint, &times, &noise.map(|n| Vec3::broadcast(1.0 + n))),
            Track::morph_weights(joint, &times, noise.map(|n| [0.25 + n; 3]).as_flattened()),
        ]
    });
    let clip = Clip::bake(&skeleton, &def(tracks), &BakeOptions::default().with_max_bytes(0));
    let clip = clip.unwrap();
    assert_eq!(pose(&skeleton, &clip, 1.0), pose(&skeleton, &bake(&skeleton, []), 0.0));
    assert_eq!(weights(&skeleton, &clip, 1.0), skeleton.rest_morph_weights());
}

#[test]
fn a_pose_that_is_held_takes_no_keys() {
    let held = Quat::from_rotation_x(1.0);
    let tracks = [
        Track::rotation(0, &[0.0, 1.0, 2.0], &[held, -held, Quat::from_rotation_x(1.000_001)]),
        Track::translation(1, &[0.0, 1.0], &along_x([3.0, 3.0])).with_interpolation(Step),
    ];
    assert!(fits(&chain(2, 1.0), &def(tracks), 0));
}

#[test]
fn straight_tracks_share_the_union_of_their_times() {
    let tracks = [
        Track::translation(0, &[0.0, 1.0, 2.0], &along_x([0.0, 1.0, 0.0])),
        Track::scale(1, &[0.0, 1.5, 2.0], &along_x([1.0, 2.0, 1.0])),
    ];
    assert_takes(&chain(2, 1.0), &def(tracks), bytes(4, 2));
}

#[test]
fn only_steps_that_change_the_value_add_keys() {
    let (a, b) = (Quat::IDENTITY, Quat::from_rotation_x(1.0));
    let track = Track::rotation(0, &[0.0, 1.0, 2.0, 3.0, 4.0], &[a, -a, b, b, -b]);
    assert_takes(&chain(2, 1.0), &def([track.with_interpolation(Step)]), bytes(3, 1));
}

#[test]
fn a_turn_gets_no_more_keys_than_it_needs() {
    // Over a quarter turn in n pieces, nlerp is off by 0.0155 / n³ radians: 5e-5 takes 7 pieces.
    let track = Track::rotation(0, &[0.0, 1.0], &[Quat::IDENTITY, Quat::from_rotation_z(1.57)]);
    assert_takes(&chain(2, 1.0), &def([track]), bytes(8, 1));
}

#[test]
fn tracks_with_unrelated_key_times_grow_linearly() {
    for (tracks, keys) in [(50, 50), (400, 20), (2000, 2)] {
        let track = |joint: usize| {
            let time = |key| key as f32 + joint as f32 / tracks as f32;
            let times: Vec<_> = (0..keys).map(time).collect();
            let values: Vec<_> = (0..keys).flat_map(|key| along_x([(key % 2) as f32])).collect();
            Track::translation(joint, &times, &values)
        };
        let def = def((0..tracks).map(track));
        assert!(fits(&chain(tracks, 1.0), &def, 8 * bytes(tracks * keys, 1)), "{tracks}");
    }
}

#[test]
fn one_long_track_does_not_lengthen_many_short_ones() {
    let times: Vec<_> = (0..5000).map(|key| key as f32).collect();
    let values: Vec<_> = (0..5000).flat_map(|key| along_x([(key % 2) as f32])).collect();
    let track = |joint, keys| Track::translation(joint, &times[..keys], &values[..keys]);
    let def = def((0..200).map(|joint| track(joint, if joint == 77 { 5000 } else { 2 })));
    assert_takes(&chain(200, 1.0), &def, bytes(5000, 1) + bytes(2, 199));
}
