//! Keys are dropped and packed, and a clip says what it takes and what it lost.

use std::sync::Arc;

use phalanx::animation::Interpolation::Step;
use phalanx::animation::{
    BakeOptions, Clip, Crowd, Matrices, PaletteOptions, Player, Skeleton, Track,
};
use phalanx::math::{Affine, Quat, Random, Transform, Vec3};

use crate::allocations::bytes_owned;
use crate::bake::{along_x, bake, chain, def, pose};
use crate::common::{assert_close, bits, same_everywhere};

fn millimetre() -> BakeOptions {
    BakeOptions::default().with_position_tolerance(1e-3).with_basis_tolerance(2e-3)
}

fn bake_with(skeleton: &Skeleton, tracks: &[Track], options: &BakeOptions) -> Clip {
    Clip::bake(skeleton, &def(tracks.to_vec()), options).unwrap()
}

/// Moves a joint through one place each second.
fn path(joint: usize, places: impl Iterator<Item = Vec3>) -> Track {
    let places: Vec<_> = places.collect();
    Track::translation(joint, &Vec::from_iter((0..places.len()).map(|key| key as f32)), &places)
}

fn zigzag(joint: usize, keys: usize, to: Vec3) -> Track {
    path(joint, (0..keys).map(|key| to * (key % 2) as f32))
}

/// Every joint of a chain sways for two seconds, at 30 keys a second.
fn sway(joints: usize) -> Vec<Track> {
    let mut random = Random::new(7);
    let times: Vec<_> = (0..61).map(|key| key as f32 / 30.0).collect();
    let track = |joint| {
        let axis = Vec3::new(1.0, random.real(-1.0, 1.0), random.real(-1.0, 1.0));
        let (phase, swing) = (random.real(0.0, 6.0), random.real(0.05, 0.5));
        let turn = |time: &f32| Quat::from_axis_angle(axis, swing * libm::sinf(phase + 5.0 * time));
        Track::rotation(joint, &times, &Vec::from_iter(times.iter().map(turn)))
    };
    (0..joints).map(track).collect()
}

#[test]
fn keys_on_a_straight_line_are_dropped_and_corners_stay() {
    let skeleton = chain(1, 0.0);
    let there_and_back = (-100..=100_i32).map(|x| Vec3::unit_x() * (100 - x.abs()) as f32);
    let dense = bake(&skeleton, [path(0, there_and_back)]);
    let corners = Track::translation(0, &[0.0, 100.0, 200.0], &along_x([0.0, 100.0, 0.0]));
    assert_eq!(dense.bytes(), bake(&skeleton, [corners]).bytes());
    let xs = [25.0, 100.0, 150.0].map(|time| pose(&skeleton, &dense, time)[0].translation.x);
    assert_eq!(xs, [25.0, 100.0, 50.0]);
}

#[test]
fn a_bump_is_dropped_only_if_it_is_within_the_tolerance() {
    let skeleton = chain(1, 0.0);
    let options = millimetre().with_packed_keys(false).with_measured_error(true);
    for (bump, error) in [(0.0009, 0.0009), (0.0011, 0.0)] {
        let places = [Vec3::zero(), Vec3::new(0.5, bump, 0.0), Vec3::unit_x()];
        let clip = bake_with(&skeleton, &[path(0, places.into_iter())], &options);
        assert_eq!(pose(&skeleton, &clip, 1.0)[0].translation.y, bump - error);
        assert_close(&[clip.worst_error().unwrap().position], &[error], 1e-9);
    }
    assert_eq!(bake(&skeleton, []).worst_error(), None);
}

#[test]
fn a_key_takes_its_bits_and_a_time_and_a_slice() {
    // Quantising may move the joint by 0.475 mm, so 0.2 m takes 8 bits, in steps of 0.78 mm. A
    // float that stays takes none.
    let (skeleton, to) = (chain(1, 0.0), Vec3::new(0.2, 0.0, 0.2));
    let bytes = |keys, options| bake_with(&skeleton, &[zigzag(0, keys, to)], options).bytes();
    let (packed, floats) = (millimetre(), BakeOptions::default());
    assert_eq!(bytes(200, &packed) - bytes(100, &packed), 100 * (2 + 4 + 4));
    assert_eq!(bytes(200, &floats) - bytes(100, &floats), 100 * (16 + 4 + 4));
}

#[test]
fn keys_are_packed_when_a_tolerance_is_loosened_or_when_asked() {
    let (skeleton, tracks, default) = (chain(11, 0.2), sway(10), BakeOptions::default);
    let bytes = |options: BakeOptions| bake_with(&skeleton, &tracks, &options).bytes();
    assert_eq!(bytes(default()), bytes(default().with_packed_keys(false)));
    assert!(bytes(default().with_packed_keys(true)) * 3 < bytes(default()) * 2);
    for loose in [default().with_position_tolerance(1e-3), default().with_basis_tolerance(2e-3)] {
        assert!(bytes(loose.clone()) * 3 < bytes(loose.with_packed_keys(false)) * 2);
    }
}

#[test]
fn a_clips_bytes_are_what_the_allocator_holds_for_it() {
    let (skeleton, mut tracks) = (chain(11, 0.2), sway(10));
    tracks.push(zigzag(0, 3, Vec3::new(900.0, 0.0, 900.0)));
    tracks.push(Track::scale(3, &[0.0], &[Vec3::broadcast(2.0)]));
    tracks.push(Track::morph_weights(1, &[0.0, 1.0], &[0.0, 0.0, 0.0, 1.0, 2.0, 3.0]));
    for options in [BakeOptions::default(), millimetre()] {
        let clip = Box::new(bake_with(&skeleton, &tracks, &options));
        assert_eq!(clip.bytes(), bytes_owned(clip));
    }
}

#[test]
fn a_crowd_plays_packed_keys_as_one_character_does_and_the_same_everywhere() {
    let skeleton = Arc::new(chain(12, 0.2));
    let clip = Arc::new(bake_with(&skeleton, &sway(11), &millimetre()));
    let times: Vec<_> = (0..37).map(|row| row as f32 * 0.053).collect();
    let options = PaletteOptions::default().with_matrices(Matrices::Joints);
    let played = same_everywhere(|executor| {
        let mut crowd = Crowd::new(skeleton.clone());
        let id = crowd.add_clip(clip.clone()).unwrap();
        for &time in &times {
            crowd.spawn(Transform::IDENTITY, Player::looping(id).at(time)).unwrap();
        }
        let mut matrices = vec![0.0; crowd.palette_len(&options).unwrap()];
        crowd.write_palettes(&options, &mut matrices, executor).unwrap();
        bits(&matrices)
    });
    for (&time, played) in times.iter().zip(played.chunks(12 * 12)) {
        let mut model = [Affine::IDENTITY; 12];
        skeleton.local_to_model(&pose(&skeleton, &clip, time), &mut model).unwrap();
        assert_close(bytemuck::cast_slice(played), bytemuck::cast_slice(&model), 1e-5);
    }
}

#[test]
fn a_long_journey_does_not_keep_the_other_channels_from_being_packed() {
    let skeleton = chain(11, 0.2);
    let mut tracks = sway(10);
    let alone = bake_with(&skeleton, &tracks, &millimetre()).bytes();
    tracks.push(path(0, [Vec3::zero(), Vec3::zero(), Vec3::new(900.0, 0.0, 900.0)].into_iter()));
    let clip = bake_with(&skeleton, &tracks, &millimetre().with_measured_error(true));
    assert!(clip.bytes() < alone + 61 * 40, "{} against {alone}", clip.bytes());
    assert!(clip.worst_error().unwrap().position <= 1e-3);
}

#[test]
fn a_packed_step_changes_at_its_key_and_a_hidden_joint_has_no_size() {
    let skeleton = chain(2, 1.0);
    let times: Vec<_> = (0..40).map(|key| key as f32).collect();
    let blink: Vec<_> = (0..40).map(|key| Vec3::one() * (key % 2) as f32).collect();
    let tracks = [Track::scale(1, &times, &blink).with_interpolation(Step)];
    let options = millimetre().with_basis_tolerance(0.02);
    let clip = bake_with(&skeleton, &tracks, &options);
    assert!(clip.bytes() < bake(&skeleton, tracks).bytes());
    let scale = |time| pose(&skeleton, &clip, time)[1].scale;
    assert_eq!(scale(7_f32.next_down()).as_array().map(f32::to_bits), [0; 3]);
    assert!((scale(7.0) - Vec3::one()).mag() < 1e-6);
}

#[test]
fn a_loose_tolerance_leaves_no_long_way_between_two_rotations() {
    // Between keys 0.36 apart, nlerp is off by 0.0015 radians. Over the whole turn it is 0.12.
    let skeleton = chain(1, 0.0);
    let turn = Track::rotation(0, &[0.0, 1.0], &[Quat::IDENTITY, Quat::from_rotation_z(3.0)]);
    let options = BakeOptions::default().with_basis_tolerance(1.0).with_measured_error(true);
    assert!(bake_with(&skeleton, &[turn], &options).worst_error().unwrap().basis < 0.01);
}
