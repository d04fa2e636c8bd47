use phalanx::animation::{DeriveError, Interpolation, Motion, RootMotionOptions};
use proptest::prelude::*;

use super::*;

fn additive(skeleton: &Skeleton, clip: &Clip, reference: &[Transform]) -> Clip {
    clip.additive(skeleton, reference, &BakeOptions::default()).unwrap()
}

/// What an additive layer does.
fn add(base: Transform, layer: Transform, rest: Transform) -> Transform {
    Transform {
        translation: base.translation + (layer.translation - rest.translation),
        rotation: base.rotation * (rest.rotation.inverse() * layer.rotation),
        scale: base.scale * (layer.scale / rest.scale),
    }
}

#[test]
fn the_difference_from_the_reference_is_put_on_the_rest_pose() {
    let (x, y, z) =
        (Quat::from_rotation_x(1.0), Quat::from_rotation_y(0.5), Quat::from_rotation_z(0.3));
    let rest = Transform::from_xyz(0.0, 1.0, 0.0).with_rotation(x).with_scale(Vec3::broadcast(2.0));
    let skeleton = chain(&[rest]);
    let clip = bake(
        &skeleton,
        [
            Track::translation(0, &[1.0], &[Vec3::new(5.0, 0.0, 1.0)]),
            Track::rotation(0, &[1.0], &[y * z]),
            Track::scale(0, &[1.0], &[Vec3::new(6.0, 2.0, 7.0)]),
        ],
    );
    let reference = Transform::from_xyz(4.0, 0.0, 0.0).with_rotation(y);
    let clip = additive(&skeleton, &clip, &[reference.with_scale(Vec3::new(4.0, 4.0, 0.0))]);
    let want = Transform::from_xyz(1.0, 1.0, 1.0).with_rotation(x * z);
    let want = want.with_scale(Vec3::new(3.0, 1.0, 2.0));
    assert_same(model(&skeleton, &clip, 0.5)[0], want.to_affine(), 1e-4);
}

#[test]
fn the_name_and_span_outlast_all_movement() {
    let skeleton = chain(&[Transform::IDENTITY]);
    let clip = bake(&skeleton, [Track::translation(0, &[-1.0, 3.0], &[Vec3::one(); 2])]);
    let clip = additive(&skeleton, &clip, &pose(&skeleton, &clip, 0.0));
    assert_eq!((clip.name(), clip.start(), clip.end()), ("move", -1.0, 3.0));
    assert_eq!(pose(&skeleton, &clip, 1.0), skeleton.rest_pose());
}

#[test]
fn a_step_stays_a_step() {
    let skeleton = chain(&[Transform::IDENTITY]);
    let places = [Vec3::zero(), Vec3::unit_x(), Vec3::unit_y()];
    let steps = Track::translation(0, &[0.0, 1.0, 2.0], &places);
    let clip = bake(&skeleton, [steps.with_interpolation(Interpolation::Step)]);
    let clip = additive(&skeleton, &clip, skeleton.rest_pose());
    for (time, key) in [(1f32.next_down(), 0), (1.0, 1), (2f32.next_down(), 1), (2.0, 2)] {
        assert_near(pose(&skeleton, &clip, time)[0].translation, places[key], 1e-4);
    }
}

#[test]
fn root_motion_is_dropped() {
    let (skeleton, options) = (chain(&[Transform::IDENTITY]), BakeOptions::default());
    let clip = bake(&skeleton, [Track::translation(0, &[0.0, 1.0], &[Vec3::zero(), Vec3::one()])]);
    let clip = clip.extract_root_motion(&skeleton, &RootMotionOptions::new(0), &options).unwrap();
    assert_ne!(clip.root_motion(0.0, 1.0), Motion::NONE);
    let clip = additive(&skeleton, &clip, skeleton.rest_pose());
    assert_eq!(clip.root_motion(0.0, 1.0), Motion::NONE);
}

#[test]
fn bad_input_is_refused() {
    let (skeleton, options) = (chain(&[Transform::IDENTITY]), BakeOptions::default());
    let clip = bake(&skeleton, []);
    let refusal =
        |skeleton, pose: &[Transform]| clip.additive(skeleton, pose, &options).unwrap_err();
    assert!(matches!(refusal(&skeleton, &[]), DeriveError::Length(_)));
    let nan = [Transform::from_xyz(f32::NAN, 0.0, 0.0)];
    assert!(matches!(refusal(&skeleton, &nan), DeriveError::BadReference { joint: 0, .. }));
    let other = chain(&[Transform::from_xyz(1.0, 0.0, 0.0)]);
    assert!(matches!(refusal(&other, other.rest_pose()), DeriveError::WrongSkeleton { .. }));
}

proptest! {
    #![proptest_config(common::seeded(32))]

    #[test]
    fn on_top_of_its_reference_it_is_the_clip_again(seed: u64) {
        let random = &mut Random::new(seed);
        let skeleton = chain(&[(); 4].map(|()| any_transform(random)));
        let reference = [(); 4].map(|()| any_transform(random).with_scale(Vec3::new(1.0, 0.5, 2.0)));
        let mut tracks = Vec::new();
        for joint in 0..3 {
            let (times, keys) = (any_times(random), [(); 5].map(|()| any_transform(random)));
            tracks.push(Track::rotation(joint, &times, &keys.map(|key| key.rotation)));
            tracks.push(Track::translation(joint, &times, &keys.map(|key| key.translation)));
            tracks.push(Track::scale(joint, &times, &keys.map(|key| key.translation + Vec3::one())));
            let weights = [(); 15].map(|()| random.real(0.0, 1.0));
            tracks.push(Track::morph_weights(joint + 1, &any_times(random), &weights));
        }
        let clip = bake(&skeleton, tracks);
        let layer = additive(&skeleton, &clip, &reference);
        for time in [(); 40].map(|()| random.real(-0.6, 2.1)) {
            let (got, want) = (pose(&skeleton, &layer, time), pose(&skeleton, &clip, time));
            for (joint, &rest) in skeleton.rest_pose().iter().enumerate() {
                assert_same(add(reference[joint], got[joint], rest).into(), want[joint].into(), 1e-3);
            }
            let want = weights(&skeleton, &clip, time);
            common::assert_close(&weights(&skeleton, &layer, time), &want, 5e-4);
        }
    }
}
