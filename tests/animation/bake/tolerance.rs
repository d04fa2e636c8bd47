//! The tolerance holds in model space, against the oracle.

use phalanx::animation::Interpolation::{self, CubicSpline, Linear, Step};
use phalanx::animation::{BakeOptions, Clip, JointDef, Skeleton, SkeletonDef};
use phalanx::math::{Affine, Quat, Transform, Vec3};
use proptest::prelude::*;
use proptest::test_runner::TestRng;

use crate::bake::oracle::{self, Errors, Property, Source};
use crate::bake::{chain, def};
use crate::common;

fn errors(
    skeleton: &Skeleton,
    shears: &[(usize, Affine)],
    sources: &[Source],
    options: &BakeOptions,
) -> Errors {
    let clip = Clip::bake(skeleton, &def(sources.iter().map(Source::track)), options).unwrap();
    oracle::compare(skeleton, shears, sources, &clip, 97)
}

/// The errors at the default tolerances, which must hold.
#[track_caller]
fn default_errors(skeleton: &Skeleton, shears: &[(usize, Affine)], sources: &[Source]) -> Errors {
    let errors = errors(skeleton, shears, sources, &BakeOptions::default());
    let position = 5e-5 * oracle::size(skeleton, shears);
    let within = errors.position <= position && errors.basis <= 5e-4 && errors.weight <= 5e-4;
    assert!(within, "{errors:?}, where positions may be off by {position}");
    errors
}

fn turn(joint: usize, times: &[f32], angles: &[f32]) -> Source {
    let values = angles.iter().flat_map(|&angle| Quat::from_rotation_z(angle).to_array()).collect();
    let (property, interpolation) = (Property::Rotation, Linear);
    Source { joint, property, interpolation, times: times.to_vec(), values }
}

/// A track of one second, which eases in and out if it is a spline.
fn ease(joint: usize, property: Property, how: Interpolation, ends: [[f32; 3]; 2]) -> Source {
    let key = |v| if how == CubicSpline { vec![[0.0; 3], v, [0.0; 3]] } else { vec![v] };
    let values = ends.into_iter().flat_map(key).flatten().collect();
    Source { joint, property, interpolation: how, times: vec![0.0, 1.0], values }
}

#[derive(Clone, Debug)]
struct Rig {
    joints: SkeletonDef,
    shears: Vec<(usize, Affine)>,
    sources: Vec<Source>,
}

fn vector(rng: &mut TestRng, low: f32, high: f32) -> Vec3 {
    [(); 3].map(|()| rng.random_range(low..high)).into()
}

fn random_rig(mut rng: TestRng) -> Rig {
    let rng = &mut rng;
    let mut rig = Rig { joints: SkeletonDef::new(), shears: Vec::new(), sources: Vec::new() };
    let root_scale = [1.0, 100.0, 0.01, -1.0][rng.random_range(0..4)];
    for joint in 0..rng.random_range(2..10_usize) {
        let parent = joint.checked_sub(rng.random_range(1..=joint.clamp(1, 3)));
        let scale = if rng.random_bool(0.3) { vector(rng, 0.7, 1.4) } else { Vec3::one() };
        let mut rest = Transform {
            translation: vector(rng, 0.2, 0.5) * if joint == 0 { 0.0 } else { 1.0 },
            rotation: Quat::from_axis_angle(vector(rng, -1.0, 1.0), rng.random_range(0.0..6.0)),
            scale: scale * if joint == 0 { root_scale } else { 1.0 },
        };
        let mut def = JointDef::new("", parent, rest);
        if rng.random_bool(0.1) {
            let (x, y, z) = (Vec3::unit_x(), Vec3::new(0.8, 1.0, 0.0), Vec3::unit_z());
            let matrix = Affine::from_columns(x, y, z, rest.translation);
            rig.shears.push((joint, matrix));
            def = JointDef::from_matrix("", parent, matrix);
            rest = Transform::from_translation(rest.translation);
        }
        let weights = vec![0.5; rng.random_range(0..7)];
        rig.joints.add_joint(def.with_morph_weights(&*weights));
        let properties = [
            (
                Property::Translation,
                rest.translation.as_slice(),
                if joint == 0 { 0.0 } else { 0.3 },
            ),
            (Property::Rotation, &rest.rotation.to_array(), 0.8),
            (Property::Scale, rest.scale.as_slice(), 0.2 * rest.scale.x.abs()),
            (Property::Weights, &weights, 0.5),
        ];
        for (property, rest, swing) in properties {
            if rng.random_bool(0.5) {
                rig.sources.push(random_source(rng, joint, property, rest, swing));
            }
        }
    }
    rig
}

/// Keys around `rest`: as far as `swing` from it, or close enough that they might be left out.
fn random_source(
    rng: &mut TestRng,
    joint: usize,
    property: Property,
    rest: &[f32],
    swing: f32,
) -> Source {
    let swing = swing * [1.0, 1.0, 1.0, 1e-3, 1e-4, 1e-5][rng.random_range(0..6)];
    let interpolation = [Step, Linear, Linear, CubicSpline][rng.random_range(0..4)];
    let (mut times, mut values) = (vec![rng.random_range(-0.5..0.5)], Vec::new());
    for key in 0..rng.random_range(0..4) {
        times
            .push(times[key] + if rng.random_bool(0.2) { 0.0 } else { rng.random_range(0.1..0.7) });
    }
    for _ in &times {
        let any_length = property == Property::Rotation && interpolation != CubicSpline;
        let length = if any_length { [1.0, -1.0, 0.5, -3.0][rng.random_range(0..4)] } else { 1.0 };
        let parts: &[f32] = if interpolation == CubicSpline { &[0.0, 1.0, 0.0] } else { &[1.0] };
        for part in parts {
            let near = |rest: &f32| (part * rest + swing * rng.random_range(-1.0..1.0)) * length;
            values.extend(rest.iter().map(near));
        }
    }
    Source { joint, property, interpolation, times, values }
}

fn rigs() -> impl Strategy<Value = Rig> {
    Just(()).prop_perturb(|(), rng| random_rig(rng))
}

proptest! {
    #![proptest_config(common::seeded(48))]

    #[test]
    fn random_clips_keep_the_default_tolerances(rig in rigs()) {
        default_errors(&Skeleton::new(rig.joints).unwrap(), &rig.shears, &rig.sources);
    }

    #[test]
    fn dense_random_clips_keep_their_tolerances_and_measure_their_errors(
        rig in rigs(),
        tolerance in prop::sample::select(vec![1e-4, 1e-3, 1e-2]),
        packs in prop::bool::weighted(0.8),
    ) {
        let skeleton = Skeleton::new(rig.joints).unwrap();
        let sources: Vec<_> = rig.sources.iter().map(|source| source.resampled(40)).collect();
        let position = tolerance * oracle::size(&skeleton, &rig.shears);
        let options = BakeOptions::default()
            .with_position_tolerance(position as f32)
            .with_basis_tolerance(tolerance as f32)
            .with_morph_tolerance(tolerance as f32)
            .with_packed_keys(packs)
            .with_measured_error(true);
        let clip = Clip::bake(&skeleton, &def(sources.iter().map(Source::track)), &options).unwrap();
        let seen = oracle::compare(&skeleton, &rig.shears, &sources, &clip, 331);
        let measured = clip.worst_error().unwrap();
        for (seen, measured, limit) in [
            (seen.position, measured.position, position),
            (seen.basis, measured.basis, tolerance),
            (seen.weight, measured.morph_weight, tolerance),
        ] {
            let measured = f64::from(measured);
            prop_assert!(seen <= limit && measured <= limit, "{seen} and {measured} of {limit}");
            prop_assert!(seen <= measured + 0.1 * limit, "{seen}, but only {measured} was measured");
        }
    }

    #[test]
    fn random_clips_keep_each_given_tolerance(rig in rigs(), strict in 0..3_usize) {
        let skeleton = Skeleton::new(rig.joints).unwrap();
        let mut limits = [1e6, 0.1, 0.1];
        limits[strict] = [1e-3 * oracle::size(&skeleton, &rig.shears), 2e-4, 1e-4][strict];
        let options = BakeOptions::default()
            .with_position_tolerance(limits[0] as f32)
            .with_basis_tolerance(limits[1] as f32)
            .with_morph_tolerance(limits[2] as f32);
        let Errors { position, basis, weight } = errors(&skeleton, &rig.shears, &rig.sources, &options);
        prop_assert!(position <= limits[0] && basis <= limits[1] && weight <= limits[2]);
    }
}

#[test]
fn errors_that_add_up_down_a_long_chain_use_the_tolerance_and_no_more() {
    // Alternate joints turn fast one way and slowly back, so the chain stays nearly straight.
    let bend = |joint| match joint % 3 {
        0 => turn(joint, &[0.0, 1.0], &[0.0, 0.2]),
        _ => turn(joint, &[0.0, 1.0], &[0.0, -0.1]),
    };
    let sources: Vec<_> = (0..90).map(bend).collect();
    let errors = default_errors(&chain(91, 2.0 / 90.0), &[], &sources);
    assert!(errors.position > 2e-5, "{errors:?}");
}

#[test]
fn noise_that_adds_up_down_a_long_chain_is_not_all_left_out() {
    let drift = |joint| turn(joint, &[0.0, 1.0], &[0.0, 4e-6]);
    default_errors(&chain(101, 0.02), &[], &(0..100).map(drift).collect::<Vec<_>>());
}

#[test]
fn scale_and_translation_that_lengthen_a_lever_are_allowed_for() {
    let levers = [
        ease(0, Property::Scale, Linear, [[20.0; 3], [30.0; 3]]),
        ease(2, Property::Scale, CubicSpline, [[1.0; 3], [1.0, 30.0, 1.0]]),
        ease(3, Property::Translation, CubicSpline, [[0.0, 20.0, 0.0], [0.0, 30.0, 0.0]]),
    ];
    for lever in levers {
        default_errors(&chain(5, 0.5), &[], &[lever, turn(1, &[0.0, 1.0], &[0.0, 3.0])]);
    }
}

#[test]
fn a_flattened_parent_does_not_magnify_the_error_of_a_basis() {
    let flatten = ease(0, Property::Scale, Linear, [[1.0, 0.02, 1.0]; 2]);
    let sources = [flatten, turn(1, &[0.0, 1.0], &[0.0, 3.0])];
    default_errors(&chain(2, 1.0), &[], &sources);
}

#[test]
fn the_default_tolerance_scales_with_the_model() {
    for bone in [1e-3, 1.0, 1e3] {
        let slide = ease(1, Property::Translation, CubicSpline, [[0.0; 3], [bone; 3]]);
        let errors = default_errors(&chain(2, bone), &[], &[slide]);
        assert!(errors.position > 2e-5 * f64::from(bone), "{errors:?}");
    }
}

#[test]
fn a_far_camera_does_not_loosen_a_characters_tolerance() {
    let mut joints = SkeletonDef::new();
    joints.add_joint(JointDef::new("foot", None, Transform::IDENTITY));
    joints.add_joint(JointDef::new("head", Some(0), Transform::from_xyz(0.0, 2.0, 0.0)));
    joints.skin_all_joints();
    joints.add_joint(JointDef::new("camera", None, Transform::from_xyz(0.0, 0.0, 500.0)));
    let sources = [turn(0, &[0.0, 1.0], &[0.0, 3.0])];
    let errors = errors(&Skeleton::new(joints).unwrap(), &[], &sources, &BakeOptions::default());
    assert!(errors.position <= 1e-4, "{errors:?}");
}

#[test]
fn a_model_whose_joints_coincide_is_as_large_as_its_motion() {
    for (travel, tolerance) in [(0.02, 1e-6), (10.0, 1e-4)] {
        let slide = ease(0, Property::Translation, CubicSpline, [[0.0; 3], [travel, 0.0, 0.0]]);
        let errors = errors(&chain(2, 0.0), &[], &[slide], &BakeOptions::default());
        assert!((0.2 * tolerance..=tolerance).contains(&errors.position), "{errors:?}");
    }
}

#[test]
fn tracks_with_unrelated_key_times_share_the_tolerance() {
    let sway = |joint: usize| {
        let times: Vec<_> = (0..16).map(|key| key as f32 + joint as f32 / 400.0).collect();
        let angles: Vec<_> = (0..16).map(|key| (key % 2) as f32 * 0.06).collect();
        turn(joint, &times, &angles)
    };
    default_errors(&chain(41, 0.05), &[], &(0..40).map(sway).collect::<Vec<_>>());
}

#[test]
fn a_spline_rotation_that_passes_near_zero_length_is_followed() {
    for miss in [0.1, 1e-2, 1e-3] {
        let values = [[0.0; 4], [0.0, 0.0, miss, 1.0], [0.0; 4], [0.0; 4], [0.0, 0.0, miss, -1.0]];
        let values = values.into_iter().chain([[0.0; 4]]).flatten().collect();
        let source = Source { interpolation: CubicSpline, values, ..turn(0, &[-1.0, 1.0], &[]) };
        default_errors(&chain(2, 1.0), &[], &[source]);
    }
}
